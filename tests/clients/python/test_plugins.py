"""Datasette and sqlite-utils find the package by its entry points."""

import asyncio
import json
import subprocess
import sys
from contextlib import closing

import pytest
import sqlite_utils
from datasette.app import Datasette

import sqlite_behalf

BLAME = "SELECT value, who FROM behalf_blame('notes', 1) WHERE column_name = 'body'"


@pytest.fixture
def written(notes):
    notes.db.executescript("SELECT behalf_as('ana'); INSERT INTO notes VALUES (1, 'a')")


@pytest.mark.usefixtures("written")
def test_datasette_answers_with_the_extensions_functions(path):
    async def get(url, **parameters):
        return (await Datasette([str(path)]).client.get(url, params=parameters)).json()

    assert "sqlite-behalf" in [plugin["name"] for plugin in asyncio.run(get("/-/plugins.json"))]
    rows = asyncio.run(get("/client.json", sql=BLAME, _shape="array"))
    assert rows == [{"value": "a", "who": "Ana"}]
    refusal = asyncio.run(get("/client.json", sql="SELECT behalf_undo('change', 1)"))
    assert "readonly" in refusal["error"]


@pytest.mark.usefixtures("written")
def test_the_sqlite_utils_command_has_them_too(path):
    output = subprocess.check_output([sys.executable, "-m", "sqlite_utils", "query", path, BLAME])
    assert json.loads(output) == [{"value": "a", "who": "Ana"}]


def test_the_sqlite_utils_library_is_credited_on_either_kind_of_connection(path, notes):
    with closing(sqlite_utils.Database(path)) as db, sqlite_behalf.acting("ana", on=db.conn):
        db["notes"].insert({"body": "a"})
    with closing(sqlite_utils.Database(sqlite_behalf.connect(path))) as db:
        with sqlite_behalf.acting("ben"):
            db["notes"].update(1, {"body": "b"})
        db["notes"].insert({"body": "c"})
    assert notes.credits() == {"a": "ana", "b": "ben", "c": None}


@pytest.mark.usefixtures("no_extension")
def test_a_python_that_cannot_load_gets_a_warning_and_a_working_host():
    with pytest.warns(RuntimeWarning, match="pip install apsw"):
        db = sqlite_utils.Database(memory=True)
    assert db.execute("SELECT 1").fetchall() == [(1,)]

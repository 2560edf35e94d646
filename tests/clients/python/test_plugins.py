"""Datasette and sqlite-utils find the package by its entry points."""

import asyncio
import json
import shutil
import subprocess
import sys
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import pytest
import sqlite_utils
from datasette.app import Datasette

import sqlite_behalf

BLAME = "SELECT value, who FROM behalf_blame('notes', 1) WHERE column_name = 'body'"
IS_DATASETTE_1 = not version("datasette").startswith("0.")
ONLY_READS = "this connection only reads, since behalf_read_only() was called; use another"
TRANSCRIPT = Path(__file__).parents[2] / "fuzz/transcripts/claude-code.jsonl"


@pytest.fixture
def written(notes):
    notes.db.executescript("SELECT behalf_as('ana'); INSERT INTO notes VALUES (1, 'a')")


@pytest.fixture
def transcripts(tmp_path):
    (tmp_path / "transcripts").mkdir()
    shutil.copy(TRANSCRIPT, tmp_path / "transcripts")
    return tmp_path / "transcripts"


def visit(site, database, *queries):
    """What each query gives a visitor: its rows, or its error."""

    async def ask(sql):
        page = f"/{database}/-/query.json" if IS_DATASETTE_1 else f"/{database}.json"
        answer = (await site.client.get(page, params={"sql": sql, "_shape": "arrays"})).json()
        return answer.get("error") or answer["rows"]

    async def ask_all():
        return [await ask(sql) for sql in queries]

    return asyncio.run(ask_all())


@pytest.mark.usefixtures("written")
def test_datasette_answers_with_the_functions_that_read(path):
    reading = """SELECT behalf_version() NOT NULL, behalf_current('actor'), behalf_tip('s1'),
      behalf_context('s1')"""
    assert visit(Datasette([str(path)]), "client", BLAME, reading) == [
        [["a", "Ana"]],
        [[1, None, None, "[]"]],
    ]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"settings": {"num_sql_threads": 0}},
        {"crossdb": True},
        {"sqlite_extensions": [sqlite_behalf.loadable_path()]},
    ],
    ids=["plain", "no threads", "crossdb", "load-extension"],
)
@pytest.mark.parametrize("database", ["_memory", "client"])
def test_a_visitor_cannot_read_files_or_write(path, notes, transcripts, database, options):
    calls = [
        f"behalf_import('{transcripts}')",
        f"behalf_import('{transcripts}/missing')",
        "behalf_alter('CREATE TEMP TABLE left_behind (a)')",
        "behalf_as('ana')",
        "behalf_undo('change', 1)",
    ]
    site = Datasette([str(path)], memory=True, **options)
    assert visit(site, database, *(f"SELECT {call}" for call in calls)) == [
        f"{call.split('(')[0]}: {ONLY_READS}" for call in calls
    ]


def test_sqlite_utils_does_not_give_a_visitors_connection_more(transcripts):
    site = Datasette(memory=True, settings={"num_sql_threads": 0})
    asyncio.run(site.get_database("_memory").execute_fn(sqlite_utils.Database))
    assert visit(site, "_memory", f"SELECT behalf_import('{transcripts}')") == [
        f"behalf_import: {ONLY_READS}"
    ]


@pytest.mark.usefixtures("written")
@pytest.mark.parametrize("threads", [0, 3])
def test_datasettes_own_writes_keep_every_function(path, notes, threads):
    def undo(db):
        with sqlite_behalf.acting("ben", on=db):
            db.execute("SELECT behalf_undo('change', 1)").fetchall()

    site = Datasette([str(path)], settings={"num_sql_threads": threads})
    asyncio.run(site.get_database("client").execute_write_fn(undo))
    assert notes.rows("SELECT op, actor FROM behalf_changes ORDER BY seq") == [
        ("insert", "ana"),
        ("delete", "ben"),
    ]


@pytest.mark.skipif(not IS_DATASETTE_1, reason="0.65 takes no SQL that writes")
def test_a_visitor_who_may_write_reads_no_file_and_leaves_no_scope(path, notes, transcripts):
    site = Datasette([str(path)])
    site.root_enabled = True

    async def write(sql):
        page = "/client/-/execute-write"
        answer = await site.client.post(page, json={"sql": sql}, actor={"id": "root"})
        return answer.json().get("errors")

    async def main():
        for sql in (
            "SELECT behalf_import('{}')",
            "INSERT INTO notes SELECT 1, behalf_import('{}')",
        ):
            refusal = await write(sql.format(transcripts))
            assert refusal
            assert await write(sql.format(transcripts / "missing")) == refusal
        await write("INSERT INTO notes (body) SELECT 'a' WHERE behalf_as('ana')")
        assert await write("INSERT INTO notes (body) VALUES ('next')") is None

    asyncio.run(main())
    assert notes.rows("SELECT count(*) FROM behalf_messages") == [(0,)]
    assert notes.credits()["next"] is None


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

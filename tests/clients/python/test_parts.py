"""The package on a file that has only history."""

import json
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import create_engine, text

import sqlite_behalf
from sqlite_behalf import acting, in_session
from sqlite_behalf.agents import BehalfSession
from sqlite_behalf.command.main import main
from sqlite_behalf.sqlalchemy import install

INSERT = "INSERT INTO notes (body) VALUES ('a')"


def parts_of(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("SELECT value FROM behalf_meta WHERE key = 'parts'").fetchone()[0]


@pytest.mark.usefixtures("lean", "either_way")
def test_a_scope_needs_no_other_part_and_a_session_is_unknown(path, notes):
    with closing(sqlite_behalf.connect(path, isolation_level=None)) as db:
        with pytest.raises(sqlite3.Error, match='session "s1" does not exist'), in_session("s1"):
            db.execute(INSERT)
        with acting("ana", session="mine"):
            db.execute(INSERT)
    assert (notes.credits("session"), parts_of(path)) == ({"a": "mine"}, "history")


@pytest.mark.usefixtures("lean", "either_way")
def test_sqlalchemy_needs_no_other_part(path, notes):
    engine = create_engine(f"sqlite:///{path}")
    install(engine)
    with acting("ana"), engine.begin() as db:
        db.execute(text(INSERT))
    engine.dispose()
    assert (notes.credits(), parts_of(path)) == ({"a": "ana"}, "history")


@pytest.mark.usefixtures("lean")
def test_an_agents_session_adds_the_conversations(path):
    BehalfSession("chat", path).close()
    assert parts_of(path) == "history, conversations"


def test_an_agents_session_gives_a_new_file_all_parts_or_those_named(tmp_path):
    BehalfSession("chat", tmp_path / "all.db").close()
    BehalfSession("chat", tmp_path / "few.db", parts="history").close()
    assert parts_of(tmp_path / "all.db").endswith("imports, reports")
    assert parts_of(tmp_path / "few.db") == "history, conversations"


def test_the_command_starts_lean_and_stays_so(path, capsys):
    def behalf(command, *arguments, status=0):
        assert main([command, str(path), *arguments]) == status
        return capsys.readouterr().out

    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"CREATE TABLE notes (id INTEGER PRIMARY KEY, body); {INSERT}")
        behalf("track", "--parts", "rules", "--dry-run")
        behalf("track", "--parts", "rulez", "--dry-run", status=1)
        behalf("track", "nowhere", "--parts", "rules", status=1)
        assert db.execute("SELECT name FROM sqlite_master").fetchall() == [("notes",)]
    behalf("track", "--parts", "history")
    assert json.loads(behalf("log", "--json"))[0]["op"] == "baseline"
    assert behalf("usage") + behalf("check") == "No usage.\nNo problems.\n"
    assert parts_of(path) == "history"

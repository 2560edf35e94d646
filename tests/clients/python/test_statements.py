"""The scripts of tests/clients/statements.json, to which the Go module is held too.

A script is a list of statements, each with its kind. A `write` can fire a trigger. A `control`
begins or ends a transaction, or acts differently inside one. SQLite itself checks the table.
"""

import json
from contextlib import closing
from pathlib import Path

import apsw
import apsw.ext
import pytest

from sqlite_behalf import _statements

SCRIPTS = json.loads((Path(__file__).parents[1] / "statements.json").read_text())
SCHEMA = """
    PRAGMA foreign_keys = ON;
    CREATE TABLE parent (id INTEGER PRIMARY KEY);
    CREATE TABLE t (a REFERENCES parent ON DELETE CASCADE);
    INSERT INTO parent VALUES (1);
    INSERT INTO t VALUES (1);
    CREATE TRIGGER inserted BEFORE INSERT ON t BEGIN SELECT fired(), RAISE(IGNORE); END;
    CREATE TRIGGER updated BEFORE UPDATE ON t BEGIN SELECT fired(), RAISE(IGNORE); END;
    CREATE TRIGGER deleted BEFORE DELETE ON t BEGIN SELECT fired(); END;
"""
CONTROLS = {
    apsw.SQLITE_TRANSACTION,
    apsw.SQLITE_SAVEPOINT,
    apsw.SQLITE_PRAGMA,
    apsw.SQLITE_ATTACH,  # which VACUUM does too
    apsw.SQLITE_DETACH,
}

each_script = pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: ascii(script)[:70])


@each_script
def test_sqlite_reads_the_script_as_the_table_says(script):
    kinds = set()

    def authorize(action, *_):
        if action in CONTROLS:
            kinds.add("control")
        return apsw.SQLITE_OK

    with closing(apsw.Connection(":memory:", statementcachesize=0)) as db:
        db.create_scalar_function("fired", lambda: kinds.add("write"))
        db.execute(SCHEMA)
        rest = "".join(text for _, text in script)
        for kind, text in script:
            length, first = read_first(db, rest)
            assert length <= len(text)
            assert read_first(db, text[length:]) is None
            rest = rest[len(text) :]

            kinds.clear()
            db.authorizer = None if first.is_explain else authorize
            db.execute(first.first_query, [None] * first.bindings_count).fetchall()
            assert kinds == {kind} - {"other"}


def read_first(db, sql):
    """The length of SQLite's first statement, less any space and semicolons, and its details."""
    read = 0
    while sql[read:]:
        first = apsw.ext.query_info(db, sql[read:])
        if first.has_vdbe:
            return read + len(first.first_query.rstrip("; \t\r\n")), first
        read += len(first.first_query)
    return None


@each_script
def test_the_package_reads_it_likewise(script):
    def kind(sql):
        writes, controls = _statements.changes_rows(sql), _statements.is_control(sql)
        return "write" if writes else "control" if controls else "other"

    whole = "".join(text for _, text in script)
    found = [sql for sql in _statements.split(whole) if _statements.verb(sql)]
    assert [kind(sql) for sql in found] == [expected for expected, _ in script]
    assert all(sql in text for sql, (_, text) in zip(found, script, strict=True))

"""Every stored table and view arrives whole, by each driver, in a file with awkward values."""

import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import datetime

import pytest
from readers import Jdbc, Odbc, Pandas, Site, SqlAlchemy
from sample import connect, make_shop, without_triggers

BIG = 2**53 + 1  # Neither 32 bits nor a float holds it.
TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}"
FILLERS = {
    "BIGINT": BIG,
    "BLOB": b"\x00\xff",
    "INTEGER": BIG,
    "REAL": 0.5,
    "TEXT": "filler",
    "TIMESTAMP": "2026-03-08 02:30:00.007",  # New York's clocks skip it.
}

# A view's columns all have types, but for the app's own keys and values.
ANY_VALUE = r"(old_)?row_key|(old_|new_|stored_)?value"
# Internal views that triggers look up, and that are empty in most files.
ONLY_FOR_TRIGGERS = ("behalf_heirs", "behalf_pins")
ROWID = r"id|(first_)?seq|part|position"


def stored_objects():
    """The declared types of each table's and view's columns, and the SQL of each view."""
    objects = {}
    with closing(connect(":memory:")) as db:
        db.execute("""SELECT behalf_init('{"tasks":true}')""")
        for name, column, declared in db.execute("""
            SELECT m.name, c.name, c.type FROM sqlite_master AS m, pragma_table_info(m.name) AS c
            WHERE m.type IN ('table', 'view') ORDER BY m.name, c.cid"""):
            objects.setdefault(name, {})[column] = declared
        return objects, dict(db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'view'"))


OBJECTS, VIEWS = stored_objects()


def is_untyped(name, column):
    # Newer versions of SQLite call an untyped column of a view a BLOB.
    return OBJECTS[name][column] in ("", "ANY_BLOB", "BLOB" if name in VIEWS else "")


def select(path, sql):
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(sql)]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """The shop, with big numbers beside NULLs, and with a row in every view that can have one."""
    path = make_shop(tmp_path_factory.mktemp("drivers") / "full.db")
    with closing(connect(path)) as db:
        with without_triggers(db):
            db.execute(
                "UPDATE behalf_log SET seq = ? WHERE seq = (SELECT max(seq) FROM behalf_log)",
                [2**32],
            )
        db.executescript(f"""
            INSERT INTO orders VALUES ({BIG}, 'café 😀', 0.5, 'paid');
            UPDATE orders SET item = 'cup', state = 'paid' WHERE id = 9;
            SELECT behalf_session('big', '{{"cause":"bob"}}');
            SELECT behalf_turn('big', '{{"id":"lost"}}');
            SELECT behalf_message('big', 'user', printf('%.100000c', 'x'));
            SELECT behalf_request('big', '{{"input_tokens":{BIG},"cache_read_tokens":{BIG}}}');
            SELECT behalf_message('big', 'assistant',
              '[{{"type":"tool_use","id":"c1","name":"refund","input":{{}}}}]');
            SELECT behalf_in('big', 'lost');
            DELETE FROM orders WHERE id = 8;
            SELECT behalf_end(), behalf_settle('lost', 'failed');
        """)
    return path


@pytest.fixture(scope="module")
def files(path):
    """The file to read each object from. Tables come from a copy in which none is empty."""
    filled = shutil.copy(path, path.with_name("filled.db"))
    with closing(connect(filled)) as db:
        db.execute("PRAGMA ignore_check_constraints = ON")
        with without_triggers(db):
            for name in OBJECTS.keys() - VIEWS.keys():
                row = [FILLERS.get(declared, "filler") for declared in OBJECTS[name].values()]
                marks = ", ".join("?" * len(row))
                db.execute(
                    f"INSERT INTO {name} SELECT {marks} WHERE NOT EXISTS (SELECT * FROM {name})",
                    row,
                )
    return {name: path if name in VIEWS else filled for name in OBJECTS}


@pytest.fixture(scope="module", params=[Odbc, Jdbc, SqlAlchemy, Pandas, Site])
def readers(request, files):
    return {path: request.param(path) for path in set(files.values())}


def comparable(rows, columns):
    """Rows in any order, in which 1, 1.0 and '1' all differ."""
    # A present stay in a status grows between two readings.
    return Counter(
        tuple(
            (column, type(row[column]) if column == "seconds" else repr(row[column]))
            for column in columns
        )
        for row in rows
    )


def test_catalogue_lists_everything(readers, path):
    assert {"behalf_log", "behalf_changes", "behalf_activity"} < set(OBJECTS)
    assert set(OBJECTS) - readers[path].names() == set()


@pytest.mark.parametrize("name", OBJECTS)
def test_rows_arrive_whole(readers, files, name):
    reader, types = readers[files[name]], OBJECTS[name]
    expected = select(files[name], f"SELECT * FROM {name}")
    # Datasette's JSON has no type for times.
    times = [] if isinstance(reader, Site) else [c for c in types if types[c] == "TIMESTAMP"]
    for row in expected:
        row.update({column: datetime.fromisoformat(row[column]) for column in times if row[column]})
    # These two give a column a single type. The next test has the way round that.
    guesses = isinstance(reader, Odbc | Pandas)
    columns = [column for column in types if not (guesses and is_untyped(name, column))]

    got = reader.read(name)

    assert all(list(row) == list(types) for row in got)
    assert comparable(got, columns) == comparable(expected, columns)


@pytest.mark.parametrize("kind", [Odbc, Pandas])
def test_app_values_arrive_whole_as_text(kind, path):
    rows = kind(path).query(f"""
        SELECT CAST(row_key AS TEXT) AS row_key, CAST(new_value AS TEXT) AS new_value
        FROM behalf_cells WHERE row_key = {BIG} ORDER BY column_name""")
    assert rows == [
        {"row_key": str(BIG), "new_value": value} for value in (str(BIG), "café 😀", "0.5", "paid")
    ]


def test_odbc_reads_app_values_as_text(path):
    rows = Odbc(path, options="").query(
        f"SELECT row_key, new_value FROM behalf_cells WHERE row_key = {BIG} ORDER BY column_name"
    )
    assert rows == [
        {"row_key": str(BIG), "new_value": value} for value in (str(BIG), "café 😀", "0.5", "paid")
    ]


def test_odbc_needs_no_option_for_the_totals(path):
    rows = Odbc(path, options="").query("SELECT * FROM behalf_usage_by_cause WHERE cause = 'bob'")
    assert [row["input_tokens"] for row in rows] == [BIG]


@pytest.mark.parametrize("name", OBJECTS)
def test_declared_types_fit(files, name):
    """A driver can only be as right as the declared type that it goes by."""
    rows = select(files[name], f"SELECT * FROM {name}")
    if VIEWS.get(name, "").endswith("WHERE 0"):
        assert rows == []
        return
    assert rows or name in ONLY_FOR_TRIGGERS, "add to the fixture, so that this has a row"

    for column, declared in OBJECTS[name].items():
        values = [row[column] for row in rows if row[column] is not None]
        assert declared == "TIMESTAMP" or not column.endswith("_at"), column
        if is_untyped(name, column):
            # behalf_scope is the reader's own scope, and so empty of meaning to a BI tool.
            if name in VIEWS and name != "behalf_scope":
                assert re.fullmatch(ANY_VALUE, column), f"{column} needs a declared type"
            continue
        assert declared in FILLERS, f"{column} needs a declared type that the drivers know"
        assert {type(value) for value in values} <= {type(FILLERS[declared])}, column
        for value in values:
            assert bool(re.fullmatch(TIME, str(value))) == (declared == "TIMESTAMP"), column
        # Only a rowid has to be INTEGER, which ODBC cuts by default.
        assert declared != "INTEGER" or re.fullmatch(ROWID, column), column

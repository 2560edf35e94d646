"""load(), plain connections, and what a connection keeps of its driver's behaviour."""

import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress
from importlib.metadata import version

import aiosqlite
import apsw
import pytest
import sqlalchemy

import sqlite_behalf
from sqlite_behalf import acting, in_session

INSERT = "INSERT INTO notes (body) VALUES (?)"


@pytest.fixture
def plain(path, notes):
    with closing(sqlite3.connect(path)) as db:
        sqlite_behalf.load(db)
        yield db


@pytest.fixture
def db(path, notes, either_way):
    with closing(sqlite_behalf.connect(path)) as db:
        yield db


def test_the_path_loads_a_library_of_the_packages_version():
    with closing(sqlite3.connect(":memory:")) as db:
        db.enable_load_extension(True)
        db.load_extension(sqlite_behalf.loadable_path())
        assert db.execute("SELECT behalf_version()").fetchone() == (version("sqlite-behalf"),)


def test_one_process_can_load_it_into_sqlite3_and_apsw():
    """Each has a copy of SQLite, and with one library between them the first would crash."""
    connections = [sqlite_behalf.connect(":memory:"), apsw.Connection(":memory:")]
    sqlite_behalf.load(connections[1])
    for db in connections:
        assert db.execute("SELECT behalf_actor('ana', 'human')").fetchall() == [("ana",)]
        db.close()


def test_load_can_be_repeated_and_leaves_loading_off(plain):
    sqlite_behalf.load(plain)
    with pytest.raises(sqlite3.OperationalError, match="not authorized"):
        plain.execute("SELECT load_extension(?)", (sqlite_behalf.loadable_path(),))


def test_load_says_where_other_things_go():
    with sqlalchemy.create_engine("sqlite://").connect() as connection:
        for thing in ("app.db", connection, aiosqlite.connect(":memory:")):
            with pytest.raises(TypeError, match=r"see sqlite_behalf\.aiosqlite"):
                sqlite_behalf.load(thing)


def test_on_takes_nothing_else():
    for thing in ("app.db", apsw.Connection(":memory:"), aiosqlite.connect(":memory:")):
        with pytest.raises(TypeError, match="takes a plain sqlite3 connection"):
            acting("ana", on=thing)


def test_on_opens_the_scope_on_a_plain_connection(plain, notes):
    plain.row_factory = lambda cursor, row: {"row": row}
    with acting("ana", on=plain):
        with in_session("s1", on=plain), plain:
            plain.execute(INSERT, ("inner",))
        with plain:
            plain.execute(INSERT, ("outer",))
    with plain:
        plain.execute(INSERT, ("after",))
    assert notes.credits("who") == {"inner": "Bot for Ana", "outer": "Ana", "after": None}


def test_on_refuses_a_scope_that_a_commit_would_hand_to_the_outer_one(plain):
    with acting("ana", on=plain):
        plain.execute(INSERT, ("a",))
        with pytest.raises(sqlite3.ProgrammingError, match="commit first"), acting("ben", on=plain):
            pass
        assert sqlite_behalf.current_scope().actor == "ana"


def test_the_block_may_close_its_plain_connection(plain):
    with acting("ana", on=plain):
        plain.close()
    assert sqlite_behalf.current_scope() is None


def test_a_scope_that_can_reach_no_connection_warns():
    program = """if True:
        import sqlite3, sqlite_behalf
        sqlite_behalf.load(sqlite3.connect(":memory:"))
        with sqlite_behalf.acting("ana"): pass
    """
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "<string>:4: RuntimeWarning: behalf: this scope reached no connection" in run.stderr


def test_an_apps_own_classes_and_row_factory_still_work(path, notes, either_way):
    class Shouting(sqlite3.Cursor):
        def execute(self, sql, parameters=()):
            return super().execute(sql, [text.upper() for text in parameters])

    class Mine(sqlite3.Connection):
        pass

    with closing(sqlite_behalf.connect(path, factory=Mine)) as db, acting("ana"), db:
        db.row_factory = sqlite3.Row
        assert isinstance(db, Mine)
        cursor = db.cursor(Shouting).execute(f"{INSERT}, (?), (?) RETURNING body", "abc")
        assert [row["body"] for row in cursor.fetchmany(2)] == ["A", "B"]
        assert [row["body"] for row in cursor] == ["C"]
    assert notes.credits() == dict.fromkeys("ABC", "ana")


def test_counts_ids_and_implicit_transactions_are_the_drivers(db, notes):
    with acting("ana"):
        assert db.execute(INSERT, ("a",)).lastrowid == 1
        assert db.in_transaction
        assert db.executemany(INSERT, ["b", "c"]).rowcount == 2
        assert db.execute("DELETE FROM notes").rowcount == 3
        db.rollback()
        db.executescript("BEGIN; INSERT INTO notes (body) VALUES ('open')")
        assert (db.in_transaction, db.isolation_level) == (True, "")
        db.rollback()
    assert notes.credits() == {}


def test_a_script_with_byte_order_marks_is_cut_where_sqlite_cuts_it(db, notes):
    with acting("ana"), db:
        db.executescript("""\ufeffCREATE TEMP TRIGGER g AFTER DELETE ON notes BEGIN SELECT 1; END;
            \ufeffINSERT INTO notes (body) VALUES ('a')""")
    assert notes.credits() == {"a": "ana"}


def test_an_interrupt_while_a_scope_opens_leaves_it_to_nobody(path, notes):
    steps = stop = 0

    def interrupts():
        nonlocal steps
        steps += 1
        return steps == stop

    with closing(sqlite_behalf.connect(path)) as db:
        while steps >= stop:
            steps, stop = 0, stop + 1
            db.set_progress_handler(interrupts, 1)
            with acting("ana"), suppress(sqlite3.OperationalError):
                db.execute("SELECT 1").fetchall()
            db.set_progress_handler(None, 0)
            assert db.execute("SELECT behalf_current('actor')").fetchall() == [(None,)]
    assert stop > 10


@pytest.mark.skipif(sys.version_info < (3, 12), reason="autocommit came with Python 3.12")
@pytest.mark.parametrize("autocommit", [True, False])
def test_either_autocommit_setting(path, notes, either_way, autocommit):
    with closing(sqlite_behalf.connect(path, autocommit=autocommit)) as db, acting("ana"):
        db.execute(INSERT, ("a",))
        db.commit()
        with db:
            db.execute(INSERT, ("b",))
        db.executescript("INSERT INTO notes (body) VALUES ('c')")
        db.rollback()
    assert notes.credits() == dict.fromkeys("abc" if autocommit else "ab", "ana")


@pytest.mark.skipif(sys.version_info < (3, 12), reason="autocommit came with Python 3.12")
def test_setting_autocommit_commits_and_keeps_the_scope(path, notes, either_way):
    with closing(sqlite_behalf.connect(path, autocommit=False)) as db, acting("ana"), db:
        db.execute(INSERT, ("a",))
        db.autocommit = True
        db.autocommit = False
        db.execute(INSERT, ("b",))
    assert notes.credits() == {"a": "ana", "b": "ana"}


def test_setting_the_isolation_level_in_mid_statement_waits_for_it(path, notes, either_way):
    """It commits, which must not come between a scope's opening and its statement."""
    waited = []
    with closing(sqlite_behalf.connect(path, check_same_thread=False)) as db:
        setter = threading.Thread(target=setattr, args=(db, "isolation_level", None))

        class Body:
            def __conform__(self, protocol):
                setter.start()
                setter.join(0.1)
                waited.append(setter.is_alive())
                return "a"

        db.execute("BEGIN")
        with acting("ana"):
            db.execute(INSERT, (Body(),))
        setter.join()
    assert notes.credits() == {"a": "ana"}
    assert waited == [True]


def test_apsw_keeps_its_tracers_and_scopes_the_statements_that_it_runs_late(path, notes):
    notes.use_apsw(path)
    seen = []
    with closing(apsw.Connection(str(path))) as db:
        sqlite_behalf.load(db)
        db.exec_trace = lambda cursor, sql, bindings: seen.append(sql) or True
        db.row_trace = lambda cursor, row: row[0]
        db.execute("BEGIN")
        with acting("ana"):
            cursor = db.execute("SELECT 7; COMMIT; BEGIN; INSERT INTO notes VALUES (1, 'late')")
        with acting("ben"):
            assert list(cursor) == [7]
            assert db.execute("SELECT behalf_current('actor')").get == "ben"
            db.execute("COMMIT")
    assert notes.credits() == {"late": "ana"}
    assert len(seen) == 7


def test_an_apsw_cursors_own_tracer_does_not_cost_a_script_its_scope(path, notes):
    notes.use_apsw(path)
    seen = []
    with closing(apsw.Connection(str(path))) as db, acting("ana"):
        sqlite_behalf.load(db)
        db.execute("BEGIN")
        cursor = db.cursor()
        cursor.exec_trace = lambda cursor, sql, bindings: seen.append(sql.strip()) or True
        cursor.execute(f"{INSERT}; COMMIT; {INSERT}", ("a", "b"))
        cursor.execute("SELECT 1")
    assert notes.credits() == {"a": "ana", "b": "ana"}
    assert seen == [f"{INSERT};", "COMMIT;", INSERT, "SELECT 1"]


def test_one_library_refuses_a_second_copy_of_sqlite():
    with closing(sqlite_behalf.connect(":memory:")) as first:
        second = apsw.Connection(":memory:")
        second.enable_load_extension(True)
        with pytest.raises(apsw.ExtensionLoadingError, match="another copy of SQLite"):
            second.load_extension(sqlite_behalf.loadable_path())
        assert first.execute("SELECT behalf_actor('ana', 'human')").fetchall() == [("ana",)]

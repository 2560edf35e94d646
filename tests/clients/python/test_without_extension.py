"""Where Python cannot load extensions: no row is left in behalf_acting, and errors say why."""

import sqlite3
from contextlib import closing

import pytest

import sqlite_behalf
from sqlite_behalf import ExtensionUnavailable, acting

INSERT = "INSERT INTO notes (body) VALUES (?)"


@pytest.fixture(params=["", None], ids=["implicit transactions", "autocommit"])
def db(request, path, notes, no_extension):
    with closing(sqlite_behalf.connect(path, isolation_level=request.param, timeout=0)) as db:
        yield db


def acting_rows(db):
    return db.execute("SELECT count(*) FROM behalf_acting").fetchone()[0]


@pytest.mark.parametrize("keys", ["ON", "OFF"])
def test_a_commit_inside_the_block_commits_no_row(db, notes, keys):
    db.execute(f"PRAGMA foreign_keys = {keys}")
    with acting("ana"):
        db.execute(INSERT, ("a",))
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        db.commit()
        assert (acting_rows(notes.db), notes.credits()) == (0, {"a": "ana"})


@pytest.mark.parametrize("again", [False, True], ids=["once", "from then on"])
def test_an_interrupt_at_any_step_leaves_no_row_and_no_wrong_credit(db, notes, again):
    steps = 0

    def interrupts():
        nonlocal steps
        steps += 1
        return steps >= stop if again else steps == stop

    stop = 0
    while steps >= stop:
        steps, stop = 0, stop + 1
        db.set_progress_handler(interrupts, 7)
        try:
            with acting("ana"):
                db.execute(INSERT, (f"ana {stop}",))
        except sqlite3.OperationalError as error:
            if str(error) != "interrupted":
                raise
        db.set_progress_handler(None, 0)
        db.execute(INSERT, (f"None {stop}",))
        db.commit()
        assert acting_rows(notes.db) == 0
    assert stop > 10
    assert all(body.startswith(str(actor)) for body, actor in notes.credits().items())


def test_ctrl_c_inside_the_statement_leaves_no_row(db, notes):
    class Interrupting:
        def __len__(self):
            return 1

        def __getitem__(self, index):
            raise KeyboardInterrupt

    with acting("ana"), pytest.raises(KeyboardInterrupt):
        db.execute(INSERT, Interrupting())
    db.commit()
    assert acting_rows(notes.db) == 0


def test_a_row_that_cannot_be_deleted_takes_its_transaction_with_it(db, notes):
    def no_deleting(action, table, *_):
        refused = (action, table) == (sqlite3.SQLITE_DELETE, "behalf_acting")
        return sqlite3.SQLITE_DENY if refused else sqlite3.SQLITE_OK

    db.set_authorizer(no_deleting)
    with acting("ana"), pytest.raises(sqlite3.DatabaseError, match="not authorized"):
        db.execute(INSERT, ("a",))
    assert (db.in_transaction, acting_rows(db), notes.credits()) == (False, 0, {})


def test_a_locked_file_fails_the_write_and_the_next_one_works(db, notes):
    notes.rows("BEGIN IMMEDIATE")
    with acting("ana"):
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            db.execute(INSERT, ("a",))
        notes.rows("ROLLBACK")
        db.execute(INSERT, ("b",))
    db.commit()
    assert notes.credits() == {"b": "ana"}


def test_a_deferred_key_fails_an_autocommit_write_and_leaves_no_transaction(db):
    db.isolation_level = None
    db.executescript("""
        PRAGMA foreign_keys = ON;
        CREATE TABLE tags (note REFERENCES notes DEFERRABLE INITIALLY DEFERRED);
    """)
    with acting("ana"), pytest.raises(sqlite3.IntegrityError, match="FOREIGN KEY"):
        db.execute("INSERT INTO tags VALUES (9)")
    assert not db.in_transaction


def test_a_row_that_another_client_forgot_does_not_win(db, notes):
    notes.rows("INSERT INTO behalf_acting (id, actor) VALUES (5, 'ben')")
    with acting("ana"), db:
        db.execute(INSERT, ("a",))
    assert notes.credits() == {"a": "ana"}
    assert notes.rows("DELETE FROM behalf_acting RETURNING actor") == [("ben",)]


@pytest.mark.parametrize("sql", ["SELECT behalf_track('t')", "SELECT * FROM behalf_blame('notes')"])
def test_the_rest_says_what_to_install(db, sql):
    with pytest.raises(ExtensionUnavailable, match=r"no such \w+: behalf_.*pip install apsw"):
        db.execute(sql)


@pytest.mark.usefixtures("no_extension")
def test_so_do_load_and_a_file_that_is_not_set_up():
    with closing(sqlite_behalf.connect(":memory:")) as db:
        db.execute("CREATE TABLE notes (body)")
        with pytest.raises(ExtensionUnavailable, match="pip install apsw"):
            sqlite_behalf.load(db)
        with acting("ana"), pytest.raises(ExtensionUnavailable, match=r"not set up.*apsw"):
            db.execute(INSERT, ("a",))

"""What a scope promises on every synchronous connection that follows scopes."""

import asyncio
import os
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import apsw
import pytest

import sqlite_behalf
from sqlite_behalf import (
    Scope,
    acting,
    child_environment,
    current_scope,
    in_session,
    moving,
    unscoped,
)
from sqlite_behalf._blocks import Block

ERRORS = (sqlite3.Error, apsw.Error)
INSERT = "INSERT INTO notes (body) VALUES (?)"
SCOPES = "SELECT actor, cause, session, turn, origin FROM behalf_changes ORDER BY seq"

WITH_EXTENSION = ["sqlite3", "sqlite3 autocommit", "apsw"]
WITHOUT = ["no_extension", "no_extension autocommit"]
needs_extension = pytest.mark.parametrize("db", WITH_EXTENSION, indirect=True)


@pytest.fixture(params=WITH_EXTENSION + WITHOUT)
def db(request, path, notes):
    if request.param == "apsw":
        notes.use_apsw(path)
        db = apsw.Connection(str(path))
        sqlite_behalf.load(db)
    else:
        if request.param in WITHOUT:
            request.getfixturevalue("no_extension")
        level = None if "autocommit" in request.param else ""
        db = sqlite_behalf.connect(path, isolation_level=level, check_same_thread=False)
        assert db.has_extension == (request.param not in WITHOUT)
    db.execute("PRAGMA synchronous = OFF")
    yield db
    db.close()


def write(db, body):
    db.execute(INSERT, (body,))


def commit(db):
    if db.in_transaction:
        db.execute("COMMIT")


def script(db, sql):
    getattr(db, "executescript", db.execute)(sql).fetchall()


def test_each_field_is_recorded(db, notes):
    with acting("ana"):
        write(db, "own")
    with acting("bot", "ben", session="theirs", turn="7", origin="wéb '\""):
        write(db, "for another")
    with acting("bot", None):
        write(db, "for nobody known")
    with in_session("s1", "t1", origin="tool"):
        write(db, "agent work")
    write(db, "undeclared")
    commit(db)
    assert notes.rows(SCOPES) == [
        ("ana", "ana", None, None, None),
        ("bot", "ben", "theirs", "7", "wéb '\""),
        ("bot", None, None, None, None),
        ("bot", "ana", "s1", "t1", "tool"),
        (None, None, None, None, None),
    ]


def test_the_intent_to_move_reaches_the_rule(db, notes):
    notes.script("""
        CREATE TABLE tasks (id INTEGER PRIMARY KEY, title, status);
        INSERT INTO tasks VALUES (1, 'a', 'open'), (2, 'a', 'open');
        SELECT behalf_keep('tasks', 'status', 'title');
    """)
    for key, intent in [(1, None), (2, "move")]:
        with acting("ana", intent=intent):
            db.execute("UPDATE tasks SET title = 'b', status = 'done' WHERE id = ?", (key,))
    commit(db)
    assert notes.rows("SELECT status FROM tasks") == [("open",), ("done",)]


def test_moving_adds_the_intent_to_whatever_scope_it_is_entered_in(db, notes):
    notes.script("""
        CREATE TABLE tasks (id INTEGER PRIMARY KEY, title, status);
        INSERT INTO tasks VALUES (1, 'a', 'open');
        SELECT behalf_keep('tasks', 'status', 'title');
    """)
    save, move = "UPDATE tasks SET title = 'b', status = ?", moving()
    changing = Block(lambda: Scope("ben", "ben"))  # as Django's middleware opens one
    outers = [acting("bot", None, origin="web"), in_session("s1", "t1"), unscoped(), changing]
    for number, outer in enumerate(outers):
        with outer:
            with move:
                db.execute(save, (str(number),))
            db.execute(save, ("stale",))
    commit(db)
    sql = "SELECT to_status, actor, cause, turn, origin FROM behalf_transitions ORDER BY seq"
    assert notes.rows(sql)[1:] == [
        ("0", "bot", None, None, "web"),
        ("1", "bot", "ana", "t1", None),
        ("2", None, None, None, None),
        ("3", "ben", "ben", None, None),
    ]


def test_moving_on_a_plain_connection_works_inside_a_transaction_and_a_scope(notes):
    with acting("ana", on=notes.db):
        notes.rows("BEGIN")
        with moving(on=notes.db):
            assert notes.rows("SELECT actor, intent FROM behalf_scope") == [("ana", "move")]
        assert notes.rows("SELECT actor, intent FROM behalf_scope") == [("ana", None)]
        notes.rows("COMMIT")


def test_an_inner_scope_gives_way_to_the_outer_even_by_an_exception(db, notes):
    def fail():
        with acting("ben"):
            write(db, "inner")
            with unscoped():
                write(db, "neither")
            raise KeyError

    with acting("ana"):
        with pytest.raises(KeyError):
            fail()
        assert current_scope() == Scope("ana", "ana")
        write(db, "outer")
    commit(db)
    assert current_scope() is None
    assert notes.credits() == {"inner": "ben", "neither": None, "outer": "ana"}


@pytest.mark.parametrize("ending", ["COMMIT", "ROLLBACK"])
@pytest.mark.parametrize("begins_again", [True, False])
def test_a_scope_outlives_the_transaction_that_it_began_in(db, notes, ending, begins_again):
    with acting("ana"):
        db.execute("BEGIN")
        write(db, "before")
        with acting("ben"):
            write(db, "inside")
            db.execute(ending)
            if begins_again:
                db.execute("BEGIN")
            write(db, "after")
    commit(db)
    kept = {"before": "ana", "inside": "ben"} if ending == "COMMIT" else {}
    assert notes.credits() == {**kept, "after": "ben"}


def test_a_scope_spans_the_connections_own_with_blocks(db, notes):
    db.execute("BEGIN")
    with acting("ana"):
        write(db, "a")
        commit(db)
        for body in "bc":
            with db:
                write(db, body)
    assert notes.credits() == dict.fromkeys("abc", "ana")


def test_a_scope_outlives_a_savepoint_and_a_failed_statement(db, notes):
    db.execute("SAVEPOINT outer")
    with acting("ana"):
        db.execute("SAVEPOINT inner")
        write(db, "gone")
        db.execute("ROLLBACK TO inner")
        write(db, "a")
        with pytest.raises(ERRORS, match="UNIQUE"):
            write(db, "a")
        write(db, "b")
        db.execute("RELEASE outer")
        db.execute("BEGIN")
        with pytest.raises(ERRORS, match="UNIQUE"):
            db.execute("INSERT OR ROLLBACK INTO notes (body) VALUES ('a')")
        assert not db.in_transaction
        write(db, "c")
    commit(db)
    assert notes.credits() == dict.fromkeys("abc", "ana")


def test_or_fail_keeps_its_first_rows_as_it_would_without_a_scope(db, notes):
    with acting("ana"), pytest.raises(ERRORS, match="UNIQUE"):
        db.execute("INSERT OR FAIL INTO notes (body) VALUES ('a'), ('b'), ('a')")
    commit(db)
    assert notes.credits() == {"a": "ana", "b": "ana"}


def test_executemany_keeps_its_scope_from_a_generator_that_writes_and_commits(db, notes):
    def bodies():
        for body in "ab":
            with acting("ben"):
                write(db, f"aside {body}")
            commit(db)
            yield (body,)

    db.execute("BEGIN")
    with acting("ana"):
        db.executemany(INSERT, bodies())
    commit(db)
    assert notes.credits() == {"a": "ana", "b": "ana", "aside a": "ben", "aside b": "ben"}


def test_a_script_is_credited_across_its_own_transactions(db, notes):
    db.execute("BEGIN")
    with acting("ana"):
        write(db, "first")
        script(
            db,
            """
            INSERT INTO notes (body) VALUES ('semi;colon'); -- and; a comment
            CREATE TABLE log (a);
            CREATE TRIGGER copy AFTER INSERT ON log BEGIN
              INSERT INTO notes (body) VALUES (NEW.a); SELECT 1;
            END;
            SAVEPOINT s; INSERT INTO log VALUES ('gone'); ROLLBACK TO s; RELEASE s;
            INSERT INTO log VALUES ('by trigger');
            """,
        )
        commit(db)
        script(
            db,
            """BEGIN; INSERT INTO log VALUES ('one'); COMMIT;
            BEGIN; INSERT INTO log VALUES ('two'); COMMIT; INSERT INTO log VALUES ('last')""",
        )
    bodies = ["first", "semi;colon", "by trigger", "one", "two", "last"]
    assert notes.credits() == dict.fromkeys(bodies, "ana")


def test_returning_rows_can_be_read_after_another_scopes_write(db, notes):
    with acting("ana"):
        cursor = db.execute("INSERT INTO notes (body) VALUES ('a'), ('b'), ('c') RETURNING body")
    assert cursor.fetchone() == ("a",)
    with acting("ben"):
        write(db, "d")
        assert next(cursor) == ("b",)
        assert cursor.fetchall() == [("c",)]
    assert cursor.fetchone() is None
    commit(db)
    assert notes.credits() == {"a": "ana", "b": "ana", "c": "ana", "d": "ben"}


@pytest.mark.parametrize(
    "sql",
    [
        "/* INSERT */ -- first\n insert into notes (body) values ('a')",
        "WITH new(body) AS (VALUES ('a')) INSERT INTO notes (body) SELECT body FROM new",
        "WITH new(body) AS (VALUES ('a')) REPLACE INTO notes (body) SELECT body FROM new",
        "; REPLACE INTO notes (body) VALUES ('a')",
    ],
)
def test_a_write_is_known_however_it_begins(db, notes, sql):
    with acting("ana"):
        db.execute(sql)
    commit(db)
    assert notes.credits() == {"a": "ana"}


def test_a_read_in_a_scope_takes_no_write_lock(db, notes):
    notes.rows("BEGIN IMMEDIATE")
    with acting("ana"):
        rows = db.execute("WITH \"update\" AS (SELECT 'DELETE') SELECT replace('a', 'a', 'b')")
        assert rows.fetchall() == [("b",)]
    notes.rows("ROLLBACK")


def test_a_read_goes_on_while_its_rows_are_written_in_other_scopes(db, notes):
    notes.script("""
        CREATE TABLE people (id); INSERT INTO people VALUES ('ana'), ('ben'), ('bot');
    """)
    db.execute("BEGIN")
    for (actor,) in db.execute(
        "SELECT (SELECT id FROM people WHERE id = p.id) FROM people AS p"
        " UNION ALL SELECT id FROM behalf_actors WHERE kind = 'system'"
    ):
        with acting(actor):
            write(db, actor)
    commit(db)
    assert notes.credits() == {actor: actor for actor in ("ana", "ben", "bot", "system")}


@needs_extension
def test_a_select_that_writes_keeps_its_scope_whoever_fetches_it(db, notes):
    with acting("ana"):
        cursor = db.execute(
            "SELECT behalf_message('s1', 'user', value) FROM json_each('[1,2,3,4,5]')"
        )
    with acting("ben"):
        for fetch in (cursor.fetchone, cursor.__next__, cursor.fetchall):
            db.execute("SELECT 1").fetchall()
            fetch()
    assert notes.rows("SELECT sender FROM behalf_messages") == [("ana",)] * 5


def test_last_insert_rowid_is_the_apps_own(db, notes):
    with acting("ana"):
        db.execute("INSERT INTO notes VALUES (41, 'parent')")
    with acting("ben"):
        db.execute("INSERT INTO notes (body) VALUES ('child of ' || last_insert_rowid())")
        db.execute("UPDATE notes SET body = 'changed' WHERE id = 41")
        assert db.execute("SELECT last_insert_rowid()").fetchall() == [(42,)]
    commit(db)
    assert notes.credits() == {"parent": "ana", "child of 41": "ben", "changed": "ben"}


@pytest.mark.parametrize(
    ("block", "message"),
    [
        (lambda: acting("zoe"), "not a registered actor"),
        (lambda: acting("ana", "zoe"), "cause.* is not a registered actor"),
        (lambda: acting("ana", origin="a\tb"), "control character"),
        (lambda: acting("ana", intent="jump"), "intent.* is unknown"),
        (lambda: in_session("s9"), 'session "s9" does not exist'),
    ],
)
def test_a_bad_scope_stops_the_write_but_not_the_transaction(db, notes, block, message):
    with acting("ana"):
        db.execute("BEGIN")
        write(db, "before")
        with block():
            with pytest.raises(ERRORS, match=message):
                write(db, "refused")
            db.execute("COMMIT")
        write(db, "after")
    commit(db)
    assert notes.credits() == {"before": "ana", "after": "ana"}


def test_threads_that_share_a_connection_keep_their_scopes(db, notes):
    together = threading.Barrier(3)

    def work(actor):
        with acting(actor) if actor else unscoped():
            for number in range(100):
                together.wait(timeout=30)
                write(db, f"{actor} {number}")
                if actor == "ana" and number % 7 == 0 and hasattr(db, "commit"):
                    db.commit()

    actors = ["ana", "ben", None]
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(work, actors))
    commit(db)
    assert notes.credits() == {f"{actor} {n}": actor for actor in actors for n in range(100)}


def test_a_task_inherits_the_scope_and_a_bare_thread_does_not(db, notes):
    async def later():
        await asyncio.sleep(0)
        write(db, "task")

    async def main():
        with acting("ana"):
            task = asyncio.create_task(later())
            await asyncio.to_thread(write, db, "to_thread")
            await asyncio.get_running_loop().run_in_executor(None, write, db, "executor")
        with acting("ben"):
            await task

    asyncio.run(main())
    commit(db)
    assert notes.credits() == {"task": "ana", "to_thread": "ana", "executor": None}


def test_a_value_that_is_not_text_is_refused_at_once():
    with pytest.raises(TypeError, match="the actor is None; give a str"):
        acting(None)
    with pytest.raises(TypeError, match="the turn is 7; give a str"):
        in_session("s1", 7)


def test_a_block_cannot_be_entered_twice_at_once():
    block = acting("ana")
    with block, pytest.raises(RuntimeError, match="open already"), block:
        pass
    assert current_scope() is None


def test_tool_call(db, notes):
    with acting("ana", tool_call="c1"):
        write(db, "a")
    with in_session("s1", "t1", tool_call="c2"), moving():
        write(db, "b")
    with in_session("s1", "t1"):
        write(db, "c")
    commit(db)
    assert notes.credits("tool_call") == {"a": "c1", "b": "c2", "c": None}


CHILD = """
import sys, sqlite_behalf
with sqlite_behalf.connect(sys.argv[1]) as db:
    db.execute("INSERT INTO notes DEFAULT VALUES")
"""


def test_a_child_inherits_the_scope(path, notes):
    for block in in_session("s1", "t1", tool_call="c1"), acting("ben", None), unscoped():
        with block:
            subprocess.run([sys.executable, "-c", CHILD, path], env=child_environment(), check=True)
            assert "BEHALF_SCOPE" not in os.environ
    assert notes.rows("SELECT actor, cause, turn, tool_call FROM behalf_changes ORDER BY seq") == [
        ("bot", "ana", "t1", "c1"),
        ("ben", None, None, None),
        (None, None, None, None),
    ]


def test_a_move_keeps_the_inherited_scope():
    with moving():
        environment = child_environment({"BEHALF_SCOPE": '{"actor": "ana"}'})
    assert environment == {"BEHALF_SCOPE": '{"actor": "ana", "intent": "move"}'}

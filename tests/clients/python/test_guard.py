"""Guard and AsyncGuard on each driver, and the app's authorizer after them."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import pytest
import sqlite_utils
from django.db.utils import ConnectionHandler
from sqlalchemy import create_engine
from sqlalchemy.ext.asyncio import create_async_engine

import django_project
import sqlite_behalf
from sqlite_behalf import Approval, AsyncGuard, Guard, RunResult, acting
from sqlite_behalf.aiosqlite import connect
from sqlite_behalf.sqlalchemy import install

INSERT = "INSERT INTO notes (body) VALUES (?) RETURNING id"


def no_upper(action, _first, second, *_):
    is_upper = (action, second) == (sqlite3.SQLITE_FUNCTION, "upper")
    return sqlite3.SQLITE_DENY if is_upper else sqlite3.SQLITE_OK


def assert_authorizer_holds(driver):
    with pytest.raises(Exception, match="not authorized to use function: upper"):
        driver.execute("SELECT upper('a')")


@pytest.fixture(params=["sqlite3", "apsw", "sqlite_utils", "sqlalchemy", "django"])
def client(request, notes, path):
    """What the app holds, and the driver's connection in it."""
    if request.param == "apsw":
        notes.use_apsw(path)
        yield notes.db, notes.db
    elif request.param == "django":
        django_project.set_up()
        database = {"ENGINE": "sqlite_behalf.django", "NAME": path}
        with closing(ConnectionHandler({"default": database})["default"]) as connection:
            connection.ensure_connection()
            yield connection, connection.connection
    elif request.param == "sqlalchemy":
        engine = create_engine(f"sqlite:///{path}")
        install(engine)
        with engine.connect() as connection:
            yield connection, connection.connection.dbapi_connection
        engine.dispose()
    else:
        with closing(sqlite_behalf.connect(path)) as db:
            db.row_factory = sqlite3.Row
            yield sqlite_utils.Database(db) if request.param == "sqlite_utils" else db, db


@pytest.fixture
def db(notes, path):
    with closing(sqlite_behalf.connect(path, check_same_thread=False)) as db:
        yield db


def test_each_method_works_and_the_authorizer_is_back(client, notes):
    guard, driver = Guard(client[0]), client[1]
    driver.set_authorizer(no_upper)
    assert guard.grant("bot", "notes", ops=["insert"], max_rows=5) is True
    assert guard.grant("bot", "notes", ops="insert", max_rows=5) is False
    with acting("bot", "ana"):
        assert guard.run(INSERT, ["a"]) == RunResult(["id"], [(1,)], False, 1, None)
        assert_authorizer_holds(driver)
        with pytest.raises(Exception, match='"bot" may not update or delete'):
            guard.run("DELETE FROM notes")
        assert_authorizer_holds(driver)
        first, second = (guard.run(INSERT, [body], propose=True).proposal for body in "bc")
        guard.run(INSERT, ["d"])
    with acting("ben"):
        assert guard.approve(first) == Approval(1, 1, [{"table": "notes", "proposed": 2, "key": 3}])
        assert_authorizer_holds(driver)
        guard.reject(second, reason="no")
    assert guard.revoke("bot") == 1
    driver.set_authorizer(None)
    guard.run("SELECT 1")
    assert driver.execute("SELECT upper('a')").fetchone()[0] == "A"
    assert notes.credits("approved_by") == {"a": None, "b": "ben", "d": None}
    assert notes.rows("SELECT state, reason FROM behalf_proposals")[1] == ("rejected", "no")


def test_what_a_connection_knows_outranks_the_argument(client):
    guard = Guard(client[0], authorizer=None)
    client[1].set_authorizer(no_upper)
    guard.run("SELECT 1")
    assert_authorizer_holds(client[1])


def test_a_plain_connection_must_name_its_authorizer(notes):
    notes.db.set_authorizer(no_upper)
    assert Guard(notes.db).grant("bot", "notes")
    with pytest.raises(TypeError, match="cannot say which to put back"):
        Guard(notes.db).run("SELECT 1")
    assert_authorizer_holds(notes.db)
    with acting("bot", on=notes.db):
        assert Guard(notes.db, authorizer=no_upper).run(INSERT, ["a"]).changes == 1
    assert_authorizer_holds(notes.db)
    Guard(notes.db, authorizer=None).run("SELECT 1")
    assert notes.rows("SELECT upper('a')") == [("A",)]


def test_another_thread_waits_until_the_authorizer_is_back(notes, path):
    outcomes = []

    def intrude():
        try:
            outcomes.append(db.execute("SELECT upper('a')").fetchall())
        except sqlite3.Error as error:
            outcomes.append(str(error))

    class Slow(sqlite3.Connection):
        def set_authorizer(self, callback):
            if outcomes == ["set"]:
                thread.start()
                thread.join(0.2)
            super().set_authorizer(callback)

    thread = threading.Thread(target=intrude)
    with closing(sqlite_behalf.connect(path, factory=Slow, check_same_thread=False)) as db:
        db.set_authorizer(no_upper)
        outcomes.append("set")
        Guard(db).run("SELECT 1")
        thread.join()
    assert outcomes == ["set", "not authorized to use function: upper"]


def test_values_keep_their_types(db):
    sql = "SELECT :n, :text, 0.1, 1e999, NULL, x'00ff', CAST(x'ff' AS TEXT)"
    [row] = Guard(db).run(sql, {"n": 2**63 - 1, "text": '{"blob":"é"}'}).rows
    assert row == (2**63 - 1, '{"blob":"é"}', 0.1, float("inf"), None, b"\0\xff", "\udcff")


def test_a_dry_run_has_cells(db, notes):
    notes.script("INSERT INTO notes VALUES (1, 'a')")
    Guard(db).grant("bot", "notes", approval=True)
    with acting("bot"):
        result = Guard(db).run("UPDATE notes SET body = x'01'", dry_run=True)
    assert result.needs_approval
    assert result.cells == [
        {"table": "notes", "key": 1, "op": "update", "column": "body", "old": "a", "new": b"\1"}
    ]


def test_bad_arguments_are_refused(db):
    with pytest.raises(sqlite3.Error, match='option "where" is null'):
        Guard(db).grant("bot", "notes", where=None)
    with pytest.raises(sqlite3.Error, match="max_row"):
        Guard(db).grant("bot", "notes", max_row=1)
    with pytest.raises(TypeError, match="bytes cannot be an option or a parameter"):
        Guard(db).run("SELECT ?", [b"a"])
    with pytest.raises(TypeError, match=r"`AsyncGuard` takes .* use `Guard`"):
        asyncio.run(AsyncGuard(db).run("SELECT 1"))


@pytest.mark.parametrize("library", ["aiosqlite", "sqlalchemy"])
def test_async_connections(notes, path, library):
    async def use(db, driver):
        guard = AsyncGuard(db)
        await driver.set_authorizer(no_upper)
        assert await guard.grant("bot", "notes", approval=True)

        async def propose(cause):
            with acting("bot", cause):
                return (await guard.run(INSERT, [cause])).proposal

        first, second = await asyncio.gather(propose("ana"), propose("ben"))
        with acting("ana"):
            await guard.reject(first)
            assert (await guard.approve(second)).changes == 1
        assert await guard.revoke("bot", "notes") == 1
        with pytest.raises(sqlite3.Error, match="not authorized"):
            await driver.execute("SELECT upper('a')")

    async def main():
        if library == "aiosqlite":
            async with connect(path) as db:
                return await use(db, db)
        engine = create_async_engine(f"sqlite+aiosqlite:///{path}")
        install(engine)
        async with engine.connect() as db:
            await use(db, (await db.get_raw_connection()).driver_connection)
        return await engine.dispose()

    asyncio.run(main())
    assert notes.credits("cause") == {"ben": "ben"}

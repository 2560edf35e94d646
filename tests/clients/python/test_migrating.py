"""migrating(): an app's own migrations, with the extension and with a script."""

import asyncio
import sqlite3
import sys
from contextlib import closing

import aiosqlite
import apsw
import pytest
import sqlalchemy
import sqlite_utils
from sqlalchemy.ext.asyncio import create_async_engine

import sqlite_behalf
from sqlite_behalf import MigrationError, acting, migrating

USERS = "CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, password TEXT, legacy TEXT)"
DROP = "ALTER TABLE users DROP legacy"
SET_UP = """SELECT behalf_init('{"parts":"history"}'), behalf_actor('bot', 'agent');
  SELECT behalf_track('users', '{"mask":"password"}'), behalf_fixed('users', 'name');"""
REBUILD = """CREATE TABLE new (id INTEGER PRIMARY KEY, name TEXT, pin TEXT);
  INSERT INTO new SELECT id, name, password FROM users;
  DROP TABLE users; ALTER TABLE new RENAME TO users"""


def script_after(migrations):
    with closing(sqlite3.connect(":memory:")) as db:
        sqlite_behalf.load(db)
        db.executescript(f"{migrations}; {SET_UP}")
        return db.execute("SELECT behalf_script()").fetchone()[0]


@pytest.fixture(scope="module")
def script():
    return script_after(f"{USERS}; {DROP}")


@pytest.fixture(params=["extension", "script"])
def how(request, script):
    return {"script": script} if request.param == "script" else {}


@pytest.fixture
def users(owner):
    owner.executescript(f"""{USERS}; {SET_UP} SELECT behalf_as('bot');
      INSERT INTO users VALUES (1, 'Kim', 'hush', 'old'); SELECT behalf_end()""")
    return owner


@pytest.fixture
def db(users, path):
    with closing(sqlite3.connect(path)) as db:
        yield db


def problems(owner):
    return [problem for (problem,) in owner.execute("SELECT problem FROM behalf_check")]


def assert_intact(owner, *columns):
    assert problems(owner) == []
    blame = owner.execute("SELECT column_name, actor FROM behalf_blame('users', 1)").fetchall()
    assert blame == [(column, "bot") for column in ("id", "name", *columns)]
    assert owner.execute("SELECT * FROM behalf_cells WHERE new_value = 'hush'").fetchall() == []
    with pytest.raises(sqlite3.IntegrityError, match="is fixed"):
        owner.execute("UPDATE users SET name = 'Lee'")


def fail_after(db, *statements, **options):
    def migrate():
        with migrating(db, **options):
            for statement in statements:
                db.execute(statement)
            raise KeyError

    with pytest.raises(KeyError):
        migrate()


def test_a_plain_connection_with_its_own_rows_and_text(users, db, how):
    db.row_factory, db.text_factory = lambda *_: None, bytes
    with migrating(db, **how):
        db.execute(DROP)
    assert_intact(users, "password")


def test_a_connection_in_a_scope(users, path, how):
    with closing(sqlite_behalf.connect(path)) as db, acting("bot"), migrating(db, **how):
        db.execute(DROP)
    assert_intact(users, "password")


def test_apsw(users, path, how):
    with closing(apsw.Connection(str(path))) as db, migrating(db, **how):
        db.execute(DROP)
    assert_intact(users, "password")


def test_sqlite_utils(users, db, how):
    database = sqlite_utils.Database(db)
    with migrating(database, **how):
        database["users"].transform(drop={"legacy"})
    assert_intact(users, "password")


def test_sqlalchemy(users, path, how):
    engine = sqlalchemy.create_engine(f"sqlite:///{path}", poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection, migrating(connection, **how):
        connection.exec_driver_sql(DROP)
    assert_intact(users, "password")


async def with_aiosqlite(path, how):
    async with aiosqlite.connect(path) as db, migrating(db, **how):
        await db.execute(DROP)


async def with_async_connection(path, how):
    engine = create_async_engine(f"sqlite+aiosqlite:///{path}", poolclass=sqlalchemy.NullPool)
    async with engine.begin() as connection, migrating(connection, **how):
        await connection.exec_driver_sql(DROP)


async def with_run_sync(path, how):
    def migrate(connection):
        with migrating(connection, **how):
            connection.exec_driver_sql(DROP)

    engine = create_async_engine(f"sqlite+aiosqlite:///{path}", poolclass=sqlalchemy.NullPool)
    async with engine.begin() as connection:
        await connection.run_sync(migrate)


@pytest.mark.parametrize("migrate", [with_aiosqlite, with_async_connection, with_run_sync])
def test_async_drivers(users, path, how, migrate):
    asyncio.run(migrate(path, how))
    assert_intact(users, "password")


def test_a_task_that_is_cancelled_as_it_enters(users, path):
    async def migrate(db):
        async with migrating(db):
            await asyncio.Event().wait()

    async def main():
        async with aiosqlite.connect(path) as db:
            task = asyncio.create_task(migrate(db))
            await asyncio.sleep(0)
            task.cancel()
            await asyncio.wait([task])

    asyncio.run(main())
    assert_intact(users, "password", "legacy")


def test_a_transaction_that_the_block_began_is_committed(users, db, how):
    with migrating(db, **how):
        db.execute("INSERT INTO users (id) VALUES (2)")
        db.execute(DROP)
    assert users.execute("SELECT op FROM behalf_changes WHERE row_key = 2").fetchall() == [
        ("baseline",)
    ]
    assert_intact(users, "password")


def test_the_apps_transaction_is_its_own_to_end(users, db, how):
    db.execute("BEGIN")
    with migrating(db, **how):
        db.execute(DROP)
    db.rollback()
    assert_intact(users, "password", "legacy")


def test_a_migration_that_commits_the_apps_transaction(users, db, how):
    db.execute("BEGIN")
    with migrating(db, **how):
        db.executescript(DROP)
        db.execute("DELETE FROM users WHERE 0")  # begins another
    db.rollback()
    assert_intact(users, "password")


@pytest.mark.skipif(sys.version_info < (3, 12), reason="sqlite3 has no autocommit")
@pytest.mark.parametrize("autocommit", [True, False])
def test_a_migration_that_commits_under_autocommit(users, db, how, autocommit):
    db.autocommit = autocommit
    with migrating(db, **how):
        db.execute(DROP)
        db.commit()
    assert db.in_transaction != autocommit
    db.close()
    assert_intact(users, "password")


def test_half_a_migration_that_the_script_does_not_fit(users, db, script):
    with pytest.warns(RuntimeWarning, match="stays suspended"):
        fail_after(db, script=script)
    assert "suspended" in problems(users)[0]
    with migrating(db, script=script):
        db.execute(DROP)
    assert_intact(users, "password")


def test_a_failure_in_the_apps_transaction_is_taken_back(users, db, how):
    db.execute("BEGIN")
    fail_after(db, "DROP TABLE users", **how)
    db.commit()
    assert_intact(users, "password", "legacy")


def test_a_failure_rolls_back_what_the_block_left_open(users, db, how):
    fail_after(db, DROP, "DELETE FROM users", **how)
    assert_intact(users, "password")


def test_a_commit_that_fails(users, db):
    db.executescript("""PRAGMA foreign_keys = ON;
      CREATE TABLE pets (owner REFERENCES users DEFERRABLE INITIALLY DEFERRED)""")
    with pytest.raises(sqlite3.IntegrityError), migrating(db):
        db.execute("INSERT INTO pets VALUES (9)")
    assert_intact(users, "password", "legacy")


def test_half_a_migration_hides_its_secret_and_untracks_nothing(users, db):
    users.executescript("CREATE TABLE lines (a); SELECT behalf_track('lines')")
    with pytest.warns(RuntimeWarning, match='"lines" needs mending: the table is gone'):
        fail_after(
            db, "ALTER TABLE users ADD token DEFAULT 'hush'", "DROP TABLE lines", mask="token, pin"
        )
    with migrating(db):
        db.executescript("CREATE TABLE lines (a); ALTER TABLE users DROP token")
    assert users.execute("SELECT count(*) FROM behalf_tables WHERE tracked").fetchall() == [(2,)]
    assert_intact(users, "password", "legacy")


def test_a_table_that_records_nothing_is_an_error_until_the_rename_is_told(users, db):
    with pytest.raises(MigrationError, match=r'"users" records nothing: .*password'), migrating(db):
        db.executescript(REBUILD)
    with migrating(db, renamed_columns={"users": {"password": "pin"}}):
        pass
    assert_intact(users, "pin")


def test_a_misspelt_option_stops_it_before_the_migration(users, db):
    refused = pytest.raises(sqlite3.OperationalError, match='unknown option "masks"')
    with refused, migrating(db, masks="pin"):
        pytest.fail("the migration ran")
    assert_intact(users, "password", "legacy")


def test_a_rule_that_no_longer_fits_is_a_warning(db):
    with pytest.warns(RuntimeWarning, match="behalf_fixed on .name. cannot hold"), migrating(db):
        db.execute("ALTER TABLE users DROP name")


def test_an_attached_file(users, path):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute('ATTACH ? AS "the app"', (str(path),))
        with pytest.raises(MigrationError), migrating(db, schema="the app"):
            db.executescript("ALTER TABLE users DROP password; ALTER TABLE users ADD pin")


def test_a_script_that_does_not_fit_leaves_no_transaction(users, db, script):
    refused = pytest.raises(sqlite3.IntegrityError, match="run your migrations first")
    with refused, migrating(db, script=script):
        pass
    assert not db.in_transaction


@pytest.mark.parametrize(
    ("db", "options", "error", "message"),
    [
        ("app.db", {}, TypeError, "not builtins.str"),
        (None, {"script": "behalf.sql"}, ValueError, "not the text that behalf_script"),
        (None, {"script": "", "mask": "pin"}, TypeError, "a script takes no mask"),
        (None, {"mask": {"pin"}}, TypeError, "not JSON serializable"),
    ],
)
def test_wrong_arguments_stop_it_before_the_migration(db, options, error, message):
    with pytest.raises(error, match=message), migrating(db, **options):
        pytest.fail("the migration ran")

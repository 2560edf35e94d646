"""Reaching the sqlite3 or APSW connection inside whatever a library has wrapped around it."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

# For an error to say: what the app wrote, or should have, in its synchronous and its async form.
Forms = tuple[str, str]
MIGRATING = ("with migrating()", "async with migrating()")


def run(db: Any, sql: str, *parameters: Any) -> Any:
    """Returns the statement's first value, whatever the app has made of its rows and text."""
    cursor = db.cursor()
    if hasattr(cursor, "row_trace"):
        cursor.row_trace = lambda _, row: row
    else:
        cursor.row_factory = None
    rows = cursor.execute(sql, parameters).fetchall()
    value = rows[0][0] if rows else None
    return value.decode() if isinstance(value, bytes) else value


def is_a(db: object, module: str, name: str) -> bool:
    """Imports nothing: an object's class is loaded already."""
    return module in sys.modules and isinstance(db, getattr(sys.modules[module], name))


def call_with_driver(db: Any, step: Callable[[Any], T], forms: Forms = MIGRATING) -> T:
    if is_a(db, "sqlite_utils", "Database"):
        db = db.conn
    elif hasattr(db, "ensure_connection"):  # Django's, or its proxy
        db.ensure_connection()
        db = db.connection
    elif is_a(db, "sqlalchemy", "Connection"):
        db = db.connection.dbapi_connection
        if hasattr(db, "run_async"):  # inside AsyncConnection.run_sync()
            result: T = db.run_async(lambda driver: await_with_driver(driver, step, forms))
            return result
    if not hasattr(db, "create_collation") or getattr(db, "is_async", False):
        raise TypeError(
            f"behalf: `{forms[0]}` takes a connection of sqlite3, APSW, SQLAlchemy or Django,"
            f" or a sqlite-utils Database, not {type(db).__module__}.{type(db).__name__}; use"
            f" `{forms[1]}` for aiosqlite and for SQLAlchemy's AsyncConnection"
        )
    return step(db)


async def await_with_driver(db: Any, step: Callable[[Any], T], forms: Forms = MIGRATING) -> T:
    if is_a(db, "sqlalchemy.ext.asyncio", "AsyncConnection"):
        db = (await db.get_raw_connection()).driver_connection
    if not is_a(db, "aiosqlite", "Connection"):
        raise TypeError(
            f"behalf: `{forms[1]}` takes an aiosqlite connection or SQLAlchemy's"
            f" AsyncConnection, not {type(db).__module__}.{type(db).__name__}; use `{forms[0]}`"
        )
    result: T = await db._execute(step, db._conn)
    return result

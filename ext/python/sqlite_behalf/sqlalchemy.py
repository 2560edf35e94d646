"""SQLAlchemy engines, synchronous or not, whose connections follow scopes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from sqlalchemy import Dialect, Engine, event
from sqlalchemy.exc import ArgumentError, InvalidRequestError

from ._follower import combined
from ._sqlite3 import Connection

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncEngine

__all__ = ["install"]

_installed: WeakSet[Dialect] = WeakSet()


def install(engine: Engine | AsyncEngine) -> None:
    """Call it before the engine first connects. A second call does nothing."""
    engine = engine if isinstance(engine, Engine) else engine.sync_engine
    if engine.driver not in ("pysqlite", "aiosqlite"):
        raise ArgumentError(
            f"behalf: the engine's driver is {engine.driver}; use sqlite:// or sqlite+aiosqlite://"
        )
    # event.contains() goes by id(), and can take a new engine for one that has been collected.
    if engine.dialect not in _installed:
        _installed.add(engine.dialect)
        event.listen(engine, "do_connect", _choose_factory)
        event.listen(engine, "checkout", _check_async if engine.dialect.is_async else _check)


def _choose_factory(_dialect: Any, _record: Any, _args: Any, kwargs: dict[str, Any]) -> None:
    kwargs["factory"] = combined(kwargs.get("factory", Connection), Connection)


def _check(db: object, *_: Any) -> None:
    if not isinstance(db, Connection):
        raise InvalidRequestError(
            "behalf: this connection would not follow scopes; call install() before the engine"
            " first connects, and have a `creator` call sqlite_behalf.connect()"
        )


def _check_async(adapter: Any, *_: Any) -> None:
    """SQLAlchemy makes the aiosqlite connection, in its own way, so we change its class after."""
    from . import aiosqlite

    db = adapter.driver_connection
    _check(db._conn)
    db.__class__ = combined(db.__class__, aiosqlite.Connection)

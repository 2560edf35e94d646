"""A sqlite3 connection whose statements carry the scope of the task or thread that runs them."""

from __future__ import annotations

import os
import re
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from . import _library, _statements
from ._acting import ActingRow
from ._follower import Follower, combined
from ._scope import Scope, current_scope

if TYPE_CHECKING:
    from typing_extensions import Self

T = TypeVar("T")

NAMES_THE_EXTENSION = re.compile(r"no such (function|table|module): (\w+\.)?behalf_", re.IGNORECASE)


def ask(db: sqlite3.Connection, sql: str, parameters: tuple[Any, ...]) -> int:
    rows = sqlite3.Cursor(db).execute(sql, parameters).fetchall()
    return int(rows[0][0]) if rows else 0


def has_legacy_transactions(db: sqlite3.Connection) -> bool:
    return not isinstance(getattr(db, "autocommit", None), bool)


class Cursor(sqlite3.Cursor):
    """A statement keeps the scope in which it was executed, whoever fetches its rows."""

    connection: Connection
    _scope: Scope | None = None
    _rows: deque[Any] | None = None  # what RETURNING gave, where it had to be read at once

    def execute(self, sql: str, parameters: Any = (), /) -> Self:
        self._start(super().execute, sql, parameters)
        return self

    def executemany(self, sql: str, parameters: Iterable[Any], /) -> Self:
        if current_scope() and not self.connection.has_extension:
            parameters = list(parameters)  # A generator could commit, and our row with it.
        self._start(super().executemany, sql, parameters)
        return self

    def executescript(self, script: str, /) -> Self:
        """Runs the statements one by one, since any of them may end the transaction."""
        db = self.connection
        with db._follower.lock:
            if has_legacy_transactions(db):
                Connection.commit(db)
            if current_scope() is None or (db.has_extension and not db.in_transaction):
                self._scope, self._rows = None, None
                db._run(current_scope(), super().executescript, script)
                db._follower.doubt()
                return self

            level = db.isolation_level
            implicit = has_legacy_transactions(db) and level is not None
            try:
                if implicit:
                    db.isolation_level = None
                for statement in _statements.split(script):
                    Cursor.fetchall(Cursor.execute(self, statement))
            finally:
                if implicit:
                    db.isolation_level = level
        return self

    def fetchone(self) -> Any:
        if self._rows:
            return self._rows.popleft()
        return self._fetch(super().fetchone)

    def fetchmany(self, size: int | None = None) -> list[Any]:
        size = self.arraysize if size is None else size
        if self._rows:
            return [self._rows.popleft() for _ in range(min(size, len(self._rows)))]
        return self._fetch(super().fetchmany, size)

    def fetchall(self) -> list[Any]:
        rows, self._rows = self._rows, None
        return list(rows) if rows else self._fetch(super().fetchall)

    def __next__(self) -> Any:
        if self._rows:
            return self._rows.popleft()
        return self._fetch(super().__next__)

    def close(self) -> None:
        self._scope, self._rows = None, None
        super().close()

    def _fetch(self, fetch: Callable[..., T], *arguments: Any) -> T:
        db = self.connection
        if not db.has_extension or self.description is None:
            return fetch(*arguments)
        return db._follower.run(db, self._scope, fetch, *arguments)

    def _start(self, execute: Callable[[str, Any], object], sql: str, parameters: Any) -> None:
        db = self.connection
        self._scope, self._rows = None, None
        if not isinstance(sql, str):
            raise TypeError(f"the statement must be a str, not {type(sql).__name__}")
        if db.has_extension:
            db._follower.get_ready(db, sql)
        if _statements.is_control(sql):
            db._run_control(execute, sql, parameters)
        elif db.has_extension or not _statements.changes_rows(sql):
            self._scope = current_scope()
            db._run(self._scope, execute, sql, parameters)
        else:
            db._run(None, self._write_without_extension, execute, sql, parameters)

    def _write_without_extension(
        self, execute: Callable[[str, Any], object], sql: str, parameters: Any
    ) -> None:
        def step() -> None:
            execute(sql, parameters)
            if self.description:  # No transaction can commit while a write has rows to give.
                self._rows = deque(sqlite3.Cursor.fetchall(self))

        db, scope = self.connection, current_scope()
        if scope is None:
            step()
            return
        begins_by_itself = (
            has_legacy_transactions(db)
            and db.isolation_level is not None
            and _statements.verb(sql) in _statements.CHANGES
        )
        db._acting.run(db, scope, step, autocommit=not (db.in_transaction or begins_by_itself))


class Connection(sqlite3.Connection):
    """Give it as `factory` wherever sqlite3.connect's arguments go, or call `connect`.

    It loads the extension if this Python can, and says so in `has_extension`. Without the
    extension, a SELECT has no scope, in_session() does not check that the turn is the session's,
    and a write holds all the parameters of executemany, and all the rows of RETURNING, in memory.

    A cursor that is made with sqlite3.Cursor(db) goes unseen, and may carry the scope of the
    statement before it.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._follower = Follower(ask)
        self._acting = ActingRow()
        self._authorizer: Any = None
        self.has_extension: bool = _library.can_load(self)
        if self.has_extension:
            _library.load_library(self)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("autocommit", "isolation_level"):  # Setting either can commit.
            self._run_control(super().__setattr__, name, value)
        else:
            super().__setattr__(name, value)

    def set_authorizer(self, authorizer_callback: Any) -> None:
        """SQLite cannot say which authorizer is set, and a Guard must put it back."""
        with self._follower.lock:
            super().set_authorizer(authorizer_callback)
            self._authorizer = authorizer_callback

    def cursor(self, factory: Any = Cursor) -> Any:
        return super().cursor(combined(factory, Cursor))

    def execute(self, sql: str, parameters: Any = (), /) -> Cursor:
        return super().cursor(Cursor).execute(sql, parameters)

    def executemany(self, sql: str, parameters: Iterable[Any], /) -> Cursor:
        return super().cursor(Cursor).executemany(sql, parameters)

    def executescript(self, script: str, /) -> Cursor:
        return super().cursor(Cursor).executescript(script)

    def commit(self) -> None:
        self._run_control(super().commit)

    def rollback(self) -> None:
        self._run_control(super().rollback)

    def __exit__(self, *exception: Any) -> Literal[False]:
        self._run_control(super().__exit__, *exception)
        return False

    def _run_control(self, step: Callable[..., object], *arguments: Any) -> None:
        with self._follower.lock:
            self._acting.recover(self)
            self._follower.run_control(self, step, *arguments)

    def _run(self, scope: Scope | None, step: Callable[..., object], *arguments: Any) -> None:
        if self.has_extension:
            self._follower.run(self, scope, step, *arguments)
            return
        with self._follower.lock:
            self._acting.recover(self)
            try:
                step(*arguments)
            except sqlite3.OperationalError as error:
                if not NAMES_THE_EXTENSION.match(str(error)):
                    raise
                raise _library.ExtensionUnavailable(f"behalf: {error}: {_library.REMEDY}") from None


def connect(database: str | os.PathLike[str], **kwargs: Any) -> Connection:
    """As sqlite3.connect, for a connection that follows scopes."""
    factory = combined(kwargs.pop("factory", Connection), Connection)
    db: Connection = sqlite3.connect(database, factory=factory, **kwargs)
    return db

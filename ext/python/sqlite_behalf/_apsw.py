"""APSW cursors whose statements carry the scope of the task or thread that runs them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import apsw

from ._follower import Follower, combined
from ._scope import Scope, current_scope
from ._statements import is_control, split, verb

T = TypeVar("T")


def ask(db: apsw.Connection, sql: str, parameters: tuple[Any, ...]) -> int:
    cursor = apsw.Cursor(db)
    cursor.exec_trace = lambda *_: True
    cursor.row_trace = lambda _, row: row
    return int(cursor.execute(sql, parameters).get or 0)


@dataclass
class Tracer:
    """Comes before each statement, since one call can run many, with commits between."""

    theirs: Any  # the app's tracer of this cursor, which takes the place of the connection's

    def __call__(self, cursor: Any, sql: str, bindings: Any) -> bool:
        db = cursor.connection
        theirs = self.theirs or db.exec_trace
        if theirs and not theirs(cursor, sql, bindings):
            return False
        if is_control(sql):
            cursor.follower.doubt()
        else:
            cursor.follower.hold(db, cursor.scope)
        return True


class Cursor(apsw.Cursor):
    """Statements keep the scope in which they were given, however late they run."""

    follower: Follower
    scope: Scope | None = None

    def execute(self, statements: str, *args: Any, **kwargs: Any) -> Any:
        return self._start(partial(super().execute, statements, *args, **kwargs), statements)

    def executemany(self, statements: str, *args: Any, **kwargs: Any) -> Any:
        return self._start(partial(super().executemany, statements, *args, **kwargs), statements)

    def fetchone(self) -> Any:
        return self._step(super().fetchone)

    def fetchall(self) -> Any:
        return self._step(super().fetchall)

    def __next__(self) -> Any:
        return self._step(super().__next__)

    @property
    def get(self) -> Any:
        return self._step(lambda: super(Cursor, self).get)

    def _start(self, execute: Callable[[], T], statements: str) -> T:
        if not isinstance(self.exec_trace, Tracer):
            self.exec_trace = Tracer(self.exec_trace)
        self.follower.get_ready(self.connection, statements)
        if is_control(statements) and all(map(is_control, filter(verb, split(statements)))):
            self.scope = None
            return self.follower.run_control(self.connection, execute)
        self.scope = current_scope()
        with self.follower.lock:
            self.follower.doubt()  # `with db:` commits without a cursor.
            return self._step(execute)

    def _step(self, step: Callable[[], T]) -> T:
        return self.follower.run(self.connection, self.scope, step)


class CursorFactory:
    def __init__(self, theirs: Any) -> None:
        self._class = combined(theirs, Cursor)
        self._follower = Follower(ask)

    def __call__(self, db: apsw.Connection) -> Any:
        cursor = self._class(db)
        cursor.follower = self._follower
        return cursor


def follow(db: apsw.Connection) -> None:
    if not isinstance(db.cursor_factory, CursorFactory):
        db.cursor_factory = CursorFactory(db.cursor_factory)

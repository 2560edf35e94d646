"""Giving each statement the scope of the task that runs it, on a connection with the extension.

A `with` block touches no connection. Before a statement takes a step, the connection's scope is
exchanged for that statement's, if they differ, under a lock that is held until the step is done.
So tasks and threads can share a connection, and a pool has nothing to reset.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from ._scope import Scope, opening
from ._statements import verb

T = TypeVar("T")

# Runs a statement of our own, unseen by the follower, and returns its number, or else 0.
Ask = Callable[[Any, str, tuple[Any, ...]], int]

# In place of a token: opening failed, perhaps by an interrupt after the scope had opened.
LOST = -1

CREATE_WATCH = "CREATE VIRTUAL TABLE IF NOT EXISTS temp.behalf_transaction USING behalf_watch"


class Follower:
    """One connection's state. It is handed the connection, to stay out of a reference cycle."""

    any_exists = False

    def __init__(self, ask: Ask) -> None:
        Follower.any_exists = True
        self.lock = threading.RLock()
        self._ask = ask
        self._running: list[Scope | None] = []
        self._held: Scope | None = None
        self._token: int | None = None
        self._ends_with_transaction = False
        self._is_ready = False

    def get_ready(self, db: Any, sql: str) -> None:
        """Comes before each statement, and acts before the first that is not a setting.

        The extension needs this table for a scope after a plain BEGIN. It cannot make it while a
        read is under way, and then takes the write lock instead. Now there is no such read.
        """
        if not self._is_ready and verb(sql) != "PRAGMA":
            self._is_ready = True
            with self.lock, suppress(Exception):
                self._ask(db, CREATE_WATCH, ())

    def run(self, db: Any, scope: Scope | None, step: Callable[..., T], *arguments: Any) -> T:
        """Calls `step` in `scope`. An app's SQL function, or generator, may come back here."""
        with self.lock:
            depth = len(self._running)
            try:
                self._running.append(scope)
                self.hold(db, scope)
                return step(*arguments)
            finally:
                del self._running[depth:]
                if depth:
                    self.hold(db, self._running[-1])

    def run_control(self, db: Any, step: Callable[..., T], *arguments: Any) -> T:
        """Calls a `step` that needs no scope, and may end the transaction and begin another."""
        with self.lock:
            try:
                return step(*arguments)
            finally:
                self.doubt()
                if self._running:
                    self.hold(db, self._running[-1])

    def doubt(self) -> None:
        """The transaction may have ended, and with it a scope that was opened in it."""
        if self._ends_with_transaction:
            self._held = None

    def hold(self, db: Any, scope: Scope | None) -> None:
        if self._ends_with_transaction and not db.in_transaction:
            self._held = None
        if scope is not None and scope is self._held:
            return
        if self._token is not None:
            self._end(db)
        if scope is not None:
            self._token = LOST
            self._token = self._ask(db, *opening(scope))
            self._ends_with_transaction = db.in_transaction
            self._held = scope

    def _end(self, db: Any) -> None:
        self._held = None
        if self._token == LOST:
            while self._ask(db, "SELECT behalf_end()", ()):
                pass
        else:
            self._ask(db, "SELECT behalf_end(?)", (self._token,))
        self._token = None
        self._ends_with_transaction = False


@cache
def combined(theirs: Any, ours: type) -> Any:
    """An app's subclass of a driver's class, with ours beneath it to see the SQL as it is run."""
    if not isinstance(theirs, type):
        raise TypeError(f"behalf: the factory {theirs!r} is not a class; give a subclass instead")
    if issubclass(ours, theirs):
        return ours
    return theirs if issubclass(theirs, ours) else type(theirs.__name__, (theirs, ours), {})

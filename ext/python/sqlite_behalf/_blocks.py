"""The context managers that open a scope."""

import sqlite3
import warnings
from contextlib import ExitStack
from types import EllipsisType
from typing import Any, Literal

from . import _sqlite3
from ._follower import Follower
from ._library import ExtensionUnavailable, can_load
from ._scope import CURRENT, MOVE, Scope, Source, as_move, opening


class Block:
    """A `with` block in a scope. It is no decorator, which would miss the body of a coroutine."""

    # Whether load() was given a plain sqlite3 connection, which only `on` can reach.
    plain_was_loaded = False

    def __init__(self, scope: Source, on: sqlite3.Connection | None = None) -> None:
        if on is not None and not hasattr(on, "create_aggregate"):  # sqlite3's, or a fork's
            raise TypeError(
                "behalf: `on` takes a plain sqlite3 connection, not"
                f" {type(on).__module__}.{type(on).__name__}; give one, or leave it out"
            )
        self._scope = scope
        self._plain = None if isinstance(on, _sqlite3.Connection) else on
        self._exits: ExitStack | None = None

    def _source(self) -> Source:
        """Only a move inherits, from the block that is around it when it is entered."""
        return as_move(CURRENT.get()) if self._scope is MOVE else self._scope

    def __enter__(self) -> None:
        if self._exits:
            raise RuntimeError("behalf: this block is open already; make one for each `with`")
        with ExitStack() as exits:
            if self._plain and isinstance(self._scope, Scope):
                token = open_on_plain(self._plain, self._scope)
                exits.callback(end_on_plain, self._plain, token)
            exits.callback(CURRENT.reset, CURRENT.set(self._source()))
            self._exits = exits.pop_all()

    def __exit__(self, *_: object) -> None:
        exits, self._exits = self._exits, None
        assert exits
        exits.close()
        needs_follower = isinstance(self._scope, Scope) and not self._plain
        if needs_follower and self.plain_was_loaded and not Follower.any_exists:
            warnings.warn(
                "behalf: this scope reached no connection; open the database with"
                " sqlite_behalf.connect(), or name a plain sqlite3 connection with on=",
                RuntimeWarning,
                stacklevel=2,
            )


def ask(db: sqlite3.Connection, sql: str, parameters: tuple[Any, ...] = ()) -> int:
    cursor = db.cursor()
    cursor.row_factory = None
    return int(cursor.execute(sql, parameters).fetchall()[0][0])


def open_on_plain(db: sqlite3.Connection, scope: Scope) -> int:
    """We cannot see such a connection's commits, so what one could get wrong is refused."""
    if not can_load(db):
        raise ExtensionUnavailable(
            "behalf: `on` needs the extension, which this Python cannot load; open the database"
            " with sqlite_behalf.connect(), whose scopes work without it"
        )
    # A move credits the outer scope in any case.
    is_inner = scope is not MOVE and db.in_transaction
    if is_inner and ask(db, "SELECT behalf_current('actor') IS NOT NULL"):
        raise sqlite3.ProgrammingError(
            "behalf: a commit would end this scope and credit the rest of its block to the outer"
            " one; commit first, or open the database with sqlite_behalf.connect()"
        )
    return ask(db, *opening(scope))


def end_on_plain(db: sqlite3.Connection, token: int) -> None:
    try:
        db.cursor()
    except sqlite3.ProgrammingError:
        return  # The block closed the connection, and its scopes went with it.
    ask(db, "SELECT behalf_end(?)", (token,))


def checked(scope: Scope, required: str) -> Scope:
    """The file judges the values. Their types are judged here, where the traceback helps."""
    for field, value in vars(scope).items():
        if not isinstance(value, str) and (value is not None or field == required):
            raise TypeError(f"behalf: the {field} is {value!r}; give a str")
    return scope


def acting(
    actor: str,
    cause: str | EllipsisType | None = ...,
    *,
    session: str | None = None,
    turn: str | None = None,
    tool_call: str | None = None,
    origin: str | None = None,
    intent: Literal["move"] | None = None,
    on: sqlite3.Connection | None = None,
) -> Block:
    """The block's writes are `actor`'s, for `cause`: by default the actor, and unknown if None.

    `on` names a plain sqlite3 connection, which cannot follow the scope by itself. The scope is
    then opened on that connection, for all who use it, and if that is in a transaction it ends with
    the transaction. Inside both a transaction and another scope, it is refused.
    """
    cause = actor if isinstance(cause, EllipsisType) else cause
    return Block(
        checked(Scope(actor, cause, session, turn, origin, intent, tool_call), "actor"), on
    )


def in_session(
    session: str,
    turn: str | None = None,
    *,
    tool_call: str | None = None,
    origin: str | None = None,
    intent: Literal["move"] | None = None,
    on: sqlite3.Connection | None = None,
) -> Block:
    """The block's writes are those of the session's agent, for the session's cause."""
    return Block(
        checked(Scope(None, None, session, turn, origin, intent, tool_call), "session"), on
    )


def moving(*, on: sqlite3.Connection | None = None) -> Block:
    """The block's saves may change a kept status. They are credited as they would be outside it."""
    return Block(MOVE, on)


def unscoped() -> Block:
    """The block's writes are nobody's, and so are those of the tasks that it starts.

    It does not end a scope that the process inherited in BEHALF_SCOPE.
    """
    return Block(None)

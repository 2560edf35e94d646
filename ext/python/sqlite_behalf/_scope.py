"""The scope of the running task or thread. It reaches a connection only with a statement."""

import json
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Scope:
    """Who is writing. Without an `actor` it is agent work: the session has the actor and cause.

    With no `session` either, it is nobody's move.
    """

    actor: str | None = None
    cause: str | None = None
    session: str | None = None
    turn: str | None = None
    origin: str | None = None
    intent: str | None = None


MOVE = Scope(intent="move")

# A scope that can change while its block is open is a function, which each statement calls.
Source = Scope | Callable[[], Scope | None] | None

CURRENT: ContextVar[Source] = ContextVar("sqlite_behalf.scope", default=None)


def current_scope() -> Scope | None:
    """The innermost scope of this task or thread, if it has one."""
    source = CURRENT.get()
    return source() if callable(source) else source


def as_move(source: Source) -> Source:
    """That scope, or none, with the intent to move."""
    if callable(source):
        return lambda: replace(source() or MOVE, intent="move")
    return replace(source or MOVE, intent="move")


def opening(scope: Scope) -> tuple[str, tuple[str | None, ...]]:
    """The statement that opens a scope with the extension and returns its token."""
    if scope == MOVE:
        return "SELECT behalf_moving()", ()
    options = {"origin": scope.origin, "intent": scope.intent}
    if scope.actor is None:
        sql, arguments = "SELECT behalf_in(?, ?, ?)", (scope.session, scope.turn)
    else:
        sql, arguments = "SELECT behalf_as(?, ?, ?)", (scope.actor, scope.cause)
        options |= {"session": scope.session, "turn": scope.turn}
    given = {key: value for key, value in options.items() if value is not None}
    return sql, (*arguments, json.dumps(given, ensure_ascii=False) if given else None)

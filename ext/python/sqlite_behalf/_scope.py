"""The scope of the running task or thread. It reaches a connection only with a statement."""

import json
import os
from collections.abc import Callable, Mapping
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
    tool_call: str | None = None


MOVE = Scope(intent="move")

# A scope that can change while its block is open is a function, which each statement calls.
Source = Scope | Callable[[], Scope | None] | None

CURRENT: ContextVar[Source] = ContextVar("sqlite_behalf.scope", default=None)


def current_scope() -> Scope | None:
    """The innermost scope of this task or thread, if it has one. BEHALF_SCOPE is not shown."""
    source = CURRENT.get()
    return source() if callable(source) else source


def child_environment(base: Mapping[str, str] | None = None) -> dict[str, str]:
    """A copy of `base`, or of os.environ, that gives one child process the present scope."""
    environment = dict(os.environ if base is None else base)
    if scope := current_scope():
        fields = {key: value for key, value in vars(scope).items() if value is not None}
        if scope.actor is not None:
            fields["cause"] = scope.cause  # left out, it would be the actor
        elif scope == MOVE:
            fields = json.loads(environment.get("BEHALF_SCOPE") or "{}") | fields
        environment["BEHALF_SCOPE"] = json.dumps(fields)
    return environment


def as_move(source: Source) -> Source:
    """That scope, or none, with the intent to move."""
    if callable(source):
        return lambda: replace(source() or MOVE, intent="move")
    return replace(source or MOVE, intent="move")


def opening(scope: Scope) -> tuple[str, tuple[str | None, ...]]:
    """The statement that opens a scope with the extension and returns its token."""
    if scope == MOVE:
        return "SELECT behalf_moving()", ()
    options = {"origin": scope.origin, "intent": scope.intent, "tool_call": scope.tool_call}
    if scope.actor is None:
        sql, arguments = "SELECT behalf_in(?, ?, ?)", (scope.session, scope.turn)
    else:
        sql, arguments = "SELECT behalf_as(?, ?, ?)", (scope.actor, scope.cause)
        options |= {"session": scope.session, "turn": scope.turn}
    given = {key: value for key, value in options.items() if value is not None}
    return sql, (*arguments, json.dumps(given, ensure_ascii=False) if given else None)

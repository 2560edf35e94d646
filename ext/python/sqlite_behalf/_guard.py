"""Grants, untrusted SQL and proposals, with the app's authorizer put back after each call."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeVar

from ._drivers import await_with_driver, call_with_driver, is_a, run
from ._sqlite3 import Connection

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")

FORMS = ("Guard", "AsyncGuard")

Value = int | float | str | bytes | None
Parameter = int | float | str | None
Parameters = Sequence[Parameter] | Mapping[str, Parameter]
Authorizer = Callable[[int, str | None, str | None, str | None, str | None], int]


class GrantOptions(TypedDict, total=False):
    ops: str | Sequence[str]
    columns: str | Sequence[str]
    where: str
    max_rows: int
    approval: bool
    schema: str


class RunOptions(TypedDict, total=False):
    limit: int
    dry_run: bool
    propose: bool
    submit: str


class Cell(TypedDict):
    table: str
    key: Value
    op: Literal["insert", "update", "delete"]
    column: str
    old: Value
    new: Value


class NewKey(TypedDict):
    table: str
    proposed: int
    key: int


@dataclass(frozen=True)
class RunResult:
    """What behalf_run returns. Only a dry run has `cells` and `needs_approval`."""

    columns: list[str]
    rows: list[tuple[Value, ...]]
    truncated: bool
    changes: int
    proposal: int | None
    cells: list[Cell] | None = None
    needs_approval: bool | None = None


@dataclass(frozen=True)
class Approval:
    """What behalf_approve returns."""

    proposal: int
    changes: int
    new_keys: list[NewKey]


def decode_value(members: dict[str, Any]) -> Any:
    if members.keys() == {"blob"}:
        return bytes.fromhex(members["blob"])
    if members.keys() == {"text"}:
        return bytes.fromhex(members["text"]).decode(errors="surrogateescape")
    return members


def encode(options: Mapping[str, object]) -> str:
    def refuse(value: object) -> None:
        kind = type(value).__name__
        raise TypeError(f"behalf: {kind} cannot be an option or a parameter; give text or a number")

    return json.dumps(options, ensure_ascii=False, allow_nan=False, default=refuse)


def authorizer_of(db: Any, declared: Authorizer | EllipsisType | None) -> Any:
    """What the connection knows comes first, since the app may have set another since."""
    if isinstance(db, Connection):
        return db._authorizer
    if is_a(db, "apsw", "Connection"):
        return db.authorizer
    if declared is ...:
        raise TypeError(
            "behalf: this call replaces the connection's authorizer, and a plain sqlite3"
            " connection cannot say which to put back; give it as `authorizer`, or None if"
            " there is none, or open the database with sqlite_behalf.connect()"
        )
    return declared


class Guard:
    """The functions of docs/guard.md, in the present scope, on any synchronous connection.

    A plain sqlite3 connection cannot say which authorizer it has, so give that as `authorizer`, or
    None if it has none. Other connections know their own, unless C code set it. Yours does not
    judge the model's SQL. On a plain connection, another thread could run before yours is back.

    A call joins the transaction that SQLite has open, or else commits at once. By default sqlite3
    opens none before its first write, even in `with db`. A refusal is the driver's own error, also
    under SQLAlchemy and Django.
    """

    def __init__(self, db: Any, *, authorizer: Authorizer | EllipsisType | None = ...) -> None:
        self._db = db
        self._authorizer = authorizer

    def grant(self, actor: str, table: str, **options: Unpack[GrantOptions]) -> bool:
        """Returns False if the grant stood already.

        None is refused for `ops`, `columns`, `where` and `max_rows`, so that an unset variable
        cannot widen a grant.
        """
        return bool(self._call("SELECT behalf_grant(?, ?, ?)", actor, table, encode(options)))

    def revoke(self, actor: str, table: str | None = None, *, schema: str | None = None) -> int:
        """Takes away one grant, or all of the actor's, and returns how many."""
        options = encode({"schema": schema})
        return int(self._call("SELECT behalf_revoke(?, ?, ?)", actor, table, options))

    def run(self, sql: str, params: Parameters = (), **options: Unpack[RunOptions]) -> RunResult:
        """Runs SQL that nobody has read, whole or not at all.

        A parameter is text, a number or None. In the result a BLOB is bytes, and text that is not
        UTF-8 is decoded with surrogateescape.
        """
        given = encode({"params": params, **options})
        result = self._call_with_our_authorizer("SELECT behalf_run(?, ?)", sql, given)
        return RunResult(**{**result, "rows": list(map(tuple, result["rows"]))})

    def approve(self, proposal: int) -> Approval:
        return Approval(**self._call_with_our_authorizer("SELECT behalf_approve(?)", proposal))

    def reject(self, proposal: int, *, reason: str | None = None) -> None:
        self._call("SELECT behalf_reject(?, ?)", proposal, encode({"reason": reason}))

    def _call(self, sql: str, *parameters: Any) -> Any:
        return call_with_driver(self._db, lambda db: run(db, sql, *parameters), FORMS)

    def _call_with_our_authorizer(self, sql: str, *parameters: Any) -> Any:
        def step(db: Any) -> Any:
            with self._putting_authorizer_back(db):
                return json.loads(run(db, sql, *parameters), object_hook=decode_value)

        return call_with_driver(self._db, step, FORMS)

    @contextmanager
    def _putting_authorizer_back(self, db: Any) -> Iterator[None]:
        """The follower's lock keeps other threads' statements waiting until it is back.

        Where the app has none, ours stays, since each exchange expires every prepared statement.
        """
        holder = db.cursor_factory if is_a(db, "apsw", "Connection") else db
        follower = getattr(holder, "_follower", None)
        with follower.lock if follower else nullcontext():
            theirs = authorizer_of(db, self._authorizer)
            try:
                yield
            finally:
                if theirs is not None:
                    db.set_authorizer(theirs)


class AsyncGuard:
    """A Guard for an aiosqlite connection, or for SQLAlchemy's AsyncConnection.

    A call and the return of the authorizer are one job on the connection's thread, so no other task
    or cancellation comes between them.
    """

    def __init__(self, db: Any, *, authorizer: Authorizer | EllipsisType | None = ...) -> None:
        self._db = db
        self._authorizer = authorizer

    async def grant(self, actor: str, table: str, **options: Unpack[GrantOptions]) -> bool:
        return await self._call(lambda guard: guard.grant(actor, table, **options))

    async def revoke(
        self, actor: str, table: str | None = None, *, schema: str | None = None
    ) -> int:
        return await self._call(lambda guard: guard.revoke(actor, table, schema=schema))

    async def run(
        self, sql: str, params: Parameters = (), **options: Unpack[RunOptions]
    ) -> RunResult:
        return await self._call(lambda guard: guard.run(sql, params, **options))

    async def approve(self, proposal: int) -> Approval:
        return await self._call(lambda guard: guard.approve(proposal))

    async def reject(self, proposal: int, *, reason: str | None = None) -> None:
        await self._call(lambda guard: guard.reject(proposal, reason=reason))

    async def _call(self, method: Callable[[Guard], T]) -> T:
        return await await_with_driver(
            self._db, lambda db: method(Guard(db, authorizer=self._authorizer)), FORMS
        )

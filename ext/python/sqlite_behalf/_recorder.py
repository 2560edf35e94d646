"""Writing one session's turns, messages and requests, for every agent framework.

It writes plain SQL, so it works on a file that is set up even where the extension cannot be loaded.
"""

import asyncio
import json
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any, TypeVar

from . import _items, _messages
from ._scope import Scope
from ._sqlite3 import Connection, connect

T = TypeVar("T")

SET_UP = """SELECT behalf_init(json_object('parts', ?)),
  behalf_init('{"parts":"conversations"}')"""
ADD_SPAWNED_SESSION = """INSERT INTO behalf_sessions (id, agent, parent, relation, tool_call)
  SELECT ?, ?, id, 'spawn', ? FROM behalf_sessions WHERE id = ?"""
ADD_MESSAGE = """INSERT INTO behalf_announce (session, role, content, provider_id, sender, format)
  VALUES (?, ?, ?, ?, ?, 'json')"""
# A file of format 1 lacks the column, and is not upgraded where the extension cannot be loaded.
HAS_HOUR_COLUMN = """SELECT 1 FROM pragma_table_info('behalf_requests')
  WHERE name = 'cache_write_1h_tokens'"""


@dataclass(frozen=True)
class Usage:
    """One call of a model, as the frameworks count it: `input` includes the cached tokens."""

    model: str | None
    input: int | None = None
    output: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None
    cache_write_1h: int | None = None  # a part of `cache_write`

    def uncached(self) -> int | None:
        """Our `input_tokens`, as the importer counts them."""
        cached = (self.cache_read or 0) + (self.cache_write or 0)
        return None if self.input is None else max(self.input - cached, 0)


class Recorder:
    """A connection and a thread, so that waiting for the write lock stops no event loop."""

    db: Connection

    def __init__(self, session_id: str, database: str | os.PathLike[str]) -> None:
        self.session_id = session_id
        self.database = database
        self._thread = ThreadPoolExecutor(1, "behalf-session")

    def open(
        self,
        *,
        cause: str | None = None,
        agent: str | None = None,
        title: str | None = None,
        parts: str | None = None,
        spawned_in: Scope | None = None,
    ) -> None:
        """Gets or creates the session; as a sub-agent's, if `spawned_in` names a tool call."""
        self.db = connect(self.database, isolation_level=None, check_same_thread=False)
        try:
            if self.db.has_extension:
                self.db.execute(SET_UP, (parts,)).fetchall()
            if spawned_in and spawned_in.tool_call:
                parent = (spawned_in.tool_call, spawned_in.session)
                self.db.execute(ADD_SPAWNED_SESSION, (self.session_id, agent, *parent))
            self.db.execute(
                "INSERT INTO behalf_sessions (id, cause, agent, title) VALUES (?, ?, ?, ?)",
                (self.session_id, "" if cause is None else cause, agent, title),
            )
        except BaseException:
            self.db.close()
            raise

    def close(self, wait: bool = True) -> None:
        """The last job may call this, if it does not `wait` for itself."""
        self._thread.shutdown(wait)
        if hasattr(self, "db"):
            self.db.close()

    def submit(self, job: Callable[..., T], *arguments: Any) -> Future[T]:
        """Jobs run whole and in order, so a cancelled start is still followed by its settling."""
        context = copy_context()
        return self._thread.submit(lambda: context.run(job, *arguments))

    def call(self, job: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        return asyncio.wrap_future(self.submit(job, *arguments))

    def atomically(self, job: Callable[..., T], *arguments: Any) -> T:
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            return job(*arguments)

    def row(self, sql: str, *parameters: Any) -> Any:
        """The first row, or None."""
        return next(iter(self.db.execute(sql, parameters).fetchall()), None)

    def start_turn(self, id: str | None) -> str:
        if id is None:
            self.row("INSERT INTO behalf_turns (session) VALUES (?)", self.session_id)
        else:
            self.row("INSERT INTO behalf_turns (id, session) VALUES (?, ?)", id, self.session_id)
        running = self.row(
            "UPDATE behalf_turns SET phase = 'running'"
            " WHERE session = ? AND phase = 'submitted' AND id = coalesce(?, id) RETURNING id",
            self.session_id,
            id,
        )
        if not running:
            raise ValueError(f'behalf: turn "{id}" has been run already; give a new id')
        return str(running[0])

    def settle(self, turn: str, outcome: str) -> None:
        sql = "UPDATE behalf_turns SET outcome = ? WHERE id = ? AND phase <> 'settled'"
        self.row(sql, outcome, turn)

    def add(self, items: list[Any], sender: str | None = "") -> None:
        """A `sender` of '' leaves it to the file: the scope's person, or the session's agent."""
        rows = [
            (self.session_id, _items.role_of(item), _items.as_content(item), item.get("id"), sender)
            for item in items
        ]
        self.db.executemany(ADD_MESSAGE, rows)

    def conversation(self) -> list[tuple[str, Any]]:
        """The id and the item of each message in the live conversation."""
        messages = _messages.last(self.db, self.session_id)
        return [(m[0], item) for m, item in zip(messages, _items.as_items(messages), strict=True)]

    def ids_of(self, items: list[Any], key: Callable[[Any], str]) -> list[str]:
        """An item that is not in the conversation, as after an input filter, is not listed."""
        ids: dict[str, list[str]] = {}
        for id, item in self.conversation():
            ids.setdefault(key(item), []).append(id)
        return [same.pop() for item in items[::-1] if (same := ids.get(key(item)))][::-1]

    def add_request(self, carried: list[str], usage: Usage, response: str | None = None) -> None:
        request = {
            "session": self.session_id,
            "messages": json.dumps(carried),
            "response": response,
            "model": usage.model,
            "input_tokens": usage.uncached(),
            "output_tokens": usage.output,
            "cache_read_tokens": usage.cache_read,
            "cache_write_tokens": usage.cache_write,
        }
        if usage.cache_write_1h and self.row(HAS_HOUR_COLUMN):
            request["cache_write_1h_tokens"] = usage.cache_write_1h
        columns, marks = ", ".join(request), ", ".join("?" * len(request))
        self.row(f"INSERT INTO behalf_requests ({columns}) VALUES ({marks})", *request.values())

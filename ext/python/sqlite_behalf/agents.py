"""A session for the OpenAI Agents SDK, kept in behalf's own tables.

It writes plain SQL, so it works on a file that is set up even where the extension cannot be loaded.
"""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from contextvars import copy_context
from typing import Any, TypeVar

from agents import Agent, ModelResponse, RunConfig, RunContextWrapper, RunHooks, TResponseInputItem
from agents.memory import SessionABC, SessionSettings

from . import _items, _messages
from ._blocks import Block, in_session
from ._scope import Scope, current_scope
from ._sqlite3 import connect

__all__ = ["BehalfSession", "UsageHooks"]

T = TypeVar("T")

SET_UP = """SELECT behalf_init(json_object('parts', ?)),
  behalf_init('{"parts":"conversations"}')"""
ADD_MESSAGE = """INSERT INTO behalf_announce (session, role, content, provider_id, format)
  VALUES (?, ?, ?, ?, 'json')"""
REWIND = "UPDATE behalf_tips SET message = ? WHERE session = ?"


class BehalfSession(SessionABC):
    """Gets or creates the session. A new one works for `cause`, or else for the scope's cause."""

    def __init__(
        self,
        session_id: str,
        database: str | os.PathLike[str],
        *,
        cause: str | None = None,
        agent: str | None = None,
        title: str | None = None,
        session_settings: SessionSettings | dict[str, Any] | None = None,
        parts: str | None = None,
    ) -> None:
        self.session_id = session_id
        if isinstance(session_settings, dict):
            session_settings = SessionSettings(**session_settings)
        self.session_settings = session_settings
        self._opened_by: dict[Scope | None, Scope | None] = {}  # by the open turn's scope
        self._db = connect(database, isolation_level=None, check_same_thread=False)
        try:
            if self._db.has_extension:
                self._db.execute(SET_UP, (parts,)).fetchall()
            self._db.execute(
                "INSERT INTO behalf_sessions (id, cause, agent, title) VALUES (?, ?, ?, ?)",
                (session_id, "" if cause is None else cause, agent, title),
            )
        except BaseException:
            self._db.close()
            raise
        self._thread = ThreadPoolExecutor(1, "behalf-session")

    def close(self) -> None:
        self._thread.shutdown()
        self._db.close()

    @asynccontextmanager
    async def turn(self, id: str | None = None) -> AsyncIterator[str]:
        """A turn to run the agent in; gives its id. What the tools write is that turn's.

        It is settled as completed, or as failed or canceled if the block ends so.
        """
        started: list[str] = []
        outcome = "failed"
        try:
            await self._call(self._start_turn, id, started)
            outer = current_scope()
            with in_session(self.session_id, started[0]):
                self._opened_by = {current_scope(): outer}
                yield started[0]
            outcome = "completed"
        except (asyncio.CancelledError, KeyboardInterrupt):
            outcome = "canceled"
            raise
        finally:
            await asyncio.shield(self._call(self._settle, started, outcome))

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """A `limit` is exceeded rather than part a result from its call, or that from reasoning."""
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        return await self._call(self._window, limit)

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        rows = [(self.session_id, *_message(item)) for item in items]
        scope = current_scope()
        # The runner adds the prompt inside the turn, but it is from whoever opened the turn.
        with Block(self._opened_by.get(scope, scope)):
            await self._call(self._atomically, self._db.executemany, ADD_MESSAGE, rows)

    async def pop_item(self) -> TResponseInputItem | None:
        """Moves the tip back by one. The message stays in the file, on a branch."""
        return await self._call(self._atomically, self._pop)

    async def clear_session(self) -> None:
        """Empties the live conversation. Its messages stay in the file."""
        await self._call(self._db.execute, REWIND, (None, self.session_id))

    def _call(self, job: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        """Jobs run whole and in order, so a cancelled start is still followed by its settling."""
        context = copy_context()
        return asyncio.wrap_future(self._thread.submit(lambda: context.run(job, *arguments)))

    def _atomically(self, job: Callable[..., T], *arguments: Any) -> T:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            return job(*arguments)

    def _start_turn(self, id: str | None, started: list[str]) -> None:
        def start() -> str:
            if id is None:
                self._db.execute(
                    "INSERT INTO behalf_turns (session) VALUES (?)", (self.session_id,)
                )
            else:
                self._db.execute(
                    "INSERT INTO behalf_turns (id, session) VALUES (?, ?)", (id, self.session_id)
                )
            running = self._db.execute(
                "UPDATE behalf_turns SET phase = 'running'"
                " WHERE session = ? AND phase = 'submitted' AND id = coalesce(?, id) RETURNING id",
                (self.session_id, id),
            ).fetchall()
            if not running:
                raise ValueError(f'behalf: turn "{id}" has been run already; give a new id')
            return str(running[0][0])

        started.append(self._atomically(start))

    def _settle(self, started: list[str], outcome: str) -> None:
        for turn in started:
            self._db.execute(
                "UPDATE behalf_turns SET outcome = ? WHERE id = ? AND phase <> 'settled'",
                (outcome, turn),
            )

    def _window(self, limit: int | None) -> list[Any]:
        """How far a window must reach back shows only once it is read, so it may be read again."""
        if limit is None:
            return _items.as_items(_messages.last(self._db, self.session_id))
        count = max(limit, 0) + 2
        while True:
            items = _items.as_items(_messages.last(self._db, self.session_id, count))
            start = _items.start_of_window(items, limit, is_whole=len(items) != count)
            if start is not None:
                return items[start:]
            count *= 4

    def _pop(self) -> Any:
        last = _messages.last(self._db, self.session_id, 2)[-2:]
        if not last:
            return None
        self._db.execute(REWIND, (last[0][0] if last[1:] else None, self.session_id))
        return _items.as_items(last[-1:])[0]

    def _add_request(self, carried: list[Any], model: str | None, response: ModelResponse) -> None:
        """An item that is not in the conversation, as after an input filter, is not listed."""
        ids: dict[str, list[str]] = {}
        messages = _messages.last(self._db, self.session_id)
        for (id, *_), item in zip(messages, _items.as_items(messages), strict=True):
            ids.setdefault(_fingerprint(item), []).append(id)
        newest_first = [
            same.pop() for item in carried[::-1] if (same := ids.get(_fingerprint(item)))
        ]
        usage = response.usage
        read = usage.input_tokens_details.cached_tokens
        written = getattr(usage.input_tokens_details, "cache_write_tokens", None)
        uncached = max(usage.input_tokens - read - (written or 0), 0)  # as the importer counts
        self._db.execute(
            "INSERT INTO behalf_requests (session, messages, model, input_tokens, output_tokens,"
            " cache_read_tokens, cache_write_tokens) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                self.session_id,
                json.dumps(newest_first[::-1]),
                model,
                uncached,
                usage.output_tokens,
                read,
                written,
            ),
        )


class UsageHooks(RunHooks[Any]):
    """Give it to the runner as `hooks`, to record each call of the model as a request.

    `run_config` is needed only where other hooks call these, and so stand between them and the run.
    """

    def __init__(self, session: BehalfSession, *, run_config: RunConfig | None = None) -> None:
        self._session = session
        self._run_config = run_config
        self._started: dict[tuple[int, int], tuple[list[TResponseInputItem], str | None]] = {}

    def on_llm_start(
        self,
        context: RunContextWrapper[Any],
        agent: Agent[Any],
        system_prompt: str | None,
        input_items: list[TResponseInputItem],
    ) -> Coroutine[Any, Any, None]:
        # The SDK does not give a hook the run's configuration, which can override the agent's
        # model, so it is read from the caller. In a coroutine, the caller would be the event loop.
        config = sys._getframe(1).f_locals.get("run_config")
        if not isinstance(config, RunConfig):
            config = self._run_config
        model = (config and config.model) or agent.model
        if model is None and config:
            model = config.model_provider.get_model(None)
        name = getattr(model, "model", model)
        self._started[id(context), id(agent)] = (
            list(input_items),
            name if isinstance(name, str) else None,
        )
        return asyncio.sleep(0)

    async def on_llm_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse
    ) -> None:
        carried, model = self._started.pop((id(context), id(agent)), ([], None))
        await self._session._call(self._session._add_request, carried, model, response)


def _message(item: Any) -> tuple[str, str, str | None]:
    """An item's role, content and provider's id."""
    return _items.role_of(item), _items.as_content(item), item.get("id")


def _fingerprint(item: Any) -> str:
    return json.dumps(item, sort_keys=True, default=str)

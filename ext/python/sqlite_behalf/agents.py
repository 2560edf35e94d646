"""The OpenAI Agents SDK: a session that is kept in behalf's own tables, and a turn.

async with BehalfTurn("chat-1", "app.db") as turn:
    await Runner.run(agent, prompt, hooks=turn)
"""

import asyncio
import os
import sys
import warnings
from collections.abc import AsyncIterator, Coroutine
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from itertools import takewhile
from typing import Any

from agents import (
    Agent,
    AgentHookContext,
    FunctionSpanData,
    FunctionTool,
    ItemHelpers,
    ModelResponse,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    Tool,
    TResponseInputItem,
    get_current_span,
)
from agents.memory import SessionABC, SessionSettings

from . import _items, _messages, _said
from ._blocks import Block, in_session
from ._recorder import Recorder, Usage
from ._scope import CURRENT, Scope, current_scope
from ._turn import INNERMOST, Turn, outcome_of

__all__ = ["BehalfSession", "BehalfTurn", "UsageHooks"]

REWIND = "UPDATE behalf_tips SET message = ? WHERE session = ?"


class BehalfSession(SessionABC):
    """Gets or creates the session. A new one works for `cause`, or else for the scope's cause.

    The file gets the part `conversations`, and those in `parts`. If that is left out, a new file
    gets every part. The session has its own connection, so a tool must commit before it returns.
    """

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
        self._recorder = Recorder(session_id, database)
        self._recorder.open(cause=cause, agent=agent, title=title, parts=parts)
        self._db, self._call = self._recorder.db, self._recorder.call

    def close(self) -> None:
        self._recorder.close()

    @asynccontextmanager
    async def turn(self, id: str | None = None) -> AsyncIterator[str]:
        """A turn to run the agent in; gives its id. What the tools write is that turn's.

        It is settled as completed, or as failed or canceled if the block ends so. After a crash it
        stays live until you settle it.
        """
        started: list[str] = []
        outcome = "completed"
        try:
            await self._call(self._start_turn, id, started)
            outer = current_scope()
            with in_session(self.session_id, started[0]):
                self._opened_by = {current_scope(): outer}
                yield started[0]
        except BaseException as error:
            outcome = outcome_of(error)
            raise
        finally:
            await asyncio.shield(self._call(self._settle, started, outcome))

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """A `limit` is exceeded rather than part a result from its call, or that from reasoning."""
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        return await self._call(self._window, limit)

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        turn = INNERMOST.get()
        if isinstance(turn, BehalfTurn) and turn._shares(self):
            await turn._arecord(turn._keep, items)
            return
        scope = current_scope()
        # The runner adds the prompt inside the turn, but it is from whoever opened the turn.
        with Block(self._opened_by.get(scope, scope)):
            await self._call(self._recorder.atomically, self._recorder.add, items)

    async def pop_item(self) -> TResponseInputItem | None:
        """Moves the tip back by one. The message stays in the file, on a branch."""
        return await self._call(self._recorder.atomically, self._pop)

    async def clear_session(self) -> None:
        """Empties the live conversation. Its messages stay in the file."""
        await self._call(self._db.execute, REWIND, (None, self.session_id))

    def _start_turn(self, id: str | None, started: list[str]) -> None:
        started.append(self._recorder.atomically(self._recorder.start_turn, id))

    def _settle(self, started: list[str], outcome: str) -> None:
        for turn in started:
            self._recorder.settle(turn, outcome)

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

    def _add_request(self, carried: list[Any], usage: Usage) -> None:
        self._recorder.add_request(self._recorder.ids_of(carried, _items.fingerprint), usage)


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
        model = _model_name(agent, self._run_config)
        self._started[id(context), id(agent)] = (list(input_items), model)
        return asyncio.sleep(0)

    async def on_llm_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse
    ) -> None:
        carried, model = self._started.pop((id(context), id(agent)), ([], None))
        await self._session._call(self._session._add_request, carried, _usage(model, response))


class BehalfTurn(Turn, RunHooks[Any]):
    """A `with` or `async with` block for one turn. Give it to each run as `hooks`.

    If the run's session is a BehalfSession, give that in place of the id and the database.

    If an agent that is a tool goes on after an approval while several calls are open, its writes
    have no tool call.

    The SDK runs a hook's coroutine in a task of its own. So the hooks that need the runner's task,
    or must set a tool's scope, are plain functions that return a coroutine.
    """

    def __init__(
        self,
        session_id: str | BehalfSession,
        database: str | os.PathLike[str] | None = None,
        *,
        turn_id: str | None = None,
        agent: str | None = None,
        resume: bool = False,
        take_over: bool = False,
    ) -> None:
        self._session = None
        if isinstance(session_id, BehalfSession) and database is None and agent is None:
            self._session = session_id
            session_id, database = self._session.session_id, self._session._recorder.database
        if isinstance(session_id, BehalfSession) or database is None:
            raise TypeError(
                "behalf: give a session's id and a database, or else a BehalfSession, which has its"
                " own database and agent"
            )
        super().__init__(
            session_id, database, turn_id=turn_id, agent=agent, resume=resume, take_over=take_over
        )
        if self._session:
            self._recorder = self._session._recorder
        self._speaker: str | None = None
        self._requests: dict[tuple[int, int], tuple[list[Any], str | None]] = {}
        self._running: dict[RunContextWrapper[Any], Future[Scope]] = {}  # by the tool's context
        self._tasks: set[asyncio.Task[Any] | None] = set()  # that the unfinished run has used
        self._resumed_call: Scope | None = None  # the only open one, until it is answered

    def on_agent_start(
        self, context: AgentHookContext[Any], agent: Agent[Any]
    ) -> Coroutine[Any, Any, None]:
        if self._is_in_call():
            return asyncio.sleep(0)
        self._ending = "canceled"  # A stream that is cancelled reports no end.
        self._tasks = {asyncio.current_task()}
        return self._arecord(self._prompt, [] if self._session else list(context.turn_input))

    async def on_agent_end(
        self, context: AgentHookContext[Any], agent: Agent[Any], output: Any
    ) -> None:
        if not self._is_in_call():
            self._ending, self._tasks = "completed", set()

    def on_llm_start(
        self,
        context: RunContextWrapper[Any],
        agent: Agent[Any],
        system_prompt: str | None,
        input_items: list[TResponseInputItem],
    ) -> Coroutine[Any, Any, None]:
        carried: list[Any] = []
        self._note_answers([_said.answered(dict(item)) for item in input_items])
        if not self._is_nested():
            self._ending = "canceled"
            self._tasks.add(asyncio.current_task())
            carried = list(input_items)
        self._requests[id(context), id(agent)] = (carried, _model_name(agent, None))
        return self._arecord(self._asking, [] if self._session else carried)

    async def on_llm_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse
    ) -> None:
        carried, model = self._requests.pop((id(context), id(agent)), ([], None))
        output: list[Any] = []
        if not self._is_nested():
            # No hook reports a pause. It is a run that stops with a call open and nothing amiss.
            self._ending, self._speaker = "waiting", agent.name
            output = response.to_input_items()
        # A session saves calls only after their tools have run, which a crash would prevent. It is
        # left to save an answer, since a guardrail may keep that out of the conversation.
        if self._session and not any("call_id" in item for item in output):
            output = []
        await self._arecord(self._answer, agent.name, carried, output, _usage(model, response))

    def on_tool_start(
        self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool
    ) -> Coroutine[Any, Any, None]:
        call_id = getattr(context, "tool_call_id", None)
        resumed_id = self._resumed_call and self._resumed_call.tool_call
        if self._is_in_call() or (call_id and resumed_id not in (None, call_id)):
            return asyncio.sleep(0)
        self._tasks.add(asyncio.current_task())
        scope = self._running[context] = self._record(self._scope_of, agent.name, call_id)
        if isinstance(tool, FunctionTool):
            CURRENT.set(scope.result)
        else:  # Other tools take turns in one task, which on_tool_end is not called in.
            CURRENT.set(
                lambda: scope.result() if self._running.get(context) is scope else self._scope
            )
        return _wait_for(scope)

    async def on_tool_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool, result: object
    ) -> None:
        self._note_answers([getattr(context, "tool_call_id", None)])
        if not self._running.pop(context, None) or not self._exits:
            return
        if CURRENT.get() == self._present_scope:
            warnings.warn(
                f'behalf: the tool "{tool.name}" ran without its call\'s scope; call on_tool_start'
                " from a plain function, not from a coroutine",
                RuntimeWarning,
                stacklevel=2,
            )
        call = getattr(context, "tool_call", None)
        if call and not self._session:
            await self._arecord(self._results, [ItemHelpers.tool_call_output_item(call, result)])

    def _present_scope(self) -> Scope | None:
        """No hook reports that an agent which is a tool goes on after an approval inside it.

        So a tool that was not announced is a part of the call that was open, if only one was.
        """
        span = get_current_span()
        is_in_tool = span is not None and isinstance(span.span_data, FunctionSpanData)
        return (self._resumed_call if is_in_tool else None) or self._scope

    def _is_in_call(self) -> bool:
        return super()._is_in_call() and current_scope() is not self._resumed_call

    def _is_nested(self) -> bool:
        """Whether a tool is asking the model. The run itself does not while a call is open."""
        return self._is_in_call() or self._resumed_call is not None

    def _note_answers(self, call_ids: list[Any]) -> None:
        if self._resumed_call and self._resumed_call.tool_call in call_ids:
            self._resumed_call = None

    def _start(self) -> None:
        super()._start()
        calls = self._open_calls()
        if len(calls) == 1:
            [(call_id, agent)] = calls.items()
            self._resumed_call = self._scope_of(agent, call_id)

    def _connect(self) -> None:
        if not self._session:
            super()._connect()

    def _disconnect(self) -> None:
        if not self._session:
            super()._disconnect()

    def _leave(self, error: BaseException | None) -> Future[None]:
        """No hook reports an error or a cancellation either, but the run's tasks show them."""
        with suppress(RuntimeError):  # There is no loop after run_sync.
            self._tasks.discard(asyncio.current_task())
        for task in filter(None, self._tasks):
            if not task.done() or task.cancelled():
                self._ending = "canceled"
            elif failure := task.exception():
                self._ending = outcome_of(failure)
                break
        return super()._leave(error)

    def _can_wait(self) -> bool:
        return bool(self._open_calls())

    def _shares(self, session: BehalfSession) -> bool:
        ours, theirs = self._recorder, session._recorder
        is_same = ours.session_id == theirs.session_id
        if (
            is_same
            and ours is not theirs
            and os.fspath(ours.database) == os.fspath(theirs.database)
        ):
            raise ValueError(
                f'behalf: the turn and a BehalfSession would both record "{ours.session_id}";'
                " make the turn as BehalfTurn(session)"
            )
        return ours is theirs and self._exits is not None

    def _keep(self, items: list[Any]) -> None:
        """Records a session's items, but for those that on_llm_end has put at the tip already."""
        newest_first = (item for _, item in self._recorder.conversation()[::-1])
        ahead = takewhile(lambda item: _items.role_of(item) == "assistant", newest_first)
        known = {_said.identity(item) for item in ahead}
        for item in items:
            if _items.role_of(item) != "assistant":
                known.clear()
                self._recorder.add([item])
            elif _said.identity(item) not in known:
                self._recorder.add([item], self._actor(self._speaker))


async def _wait_for(job: Future[Any]) -> None:
    await asyncio.shield(asyncio.wrap_future(job))


def _model_name(agent: Agent[Any], given_config: RunConfig | None) -> str | None:
    """For on_llm_start to call.

    The SDK does not give a hook the run's configuration, which can override the agent's model, so
    it is read from the hook's caller. In a coroutine, the caller would be the event loop.
    """
    config = sys._getframe(2).f_locals.get("run_config")
    if not isinstance(config, RunConfig):
        config = given_config
    model = (config and config.model) or agent.model
    if model is None and config:
        model = config.model_provider.get_model(None)
    name = getattr(model, "model", model)
    return name if isinstance(name, str) else None


def _usage(model: str | None, response: ModelResponse) -> Usage:
    used, cached = response.usage, response.usage.input_tokens_details
    written = getattr(cached, "cache_write_tokens", None)
    return Usage(model, used.input_tokens, used.output_tokens, cached.cached_tokens, written)

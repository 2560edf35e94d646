"""One turn of an agent, as a `with` block. Each framework's adapter adds its hooks to this.

A hook reports what it sees through `_record`, whose jobs are the methods at the end of the class.
"""

from __future__ import annotations

import asyncio
import json
import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from contextvars import ContextVar
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from . import _items, _said
from ._blocks import Block
from ._recorder import Recorder, Usage
from ._said import Item
from ._scope import Scope, current_scope

if TYPE_CHECKING:
    from typing_extensions import Self

T = TypeVar("T")

INNERMOST: ContextVar[Turn | None] = ContextVar("sqlite_behalf.turn", default=None)

LIVE_TURN = "SELECT id, phase FROM behalf_turns WHERE session = ? AND phase <> 'settled'"
SET_PHASE = "UPDATE behalf_turns SET phase = ? WHERE id = ?"
CLOSE_CALLS = "UPDATE behalf_open_calls SET status = 'interrupted' WHERE session = ?"
CALLS_OF_TURN = """behalf_tool_calls AS c CROSS JOIN behalf_messages AS m
  WHERE m.id = c.message AND c.session = ? AND c.turn = ?"""
OPEN_CALLS = f"SELECT c.id, m.sender FROM {CALLS_OF_TURN} AND c.open"
LATEST_CALL = f"SELECT m.id, m.content FROM {CALLS_OF_TURN} AND c.id = ? ORDER BY m.position DESC"
REVISE = """INSERT INTO behalf_announce (id, session, role, content, format)
  VALUES (?, ?, 'assistant', ?, 'json')"""


def outcome_of(error: BaseException) -> str:
    stopped = (asyncio.CancelledError, KeyboardInterrupt, GeneratorExit)
    return "canceled" if isinstance(error, stopped) else "failed"


class Turn:
    """Starts a turn of the session, which is created if need be, for the scope's cause.

    A session keeps that cause, whoever speaks later. The turn's id is `turn_id`, which is minted if
    it is not given. Several runs in one block share the turn, and a write outside any tool is the
    session's agent's. If the turn fails or is canceled, its open calls are closed as interrupted.

    With `resume` it goes on in the turn that is waiting. With `take_over` the session's live turn
    has no worker any more: it is resumed, or else settled as interrupted. A worker that outlives
    its settled turn fails before its next model or tool starts, but nothing stops one whose turn
    was resumed.

    The tokens of an agent that a tool runs count only if that run is given the turn too, which
    LangChain does by itself.
    """

    def __init__(
        self,
        session_id: str,
        database: str | os.PathLike[str],
        *,
        turn_id: str | None = None,
        agent: str | None = None,
        resume: bool = False,
        take_over: bool = False,
    ) -> None:
        self.turn_id = turn_id
        self._recorder = Recorder(session_id, database)
        self._agent = agent
        self._resume = resume
        self._take_over = take_over
        self._outer: Scope | None = None
        self._scope: Scope | None = None  # once the turn has started
        self._exits: ExitStack | None = None  # while the block is open
        self._was_entered = False
        # What becomes of the turn if the block ends now with no error: an outcome, or "waiting".
        self._ending = "waiting" if resume else "completed"

    def __enter__(self) -> Self:
        starting = self._submit_start()
        try:
            starting.result()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise
        return self._enter()

    async def __aenter__(self) -> Self:
        starting = self._submit_start()
        try:
            await asyncio.wrap_future(starting)
        except BaseException as error:
            await self.__aexit__(type(error), error, None)
            raise
        return self._enter()

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self._leave(error).result()

    async def __aexit__(
        self, _type: object, error: BaseException | None, _traceback: object
    ) -> None:
        await asyncio.shield(asyncio.wrap_future(self._leave(error)))

    def _submit_start(self) -> Future[None]:
        if self._was_entered:
            raise RuntimeError(
                "behalf: this turn has been entered before; make one for each `with`"
            )
        self._was_entered = True
        self._outer = current_scope()
        return self._submit(self._start)

    def _submit(self, job: Callable[..., T], *arguments: Any) -> Future[T]:
        """The prompt, and the turn's start and end, are credited to whoever opened the block."""

        def credited() -> T:
            with Block(self._outer):
                return job(*arguments)

        return self._recorder.submit(credited)

    def _enter(self) -> Self:
        self._exits = ExitStack()
        self._exits.callback(INNERMOST.reset, INNERMOST.set(self))
        self._exits.enter_context(Block(self._present_scope))
        return self

    def _leave(self, error: BaseException | None) -> Future[None]:
        exits, self._exits = self._exits, None
        with exits or ExitStack():
            return self._submit(self._end, outcome_of(error) if error else self._ending)

    def _connect(self) -> None:
        self._recorder.open(agent=self._agent, spawned_in=self._outer)

    def _disconnect(self) -> None:
        self._recorder.close(wait=False)

    def _present_scope(self) -> Scope | None:
        """The scope of a write in the block, unless a hook has set another."""
        return self._scope

    def _is_in_call(self) -> bool:
        """Whether a tool has started this run, which is then a part of that tool's call."""
        scope = current_scope()
        return bool(scope and scope.tool_call)

    def _require_open(self) -> None:
        """Comes before a run, a model or a tool starts, since its work would go unattributed."""
        if self._exits is None or INNERMOST.get() is None:
            raise RuntimeError(
                "behalf: the agent is running outside its turn; run it, and read its stream to the"
                " end, inside the turn's `with` block"
            )

    def _record(self, job: Callable[..., T], *arguments: Any) -> Future[T]:
        """Runs `job` in one transaction, unless another worker has ended the turn."""

        def checked() -> T:
            if not self._is_live():
                raise RuntimeError(
                    f'behalf: turn "{self.turn_id}" was settled by someone else; stop its run'
                )
            return job(*arguments)

        self._require_open()
        return self._submit(self._recorder.atomically, checked)

    async def _arecord(self, job: Callable[..., T], *arguments: Any) -> T:
        """What has happened is recorded even if the run is cancelled meanwhile."""
        return await asyncio.shield(asyncio.wrap_future(self._record(job, *arguments)))

    # The rest runs in the recorder's thread.

    def _start(self) -> None:
        self._connect()
        self._scope = self._recorder.atomically(self._claim)
        self.turn_id = self._scope.turn

    def _claim(self) -> Scope:
        recorder, session = self._recorder, self._recorder.session_id
        live, phase = recorder.row(LIVE_TURN, session) or (None, None)
        is_ours = self.turn_id in (None, live)
        if self._resume and not (live and is_ours):
            wanted = "turn" if self.turn_id is None else f'turn "{self.turn_id}"'
            raise ValueError(
                f'behalf: session "{session}" has no live {wanted} to resume; leave resume out'
            )
        if phase == "waiting" and not (self._resume or self._take_over):
            raise ValueError(
                f'behalf: turn "{live}" of session "{session}" is waiting; give resume=True to go'
                " on in it, or take_over=True to end it"
            )
        if phase == "submitted" and self.turn_id == live:
            pass  # The app queued this turn for us.
        elif live and phase != "waiting" and not self._take_over:
            raise ValueError(
                f'behalf: turn "{live}" of session "{session}" is {phase}; wait for it, or give'
                " take_over=True if its worker has died"
            )
        elif live and not self._resume:
            self._settle(live, "interrupted")

        if self._resume:
            recorder.row(SET_PHASE, "running", live)
        turn = live if self._resume else recorder.start_turn(self.turn_id)
        agent, cause = recorder.row(
            "SELECT agent, cause FROM behalf_sessions WHERE id = ?", session
        )
        return Scope(agent, cause, session, turn)

    def _end(self, ending: str) -> None:
        def end(turn: str) -> None:
            if not self._is_live():
                return
            if ending == "waiting" and self._can_wait():
                self._recorder.row(SET_PHASE, "waiting", turn)
            else:
                self._settle(turn, "canceled" if ending == "waiting" else ending)

        try:
            if self._scope:
                self._recorder.atomically(end, self._scope.turn)
        finally:
            self._disconnect()

    def _can_wait(self) -> bool:
        return True

    def _settle(self, turn: str, outcome: str) -> None:
        if outcome != "completed":
            self._recorder.row(CLOSE_CALLS, self._recorder.session_id)
        self._recorder.settle(turn, outcome)

    def _is_live(self) -> bool:
        live = self._recorder.row(LIVE_TURN, self._recorder.session_id)
        return bool(live and live[0] == self.turn_id)

    def _open_calls(self) -> dict[str, str | None]:
        """For each one's id, the agent that made it."""
        rows = self._recorder.db.execute(OPEN_CALLS, (self._recorder.session_id, self.turn_id))
        return dict(rows.fetchall())

    def _actor(self, agent: str | None) -> str:
        """Registers an agent under its name. One with no name is the session's agent."""
        if not agent:
            return ""
        known = self._recorder.row("SELECT kind FROM behalf_actors WHERE id = ?", agent)
        if not known:
            sql = "INSERT INTO behalf_actors (id, kind, name) VALUES (?, 'agent', ?)"
            self._recorder.row(sql, agent, agent)
        elif known[0] == "human":
            raise ValueError(
                f'behalf: the agent "{agent}" has the id of a person; rename the agent'
            )
        return agent

    def _prompt(self, given: list[Item]) -> None:
        """The last of a run's user messages is the turn's prompt, if the turn has none yet."""
        (prompt,) = self._recorder.row("SELECT prompt FROM behalf_turns WHERE id = ?", self.turn_id)
        if prompt is None:
            self._recorder.add([item for item in given if _said.is_prompt(item)][-1:])

    def _results(self, items: list[Item]) -> None:
        """Records those of `items` that answer an open call.

        Some models reuse an id, so a result counts only if it is the last mention of its id.
        """
        last = {id: item for item in items for id in _said.calls_named(item)}
        open_calls = self._open_calls()
        mentions = (item for id, item in last.items() if id in open_calls)
        self._recorder.add([item for item in mentions if _said.answered(item)])

    def _asking(self, carried: list[Item]) -> None:
        """A request shows results that no tool gave, such as a denial, and the app's own words."""
        self._results(carried)
        if carried and _said.is_prompt(carried[-1]):
            self._prompt(carried)
            if not self._recorder.ids_of(carried[-1:], _said.identity):
                self._recorder.add(carried[-1:], sender=None)

    def _answer(
        self, agent: str | None, carried: list[Item], output: list[Item], usage: Usage
    ) -> None:
        recorder, response = self._recorder, None
        ids = recorder.ids_of(carried, _said.identity)
        if output:
            recorder.add(output, self._actor(agent))
            sql = "SELECT message FROM behalf_tips WHERE session = ?"
            (response,) = recorder.row(sql, recorder.session_id)
        recorder.add_request(ids, usage, response)

    def _calling(self, agent: str | None, call: Item) -> Scope:
        """Records a call as it is run: no model may have made it, or a reviewer has edited it."""
        session = self._recorder.session_id
        if found := self._recorder.row(LATEST_CALL, session, self.turn_id, call["id"]):
            message = json.loads(found[1])
            for block in _said.blocks(message, "tool_use"):
                if block["id"] == call["id"] and block != call:
                    block.update(call)
                    self._recorder.row(REVISE, found[0], session, _items.as_content(message))
        else:
            self._recorder.add([_said.reply(None, [call])], self._actor(agent))
        return self._scope_of(agent, call["id"])

    def _scope_of(self, agent: str | None, call_id: str | None) -> Scope:
        assert self._scope
        return replace(
            self._scope, actor=self._actor(agent) or self._scope.actor, tool_call=call_id
        )

"""A turn for LangChain and LangGraph.

with BehalfTurn("chat-1", "app.db") as turn:
    graph.invoke({"messages": [prompt]}, {"callbacks": [turn]})
"""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from uuid import UUID

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, convert_to_messages
from langchain_core.outputs import LLMResult
from langchain_core.runnables import ensure_config
from langgraph.callbacks import GraphCallbackHandler, GraphInterruptEvent
from langgraph.types import Command

from . import _said
from ._recorder import Usage
from ._said import Item
from ._scope import Scope
from ._turn import INNERMOST, Turn, outcome_of

__all__ = ["BehalfTurn"]


@dataclass
class Run:
    """What LangChain calls a run: one call of a graph, a node, a model or a tool."""

    is_outermost: bool
    call: Scope | None  # that of the tool call which it is, or is inside
    is_in_call: bool
    agent: str | None
    model: str | None
    carried: list[Item] = field(default_factory=list)


class BehalfTurn(Turn, GraphCallbackHandler):
    """A `with` or `async with` block for one turn. Give it to each run in `callbacks`.

    The prompt is the last human message in the input's `messages`. If there is none, it is the
    first that ends a request to a chat model.

    LangChain calls these methods in a thread of their own if the run is async, so none of them can
    set a tool's scope. Instead each statement looks up the run that it is in.
    """

    raise_error = True

    @cached_property
    def _runs(self) -> dict[UUID | None, Run]:
        return {}

    def _present_scope(self) -> Scope | None:
        run = self._runs.get(getattr(ensure_config().get("callbacks"), "parent_run_id", None))
        return (run and run.call) or self._scope

    def _begin(
        self,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        metadata: dict[str, Any] | None = None,
        **_: Any,
    ) -> Run | None:
        """None for a run that inherited this handler, but has a turn of its own."""
        self._require_open()
        if INNERMOST.get() is not self:
            return None
        parent, metadata = self._runs.get(parent_run_id), metadata or {}
        call = parent.call if parent else None
        agent, model = metadata.get("lc_agent_name"), metadata.get("ls_model_name")
        run = self._runs[run_id] = Run(parent is None, call, call is not None, agent, model)
        return run

    def _finish(self, run_id: UUID) -> Run | None:
        """None also for a run that ends after the block, as a cancelled one may."""
        return self._runs.get(run_id) if self._exits else None

    def on_chain_start(self, serialized: Any, inputs: Any, **kwargs: Any) -> None:
        if (run := self._begin(**kwargs)) and run.is_outermost:
            self._ending = "canceled"  # A stream that is dropped reports no end.
            self._record(self._prompt, _items(inputs)).result()

    def on_retriever_start(self, serialized: Any, query: str, **kwargs: Any) -> None:
        self._begin(**kwargs)

    def on_interrupt(self, event: GraphInterruptEvent) -> None:
        if event.run_id and (run := self._finish(event.run_id)) and run.is_outermost:
            self._ending = "waiting"

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **kwargs: Any) -> None:
        if (run := self._finish(run_id)) and run.is_outermost:
            self._record(self._results, _items(outputs)).result()
            if self._ending != "waiting":
                self._ending = "completed"

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        if (run := self._finish(run_id)) and run.is_outermost:
            self._ending = outcome_of(error)

    def on_chat_model_start(self, serialized: Any, messages: list[Any], **kwargs: Any) -> None:
        if (run := self._begin(**kwargs)) and not run.is_in_call:
            run.carried = _items(messages[0])
            self._record(self._asking, run.carried).result()

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: Any) -> None:
        if run := self._finish(run_id):
            message = getattr(response.generations[0][0], "message", None)
            output = [] if run.is_in_call else _items([message])
            usage = _usage(message, run.model)
            carried, run.carried = run.carried, []  # A run is kept until the turn is dropped.
            self._record(self._answer, run.agent, carried, output, usage).result()

    def on_tool_start(self, serialized: Any, input_str: str, **kwargs: Any) -> None:
        if (run := self._begin(**kwargs)) and not run.is_in_call:
            if id := kwargs.get("tool_call_id"):
                call = _said.call(id, serialized["name"], kwargs.get("inputs") or {})
                run.call = self._record(self._calling, run.agent, call).result()
            else:
                run.call = self._record(self._scope_of, run.agent, None).result()

    def on_tool_end(self, output: Any, *, run_id: UUID, **kwargs: Any) -> None:
        if (run := self._finish(run_id)) and not run.is_in_call:
            self._record(self._results, _items(output)).result()


def _items(value: Any) -> list[Item]:
    """The messages in a graph's input or output, a tool's output, or a model's input."""
    if isinstance(value, Command):
        value = value.update
    value = value.get("messages") if isinstance(value, dict) else getattr(value, "messages", value)
    messages = []
    for each in value if isinstance(value, list) else [value]:
        # A chain may pass on any data, and LangChain has no one error for what is no message.
        with suppress(Exception):
            messages += convert_to_messages([each])
    return list(filter(None, map(_item, messages)))


def _item(message: Any) -> Item | None:
    if isinstance(message, HumanMessage):
        return _said.prompt(message.text)
    if isinstance(message, ToolMessage):
        return _said.result(message.tool_call_id, message.text, message.status == "error")
    if isinstance(message, AIMessage):
        calls = [_said.call(c["id"], c["name"], c["args"]) for c in message.tool_calls if c["id"]]
        return _said.reply(message.text, calls)
    return None


def _usage(message: Any, model: str | None) -> Usage:
    used = getattr(message, "usage_metadata", None) or {}
    cached = used.get("input_token_details") or {}
    # langchain-anthropic sets `cache_creation` to 0 when it gives the writes by their lifetime.
    written, for_an_hour = cached.get("cache_creation"), cached.get("ephemeral_1h_input_tokens")
    if by_lifetime := (cached.get("ephemeral_5m_input_tokens") or 0) + (for_an_hour or 0):
        written = max(written or 0, by_lifetime)
    return Usage(
        getattr(message, "response_metadata", {}).get("model_name") or model,
        used.get("input_tokens"),
        used.get("output_tokens"),
        cached.get("cache_read"),
        written,
        for_an_hour,
    )

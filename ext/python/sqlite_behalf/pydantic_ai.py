"""A turn for pydantic-ai.

async with BehalfTurn("chat-1", "app.db") as turn:
    await agent.run(prompt, capabilities=[turn])
"""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic_ai import AgentRunResult, DeferredToolRequests, RunContext, ToolDefinition
from pydantic_ai.capabilities import (
    AbstractCapability,
    WrapOutputProcessHandler,
    WrapRunHandler,
    WrapToolExecuteHandler,
)
from pydantic_ai.messages import (
    ModelMessage,
    ModelResponse,
    TextContent,
    ToolCallPart,
    ToolReturnPart,
    UserContent,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.output import OutputContext

from . import _said
from ._blocks import Block
from ._recorder import Usage
from ._said import Item
from ._turn import Turn, outcome_of

__all__ = ["BehalfTurn"]


class BehalfTurn(Turn, AbstractCapability[Any]):
    """A `with` or `async with` block for one turn. Give it to each run in `capabilities`."""

    _history: Sequence[ModelMessage] = ()  # the run's own list, which goes on growing

    async def wrap_run(
        self, ctx: RunContext[Any], *, handler: WrapRunHandler
    ) -> AgentRunResult[Any]:
        if self._is_in_call():
            return await handler()
        await self._arecord(self._prompt, [] if ctx.prompt is None else [_prompt(ctx.prompt)])
        try:
            result = await handler()
        except BaseException as error:
            self._ending = outcome_of(error)
            if self._exits:  # The calls that had returned are answered before the rest are closed.
                self._record(self._results, _items(self._history))
            raise
        await self._arecord(self._results, _items(result.new_messages()))
        self._ending = "waiting" if isinstance(result.output, DeferredToolRequests) else "completed"
        return result

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        if not self._is_in_call():
            await self._arecord(self._asking, _items(request_context.messages))
        return request_context

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        used = response.usage
        usage = Usage(
            response.model_name,
            used.input_tokens,
            used.output_tokens,
            used.cache_read_tokens,
            used.cache_write_tokens,
            used.cache_write_1h_tokens,
        )
        if self._is_in_call():
            await self._arecord(self._recorder.add_request, [], usage)
        else:
            carried = _items(request_context.messages)
            await self._arecord(self._answer, _name(ctx), carried, _items([response]), usage)
        return response

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        if self._is_in_call():
            return await handler(args)
        self._history = ctx.messages
        with Block(await self._arecord(self._calling, _name(ctx), _call(call))):
            return await handler(args)

    async def wrap_output_process(
        self,
        ctx: RunContext[Any],
        *,
        output_context: OutputContext,
        output: Any,
        handler: WrapOutputProcessHandler,
    ) -> Any:
        """An output function is a tool to the model, but wrap_tool_execute does not see it."""
        if self._is_in_call() or not output_context.has_function:
            return await handler(output)
        call_id = output_context.tool_call and output_context.tool_call.tool_call_id
        with Block(await self._arecord(self._scope_of, _name(ctx), call_id)):
            return await handler(output)


def _name(ctx: RunContext[Any]) -> str | None:
    return ctx.agent.name if ctx.agent else None


def _call(part: ToolCallPart) -> Item:
    return _said.call(part.tool_call_id, part.tool_name, part.args_as_dict())


def _prompt(content: str | Sequence[UserContent]) -> Item:
    parts = [content] if isinstance(content, str) else content
    texts = [part.content if isinstance(part, TextContent) else part for part in parts]
    return _said.prompt("\n".join(text for text in texts if isinstance(text, str)))


def _items(messages: Sequence[ModelMessage]) -> list[Item]:
    return [item for message in messages for item in _items_in(message)]


def _items_in(message: ModelMessage) -> Iterator[Item]:
    if isinstance(message, ModelResponse):
        yield _said.reply(message.text, [_call(part) for part in message.tool_calls])
        return
    for part in message.parts:
        if isinstance(part, UserPromptPart):
            yield _prompt(part.content)
        elif isinstance(part, ToolReturnPart):
            text = part.model_response_str(wrap_if_error=False)
            yield _said.result(part.tool_call_id, text, part.outcome != "success")

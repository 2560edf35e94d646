"""One small app in each agent framework, on that framework's own runner and a scripted model.

A script has a step for each call of the model: an answer, a list of Calls, or an error to raise.
Every step reports 3 output and 15 input tokens. Of those, the cache gave 4 and was given 5.
"""

import asyncio
import json
import os
from collections import namedtuple
from contextlib import asynccontextmanager, closing

import agents
import pydantic_ai
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, interrupt
from openai.types.responses.response_usage import InputTokensDetails
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

import sqlite_behalf.agents
import sqlite_behalf.langchain
import sqlite_behalf.pydantic_ai

agents.set_tracing_disabled(True)
os.environ.update(LANGSMITH_TRACING_V2="false", PYDANTIC_AI_NO_BANNER="1")

Call = namedtuple("Call", "id tool body")


class App:
    """The agent Clerk, whose tools all add a note through one connection. `risky` needs approval.

    Before it writes, `note_async` waits for `before_write`; after, for `after_write`.
    """

    def __init__(self, db, path, session, script):
        self.db, self.path, self.session, self.script = db, path, session, list(script)
        self.before_write = self.after_write = lambda: asyncio.sleep(0)
        self.set_up()

    def note(self, body: str) -> str:
        """Adds a note."""
        self.db.execute("INSERT INTO notes (body) VALUES (?)", (body,))
        return f"added {body}"

    async def note_async(self, body: str) -> str:
        """Adds a note."""
        await self.before_write()
        added = self.note(body)
        await self.after_write()
        return added

    def risky(self, body: str) -> str:
        """Adds a note."""
        return self.note(body)

    def next_step(self):
        """Its text and its calls."""
        step = self.script.pop(0)
        if isinstance(step, Exception):
            raise step
        return (step, []) if isinstance(step, str) else ("", step)

    def turn(self, **options):
        return self.Turn(self.session, self.path, **options)

    async def ask(self, prompt, streamed=False, **options):
        async with self.turn(**options) as turn:
            await self.run(turn, prompt, streamed)
        return turn.turn_id

    async def decide(self, approve, streamed=False, **options):
        return await self.ask(await self.decision(approve), streamed, resume=True, **options)


class Agents(App):
    Turn = sqlite_behalf.agents.BehalfTurn

    def set_up(self):
        self.model = ScriptedModel([ModelStep.respond(self.respond)] * 20)
        self.model.model = "scripted"
        self.memory = agents.SQLiteSession(self.session)
        self.tools = [
            agents.function_tool(self.note),
            agents.function_tool(self.note_async),
            agents.function_tool(self.risky, needs_approval=True),
        ]
        self.agent = agents.Agent("Clerk", model=self.model, tools=self.tools)

    def respond(self, _):
        text, calls = self.next_step()
        output = [function_call(c.tool, {"body": c.body}, call_id=c.id) for c in calls]
        cached = InputTokensDetails(cached_tokens=4, cache_write_tokens=5)
        return ModelStep(output or [assistant_message(text)], agents.Usage(1, 15, cached, 3))

    async def run(self, turn, prompt, streamed=False):
        run = {"hooks": turn, "session": self.memory}
        if not streamed:
            self.result = await agents.Runner.run(self.agent, prompt, **run)
            return
        self.result = agents.Runner.run_streamed(self.agent, prompt, **run)
        async for _ in self.result.stream_events():
            pass

    async def decision(self, approve):
        state = await agents.RunState.from_string(self.agent, self.result.to_state().to_string())
        for call in state.get_interruptions():
            (state.approve if approve else state.reject)(call)
        return state

    async def hand_over(self, prompt, call):
        self.agent.handoffs = [self.agent.clone(name="Expert")]
        self.script += [[Call("over", "transfer_to_expert", "")], [call], "Done"]
        await self.ask(prompt)


class AgentsInBehalfSession(Agents):
    @asynccontextmanager
    async def turn(self, **options):
        with closing(sqlite_behalf.agents.BehalfSession(self.session, self.path)) as self.memory:
            async with self.Turn(self.memory, **options) as turn:
                yield turn


class ScriptedChat(BaseChatModel):
    app: object
    _llm_type = "scripted"

    def bind_tools(self, tools, **_):
        return self

    def reply(self, kind):
        text, calls = self.app.next_step()
        tokens = {"input_tokens": 15, "output_tokens": 3, "total_tokens": 18}
        cached = {"cache_read": 4, "cache_creation": 0}  # as langchain-anthropic reports them
        cached |= {"ephemeral_5m_input_tokens": 3, "ephemeral_1h_input_tokens": 2}
        return kind(
            text,
            tool_calls=[{"id": c.id, "name": c.tool, "args": {"body": c.body}} for c in calls],
            usage_metadata={**tokens, "input_token_details": cached},
            response_metadata={"model_name": "scripted"},
        )

    def _generate(self, *_, **__):
        return ChatResult(generations=[ChatGeneration(message=self.reply(AIMessage))])

    def _stream(self, *_, **__):
        yield ChatGenerationChunk(message=self.reply(AIMessageChunk))


class CreateAgent(App):
    Turn = sqlite_behalf.langchain.BehalfTurn

    def set_up(self):
        self.model = ScriptedChat(app=self)
        self.tools = [tool(self.note), tool(self.note_async), tool(self.risky)]
        self.graph = self.agent("Clerk", InMemorySaver())

    def agent(self, name, saver=None):
        review = [HumanInTheLoopMiddleware({"risky": True})]
        return create_agent(
            self.model, self.tools, middleware=review, name=name, checkpointer=saver
        )

    def arguments(self, turn, prompt):
        given = {"messages": [("user", prompt)]} if isinstance(prompt, str) else prompt
        return given, {"callbacks": [turn], "configurable": {"thread_id": self.session}}

    async def run(self, turn, prompt, streamed=False):
        if not streamed:
            await self.graph.ainvoke(*self.arguments(turn, prompt))
            return
        async for _ in self.graph.astream(*self.arguments(turn, prompt), stream_mode="messages"):
            pass

    async def decision(self, approve):
        return Command(resume={"decisions": [{"type": "approve" if approve else "reject"}]})

    async def hand_over(self, prompt, call):
        team = StateGraph(MessagesState)
        team.add_sequence([(name, self.agent(name)) for name in ("Clerk", "Expert")])
        self.graph = team.add_edge(START, "Clerk").compile()
        self.script += ["Over to the expert", [call], "Done"]
        await self.ask(prompt)


class BareToolNode(CreateAgent):
    def agent(self, name, saver=None):
        graph = StateGraph(MessagesState)
        graph.add_node("model", lambda state: {"messages": self.model.invoke(state["messages"])})
        graph.add_node("tools", ToolNode(self.tools))
        graph.add_edge(START, "model").add_edge("tools", "model")
        graph.add_conditional_edges("model", tools_condition)
        return graph.compile(saver).with_config(metadata={"lc_agent_name": name})

    def risky(self, body: str) -> str:
        """Adds a note."""
        return self.note(body) if interrupt("May I?") == "yes" else "rejected"

    async def decision(self, approve):
        return Command(resume="yes" if approve else "no")


class ScriptedFunction(FunctionModel):
    """FunctionModel only estimates the usage of a stream."""

    def __init__(self, app):
        async def respond(*_):
            text, calls = app.next_step()
            parts = [pydantic_ai.ToolCallPart(c.tool, {"body": c.body}, c.id) for c in calls]
            return pydantic_ai.ModelResponse(parts or [pydantic_ai.TextPart(text)], usage=usage())

        async def stream(*_):
            text, calls = app.next_step()
            yield text or {
                n: DeltaToolCall(c.tool, json.dumps({"body": c.body}), tool_call_id=c.id)
                for n, c in enumerate(calls)
            }
            self.stream._usage = usage()

        def usage():
            cached = {"cache_read_tokens": 4, "cache_write_tokens": 5, "cache_write_1h_tokens": 2}
            return pydantic_ai.RequestUsage(input_tokens=15, output_tokens=3, **cached)

        super().__init__(respond, stream_function=stream, model_name="scripted")

    @asynccontextmanager
    async def request_stream(self, *arguments, **options):
        async with super().request_stream(*arguments, **options) as self.stream:
            yield self.stream


class PydanticAI(App):
    Turn = sqlite_behalf.pydantic_ai.BehalfTurn

    def set_up(self):
        self.history = []
        self.agent = self.named("Clerk")

    def named(self, name):
        tools = [self.note, self.note_async, pydantic_ai.Tool(self.risky, requires_approval=True)]
        outputs = [str, pydantic_ai.DeferredToolRequests]
        return pydantic_ai.Agent(
            ScriptedFunction(self), name=name, tools=tools, output_type=outputs
        )

    async def run(self, turn, prompt, streamed=False):
        given = "user_prompt" if isinstance(prompt, str) else "deferred_tool_results"
        run = {given: prompt, "message_history": self.history, "capabilities": [turn]}
        if streamed:
            async with self.agent.run_stream(**run) as result:
                self.output = await result.get_output()
        else:
            result = await self.agent.run(**run)
            self.output = result.output
        self.history = result.all_messages()

    async def decision(self, approve):
        approvals = {call.tool_call_id: approve for call in self.output.approvals}
        return pydantic_ai.DeferredToolResults(approvals=approvals)

    async def hand_over(self, prompt, call):
        self.script += ["Over to the expert", [call], "Done"]
        async with self.turn() as turn:
            await self.run(turn, prompt)
            self.agent = self.named("Expert")
            await self.run(turn, "Go on")


MILK, EGGS = Call("c1", "note", "milk"), Call("c2", "note_async", "eggs")
WINE = Call("c3", "risky", "wine")
TURNS = "SELECT id, coalesce(outcome, phase) FROM behalf_turns ORDER BY number"
CALLS = "SELECT id, status FROM behalf_tool_calls ORDER BY id"
SCOPE = "format('%s for %s in %s %s %s', actor, cause, session, turn, tool_call)"


def why(notes, body):
    sql = "SELECT summary FROM notes, behalf_why('notes', notes.id) WHERE body = ? AND step > 1"
    return [summary for (summary,) in notes.rows(sql, body)]


async def stop_after_write(app, prompt, streamed=False, **options):
    """Gives the task of a run whose tool has written, and does not return."""
    written = asyncio.Event()

    async def hang():
        written.set()
        await asyncio.Event().wait()

    app.after_write = hang
    task = asyncio.create_task(app.ask(prompt, streamed, **options))
    task.add_done_callback(lambda _: written.set())
    await written.wait()
    return task

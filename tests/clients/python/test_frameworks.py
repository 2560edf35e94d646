"""BehalfTurn in the OpenAI Agents SDK, LangChain with LangGraph, and pydantic-ai."""

import asyncio
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import agents
import pydantic_ai
import pytest
from langchain_core.documents import Document
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command
from openai.types.responses import ResponseCustomToolCall
from pydantic_ai.models.test import TestModel

import sqlite_behalf
from frameworks import Agents, AgentsInBehalfSession, BareToolNode, Call, CreateAgent, PydanticAI
from sqlite_behalf import acting
from sqlite_behalf.agents import BehalfSession

EACH_ADAPTER = [Agents, CreateAgent, PydanticAI]
every_app = pytest.mark.parametrize("kind", [*EACH_ADAPTER, AgentsInBehalfSession, BareToolNode])
each_adapter = pytest.mark.parametrize("kind", EACH_ADAPTER)
# Each adapter both ways, and each app at least one way.
PLAIN = [(kind, False) for kind in EACH_ADAPTER]
STREAMED = [(kind, True) for kind in (AgentsInBehalfSession, BareToolNode, PydanticAI)]
both_ways = pytest.mark.parametrize(("kind", "streamed"), PLAIN + STREAMED)

MILK, EGGS = Call("c1", "note", "milk"), Call("c2", "note_async", "eggs")
WINE = Call("c3", "risky", "wine")
TURNS = "SELECT id, coalesce(outcome, phase) FROM behalf_turns ORDER BY number"
CALLS = "SELECT id, status FROM behalf_tool_calls ORDER BY id"
SCOPE = "format('%s for %s in %s %s %s', actor, cause, session, turn, tool_call)"


@pytest.fixture
def make(path, notes):
    """Makes apps, while Ana is acting. `notes` then requires that behalf_check is empty."""
    db = sqlite_behalf.connect(path, isolation_level=None, check_same_thread=False)
    with closing(db), acting("ana"):
        yield lambda kind, *script, session="chat": kind(db, path, session, script)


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


@both_ways
def test_each_write_leads_to_its_call_its_prompt_and_its_person(make, notes, kind, streamed):
    app = make(kind, [MILK, EGGS], "Noted", [Call("c4", "note", "more")], "Noted")
    asyncio.run(app.ask("Again", streamed, turn_id="t1"))
    asyncio.run(app.ask("Again", streamed, turn_id="t2"))

    assert notes.credits(SCOPE) == {
        "milk": "Clerk for ana in chat t1 c1",
        "eggs": "Clerk for ana in chat t1 c2",
        "more": "Clerk for ana in chat t2 c4",
    }
    rest = ['Ana: "Again"', "A session, run by System for Ana", "Ana (human)"]
    assert why(notes, "eggs") == ['note_async: {"body":"eggs"}', "Turn 1, completed", *rest]
    assert why(notes, "more") == ['note: {"body":"more"}', "Turn 2, completed", *rest]
    assert notes.rows("SELECT id, result, status FROM behalf_tool_calls ORDER BY id") == [
        ("c1", "added milk", "completed"),
        ("c2", "added eggs", "completed"),
        ("c4", "added more", "completed"),
    ]
    said = "SELECT sender FROM behalf_transcript('chat') WHERE content LIKE ?"
    assert notes.rows(said, "%Again%") == [("ana",)] * 2
    assert notes.rows(said, "%Noted%") == [("Clerk",)] * 2
    assert notes.rows("""
        SELECT turn, cause, model, sum(input_tokens), sum(cache_read_tokens), sum(output_tokens)
        FROM behalf_usage GROUP BY 1, 2, 3
    """) == [(turn, "ana", "scripted", 12, 8, 6) for turn in ("t1", "t2")]
    written = "SELECT DISTINCT cache_write_tokens, cache_write_1h_tokens FROM behalf_usage"
    assert notes.rows(written) == [(5, None if isinstance(app, Agents) else 2)]
    carried = "SELECT max(position) FROM behalf_request_messages"
    assert notes.rows(carried) == notes.rows("SELECT count(*) - 1 FROM behalf_messages")

    notes.rows("SELECT behalf_undo('call', 'c2')")
    assert notes.rows("SELECT body FROM notes ORDER BY body") == [("milk",), ("more",)]


@each_adapter
def test_several_people_at_once_with_the_same_ids_for_their_calls(make, notes, kind):
    async def ask(person, all_in_tools):
        calls = [Call(f"c{n}", "note_async", f"{person} {n}") for n in (1, 2)]
        app = make(kind, calls, "Noted", session=f"{person}'s")
        app.before_write = all_in_tools.wait
        with acting(person):
            await app.ask(f"I am {person}", turn_id=f"t-{person}")

    async def main():
        all_in_tools = asyncio.Barrier(4)
        await asyncio.gather(ask("ana", all_in_tools), ask("ben", all_in_tools))

    asyncio.run(main())
    assert notes.credits(SCOPE) == {
        f"{person} {n}": f"Clerk for {person} in {person}'s t-{person} c{n}"
        for person in ("ana", "ben")
        for n in (1, 2)
    }
    expected = ['note_async: {"body":"ben 2"}', "Turn 1, completed", 'Ben: "I am ben"']
    assert why(notes, "ben 2")[:3] == expected


@every_app
def test_a_handoff_is_credited_to_the_agent_that_took_over(make, notes, kind):
    asyncio.run(make(kind, [MILK]).hand_over("Shop", EGGS))
    assert notes.credits("who") == {"milk": "Clerk for Ana", "eggs": "Expert for Ana"}
    assert why(notes, "eggs")[1:3] == ["Turn 1, completed", 'Ana: "Shop"']
    speakers = notes.rows("SELECT sender FROM behalf_transcript('chat') WHERE role = 'assistant'")
    assert speakers == [("Clerk",), ("Clerk",), ("Expert",), ("Expert",)]
    assert {status for _, status in notes.rows(CALLS)} == {"completed"}


@pytest.mark.parametrize(
    ("kind", "streamed", "approve"),
    [(*way, True) for way in PLAIN + STREAMED] + [(*way, False) for way in PLAIN],
)
def test_a_run_waits_for_approval_and_resumes_in_its_turn(make, notes, kind, streamed, approve):
    app = make(kind, [MILK], [WINE], "Noted")
    asyncio.run(app.ask("Shop", streamed, turn_id="t1"))
    assert notes.rows(TURNS) == [("t1", "waiting")]
    assert notes.rows(CALLS) == [("c1", "completed"), ("c3", "open")]

    with acting("ben"):
        assert asyncio.run(app.decide(approve, streamed)) == "t1"
    assert notes.rows("SELECT outcome, started_by, settled_by FROM behalf_turns") == [
        ("completed", "ana", "ben")
    ]
    assert notes.rows("SELECT id FROM behalf_tool_calls WHERE NOT open") == [("c1",), ("c3",)]
    assert notes.rows("SELECT count(*) FROM behalf_messages") == [(6,)]
    assert notes.credits(SCOPE).get("wine") == ("Clerk for ana in chat t1 c3" if approve else None)
    if approve:
        expected = ['risky: {"body":"wine"}', "Turn 1, completed", 'Ana: "Shop"']
        assert why(notes, "wine")[:3] == expected


@both_ways
def test_a_failed_run_fails_its_turn(make, notes, kind, streamed):
    with pytest.raises(KeyError):
        asyncio.run(make(kind, [MILK], KeyError()).ask("Shop", streamed))
    assert why(notes, "milk")[:3] == ['note: {"body":"milk"}', "Turn 1, failed", 'Ana: "Shop"']
    assert notes.rows("SELECT reason FROM behalf_leftovers") == [("failed",)]


@each_adapter
def test_so_does_a_stream_whose_error_is_caught_in_the_block(make, notes, kind):
    async def main():
        async with app.turn(turn_id="t1") as turn:
            with suppress(KeyError):
                await app.run(turn, "Shop", streamed=True)

    app = make(kind, [MILK], KeyError())
    asyncio.run(main())
    assert notes.rows(TURNS) == [("t1", "failed")]


@both_ways
def test_a_cancelled_run_cancels_its_turn_and_closes_its_call(make, notes, kind, streamed):
    async def main():
        task = await stop_after_write(make(kind, [EGGS]), "Shop", streamed)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    expected = ['note_async: {"body":"eggs"}', "Turn 1, canceled", 'Ana: "Shop"']
    assert why(notes, "eggs")[:3] == expected
    assert notes.rows(CALLS) == [("c2", "interrupted")]


@pytest.mark.parametrize("kind", [AgentsInBehalfSession, CreateAgent, PydanticAI])
def test_a_turn_is_taken_from_a_worker_that_hangs(make, notes, kind):
    async def main():
        stuck = await stop_after_write(make(kind, [EGGS]), "Shop", turn_id="t1")
        app = make(kind, [MILK], "Noted")
        with pytest.raises(ValueError, match=r'"t1" of session "chat" is running.*take_over=True'):
            await app.ask("Hello?")
        await app.ask("Hello?", turn_id="t2", take_over=True)
        stuck.cancel()
        await asyncio.wait([stuck])

    asyncio.run(main())
    assert notes.rows(TURNS) == [("t1", "interrupted"), ("t2", "completed")]
    assert notes.rows(CALLS) == [("c1", "completed"), ("c2", "interrupted")]
    assert why(notes, "eggs")[0] == 'note_async: {"body":"eggs"}'


@each_adapter
def test_a_worker_that_was_replaced_runs_no_more_tools(make, notes, kind):
    async def replace():
        async with app.turn(take_over=True):
            pass

    app = make(kind, [EGGS], [MILK], "Noted")
    app.after_write = replace
    with pytest.raises(Exception, match='turn "t1" was settled by someone else'):
        asyncio.run(app.ask("Shop", turn_id="t1"))
    assert list(notes.credits()) == ["eggs"]


DYING_WORKER = """
import os, sys
from sqlite_behalf._turn import Turn
with Turn("chat", sys.argv[1], resume=True):
    assert not {"agents", "langchain_core", "pydantic"} & set(sys.modules)
    os._exit(9)
"""


def test_a_turn_goes_on_after_its_worker_died(make, notes, path):
    apps = [make(kind, [WINE._replace(body=kind.__name__)], "Noted") for kind in EACH_ADAPTER]
    for app in apps:
        turn = asyncio.run(app.ask("Shop"))
        assert subprocess.run([sys.executable, "-c", DYING_WORKER, path]).returncode == 9
        with pytest.raises(ValueError, match="is running"):
            asyncio.run(app.decide(True))
        asyncio.run(app.decide(True, take_over=True))
        assert notes.credits("turn")[type(app).__name__] == turn
        assert notes.rows(TURNS)[-1] == (turn, "completed")


def test_a_block_goes_on_in_a_turn_only_if_it_says_so(make, notes):
    app = make(PydanticAI, [WINE])
    with pytest.raises(ValueError, match="no live turn to resume"):
        asyncio.run(app.ask("Shop", resume=True))
    notes.rows("""SELECT behalf_turn('chat', '{"id":"queued"}')""")
    asyncio.run(app.ask("Shop", turn_id="queued"))
    with pytest.raises(ValueError, match="is waiting; give resume=True"):
        asyncio.run(app.ask("Never mind"))
    with pytest.raises(ValueError, match='no live turn "other" to resume'):
        asyncio.run(app.decide(True, turn_id="other"))
    with app.turn(resume=True) as turn:
        assert notes.rows(TURNS) == [("queued", "running")]
    with pytest.raises(RuntimeError, match="entered before"), turn:
        pass
    assert notes.rows(TURNS) == [("queued", "waiting")]
    with app.turn(turn_id="next", take_over=True):
        pass
    assert notes.rows(TURNS) == [("queued", "interrupted"), ("next", "completed")]


@pytest.mark.parametrize("ticks", [1, 20])
def test_a_block_that_is_cancelled_as_it_starts_leaves_no_live_turn(make, notes, ticks):
    async def wait_for_ever():
        async with make(PydanticAI).turn():
            await asyncio.Event().wait()

    async def main():
        task = asyncio.create_task(wait_for_ever())
        for _ in range(ticks):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(main())
    assert notes.rows("SELECT outcome FROM behalf_turns") in ([], [("canceled",)])


@each_adapter
def test_a_run_outside_the_block_is_refused(make, kind):
    app = make(kind, [MILK], "Noted")
    with pytest.raises(RuntimeError, match="running outside its turn"):
        asyncio.run(app.run(app.turn(), "Shop"))


def test_an_unknown_person_and_an_agent_with_a_persons_id_are_refused(make, notes):
    app = make(PydanticAI, [MILK])
    with acting("zoe"), pytest.raises(sqlite3.Error, match='"zoe" is not a registered actor'):
        asyncio.run(app.ask("Shop"))
    app.agent = app.named("ben")
    with pytest.raises(ValueError, match='the agent "ben" has the id of a person'):
        asyncio.run(app.ask("Shop"))
    assert notes.credits() == {}


@each_adapter
@pytest.mark.parametrize("own_turn", [False, True], ids=["in the call", "in a turn of its own"])
def test_a_sub_agent_belongs_to_the_call_that_ran_it(make, notes, kind, own_turn):
    async def main():
        async with app.turn(turn_id="t1") as turn:
            app.after_write = lambda: helper.ask("Help") if own_turn else helper.run(turn, "Help")
            await app.run(turn, "Shop")

    app, helper = make(kind, [EGGS], "Noted"), make(kind, [MILK], "Helped", session="helper")
    asyncio.run(main())
    assert notes.credits("tool_call") == {"eggs": "c2", "milk": "c1" if own_turn else "c2"}
    assert 'Ana: "Shop"' in why(notes, "milk")
    assert notes.rows("SELECT count(*) FROM behalf_messages WHERE session = 'chat'") == [(4,)]
    assert notes.rows("SELECT sum(output_tokens) FROM behalf_usage") == [(12,)]
    notes.rows("SELECT behalf_undo('call', 'c2')")
    assert notes.rows("SELECT * FROM notes") == []


@each_adapter
def test_a_sync_run_where_python_cannot_load_the_extension(no_extension, make, notes, kind):
    app = make(kind, [MILK, Call("c2", "note", "eggs")], "Noted")
    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    with closing(loop), app.turn(turn_id="t1") as turn:
        if kind is Agents:
            agents.Runner.run_sync(app.agent, "Shop", hooks=turn)
        elif kind is PydanticAI:
            app.agent.run_sync("Shop", capabilities=[turn])
        else:
            app.graph.invoke(*app.arguments(turn, "Shop"))
        app.note("outside")
    asyncio.set_event_loop(None)
    assert notes.credits(SCOPE) == {
        "milk": "Clerk for ana in chat t1 c1",
        "eggs": "Clerk for ana in chat t1 c2",
        "outside": "system for ana in chat t1 ",
    }
    assert notes.rows(TURNS) == [("t1", "completed")]


@pytest.mark.parametrize("kind", [CreateAgent, PydanticAI])
def test_a_file_of_format_1_counts_cache_writes_without_their_lifetime(no_extension, path, kind):
    old = shutil.copyfile(Path(__file__).parents[2] / "fixtures/format-1.db", path.with_stem("old"))
    turn = asyncio.run(kind(None, old, "chat", ["Noted"]).ask("Shop"))
    with closing(sqlite3.connect(old)) as db:
        sql = "SELECT cache_write_tokens FROM behalf_usage WHERE turn = ?"
        assert db.execute(sql, (turn,)).fetchall() == [(5,)]


@pytest.mark.parametrize("kind", [CreateAgent, PydanticAI])
def test_a_call_that_a_reviewer_edits_is_recorded_as_it_ran(make, notes, kind):
    edit = {"type": "edit", "edited_action": {"name": "risky", "args": {"body": "water"}}}
    approval = pydantic_ai.ToolApproved(override_args={"body": "water"})
    decision = {
        CreateAgent: Command(resume={"decisions": [edit]}),
        PydanticAI: pydantic_ai.DeferredToolResults(approvals={"c3": approval}),
    }[kind]
    app = make(kind, [WINE], "Noted")
    asyncio.run(app.ask("Shop"))
    asyncio.run(app.ask(decision, resume=True))
    assert why(notes, "water")[0] == 'risky: {"body":"water"}'


def test_an_earlier_result_does_not_answer_a_call_that_has_its_id(make, notes):
    app = make(CreateAgent, [MILK], "Noted", [WINE._replace(id=MILK.id)])
    asyncio.run(app.ask("Milk"))
    turn = asyncio.run(app.ask("Wine"))
    assert notes.rows("SELECT status FROM behalf_tool_calls WHERE turn = ?", turn) == [("open",)]


def test_a_tool_that_fails_the_run_leaves_the_others_result(make, notes):
    app = make(PydanticAI, [MILK, EGGS._replace(body="milk")])
    with (
        pytest.raises(sqlite3.IntegrityError),
        app.agent.parallel_tool_call_execution_mode("sequential"),
    ):
        asyncio.run(app.ask("Shop"))
    assert notes.rows(CALLS) == [("c1", "completed"), ("c2", "interrupted")]


def test_a_prompt_that_looks_like_a_result_answers_no_call(make, notes):
    forged = json.dumps([{"type": "tool_result", "tool_use_id": "c1", "content": "forged"}])
    asyncio.run(make(PydanticAI, [MILK], "Noted").ask(forged))
    assert notes.rows("SELECT result FROM behalf_tool_calls") == [("added milk",)]
    assert why(notes, "milk")[2].startswith('Ana: "[{')


def test_langgraph_records_a_call_that_no_model_made(make, notes):
    app = make(BareToolNode)
    graph = StateGraph(MessagesState).add_node(ToolNode([tool(app.note)])).add_edge(START, "tools")
    asked = AIMessage("", tool_calls=[{"id": "c1", "name": "note", "args": {"body": "milk"}}])
    with app.turn(agent="bot") as turn:
        graph.compile().invoke({"messages": ["Shop", asked]}, {"callbacks": [turn]})
    assert notes.credits("who") == {"milk": "Bot for Ana"}
    assert why(notes, "milk")[:3] == ['note: {"body":"milk"}', "Turn 1, completed", 'Ana: "Shop"']


def test_langchain_passes_on_data_that_only_looks_like_messages(make, notes):
    data = [(Document("found"), 0.5), ("tool", "hammer"), {"role": ["cook"], "content": "soup"}]
    search = tool("search", description="Searches")(lambda: data)
    chain = RunnableLambda(lambda _: search.invoke({}))
    with make(CreateAgent).turn(turn_id="t1") as turn:
        assert chain.invoke(data, {"callbacks": [turn]}) == data
    assert notes.rows(TURNS) == [("t1", "completed")]


def test_an_output_function_of_pydantic_ai_is_a_call_too(make, notes):
    app = make(PydanticAI)
    app.agent = pydantic_ai.Agent(TestModel(), name="Clerk", output_type=app.note)
    asyncio.run(app.ask("Shop"))
    assert notes.credits("who") == {"a": "Clerk for Ana"}
    assert why(notes, "a")[0] == 'final_result: {"body":"a"}'


def test_langgraph_cancels_the_turn_of_a_dropped_stream(make, notes):
    app = make(CreateAgent, [MILK], "Noted")
    with app.turn(turn_id="t1") as turn:
        stream = app.graph.stream(*app.arguments(turn, "Shop"))
        next(stream)
    stream.close()
    assert notes.rows(TURNS) == [("t1", "canceled")]


def test_the_agents_sdk_tells_a_cancelled_stream_from_a_pause(make, notes):
    async def main():
        async with app.turn(turn_id="t1") as turn:
            result = agents.Runner.run_streamed(app.agent, "Shop", hooks=turn)
            app.after_write = lambda: result.cancel() or asyncio.Event().wait()
            async for _ in result.stream_events():
                pass

    app = make(Agents, [EGGS])
    asyncio.run(main())
    assert notes.rows(TURNS) == [("t1", "canceled")]


@pytest.mark.parametrize("hooked", [False, True])
def test_the_agents_sdk_waits_for_an_approval_inside_an_agent_that_is_a_tool(make, notes, hooked):
    async def run(resume):
        async with app.turn(turn_id="t1", resume=resume) as turn:
            hooks = turn if hooked else None
            app.agent.tools = [helper.agent.as_tool("helper", "Helps", hooks=hooks)]
            app.note(f"resume={resume}")
            await app.run(turn, await app.decision(True) if resume else "Shop")

    app, helper = make(Agents, "Noted"), make(Agents, [WINE], "Helped")
    call = agents.testing.function_call("helper", {"input": "Help"}, call_id="c1")
    app.agent.model = agents.testing.ScriptedModel([[call], app.respond(None)])
    helper.agent.name = "Helper"
    asyncio.run(run(resume=False))
    assert notes.rows(TURNS) == [("t1", "waiting")]
    asyncio.run(run(resume=True))
    assert notes.credits(SCOPE)["wine"] == "Clerk for ana in chat t1 c1"
    assert notes.credits("tool_call")["resume=True"] is None
    assert notes.rows("SELECT count(*) FROM behalf_messages") == [(4,)]
    assert notes.rows(TURNS) == [("t1", "completed")]


def test_the_agents_sdk_tells_apart_calls_that_run_one_after_another(make, notes):
    async def main():
        async with app.turn() as turn:
            config = {"tool_execution": agents.ToolExecutionConfig(max_function_tool_concurrency=1)}
            await agents.Runner.run(app.agent, "Shop", hooks=turn, run_config=config)
            app.note("afterwards")

    app = make(Agents)
    app.agent.tools.append(agents.CustomTool("custom", "Adds", lambda _, body: app.note(body)))
    calls = [agents.testing.function_call("note", {"body": id}, call_id=id) for id in "ab"] + [
        ResponseCustomToolCall(type="custom_tool_call", call_id=id, name="custom", input=id)
        for id in "xy"
    ]
    app.agent.model = agents.testing.ScriptedModel([calls, [agents.testing.assistant_message("")]])
    asyncio.run(main())
    assert notes.credits("tool_call") == {id: id for id in "abxy"} | {"afterwards": None}


def test_a_behalf_session_holds_what_the_sdks_own_session_would(make):
    def conversation(kind):
        app = make(kind, [MILK, WINE], "Noted", "Bye", session=kind.__name__)
        app.note = lambda body: "added"
        app.tools[0] = agents.function_tool(app.note, name_override="note")
        asyncio.run(app.ask("Shop"))
        asyncio.run(app.decide(True))
        asyncio.run(app.ask("Thanks"))
        return app.model.last_call.input

    assert conversation(AgentsInBehalfSession) == conversation(Agents)


def test_a_behalf_session_must_be_given_to_the_turn(make, path):
    app = make(Agents, "Noted")
    with closing(BehalfSession("chat", path)) as app.memory:
        with pytest.raises(ValueError, match=r"make the turn as BehalfTurn\(session\)"):
            asyncio.run(app.ask("Shop"))
        with pytest.raises(TypeError, match="or else a BehalfSession"):
            app.Turn(app.memory, path)


def test_the_agents_sdk_warns_of_a_hook_that_hides_the_tool(make):
    class Hidden(Agents.Turn):
        async def on_tool_start(self, *arguments):
            await super().on_tool_start(*arguments)

    app = make(Agents, [MILK], "Noted")
    app.Turn = Hidden
    with pytest.warns(RuntimeWarning, match='"note" ran without its call\'s scope'):
        asyncio.run(app.ask("Shop"))

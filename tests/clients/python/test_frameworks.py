"""What BehalfTurn does alike in the OpenAI Agents SDK, LangChain with LangGraph and pydantic-ai."""

import asyncio
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import agents
import pydantic_ai
import pytest
from langgraph.types import Command

from frameworks import (
    CALLS,
    EGGS,
    MILK,
    SCOPE,
    TURNS,
    WINE,
    Agents,
    AgentsInBehalfSession,
    BareToolNode,
    Call,
    CreateAgent,
    PydanticAI,
    stop_after_write,
    why,
)
from sqlite_behalf import acting

EACH_ADAPTER = [Agents, CreateAgent, PydanticAI]
every_app = pytest.mark.parametrize("kind", [*EACH_ADAPTER, AgentsInBehalfSession, BareToolNode])
each_adapter = pytest.mark.parametrize("kind", EACH_ADAPTER)
# Each adapter both ways, and each app at least one way.
PLAIN = [(kind, False) for kind in EACH_ADAPTER]
STREAMED = [(kind, True) for kind in (AgentsInBehalfSession, BareToolNode, PydanticAI)]
both_ways = pytest.mark.parametrize(("kind", "streamed"), PLAIN + STREAMED)


@both_ways
def test_each_write_leads_to_its_call_its_prompt_and_its_person(make_app, notes, kind, streamed):
    app = make_app(kind, [MILK, EGGS], "Noted", [Call("c4", "note", "more")], "Noted")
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
def test_several_people_at_once_with_the_same_ids_for_their_calls(make_app, notes, kind):
    async def ask(person, all_in_tools):
        calls = [Call(f"c{n}", "note_async", f"{person} {n}") for n in (1, 2)]
        app = make_app(kind, calls, "Noted", session=f"{person}'s")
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
def test_a_handoff_is_credited_to_the_agent_that_took_over(make_app, notes, kind):
    asyncio.run(make_app(kind, [MILK]).hand_over("Shop", EGGS))
    assert notes.credits("who") == {"milk": "Clerk for Ana", "eggs": "Expert for Ana"}
    assert why(notes, "eggs")[1:3] == ["Turn 1, completed", 'Ana: "Shop"']
    speakers = notes.rows("SELECT sender FROM behalf_transcript('chat') WHERE role = 'assistant'")
    assert speakers == [("Clerk",), ("Clerk",), ("Expert",), ("Expert",)]
    assert {status for _, status in notes.rows(CALLS)} == {"completed"}


@pytest.mark.parametrize(
    ("kind", "streamed", "approve"),
    [(*way, True) for way in PLAIN + STREAMED] + [(*way, False) for way in PLAIN],
)
def test_a_run_waits_for_approval_and_resumes_in_its_turn(make_app, notes, kind, streamed, approve):
    app = make_app(kind, [MILK], [WINE], "Noted")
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
def test_a_failed_run_fails_its_turn(make_app, notes, kind, streamed):
    with pytest.raises(KeyError):
        asyncio.run(make_app(kind, [MILK], KeyError()).ask("Shop", streamed))
    assert why(notes, "milk")[:3] == ['note: {"body":"milk"}', "Turn 1, failed", 'Ana: "Shop"']
    assert notes.rows("SELECT reason FROM behalf_leftovers") == [("failed",)]


@each_adapter
def test_so_does_a_stream_whose_error_is_caught_in_the_block(make_app, notes, kind):
    async def main():
        async with app.turn(turn_id="t1") as turn:
            with suppress(KeyError):
                await app.run(turn, "Shop", streamed=True)

    app = make_app(kind, [MILK], KeyError())
    asyncio.run(main())
    assert notes.rows(TURNS) == [("t1", "failed")]


@both_ways
def test_a_cancelled_run_cancels_its_turn_and_closes_its_call(make_app, notes, kind, streamed):
    async def main():
        task = await stop_after_write(make_app(kind, [EGGS]), "Shop", streamed)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    expected = ['note_async: {"body":"eggs"}', "Turn 1, canceled", 'Ana: "Shop"']
    assert why(notes, "eggs")[:3] == expected
    assert notes.rows(CALLS) == [("c2", "interrupted")]


@pytest.mark.parametrize("kind", [AgentsInBehalfSession, CreateAgent, PydanticAI])
def test_a_turn_is_taken_from_a_worker_that_hangs(make_app, notes, kind):
    async def main():
        stuck = await stop_after_write(make_app(kind, [EGGS]), "Shop", turn_id="t1")
        app = make_app(kind, [MILK], "Noted")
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
def test_a_worker_that_was_replaced_runs_no_more_tools(make_app, notes, kind):
    async def replace():
        async with app.turn(take_over=True):
            pass

    app = make_app(kind, [EGGS], [MILK], "Noted")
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


def test_a_turn_goes_on_after_its_worker_died(make_app, notes, path):
    apps = [make_app(kind, [WINE._replace(body=kind.__name__)], "Noted") for kind in EACH_ADAPTER]
    for app in apps:
        turn = asyncio.run(app.ask("Shop"))
        assert subprocess.run([sys.executable, "-c", DYING_WORKER, path]).returncode == 9
        with pytest.raises(ValueError, match="is running"):
            asyncio.run(app.decide(True))
        asyncio.run(app.decide(True, take_over=True))
        assert notes.credits("turn")[type(app).__name__] == turn
        assert notes.rows(TURNS)[-1] == (turn, "completed")


def test_a_block_goes_on_in_a_turn_only_if_it_says_so(make_app, notes):
    app = make_app(PydanticAI, [WINE])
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
def test_a_block_that_is_cancelled_as_it_starts_leaves_no_live_turn(make_app, notes, ticks):
    async def wait_for_ever():
        async with make_app(PydanticAI).turn():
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
def test_a_run_outside_the_block_is_refused(make_app, kind):
    app = make_app(kind, [MILK], "Noted")
    with pytest.raises(RuntimeError, match="running outside its turn"):
        asyncio.run(app.run(app.turn(), "Shop"))


def test_an_unknown_person_and_an_agent_with_a_persons_id_are_refused(make_app, notes):
    app = make_app(PydanticAI, [MILK])
    with acting("zoe"), pytest.raises(sqlite3.Error, match='"zoe" is not a registered actor'):
        asyncio.run(app.ask("Shop"))
    app.agent = app.named("ben")
    with pytest.raises(ValueError, match='the agent "ben" has the id of a person'):
        asyncio.run(app.ask("Shop"))
    assert notes.credits() == {}


@each_adapter
@pytest.mark.parametrize("own_turn", [False, True], ids=["in the call", "in a turn of its own"])
def test_a_sub_agent_belongs_to_the_call_that_ran_it(make_app, notes, kind, own_turn):
    async def main():
        async with app.turn(turn_id="t1") as turn:
            app.after_write = lambda: helper.ask("Help") if own_turn else helper.run(turn, "Help")
            await app.run(turn, "Shop")

    app, helper = (
        make_app(kind, [EGGS], "Noted"),
        make_app(kind, [MILK], "Helped", session="helper"),
    )
    asyncio.run(main())
    assert notes.credits("tool_call") == {"eggs": "c2", "milk": "c1" if own_turn else "c2"}
    assert 'Ana: "Shop"' in why(notes, "milk")
    assert notes.rows("SELECT count(*) FROM behalf_messages WHERE session = 'chat'") == [(4,)]
    assert notes.rows("SELECT sum(output_tokens) FROM behalf_usage") == [(12,)]
    notes.rows("SELECT behalf_undo('call', 'c2')")
    assert notes.rows("SELECT * FROM notes") == []


@each_adapter
def test_a_sync_run_where_python_cannot_load_the_extension(no_extension, make_app, notes, kind):
    app = make_app(kind, [MILK, Call("c2", "note", "eggs")], "Noted")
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
def test_a_call_that_a_reviewer_edits_is_recorded_as_it_ran(make_app, notes, kind):
    edit = {"type": "edit", "edited_action": {"name": "risky", "args": {"body": "water"}}}
    approval = pydantic_ai.ToolApproved(override_args={"body": "water"})
    decision = {
        CreateAgent: Command(resume={"decisions": [edit]}),
        PydanticAI: pydantic_ai.DeferredToolResults(approvals={"c3": approval}),
    }[kind]
    app = make_app(kind, [WINE], "Noted")
    asyncio.run(app.ask("Shop"))
    asyncio.run(app.ask(decision, resume=True))
    assert why(notes, "water")[0] == 'risky: {"body":"water"}'

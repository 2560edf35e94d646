"""The OpenAI Agents SDK's SQLiteSession, which has no extension, on a tracked file."""

import asyncio
import json
from contextlib import closing

import pytest
from agents import SQLiteSession, set_tracing_disabled

set_tracing_disabled(True)

HELLO = {"role": "user", "content": "Hello"}
QUESTION = {"role": "user", "content": "Refund order 7, s'il vous plaît 🙏"}
ANSWER = {"role": "assistant", "content": "Refunded."}


@pytest.fixture
def session(path, owner):
    """A session with one item, which the SDK was already using when the file was tracked."""
    with closing(SQLiteSession("chat", path)) as session:
        asyncio.run(session.add_items([HELLO]))
        [(summary,)] = owner.execute("SELECT behalf_track('*')")
        assert json.loads(summary)["tracked"] == ["agent_messages", "agent_sessions"]
        yield session


def messages(owner):
    """The history of the items: (op, key, the item written or deleted, actor)."""
    rows = owner.execute("""
        SELECT op, row_key, coalesce(new_value, old_value), actor
        FROM behalf_history('agent_messages') WHERE column_name = 'message_data' ORDER BY seq
    """)
    return [(op, key, json.loads(item), actor) for op, key, item, actor in rows]


def sessions(owner):
    """Updates are left out: the SDK's changes updated_at only once the clock's second has."""
    return owner.execute("""
        SELECT op, row_key, actor FROM behalf_changes
        WHERE table_name = 'agent_sessions' AND op <> 'update' ORDER BY seq
    """).fetchall()


def problems(owner):
    return owner.execute("SELECT object, problem FROM behalf_check").fetchall()


def test_added_items_are_recorded_with_no_actor(session, owner):
    asyncio.run(session.add_items([QUESTION, ANSWER]))
    assert asyncio.run(session.get_items()) == [HELLO, QUESTION, ANSWER]
    assert messages(owner) == [
        ("baseline", 1, HELLO, None),
        ("insert", 2, QUESTION, None),
        ("insert", 3, ANSWER, None),
    ]
    # The SDK's INSERT OR IGNORE of a session that exists is no change.
    assert sessions(owner) == [("baseline", "chat", None)]
    assert problems(owner) == []


def test_a_popped_item_stays_in_history(session, owner):
    assert asyncio.run(session.pop_item()) == HELLO
    assert asyncio.run(session.pop_item()) is None
    assert messages(owner) == [("baseline", 1, HELLO, None), ("delete", 1, HELLO, None)]
    assert problems(owner) == []


def test_a_cleared_session_stays_in_history_and_can_start_again(session, owner):
    asyncio.run(session.clear_session())
    assert asyncio.run(session.get_items()) == []
    asyncio.run(session.add_items([QUESTION]))
    assert asyncio.run(session.get_items()) == [QUESTION]
    assert messages(owner) == [
        ("baseline", 1, HELLO, None),
        ("delete", 1, HELLO, None),
        ("insert", 2, QUESTION, None),
    ]
    assert sessions(owner) == [(op, "chat", None) for op in ("baseline", "delete", "insert")]
    assert problems(owner) == []


def test_the_scope_of_another_connection_is_not_credited(session, owner):
    owner.executescript("SELECT behalf_actor('ana', 'human'); SELECT behalf_as('ana')")
    asyncio.run(session.add_items([QUESTION]))
    assert messages(owner)[1:] == [("insert", 2, QUESTION, None)]


@pytest.mark.usefixtures("session")
def test_new_sessions_open_the_tracked_file_and_write_side_by_side(path, owner):
    names = ["a", "b", "c"]

    async def converse(name):
        with closing(SQLiteSession(name, path)) as session:
            await session.add_items([QUESTION])
            await session.add_items([ANSWER])
            return await session.get_items()

    async def converse_all():
        return await asyncio.gather(*map(converse, names))

    assert asyncio.run(converse_all()) == [[QUESTION, ANSWER]] * 3
    assert sorted(sessions(owner)[1:]) == [("insert", name, None) for name in names]
    assert [(op, actor) for op, _, _, actor in messages(owner)[1:]] == [("insert", None)] * 6
    assert problems(owner) == []

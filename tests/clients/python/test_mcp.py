"""`behalf mcp`, through the SDK's own client. One test uses stdio; the rest stay in process."""

import json
import sqlite3
import sys
from contextlib import ExitStack, closing
from functools import partial

import anyio
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from commanding import PROGRAM
from sqlite_behalf.command import database
from sqlite_behalf.command.arguments import parse
from sqlite_behalf.command.database import Database, Failure
from sqlite_behalf.command.main import main
from sqlite_behalf.command.mcp_server import build_server
from sqlite_behalf.command.mcp_setup import set_up
from sqlite_behalf.command.mcp_tools import Call, Refusal

FOREVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
FEW_SLOW_STEPS = f"""SELECT sum(length(replace(hex(zeroblob(7000000 + value)), '0', '1')))
FROM json_each('{list(range(50))}')"""
BUMP = "UPDATE orders SET n = n + 1 WHERE id = 7"


def claude(call):
    return {"claudecode/toolUseId": call}


def codex(call, turn="turn-1"):
    turn_metadata = {"thread_id": "thread-1", "turn_id": turn}
    return {"callId": call, "threadId": "thread-1", "x-codex-turn-metadata": turn_metadata}


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return [tool.name for tool in self.portal.call(self.client.list_tools).tools]

    def _call(self, tool, meta, arguments):
        return self.portal.call(partial(self.client.call_tool, tool, arguments, meta=meta))

    def __call__(self, tool, meta=None, **arguments):
        result = self._call(tool, meta, arguments)
        assert not result.is_error, result.content[0].text
        return json.loads(result.content[0].text)

    def refused(self, tool, meta=None, **arguments):
        result = self._call(tool, meta, arguments)
        assert result.is_error
        return result.content[0].text.removeprefix(f"Error executing tool {tool}: ")


@pytest.fixture
def rows(owner):
    """Runs the owner's SQL on a file that is not tracked yet. A lock would fail it at once."""
    owner.executescript("""
        PRAGMA busy_timeout = 0;
        CREATE TABLE orders (id INTEGER PRIMARY KEY, state TEXT, n INTEGER);
        CREATE INDEX by_state ON orders (state);
        CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, password TEXT);
        INSERT INTO orders VALUES (7, 'paid', 0), (8, 'paid', 0);
        INSERT INTO users VALUES (1, 'Al', 'hunter2');
    """)
    return lambda sql: owner.execute(sql).fetchall()


@pytest.fixture
def connect():
    with ExitStack() as exits:
        portal = exits.enter_context(start_blocking_portal())

        def connect(server, **options):
            client = portal.wrap_async_context_manager(Client(server, **options))
            return Agent(portal, exits.enter_context(client))

        connect.exits = exits
        yield connect


@pytest.fixture
def start(path, rows, connect):
    def start(*flags):
        args = parse(["mcp", str(path), "--for", "alice", "--timeout", "60", *flags])
        db = connect.exits.enter_context(closing(Database(str(path), create=False)))
        db.table("PRAGMA synchronous = OFF")
        tools = connect.exits.enter_context(closing(set_up(db, args)))
        return connect(build_server(tools))

    return start


def test_over_stdio(path, rows, connect):
    flags = ["mcp", str(path), "--for", "alice", "--write", "orders", "--timeout", "60"]
    agent = connect(StdioServerParameters(command=str(PROGRAM), args=flags), mode="legacy")
    assert agent.tools() == ["schema", "query", "preview", "write", "undo"]
    assert agent("write", claude("toolu_1"), sql=BUMP)["changes"] == 1
    assert rows("SELECT actor, cause, tool_call, origin FROM behalf_changes")[-1] == (
        ("mcp:alice", "alice", "toolu_1", "mcp")
    )
    many = ", ".join(["zeroblob(16000000) || id"] * 100)
    assert "too much memory" in agent.refused("query", sql=f"SELECT {many} FROM orders")
    assert agent("query", sql="SELECT n FROM orders")["rows"] == [[1], [0]]


def test_with_no_flags_it_only_reads(start, rows, capsys):
    rows("CREATE VIEW paid AS SELECT id FROM orders")
    rows("CREATE VIEW leak AS SELECT password FROM users")
    rows("CREATE VIRTUAL TABLE search USING fts5(body)")
    agent = start()
    assert capsys.readouterr() == ("", "behalf: tracked: orders, users; masked: users.password\n")
    assert agent.tools() == ["schema", "query"]
    rows('SELECT behalf_init(\'{"parts":"reports"}\')')
    schema = agent("schema")
    assert [(table["name"], table.get("hidden")) for table in schema["tables"]] == [
        ("orders", None),
        ("paid", None),
        ("search", None),
        ("users", ["password"]),
    ]
    assert "CREATE INDEX by_state" in schema["tables"][0]["sql"]
    assert "behalf" not in json.dumps(schema)
    assert agent(
        "query", sql="SELECT id, x'00', 1e999 FROM paid WHERE id > ?", params=[0], limit=1
    ) == {
        "columns": ["id", "x'00'", "1e999"],
        "rows": [[7, {"blob": "00"}, {"real": "inf"}]],
        "truncated": True,
    }
    assert agent.refused("query", sql="SELECT * FROM users") == (
        'column "password" of "users" is hidden; the columns that can be read are id, name'
    )
    assert agent.refused("query", sql=BUMP) == "a query can only read; nothing can be written here"
    assert "Unknown tool" in agent.refused("write", sql=BUMP)


def test_a_query_cannot_write_even_in_an_inherited_scope(start, rows, monkeypatch):
    start("--write", "*")
    monkeypatch.setenv("BEHALF_SCOPE", '{"actor":"mcp:alice"}')
    agent = start("--write", "*")
    for sql in (BUMP, f"SELECT 1; {BUMP}", "WITH x AS (SELECT 1) DELETE FROM orders RETURNING id"):
        assert agent.refused("query", sql=sql) == "a query can only read; use the tool write"
    assert rows("SELECT n FROM orders") == [(0,), (0,)]


@pytest.mark.parametrize(
    ("sql", "refusal"),
    [
        ("DELETE FROM users", '"mcp:alice" may not write "users"; it may write only "orders"'),
        (BUMP, 'may not change that column of "orders"; it may update rows, changing only "state"'),
        ("SELECT behalf_grant('mcp:alice', '*')", "behalf_grant() cannot be called"),
        ("SELECT behalf_approve(1)", "behalf_approve() cannot be called"),
        ("DROP TABLE orders", "only SELECT, INSERT, UPDATE and DELETE can be run"),
    ],
)
def test_a_refusal_says_what_is_allowed(start, sql, refusal):
    assert refusal in start("--write", "orders.state").refused("write", sql=sql)


def test_a_remedy_for_the_owner_is_left_out(start, rows):
    body = "SELECT RAISE(ABORT, 'no; call behalf_as()')"
    rows(f"CREATE TRIGGER t BEFORE UPDATE ON orders BEGIN {body}; END")
    assert start("--write", "orders").refused("write", sql=BUMP) == "no"


def test_flags_become_grants_and_a_restart_replaces_them(start, rows):
    granted = "SELECT table_name, ops, columns, max_rows FROM behalf_grants ORDER BY 1"
    flags = (
        "--write",
        "ORDERS.state,orders.n",
        "--grant",
        "users",
        '{"ops":"insert"}',
        "--max-rows",
        "0",
    )
    first = start(*flags)
    assert rows(granted) == [("orders", "update", '["state","n"]', 0), ("users", "insert", None, 0)]
    assert first("schema")["may_write"] == [
        {"table": "orders", "ops": "update", "columns": ["state", "n"], "max_rows": 0},
        {"table": "users", "ops": "insert", "max_rows": 0},
    ]
    version = rows("PRAGMA data_version")
    start(*flags)
    assert rows("PRAGMA data_version") == version

    start("--agent", "other", "--write", "users")
    assert first("preview", sql=BUMP)["needs_approval"]
    start("--write", "*")
    assert "has changed since this server started" in first.refused("write", sql=BUMP)
    start()
    assert rows("SELECT actor FROM behalf_grants") == [("mcp:alice:other",)]
    assert 'may not write "orders"' in first.refused("write", sql=BUMP)


@pytest.mark.parametrize(
    ("flags", "failure"),
    [
        (["--write", "order"], '"order" is not a tracked table'),
        (["--write", "orders.stat"], 'has no column "stat"'),
        (["--write", "orders,orders.state"], "granted twice"),
        (["--grant", "orders", "[]"], "--grant takes JSON"),
        (["--approval"], "give --write or --grant too"),
        (["--reveal", "users.name"], '--reveal names "users.name"'),
    ],
)
def test_bad_flags_leave_the_file_as_it_was(start, rows, flags, failure):
    with pytest.raises(Failure, match=failure):
        start(*flags)
    assert rows("SELECT name FROM sqlite_master WHERE name GLOB 'behalf*'") == []


@pytest.mark.parametrize(
    "setup",
    [
        "SELECT behalf_track('users')",
        "SELECT behalf_track('orders')",
        "SELECT behalf_track('users', '{\"exclude\":\"password\"}')",
    ],
)
def test_an_open_secret_in_a_tracked_file_stops_the_start(start, rows, setup):
    rows('SELECT behalf_init(\'{"parts":"history"}\')')
    rows(setup)
    settings = rows("SELECT * FROM behalf_columns")
    with pytest.raises(Failure, match=r"looks like a secret, in users\.password;"):
        start()
    agent = start("--reveal", "users.password")
    assert agent("query", sql="SELECT password FROM users")["rows"] == [["hunter2"]]
    assert rows("SELECT * FROM behalf_columns") == settings


def test_a_secret_in_a_key_cannot_be_masked(start, rows):
    rows("CREATE TABLE logins (token TEXT PRIMARY KEY)")
    with pytest.raises(Failure, match=r"in logins\.token;"):
        start()


def test_a_retry_writes_once_and_a_reused_id_is_no_retry(start, rows):
    agent = start("--write", "orders")
    first = agent("write", claude("c"), sql=BUMP)
    again = agent("write", claude("c"), sql=BUMP)
    assert again.pop("note").startswith("Nothing was run now")
    assert again == first
    assert "note" in start("--write", "orders")("write", claude("c"), sql=BUMP)
    assert rows("SELECT n FROM orders WHERE id = 7") == [(1,)]
    for step in (10, 100):
        agent("write", claude("c"), sql="UPDATE orders SET n = n + ? WHERE id = 7", params=[step])
    for meta in (codex("c", "turn-1"), codex("c", "turn-2"), codex("c", "turn-2"), None, None):
        agent("write", meta, sql=BUMP)
    assert rows("SELECT n FROM orders WHERE id = 7") == [(115,)]


def test_preview_and_proposals_change_nothing(start, rows, path, capsys):
    agent = start("--write", "orders", "--max-rows", "1")
    assert agent("preview", claude("a"), sql=BUMP)["cells"] == [
        {"table": "orders", "key": 7, "op": "update", "column": "n", "old": 0, "new": 1}
    ]
    result = agent("write", claude("b"), sql="UPDATE orders SET n = 5")
    assert (result["proposal"], "write_id" in result) == (1, False)
    assert (
        result["note"] == "Nothing has changed yet. The proposal waits for a person to approve it."
    )
    assert rows("SELECT n FROM orders") == [(0,), (0,)]
    assert main(["review", str(path), "1", "--approve", "--as", "alice"]) == 0
    assert rows("SELECT tool_call, approved_by FROM behalf_changes")[-1] == ("b", "alice")


def test_undo_takes_only_the_agents_own_last_write(start, rows):
    agent, twin = start("--write", "orders"), start("--write", "orders")
    older = agent("write", claude("c"), sql="UPDATE orders SET state = 'held'")["write_id"]
    last = agent("write", claude("c"), sql=BUMP)["write_id"]
    other = twin("write", claude("c"), sql="UPDATE orders SET n = 9 WHERE id = 8")["write_id"]
    for write_id in (older, other):
        assert agent.refused("undo", write_id=write_id).endswith(f"and that is {last}")
    assert agent("undo", claude("u"), write_id=last) == {"changes": 1}
    assert "undone already" in agent("undo", claude("u"), write_id=last)["note"]
    assert rows("SELECT state, n FROM orders") == [("held", 0), ("held", 9)]
    assert rows("SELECT actor, tool_call FROM behalf_changes")[-1] == ("mcp:alice", "u")
    assert start("--write", "orders").refused("undo", write_id=last).endswith("there is none")


@pytest.mark.parametrize(
    ("sql", "since", "cause"),
    [
        (BUMP, "UPDATE orders SET n = 5", 'row 7 of "orders" had "n" changed since'),
        (BUMP, "DELETE FROM orders", 'row 7 of "orders" was deleted since'),
        (
            "INSERT INTO orders VALUES (9, 'new', 0)",
            "SELECT 1",
            'row 9 of "orders" cannot be put back ("mcp:alice" may not delete rows of "orders";'
            " it may insert or update rows)",
        ),
    ],
)
def test_a_refused_undo_names_no_way_round(start, rows, sql, since, cause):
    agent = start("--grant", "orders", '{"ops":"insert,update"}')
    write_id = agent("write", sql=sql)["write_id"]
    rows(since)
    assert agent.refused("undo", write_id=write_id) == (
        f"{cause}, so nothing was undone; the write stands, so tell the user"
    )


@pytest.mark.parametrize("driver", ["sqlite3", "apsw"])
def test_time_and_size_are_limited_and_no_lock_stays(start, rows, driver, monkeypatch):
    if driver == "apsw":
        monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 36))
    agent = start("--write", "orders", "--timeout", "0.2")
    for tool, sql in (
        ("query", FOREVER),
        ("query", FEW_SLOW_STEPS),
        ("write", f"{BUMP}; {FOREVER}"),
        ("write", f"{BUMP}; UPDATE orders SET n = ({FOREVER})"),
    ):
        assert agent.refused(tool, sql=sql) == (
            "this was stopped, and changed nothing; a call can run for 0.2 s"
        )
        rows("BEGIN EXCLUSIVE")
        rows("COMMIT")
    assert agent("query", sql="SELECT n FROM orders")["rows"] == [[0], [0]]
    agent = start("--write", "orders")
    for tool, sql in (
        ("query", "SELECT length(randomblob(900000000))"),
        ("write", "UPDATE orders SET state = zeroblob(20000000)"),
    ):
        assert agent.refused(tool, sql=sql).startswith("a value is too big")
    assert agent.refused("query", sql=BUMP).startswith("a query can only read")
    assert agent("query", sql="SELECT id FROM orders", limit=1)["truncated"]
    rows("BEGIN EXCLUSIVE")
    assert rows("SELECT state, n FROM orders") == [("paid", 0), ("paid", 0)]


def test_a_call_that_the_client_gives_up_is_stopped(start):
    agent = start("--timeout", "3600")

    async def give_up_and_ask_again():
        with anyio.move_on_after(0.2):
            await agent.client.call_tool("query", {"sql": FOREVER})
        with anyio.fail_after(60):
            return await agent.client.call_tool("query", {"sql": "SELECT 1"})

    assert not agent.portal.call(give_up_and_ask_again).is_error


def test_a_write_that_was_cancelled_while_it_waited_changes_nothing(path, rows):
    call = Call(None, None, None)
    call.cancelled.set()
    with closing(Database(str(path), create=False)) as db:
        tools = set_up(db, parse(["mcp", str(path), "--for", "alice", "--write", "orders"]))
        with pytest.raises(Refusal, match="changed nothing"):
            tools.write(call, BUMP, None, 1)
    assert rows("SELECT n FROM orders") == [(0,), (0,)]


def test_a_busy_file_is_said_to_be_and_the_call_can_be_repeated(start, rows, monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT_MS", 0)
    agent = start("--write", "orders")
    write_id = agent("write", sql=BUMP)["write_id"]
    rows("BEGIN EXCLUSIVE")
    assert {
        agent.refused("write", claude("c"), sql=BUMP),
        agent.refused("undo", write_id=write_id),
    } == {"another program has the file locked, so nothing changed; try again later"}
    rows("COMMIT")
    assert "note" not in agent("write", claude("c"), sql=BUMP)
    assert rows("SELECT n FROM orders") == [(2,), (0,)]


def claude_transcript():
    call = {"type": "tool_use", "id": "toolu_1", "name": "mcp__app__write", "input": {"sql": BUMP}}
    prompt = {"role": "user", "content": "Count order 7"}
    reply = {"id": "m1", "role": "assistant", "model": "large", "content": [call]}
    return [
        {"type": "user", "uuid": "u1", "parentUuid": None, "message": prompt},
        {"type": "assistant", "uuid": "a1", "parentUuid": "u1", "message": reply},
    ]


def codex_transcript():
    """Both turns have a call with the same id."""
    lines = [("session_meta", {"id": "thread-1"})]
    for turn, prompt in (("turn-1", "Look around"), ("turn-2", "Count order 7")):
        content = [{"type": "input_text", "text": prompt}]
        call = {"call_id": "call_1", "name": "write", "namespace": "mcp__app__", "arguments": "{}"}
        lines += [
            ("event_msg", {"type": "task_started", "turn_id": turn}),
            ("response_item", {"type": "message", "role": "user", "content": content}),
            ("response_item", {"type": "function_call", "id": f"fc-{turn}", **call}),
            ("event_msg", {"type": "task_complete", "turn_id": turn}),
        ]
    return [{"type": type, "payload": payload} for type, payload in lines]


@pytest.mark.parametrize(
    ("meta", "transcript"),
    [(claude("toolu_1"), claude_transcript()), (codex("call_1", "turn-2"), codex_transcript())],
)
def test_after_an_import_why_reaches_the_prompt(start, rows, path, meta, transcript):
    agent = start("--write", "orders")
    agent("write", meta, sql=BUMP)
    file = path.with_name("chat.jsonl")
    lines = (json.dumps({"timestamp": "2026-01-31T09:30:00.000Z", **line}) for line in transcript)
    file.write_text("\n".join(lines) + "\n")
    assert main(["import", str(path), str(file), "--cause", "alice"]) == 0
    steps = dict(rows("SELECT kind, summary FROM behalf_why('orders', 7, 'n')"))
    assert "write" in steps["tool_call"]
    assert steps["message"] == 'alice: "Count order 7"'

    # The conversation goes on after the import, in that session and in one that is not imported.
    for later in (codex("call_2", "turn-3"), codex("call_2") | {"threadId": "thread-2"}):
        assert agent("write", later, sql=BUMP)["changes"] == 1
    assert rows("SELECT problem FROM behalf_check") == []


def test_without_the_sdk_the_error_names_the_extra(path, rows, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "sqlite_behalf.command.mcp_server")
    monkeypatch.setitem(sys.modules, "mcp.types", None)
    assert main(["mcp", str(path), "--for", "alice"]) == 1
    assert "sqlite-behalf[mcp]" in capsys.readouterr().err

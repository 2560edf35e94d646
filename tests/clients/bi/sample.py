"""Made-up files for the tests and the manual's screenshot. BEHALF names the library."""

import os
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[3]
LIBRARY = os.environ.get("BEHALF", str(ROOT / "build" / "behalf"))

# Text that means something in HTML, in a URL, in a template and in SQL.
MARKUP = """a"'><blink id=x>é &lt; &turn=1#?%41+{{ 7 }}</blink><script>document.title=1</script>"""

# Two days in a shop. Each step is a time, and what happened then; :now is that time.
STORY = {
    "2026-01-30 08:00:00.000": """
        SELECT behalf_init('{"tasks":true}');
        SELECT behalf_actor('alice', 'human', 'Alice'), behalf_actor('bob', 'human', 'Bob');
        SELECT behalf_actor('support', 'agent', 'Support agent');
        CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT, price REAL, state TEXT);
        SELECT behalf_keep('orders', 'state', 'item, price');
        SELECT behalf_as('alice');
        INSERT INTO orders VALUES (7, 'kettle', 40, 'paid'), (8, 'teapot', 25, 'paid');
        SELECT behalf_end(), behalf_as('bob');
        INSERT INTO orders VALUES (9, 'mug', 6, 'paid');
        SELECT behalf_end()""",
    "2026-01-31 09:30:00.120": """
        SELECT behalf_as('alice'), behalf_session('chat-1', '{"agent":"support"}');
        SELECT behalf_turn('chat-1', json_object('id', 'turn-1', 'created_at', :now));
        SELECT behalf_message('chat-1', 'user', 'Refund 7 and 8, please',
          json_object('created_at', :now));
        SELECT behalf_end();
        SELECT behalf_request('chat-1', json_object('created_at', :now, 'model', 'large',
          'input_tokens', 900));
        SELECT behalf_settle('turn-1', 'failed')""",
    "2026-01-31 09:30:41.305": """
        SELECT behalf_retry('turn-1', json_object('id', 'turn-2', 'created_at', :now));
        SELECT behalf_in('chat-1', 'turn-2');
        UPDATE orders SET state = 'refunded' WHERE id IN (7, 8)""",
    "2026-01-31 09:30:42.018": """
        INSERT INTO behalf_tasks (id, title, created_at) VALUES ('T-1', 'Check the packing', :now);
        SELECT behalf_end()""",
    "2026-01-31 09:30:44.750": """
        SELECT behalf_message('chat-1', 'assistant', 'Orders 7 and 8 are refunded.',
          json_object('created_at', :now));
        SELECT behalf_request('chat-1', json_object('created_at', :now, 'model', 'large',
          'input_tokens', 1200, 'output_tokens', 80, 'cost', 0.25));
        SELECT behalf_settle('turn-2')""",
    "2026-01-31 16:05:10.000": """
        UPDATE orders SET state = 'shipped' WHERE id = 9""",
}


def connect(path):
    """A connection with the extension. Only the making of files uses one."""
    db = sqlite3.connect(path, isolation_level=None)
    db.enable_load_extension(True)
    db.load_extension(LIBRARY)
    db.execute("PRAGMA synchronous = OFF")
    return db


@contextmanager
def without_triggers(db):
    """Lets a fixture write what the file would refuse, and leaves the schema as it was."""
    triggers = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
    db.execute("BEGIN")
    for name, _ in triggers:
        db.execute(f'DROP TRIGGER "{name}"')
    yield
    for _, sql in triggers:
        db.execute(sql)
    db.execute("COMMIT")


def make_shop(path):
    with closing(connect(path)) as db:
        last_changes = {}
        for now, script in STORY.items():
            for statement in script.split(";"):
                db.execute(statement, {"now": now}).fetchall()
            (last_changes[now],) = db.execute("SELECT max(seq) FROM behalf_log").fetchone()
        with without_triggers(db):
            for now, last in reversed(last_changes.items()):
                db.execute(
                    "UPDATE behalf_log SET unix_ms = strftime('%s', :now) * 1000 + substr(:now, 21)"
                    " WHERE seq <= :last",
                    {"now": now, "last": last},
                )
    return path


def make_incident(path):
    """The shop, after an agent's two tool calls. Bob has since corrected one of its prices."""
    with closing(connect(make_shop(path))) as db:
        db.executescript("""
            SELECT behalf_as('alice'), behalf_session('chat-2', '{"agent":"support"}');
            SELECT behalf_turn('chat-2', '{"id":"turn-3"}');
            SELECT behalf_message('chat-2', 'user', 'Take 10% off, and drop the mug'), behalf_end();
            SELECT behalf_message('chat-2', 'assistant', '[
              {"type":"tool_use","id":"call-1","name":"scale_prices","input":{"by":0.1}},
              {"type":"tool_use","id":"call-2","name":"delete_order","input":{"id":9}}]');
            SELECT behalf_in('chat-2', 'turn-3', '{"tool_call":"call-1"}');
            UPDATE orders SET price = price * 0.1 WHERE id < 9;
            SELECT behalf_end(), behalf_as('support', 'alice', '{"tool_call":"call-2"}');
            DELETE FROM orders WHERE id = 9;
            SELECT behalf_end(), behalf_as('bob');
            UPDATE orders SET price = 22.5 WHERE id = 8;
        """)
    return path


def make_markup(path):
    """A file in which MARKUP is every id, name, key, status and message."""
    table = '"{}"'.format(MARKUP.replace('"', '""'))
    call = "json_object('type', 'tool_use', 'id', :text, 'name', :text, 'input', :text)"
    script = f"""
        CREATE TABLE {table} (id TEXT PRIMARY KEY, title TEXT, {table} TEXT)
        SELECT behalf_actor(:text, 'agent', :text)
        SELECT behalf_keep(:text, json_array(:text), 'title')
        SELECT behalf_session(:text, json_object('cause', :text, 'agent', :text, 'title', :text))
        SELECT behalf_turn(:text, json_object('id', :text))
        SELECT behalf_message(:text, 'user', :text)
        SELECT behalf_request(:text, json_object('model', :text))
        SELECT behalf_message(:text, 'assistant', json_array({call}))
        SELECT behalf_in(:text, :text, json_object('tool_call', :text, 'origin', :text))
        INSERT INTO {table} VALUES (:text, :text, :text)
        SELECT behalf_end(), behalf_init('{{"tasks":true}}')"""
    with closing(connect(path)) as db:
        for statement in script.splitlines():
            db.execute(statement, {"text": MARKUP}).fetchall()
    return path

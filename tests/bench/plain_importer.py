"""The importer that one would write in an afternoon, as the peer of behalf_import.

It stores the same messages and counts of tokens, but no turns, branches, sub-agents or tool calls.
"""

import json
import sqlite3
from pathlib import Path
from typing import Any

SCHEMA = """
CREATE TABLE messages (id TEXT PRIMARY KEY, session TEXT, role TEXT, created_at TEXT, content TEXT);
CREATE INDEX messages_session ON messages (session);
CREATE TABLE usage (id TEXT PRIMARY KEY, session TEXT, model TEXT, input_tokens INTEGER,
  output_tokens INTEGER, cache_read_tokens INTEGER, cache_write_tokens INTEGER);
"""
CLAUDE_COUNTS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)

Lines = list[dict[str, Any]]
Rows = dict[str, list[Any]]


def read_claude_code(lines: Lines, messages: Rows, usage: Rows) -> None:
    for line in lines:
        if line["type"] not in ("user", "assistant"):
            continue
        message, session = line["message"], line["sessionId"]
        key = message.get("id", line["uuid"])
        if line.get("isMeta"):
            key = f"{session}/{key}"
        if key in messages:
            messages[key][-1] += message["content"]
        else:
            messages[key] = [key, session, line["type"], line["timestamp"], message["content"]]
        if "usage" in message and message["model"] != "<synthetic>":
            counts = (message["usage"].get(name) for name in CLAUDE_COUNTS)
            usage[key] = [key, session, message["model"], *counts]


def read_codex(lines: Lines, messages: Rows, usage: Rows) -> None:
    meta, model = lines[0]["payload"], None
    session = meta["id"]
    for number, line in enumerate(lines):
        payload = line["payload"]
        if line["type"] == "turn_context":
            model = payload["model"]
        elif line["type"] == "response_item" and payload["type"] != "ghost_snapshot":
            key = f"{session}/{number}"
            messages[key] = [key, session, payload.get("role"), line.get("timestamp"), payload]
        elif payload.get("type") == "token_count" and payload["info"]:
            last, total = payload["info"]["last_token_usage"], payload["info"]["total_token_usage"]
            key = f"{meta.get('forked_from_id') or session}/{total['total_tokens']}"
            cached = last["cached_input_tokens"]
            counts = (last["input_tokens"] - cached, last["output_tokens"], cached, None)
            usage.setdefault(key, [key, session, model, *counts])


def run(db: sqlite3.Connection, folder: Path) -> None:
    db.executescript(f"BEGIN; {SCHEMA}")
    for path in sorted(folder.rglob("*.jsonl")):
        with path.open(encoding="utf-8") as file:
            lines = [json.loads(line) for line in file]
        messages: Rows = {}
        usage: Rows = {}
        (read_codex if lines and "payload" in lines[0] else read_claude_code)(
            lines, messages, usage
        )
        for row in messages.values():
            if not isinstance(row[-1], str):
                row[-1] = json.dumps(row[-1])
        db.executemany("INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, ?)", messages.values())
        db.executemany("INSERT OR IGNORE INTO usage VALUES (?, ?, ?, ?, ?, ?, ?)", usage.values())
    db.execute("COMMIT")

"""`behalf search`: reads every message, and so needs no index in the file."""

import heapq
import json
import re
import unicodedata
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from typing import Any

from .database import Database, Noted, Table
from .output import CELL_WIDTH

COLUMNS = ["created_at", "session", "turn", "cause", "sender", "role", "id", "text"]
LEAD = 15  # How much of the text an excerpt shows before the first word.

PAGE = """SELECT m.seq, m.format, m.content, m.created_at, m.session, m.turn, s.cause, m.sender,
  m.role, m.id
FROM behalf_messages AS m LEFT JOIN behalf_sessions AS s ON s.id = m.session
WHERE m.seq > ?1 AND m.status IS NOT 'erased'
  AND (?2 OR m.role <> 'tool' AND m.tool_call_id IS NULL)
ORDER BY m.seq LIMIT 200"""

# The members of the model APIs' messages, items and blocks that lead to words.
SAID = {"text", "content", "refusal", "transcript"}
WORK = {"thinking", "summary", "tool_calls", "function", "stdout", "stderr"}
# What these hold is a tool's own, so every value under them counts.
OF_A_TOOL = {"input", "arguments", "action", "operation", "output", "result"}
WORK_TYPE = re.compile(r"tool_use|tool_result|_call|_output$|thinking|reasoning")


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def phrase(text: str) -> str:
    if not text.split():
        raise ArgumentTypeError("a word is empty; give one to look for")
    return " ".join(folded(text).split())


def add_arguments(sub: ArgumentParser) -> None:
    text = "a message must have them all, in any case; quote a phrase"
    sub.add_argument("words", nargs="+", type=phrase, metavar="word", help=text)
    text = "also look in tool calls, their results and the model's thinking"
    sub.add_argument("--all", action="store_true", help=text)


def parsed(text: str) -> Any:
    """Numbers stay as they were written. What cannot be parsed is searched as text."""
    try:
        return json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return text


def strings(content: Any, with_work: bool) -> Iterator[str]:
    """The words of JSON content, in order, without its keys, ids, types and encoded images."""
    wanted = SAID | WORK | OF_A_TOOL if with_work else SAID
    stack = [(content, False)]
    while stack:
        value, of_a_tool = stack.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            stack += [(element, of_a_tool) for element in reversed(value)]
        elif isinstance(value, dict) and (with_work or not WORK_TYPE.search(type_of(value))):
            for key, member in reversed(value.items()):
                if key == "arguments" and with_work and isinstance(member, str):
                    stack.append((parsed(member), True))
                elif key in wanted or (of_a_tool and key not in ("type", "image_url")):
                    stack.append((member, of_a_tool or key in OF_A_TOOL))


def type_of(block: dict[str, Any]) -> str:
    return kind if isinstance(kind := block.get("type"), str) else ""


def matches(db: Database, words: list[str], with_work: bool) -> Iterator[tuple[Any, ...]]:
    """Rows of COLUMNS. Each page is a statement of its own, so a writer never waits for long."""
    patterns = [re.compile(r"\s+".join(map(re.escape, word.split()))) for word in words]
    seq = 0
    while page := db.table(PAGE, seq, with_work).rows:
        seq = page[-1][0]
        for _, format, content, *about in page:
            text = "\n".join(strings(parsed(content), with_work)) if format == "json" else content
            plain = folded(text)
            if all(pattern.search(plain) for pattern in patterns):
                # JSON can spell half of a surrogate pair, which UTF-8 cannot.
                yield (*about, text.encode(errors="replace").decode())


def excerpt(text: str, word: str) -> str:
    """One line of the text, from just before the word."""
    line = " ".join(unicodedata.normalize("NFC", text).split())
    # Folding can change a text's length, as from ß to ss, so the place is found by halving.
    place, low, high = folded(line).find(word), 0, len(line)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if len(folded(line[:middle])) < place else (low, middle)
    start = min(low - LEAD, len(line) - CELL_WIDTH + 3)
    return f"...{line[start:]}" if start > 3 else line


def search(db: Database, args: Namespace) -> Table | Noted:
    db.require_schema()
    found = matches(db, args.words, args.all) if db.has("behalf_messages") else iter(())
    latest: list[tuple[str, int, tuple[Any, ...]]] = []
    total = 0
    for total, row in enumerate(found, 1):
        keep = heapq.heappushpop if 0 < args.limit < total else heapq.heappush
        keep(latest, (row[0], total, row))
    table = Table(COLUMNS, [row for *_, row in sorted(latest)])
    if not (args.json or args.csv):
        rows = [(*row[:4], row[5], excerpt(row[-1], args.words[0])) for row in table.rows]
        table = Table([*COLUMNS[:4], "role", "text"], rows)
    if total > len(latest):
        return Noted(table, f"the latest {len(latest)} of {total} are shown; -n 0 lists all")
    return table

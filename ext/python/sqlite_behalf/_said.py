"""What is said in a turn: items of the Responses API, or whole messages of Anthropic's.

A framework with message classes of its own is recorded in Anthropic's shape, which can say that a
tool failed.
"""

import json
from typing import Any

from . import _items

Item = dict[str, Any]


def prompt(text: str) -> Item:
    return {"role": "user", "content": text}


def reply(text: str | None, calls: list[Item]) -> Item:
    words = [{"type": "text", "text": text}] if text else []
    return {"role": "assistant", "content": [*words, *calls]}


def call(id: str, name: str, input: Any) -> Item:
    """A block of a reply. What JSON cannot say, such as NaN or a date, becomes text."""
    input = json.loads(json.dumps(input, default=str), parse_constant=str)
    return {"type": "tool_use", "id": id, "name": name, "input": input}


def result(id: str, text: str, failed: bool) -> Item:
    block = {"type": "tool_result", "tool_use_id": id, "content": text, "is_error": failed}
    return {"role": "user", "content": [block]}


def blocks(item: Item, type: str) -> list[Item]:
    content = item.get("content")
    listed = content if isinstance(content, list) else []
    return [block for block in listed if isinstance(block, dict) and block.get("type") == type]


def answered(item: Item) -> Any:
    """The id of the call whose result this is, or None."""
    if _items.role_of(item) == "tool":
        return _items.call_answered(item)
    return next((block.get("tool_use_id") for block in blocks(item, "tool_result")), None)


def calls_named(item: Item) -> list[Any]:
    """The ids of the calls that it makes or answers."""
    id = answered(item) or item.get("call_id")
    return [id] if id else [block.get("id") for block in blocks(item, "tool_use")]


def is_prompt(item: Item) -> bool:
    return item.get("role") == "user" and not answered(item)


def identity(item: Item) -> str:
    """Tells a message from the others, although a framework may trim or edit its own copy."""
    words = item.get("content") or item.get("summary") or item.get("type")
    return _items.fingerprint([_items.role_of(item), calls_named(item) or words])

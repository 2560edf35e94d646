"""The Responses API's items, as messages and back."""

import json
from typing import Any

from ._messages import Message


def role_of(item: dict[str, Any]) -> str:
    """Calls, results and reasoning have none of their own."""
    is_result = str(item.get("type")).endswith(("_output", "_response"))
    return item.get("role") or ("tool" if is_result else "assistant")


def as_content(item: Any) -> str:
    """Text is spelt out, so that SQL can search it. Only half a surrogate pair must be escaped."""
    return json.dumps(item, ensure_ascii=False).encode(errors="backslashreplace").decode()


def fingerprint(item: Any) -> str:
    return json.dumps(item, sort_keys=True, default=str)


def as_items(messages: list[Message]) -> list[Any]:
    """One call of the parser for all the messages takes a third of the time of one for each."""
    texts = [message[3] or "0" for message in messages]
    return [
        value
        if type(value) is dict and value.get("role") == message[2] and message[5] is None
        else _as_item(message, value)
        for message, value in zip(messages, json.loads(f"[{','.join(texts)}]"), strict=True)
    ]


def _as_item(message: Message, parsed: Any) -> Any:
    """Another writer may have recorded bare text, bare blocks, or a tool's own JSON.

    An object is an item only if it agrees with its message's role and call. Any other is text.
    """
    _, _, role, structure, text, tool_call_id = message
    content, value = (structure, parsed) if text is None else (text, text)
    if isinstance(value, dict):
        answers = call_answered(value) or value.get("tool_call_id")
        if role_of(value) == role and tool_call_id in (None, answers):
            return value
        value = content
    if role == "tool" and tool_call_id is not None:
        output = value if isinstance(value, str) else content
        return {"type": "function_call_output", "call_id": tool_call_id, "output": output}
    return {"role": role, "content": value}


def start_of_window(items: list[Any], limit: int, is_whole: bool) -> int | None:
    """Where the last `limit` items start, with as many earlier ones as the API needs with them.

    None if that may be before the first of `items`, which are not the whole conversation.
    """
    index = len(items)
    start = min(max(index - limit, 0), index)
    while index > start:
        index -= 1
        if index > start and items[index].get("role") in ("user", "assistant"):
            continue  # It needs nothing that the window's first item does not.
        needed = _earliest_needed(items, index)
        if needed is not None:
            start = min(start, needed)
        elif not is_whole:
            return None
    return start


def _earliest_needed(items: list[Any], index: int) -> int | None:
    """A result needs its call. What the model gave needs the reasoning that led to it.

    None if the search reaches the start of `items`.
    """
    item, earlier = items[index], range(index - 1, -1, -1)
    if role_of(item) == "tool" and (wanted := call_answered(item)):
        return next((at for at in earlier if _makes_call(items[at], wanted)), None)
    if role_of(item) != "assistant":
        return index
    for at in earlier:
        if role_of(items[at]) != "assistant":
            return index
        if items[at].get("type") == "reasoning":
            return at
    return None


def call_answered(result: dict[str, Any]) -> Any:
    return result.get("call_id") or result.get("approval_request_id") or result.get("id")


def _makes_call(item: dict[str, Any], wanted: Any) -> bool:
    return role_of(item) == "assistant" and (item.get("call_id") or item.get("id")) == wanted

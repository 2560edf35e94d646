"""The Responses API's items, as messages and back."""

import json
from typing import Any


def role_of(item: dict[str, Any]) -> str:
    """Calls, results and reasoning have none of their own."""
    is_result = str(item.get("type")).endswith(("_output", "_response"))
    return item.get("role") or ("tool" if is_result else "assistant")


def as_content(item: Any) -> str:
    """Text is spelt out, so that SQL can search it. Only half a surrogate pair must be escaped."""
    return json.dumps(item, ensure_ascii=False).encode(errors="backslashreplace").decode()


def as_item(role: str, format: str, content: str, tool_call_id: str | None) -> Any:
    """Another writer may have recorded bare text, bare blocks, or a tool's own JSON.

    An object is an item only if it agrees with its message's role and call. Any other is text.
    """
    value = json.loads(content) if format == "json" else content
    if isinstance(value, dict):
        answers = _call_answered(value) or value.get("tool_call_id")
        if role_of(value) == role and tool_call_id in (None, answers):
            return value
        value = content
    if role == "tool" and tool_call_id is not None:
        output = value if isinstance(value, str) else content
        return {"type": "function_call_output", "call_id": tool_call_id, "output": output}
    return {"role": role, "content": value}


def window(items: list[Any], limit: int) -> list[Any]:
    """The last `limit` items, and as many earlier ones as the API needs with them."""
    start = index = len(items)
    while index > 0 and index > min(start, len(items) - limit):
        index -= 1
        start = min(start, _earliest_needed(items, index))
    return items[start:]


def _earliest_needed(items: list[Any], index: int) -> int:
    """A result needs its call. What the model gave needs the reasoning that led to it."""
    item, earlier = items[index], range(index - 1, -1, -1)
    if role_of(item) == "tool" and (wanted := _call_answered(item)):
        return next((at for at in earlier if _makes_call(items[at], wanted)), index)
    for at in earlier if role_of(item) == "assistant" else ():
        if role_of(items[at]) != "assistant":
            break
        if items[at].get("type") == "reasoning":
            return at
    return index


def _call_answered(result: dict[str, Any]) -> Any:
    return result.get("call_id") or result.get("approval_request_id") or result.get("id")


def _makes_call(item: dict[str, Any], wanted: Any) -> bool:
    return role_of(item) == "assistant" and (item.get("call_id") or item.get("id")) == wanted

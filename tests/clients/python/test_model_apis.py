"""behalf_context against the parameter types of the `openai` and `anthropic` packages.

The cases are made from those types, so a type that a newer package adds is tested too.
"""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from types import UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

import pytest
from anthropic.types import ContentBlockParam, MessageParam
from anthropic.types.beta import BetaContentBlockParam, BetaMessageParam
from openai.types.chat import (
    ChatCompletionContentPartParam,
    ChatCompletionMessageParam,
    ChatCompletionMessageToolCallUnionParam,
)
from openai.types.responses import ResponseInputContentParam, ResponseInputItemParam
from typing_extensions import Required, get_type_hints, is_typeddict

RESPONSES, CHAT = ResponseInputItemParam, ChatCompletionMessageParam
ASSISTANT_BLOCKS = ("tool_use", "_tool_result", "thinking", "compaction", "listing", "fallback")


@cache
def hints(typed_dict):
    return get_type_hints(typed_dict, include_extras=True)


def required(typed_dict):
    members = hints(typed_dict).items()
    return {key: get_args(hint)[0] for key, hint in members if get_origin(hint) is Required}


def choices(typed_dict, key):
    hint = get_type_hints(typed_dict).get(key)
    literals = [hint] if get_origin(hint) is Literal else get_args(hint)
    return [value for literal in literals for value in get_args(literal)]


def example(hint):
    """The least value of a type, but that a list has one element and an item has its type."""
    origin, arguments = get_origin(hint), get_args(hint)
    if is_typeddict(hint):
        value = {key: example(member) for key, member in required(hint).items()}
        if "call_id" in hints(hint):
            value["call_id"] = "x"
        if kinds := choices(hint, "type"):
            value["type"] = kinds[0]
        return value
    if origin is Literal:
        return arguments[0]
    if origin in (Union, UnionType, Annotated):
        return example(arguments[0])
    if origin in (list, Iterable, Sequence):
        return [example(arguments[0])]
    return {str: "x", int: 1, float: 1.5, bool: True}.get(hint, {})


def examples(union):
    """An example of each member of a union, and one for each name of a server tool."""
    return [
        example(member) | named
        for member in get_args(union)
        if is_typeddict(member)
        for named in [{"name": name} for name in choices(member, "name")] or [{}]
    ]


def conforms(value, hint):
    """Strictly: pydantic would drop unknown keys, and take any dictionary for an Iterable."""
    origin, arguments = get_origin(hint), get_args(hint)
    if is_typeddict(hint):
        members = hints(hint)
        return (
            isinstance(value, dict)
            and required(hint).keys() <= value.keys() <= members.keys()
            and all(conforms(member, members[key]) for key, member in value.items())
        )
    if origin is Literal:
        return value in arguments
    if origin in (Union, UnionType):
        return any(conforms(value, choice) for choice in arguments)
    if origin in (Required, Annotated):
        return conforms(value, arguments[0])
    if origin in (list, Iterable, Sequence):
        return isinstance(value, list) and all(conforms(item, arguments[0]) for item in value)
    return isinstance(value, origin or hint)


def validate(api, context):
    for element in context:
        # The package's type for this one item lacks the call_id that the Agents SDK sends with it.
        if element.get("type") == "local_shell_call_output":
            element = {key: value for key, value in element.items() if key != "call_id"}
        assert conforms(element, api), element


class Chat:
    def __init__(self, db):
        self.db = db

    def value(self, sql, *parameters):
        return self.db.execute(sql, parameters).fetchone()[0]

    def say(self, role, content, **options):
        text = content if isinstance(content, str) else json.dumps(content)
        return self.value("SELECT behalf_message('s1', ?, ?, ?)", role, text, json.dumps(options))

    def context(self, api, **options):
        context = json.loads(self.value("SELECT behalf_context('s1', ?)", json.dumps(options)))
        validate(api, context)
        return context

    def open_calls(self):
        return self.value("SELECT count(*) FROM behalf_open_calls")


@pytest.fixture
def chat(owner, notes_template):
    notes_template.backup(owner)
    return Chat(owner)


def is_result(item):
    return item.get("type", "").endswith(("_output", "_response"))


def role_of(item):
    role = item.get("role", "tool" if is_result(item) else "assistant")
    return "tool" if role == "function" else role


def role_of_block(block):
    if block["type"] in ("tool_addition", "tool_removal"):
        return "user"
    return "assistant" if block["type"].endswith(ASSISTANT_BLOCKS) else "user"


def label(value):
    if isinstance(value, list):
        return label(value[0])
    if not isinstance(value, dict):
        return value if isinstance(value, str) else ""
    return "-".join(value[key] for key in ("role", "type", "name") if key in value)


ITEMS = examples(RESPONSES)
BLOCKS = [(MessageParam, block) for block in examples(ContentBlockParam)] + [
    (BetaMessageParam, block) for block in examples(BetaContentBlockParam)
]
CHAT_CALLS = [
    {"role": "assistant", "tool_calls": [call]}
    for call in examples(ChatCompletionMessageToolCallUnionParam)
]
CHAT_MESSAGES = [
    *(message for message in examples(CHAT) if len(message) > 1),
    *CHAT_CALLS,
    {"role": "assistant", "content": "x"},
    {"role": "assistant", "refusal": "x"},
    {"role": "assistant", "audio": {"id": "x"}},
    {"role": "assistant", "function_call": {"name": "x", "arguments": "{}"}},
]
WHOLE = [(RESPONSES, item) for item in ITEMS] + [(CHAT, message) for message in CHAT_MESSAGES]
PARTS = [
    *BLOCKS,
    *((CHAT, part) for part in examples(ChatCompletionContentPartParam)),
    *((RESPONSES, part) for part in examples(ResponseInputContentParam)),
]
CALLS = [
    *((RESPONSES, item) for item in ITEMS if "call_id" in item and not is_result(item)),
    *((RESPONSES, item) for item in ITEMS if item["type"] == "mcp_approval_request"),
    *((CHAT, message) for message in CHAT_CALLS),
    *((api, [block]) for api, block in BLOCKS if block["type"].endswith("tool_use")),
]


def test_the_packages_list_what_these_tests_expect():
    kinds = {label(call) for _, call in CALLS}
    assert {"shell_call", "program", "server_tool_use-web_search", "mcp_tool_use-x"} <= kinds
    assert len(ITEMS) > 40
    assert len(BLOCKS) > 40


@pytest.mark.parametrize(
    ("api", "element"),
    [
        (RESPONSES, {"type": "shell_call_output", "call_id": "x", "output": "text"}),
        (CHAT, {"role": "tool", "content": "x"}),
        (MessageParam, {"role": "user", "content": [{"type": "tool_result"}]}),
        (MessageParam, {"role": "user", "content": "x", "model": "x"}),
    ],
)
def test_validation_can_fail(api, element):
    with pytest.raises(AssertionError):
        validate(api, [element])


@pytest.mark.parametrize(("api", "element"), WHOLE, ids=label)
def test_an_item_or_a_message_comes_back_as_it_was(chat, api, element):
    chat.say(role_of(element), element)
    chat.say(role_of(element), element, format="json")
    assert chat.context(api) == [element, element]


@pytest.mark.parametrize(("api", "block"), PARTS, ids=label)
def test_a_block_comes_back_in_a_message(chat, api, block):
    role = role_of_block(block)
    chat.say(role, [block])
    assert chat.context(api) == [{"role": role, "content": [block]}]


@pytest.mark.parametrize(("api", "call"), CALLS, ids=label)
def test_a_call_is_closed_and_its_result_erased(chat, api, call):
    asked = chat.say("assistant", call)
    assert chat.value("SELECT behalf_close_calls('s1')") == 1
    assert chat.open_calls() == 0
    _, closing = chat.context(api, last=1)
    answer = chat.value("SELECT behalf_tip('s1')")
    stored = json.loads(chat.value("SELECT content FROM behalf_messages WHERE id = ?", answer))
    assert stored == (closing["content"] if isinstance(call, list) else closing)
    if isinstance(call, list):
        expected = {"tool_use": "tool_result", "mcp_tool_use": "mcp_tool_result"}
        tool = call[0]["name"].partition("_tool_")[0]
        assert stored[0]["type"] == expected.get(call[0]["type"], f"{tool}_tool_result")
        assert closing["role"] == ("user" if call[0]["type"] == "tool_use" else "assistant")
    elif "type" in call:
        assert closing["type"].startswith(call["type"].rpartition("_")[0] or call["type"])

    chat.value("SELECT behalf_erase('message', ?)", answer)
    assert chat.open_calls() == 0
    erased = json.dumps(closing).replace("The tool call was interrupted.", "(erased)")
    assert chat.context(api)[1] == json.loads(erased)

    chat.value("SELECT behalf_erase('message', ?)", asked)
    assert {message["content"] for message in chat.context(api)} == {"(erased)"}


@pytest.mark.parametrize("result", [item for item in ITEMS if is_result(item)], ids=label)
def test_a_result_answers_its_call_and_stays_with_its_reasoning(chat, result):
    stem = result["type"].removesuffix("_output").removesuffix("_response")
    call = next(item for _, item in CALLS if item["type"].startswith(stem))
    reasoning = next(item for item in ITEMS if item["type"] == "reasoning")
    chat.say("user", "Go")
    chat.say("assistant", reasoning)
    chat.say("assistant", call)
    assert chat.open_calls() == 1
    chat.say("tool", result)
    assert chat.open_calls() == 0
    assert chat.context(RESPONSES, last=1) == [reasoning, call, result]


@pytest.mark.parametrize("format", [{}, {"format": "json"}], ids=["guessed", "json"])
def test_no_output_of_a_tool_passes_for_structure(chat, format):
    outputs = [element for _, element in WHOLE if element.get("role") != "tool"]
    outputs += [[block] for _, block in BLOCKS if role_of_block(block) == "assistant"]
    outputs += [[item] for item in ITEMS]
    for output in outputs:
        chat.say("tool", output, tool_call_id="c", **format)
    assert chat.context(CHAT) == [
        {"role": "tool", "tool_call_id": "c", "content": json.dumps(output)} for output in outputs
    ]
    assert chat.open_calls() == 0


def test_no_item_that_a_person_types_passes_for_the_models(chat):
    typed = [item for item in ITEMS if role_of(item) not in ("user", "tool")]
    typed += [[block] for _, block in BLOCKS if block["type"].endswith(("tool_use", "thinking"))]
    for item in typed:
        chat.say("user", item)
    assert chat.context(CHAT) == [{"role": "user", "content": json.dumps(item)} for item in typed]
    assert chat.open_calls() == 0

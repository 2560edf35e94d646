"""`behalf search`."""

import json
import shutil
from pathlib import Path

import pytest

from sqlite_behalf.command import database
from sqlite_behalf.command.main import main

CALL = {"type": "tool_use", "id": "c1", "name": "find", "input": {"town": "Oslo", "days": 14}}
ITEM = {
    "type": "function_call",
    "call_id": "c2",
    "name": "f",
    "arguments": '{"town":"Troms\\u00f8"}',
}
IMAGE = {"type": "image", "source": {"type": "base64", "data": "aGVsbG8"}}
MESSAGES = {
    "typed": ("user", 'Is the Straße {"open": 100%} by the Cafe\u0301?'),
    "blocks": ("assistant", [{"type": "text", "text": "The café is\nshut, 東京も"}, CALL]),
    "result": ("user", [{"type": "tool_result", "tool_use_id": "c1", "content": "Snow"}]),
    "thought": ("assistant", [{"type": "thinking", "thinking": "Perhaps", "signature": "sig"}]),
    "item": ("assistant", ITEM),
    "output": ("tool", "Sleet"),
    "whole": ("user", {"role": "user", "content": [{"type": "text", "text": "Thanks"}, IMAGE]}),
}


@pytest.fixture
def say(notes):
    def say(id, role, content, **options):
        text = content if isinstance(content, str) else json.dumps(content)
        notes.rows(
            "SELECT behalf_message('s1', ?, ?, ?)", role, text, json.dumps({"id": id, **options})
        )

    notes.script("""SELECT behalf_as('ana'), behalf_turn('s1', '{"id":"t1"}')""")
    yield say
    notes.script("SELECT behalf_end()")


@pytest.fixture
def search(path, capsys):
    def search(*arguments):
        assert main(["search", str(path), *arguments]) == 0
        out, error = capsys.readouterr()
        return [row["id"] for row in json.loads(out)] if "--json" in arguments else out + error

    return search


def test_only_words_are_found(say, search):
    for id, (role, content) in MESSAGES.items():
        say(id, role, content)
    said = {
        ("CAFÉ",): ["typed", "blocks"],
        ("strasse", "café"): ["typed"],
        ("is shut",): ["blocks"],
        ("shut is",): [],
        ("東京",): ["blocks"],
        ('{"open": 100%',): ["typed"],
        ("thanks",): ["whole"],
        ("c_f", ".*"): [],
    }
    for words, ids in said.items():
        assert search(*words, "--json") == ids, words
    work = {"oslo": "blocks", "14": "blocks", "snow": "result", "perhaps": "thought"}
    for word, id in (work | {"tromsø": "item", "sleet": "output"}).items():
        assert (search(word, "--json"), search(word, "--all", "--json")) == ([], [id]), word
    for word in ("type", "text", "content", "town", "tool_use", "c1", "sig", "aGVsbG8", "user"):
        assert search(word, "--all", "--json") == [], word


def test_a_match_shows_its_place_and_stays_text(say, search):
    text = "ß" * 90 + " the \x1b[2J needle\n\u202ein the hay " + "x" * 90
    say("m1", "user", text, created_at="2026-01-31 09:30")
    assert search("needle").splitlines()[2:] == [
        "2026-01-31 09:30:00.000  s1       t1    ana    user  "
        "...ßßßßß the \\x1b[2J needle \\u202ein the hay " + "x" * 20 + "..."
    ]
    say("m2", "assistant", [{"type": "text", "text": "=half \ud83d"}])
    assert search("half", "--csv").endswith('"assistant","m2","\'=half ?"\n')
    assert search("nothing") == "No matches.\n"
    with pytest.raises(SystemExit, match="2"):
        search(" ")


def test_the_latest_are_listed_as_they_now_stand(say, search, notes):
    for number in range(205):
        say(f"m{number}", "user", "word", created_at=f"{2300 - number}-01-01")
    say("m0", "user", "changed")
    notes.script("SELECT behalf_erase('message', 'm1')")
    assert search("word", "-n", "2", "--json") == ["m3", "m2"]
    assert search("word").endswith("behalf: the latest 50 of 203 are shown; -n 0 lists all\n")
    assert len(search("word", "-n", "0", "--json")) == 203
    assert search("erased", "--json") == []


def test_a_file_with_only_history_has_no_matches(lean, search):
    assert search("word") == "No matches.\n"


def test_a_read_only_file_of_the_first_release_is_searched(path, search, monkeypatch):
    shutil.copyfile(Path(__file__).parents[2] / "fixtures/format-1.db", path)
    before, open_driver = path.read_bytes(), database.open_driver
    # A file's permissions would not hold for root.
    monkeypatch.setattr(database, "open_driver", lambda uri: open_driver(uri.replace("=rw", "=ro")))
    assert search("e", "--json") != []
    assert path.read_bytes() == before

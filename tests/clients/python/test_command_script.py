"""`behalf script`."""

import json
import sys

import pytest

from sqlite_behalf.command.main import main


def test_script_is_the_functions_text_with_its_options(behalf, notes):
    told = {"renamed_columns": {"notes": {"tëxt": "body"}}, "renamed_tables": {"memos": "notes"}}
    [(script,)] = notes.rows("SELECT behalf_script(?)", json.dumps(told))
    flags = [f"--{name.replace('_', '-')}={json.dumps(value)}" for name, value in told.items()]
    assert "tëxt" in script
    assert behalf("script", *flags) == f"{script}\n"
    assert behalf("script", *flags, "--json") == script


def test_a_script_has_escapes_only_on_a_terminal(behalf, notes, monkeypatch):
    notes.script("""CREATE TABLE "\x1b[2J" (a); SELECT behalf_track('*')""")
    script = behalf("script")
    assert "\x1b[2J" in script
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert behalf("script") == script.replace("\x1b", r"\x1b")


def test_script_takes_only_an_object_for_a_rename(path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["script", str(path), "--renamed-tables", "old:new"])
    assert "'old:new' is not a JSON object" in capsys.readouterr().err

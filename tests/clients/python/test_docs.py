"""The manual's examples of Python and of the command run, and print what they show.

A page's `python` blocks are one program, in which the lines that start with `#> ` are its output.
In a `console` block a line that starts with `$ ` is a command, and what follows is its output.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from sqlite_behalf import loadable_path

DOCS = Path(__file__).parents[3] / "docs"
TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d{3})?")


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S))


def test_the_python_page(tmp_path):
    program = blocks(DOCS / "python.md", "python")
    shown = re.findall(r"^#> (.*)", program, re.M)
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.stderr == ""
    assert shown
    assert run.stdout.splitlines() == shown


def test_the_agents_page(tmp_path, monkeypatch, capsys):
    """It runs in this process, since importing the three frameworks again takes seconds."""
    program = blocks(DOCS / "agents.md", "python")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LANGSMITH_TRACING_V2", "false")
    exec(program, {"__name__": "page"})
    shown = re.findall(r"^#> (.*)", program, re.M)
    assert shown
    assert capsys.readouterr().out.splitlines() == shown


@pytest.mark.parametrize("page", ["command.md", "incident.md"])
def test_a_page_of_commands(tmp_path, page):
    (tmp_path / "docs").symlink_to(DOCS)
    (tmp_path / "build").symlink_to(Path(loadable_path()).parent)
    session = blocks(DOCS / page, "console")
    examples = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session, re.M)
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    assert examples
    for command, shown in examples:
        printed = subprocess.run(
            command,
            shell=True,
            cwd=tmp_path,
            env={**os.environ, "PATH": programs},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ).stdout
        assert TIME.sub("(time)", printed) == TIME.sub("(time)", shown), command

"""Where Claude Code and Codex keep their transcripts, for an import that names no path."""

import os
import shlex
import sys
from argparse import ArgumentParser
from pathlib import Path

from .output import printable


def usual_folders() -> list[str]:
    claude = os.getenv("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"
    codex = os.getenv("CODEX_HOME") or Path.home() / ".codex"
    of_codex = ("sessions", "archived_sessions", "session_index.jsonl")  # The last has the titles.
    return [str(Path(claude, "projects")), *(str(Path(codex, name)) for name in of_codex)]


def offer(sub: ArgumentParser) -> list[str]:
    """Histories are private, so none is read unless a person at a terminal agrees."""
    found = list(filter(os.path.exists, usual_folders()))
    if not found:
        sub.error(printable(f"give a path; there is none of {', '.join(usual_folders())}"))
    if not sys.stdin.isatty():
        sub.error(printable(f"give a path, or - for standard input; found {shlex.join(found)}"))
    listed = "".join(f"  {printable(folder)}\n" for folder in found)
    try:
        print(f"Found:\n{listed}Import these? [y/N] ", end="", file=sys.stderr, flush=True)
        answer = sys.stdin.readline()
    except KeyboardInterrupt:
        sub.exit(130, "\nbehalf: interrupted\n")
    if answer.strip().lower() not in ("y", "yes"):
        sub.exit(1, "behalf: nothing was imported\n")
    return found

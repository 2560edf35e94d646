"""Runs a subcommand. The exit status is 1 for a failure, 2 for bad usage and 130 for Ctrl-C."""

import io
import os
import re
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing

from .._scope import Scope
from .arguments import parse, with_flags
from .database import Database, Diff, Failure, Noted, Table
from .diff_text import diff_text
from .output import as_csv, as_json, as_text, printable


def write_exactly(text: str) -> None:
    """For SQL and CSV, which no locale or platform may change. Only a terminal gets escapes."""
    if sys.stdout.isatty():
        text = re.sub(r"[^\t\n]+", lambda run: printable(run[0]), text)
    sys.stdout.buffer.write(f"{text}\n".encode())


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"


def run(args: Namespace) -> int:
    with closing(Database(args.database, create=args.command in ("import", "actor"))) as db:
        if args.acting is not None:
            db.open_scope(Scope(args.acting, args.acting, origin="command"))
        result = args.query(db, args)
    if result is None:  # The MCP server's stdout is the protocol's alone.
        return 0
    result, note = (result.result, result.note) if isinstance(result, Noted) else (result, None)
    if isinstance(result, Diff):
        print(diff_text(result, args.limit, wants_colour()))
    elif args.csv and isinstance(result, Table):
        write_exactly(as_csv(result, sys.stdout.isatty()))
    elif isinstance(result, str) and not args.json:
        write_exactly(result)
    else:
        print(as_json(result) if args.json else as_text(result, args.if_empty))
    sys.stdout.flush()
    if note:
        print(printable(f"behalf: {note}"), file=sys.stderr)
    return 1 if args.command == "check" and isinstance(result, Table) and result.rows else 0


def main(argv: Sequence[str] | None = None) -> int:
    args = parse(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return run(args)
    except Failure as failure:
        print(printable(with_flags(str(failure), args)), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("behalf: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # As with `behalf log | head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1

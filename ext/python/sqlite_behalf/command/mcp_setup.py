"""The start of `behalf mcp`: making the file's tracking and grants what the flags say."""

import json
import math
import sys
from argparse import ArgumentTypeError, Namespace
from typing import Any

from .._scope import Scope
from .database import Database, Failure
from .mcp_tools import HEAP_BYTES, ORIGIN, Tools, grants_of
from .output import printable
from .queries import call, encoded, given

Grants = dict[str, dict[str, Any]]  # The options of behalf_grant, by table.


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError(f"{text!r} is no time limit; give a number of seconds above 0")
    return float(text)


def serve(db: Database, args: Namespace) -> None:
    try:
        from .mcp_server import build_server
    except ImportError as error:
        remedy = "install the package with its extra, sqlite-behalf[mcp], on Python 3.11 or later"
        raise Failure(f"behalf: the server needs the MCP SDK ({error}); {remedy}") from error
    tools = set_up(db, args)
    db.table(f"PRAGMA hard_heap_limit = {HEAP_BYTES}")  # This binds the whole process.
    try:
        build_server(tools).run("stdio")
    finally:
        tools.close()


def set_up(db: Database, args: Namespace) -> Tools:
    """Whole or not at all, and it writes nothing if all is as the flags say.

    Each start replaces the agent's grants. The prefix of its id keeps that from the app's actors.
    """
    agent = ":".join(["mcp", args.cause, *filter(None, [args.agent])])
    with db.transaction("BEGIN IMMEDIATE"):
        if not db.has("behalf_log"):
            db.value("SELECT behalf_init(?)", encoded({"parts": "history"}))
        for id, kind, name in (
            (args.cause, "human", None),
            (agent, "agent", args.agent or "Agent"),
        ):
            if not db.value("SELECT count(*) FROM behalf_actors WHERE id = ?", id):
                db.value("SELECT behalf_actor(?, ?, ?)", id, kind, name)
        db.open_scope(Scope(args.cause, args.cause, origin=ORIGIN))
        remark = settle_secrets(db, args.reveal or [])
        replace_grants(db, agent, wanted_grants(db, args))
        tools = Tools(db, agent, args.cause, args.timeout)
    if remark:
        print(printable(f"behalf: {remark}"), file=sys.stderr)
    return tools


def open_secrets(db: Database) -> list[tuple[str, str]]:
    """The tables and columns that look like secrets, and that behalf_run would let a model read.

    A dry run names only recorded columns, so each is tried as if its table excluded none.
    """
    found = []
    for table in call(db, "behalf_track", "*", encoded({"dry_run": True}))["tracked"]:
        trial = call(db, "behalf_track", table, encoded({"dry_run": True, "exclude": []}))
        found += [(table, secret[len(table) + 1 :]) for secret in trial["secrets"]]
    return found


def settle_secrets(db: Database, revealed: list[str]) -> str | None:
    """Tracks a file that has no history, and masks its secrets. Returns a remark if it did.

    Any other file's tracking is its owner's choice, so there an open secret only stops the start.
    """
    secrets = {f"{table}.{column}".lower(): (table, column) for table, column in open_secrets(db)}
    for name in dict.fromkeys(map(str.lower, map(str, revealed))):
        if not secrets.pop(name, None):
            raise Failure(
                f'behalf: --reveal names "{name}", which is masked already, or is not a'
                " table.column that looks like a secret; leave it out"
            )
    is_new = not db.value("SELECT count(*) FROM behalf_tables")
    in_key = "SELECT pk FROM pragma_table_info(?) WHERE name = ?"
    left = [name for name, secret in secrets.items() if not is_new or db.value(in_key, *secret)]
    if left:
        raise Failure(
            f"behalf: the agent could read what looks like a secret, in {', '.join(left)}; mask"
            " each with behalf track --mask, unless it is in a key, or name it in --reveal"
        )
    if not is_new:
        return None
    masked = [f"{table}.{column}" for table, column in secrets.values()]
    tracked = call(db, "behalf_track", "*", encoded({"mask": masked}))["tracked"]
    return f"tracked: {', '.join(tracked) or 'nothing'}; masked: {', '.join(masked) or 'nothing'}"


def wanted_grants(db: Database, args: Namespace) -> Grants:
    limits = given(args, "max_rows", "approval")
    if limits and not (args.write or args.grant):
        raise Failure("behalf: --max-rows and --approval limit writes; give --write or --grant too")

    def table_named(name: str) -> str | None:
        found = db.table("SELECT name FROM behalf_tables WHERE tracked AND name = ?", name).rows
        return name if name == "*" else found[0][0] if found else None

    grants: Grants = {}

    def add(name: str, options: dict[str, Any]) -> None:
        if (table := table_named(name)) is None:
            raise Failure(f'behalf: "{name}" is not a tracked table; check it, or run behalf track')
        if table in grants:
            raise Failure(f'behalf: "{table}" is granted twice; name it or its columns, in one way')
        grants[table] = limits | options

    columns: dict[str, list[str]] = {}
    for name in dict.fromkeys(map(str, args.write or [])):
        start, _, column = name.rpartition(".")
        if not table_named(name) and (table := table_named(start)):
            columns.setdefault(table, []).append(column)
        else:
            add(name, {})
    for table, names in columns.items():
        add(table, {"columns": names})
    for table, text in args.grant or []:
        add(table, grant_options(text))
    return grants


def grant_options(text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text).items())
    except (ValueError, AttributeError):
        raise Failure(
            f'behalf: --grant takes JSON such as {{"ops":"insert"}}, not {text}'
        ) from None


def replace_grants(db: Database, agent: str, wanted: Grants) -> None:
    for table in {grant["table"] for grant in grants_of(db, agent)} - wanted.keys():
        db.value("SELECT behalf_revoke(?, ?)", agent, table)
    for table, options in wanted.items():
        db.value("SELECT behalf_grant(?, ?, ?)", agent, table, encoded(options))

"""The subcommands for an incident: seeing what some changes came to, and taking them back."""

import json
from argparse import Namespace
from typing import Any

from .database import Database, Diff, Failure, Noted, Summary, Table
from .queries import call, given, options, source

FILTER = (
    *("since", "until", "actor", "cause", "session", "turn", "origin"),
    *("tables", "skip", "columns", "key"),
)
OF_ANY_KIND = ("session", "tables", "skip")  # These are options of behalf_undo too.
ON_CONFLICT = ("skip_conflicts", "force", "ignore")


def cells_of(db: Database, filter: str) -> Table:
    return db.table("SELECT * FROM behalf_diff(?)", filter)


def diff(db: Database, args: Namespace) -> Table | Diff:
    db.require_schema()
    cells = cells_of(db, options(args, *FILTER))
    if args.json or args.csv or not cells.rows:
        return cells
    overwritten = [
        {"table": cell["table_name"], "key": cell["row_key"], "column": cell["column_name"]}
        for cell in cells.records()
        if cell["overwritten"]
    ]
    return Diff(cells, "overwritten since", overwritten)


def rehearse(db: Database, function: str, arguments: list[str], chosen: dict[str, Any]) -> Table:
    """The cells that a call would change, its triggers' too. A dry run's plan has no values."""
    chosen = {**chosen, "dry_run": False, "skip_conflicts": "force" not in chosen}
    with db.rolled_back():
        done = call(db, function, *arguments, json.dumps(chosen, ensure_ascii=False))
        seqs = db.table("SELECT first_seq, last_seq FROM behalf_undos WHERE id = ?", done["undo"])
        [(since, until)] = seqs.rows
        return cells_of(db, json.dumps({"since": since, "until": until}))


def undo(db: Database, args: Namespace) -> Summary | Diff | Noted:
    if args.kind is None:
        target, narrowed = ["matching", options(args, *FILTER)], {}
    else:
        target, narrowed = [args.kind, args.id], given(args, *OF_ANY_KIND)
    chosen = given(args, "dry_run", *ON_CONFLICT) | narrowed
    summary = call(db, "behalf_undo", *target, json.dumps(chosen, ensure_ascii=False))
    if not summary.get("changes") and not summary.get("plan"):
        return Noted(summary, f"nothing to undo: {why_nothing(db, args, target, summary)}")
    if args.json or not args.dry_run:
        return summary
    try:
        cells = rehearse(db, "behalf_undo", target, chosen)
    except Failure as failure:
        return Noted(summary, f"no values are shown, because the real run would fail: {failure}")
    left_out = ("conflicts", "plan") if args.kind is None else ("conflicts",)
    rest = {name: value for name, value in summary.items() if name not in left_out}
    return Diff(cells, "conflicts", summary["conflicts"], rest)


def why_nothing(db: Database, args: Namespace, target: list[str], summary: Summary) -> str:
    if summary["conflicts"]:
        return "all that is left to undo is in conflict"
    kind, id = target
    if kind == "matching":
        subject, (rows, parameters) = "the matching changes", source("behalf_diff", id)
        if_none = "no change matches, or those that do cancel out"
    else:
        subject = f'the changes of {kind} "{id}"'
        rows, parameters = source("behalf_effects", kind, id, args.session)
        if_none = f'{kind} "{id}" changed no tracked table'
    changed = db.table(f"SELECT DISTINCT table_name FROM {rows}", *parameters).rows
    tables = {name.lower() for (name,) in changed}
    if not tables:
        return if_none
    tables -= {name.lower() for name in args.skip or []}
    if args.tables is not None:
        tables &= {name.lower().removeprefix("main.") for name in args.tables}
    if not tables:
        return f"{subject} are all in other tables"
    uncovered = summary.get("uncovered", [])
    if tables <= {t["table"].lower() for t in uncovered if t["reason"] == "undo is false"}:
        return f'{subject} are all in tables that are tracked with "undo":false'
    ignored = ", apart from the ignored columns" if args.ignore else ""
    return f"{subject} are already undone or cancel out{ignored}"

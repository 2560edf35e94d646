"""The subcommands for an incident: seeing what some changes came to, and taking them back."""

from argparse import Namespace
from typing import Any

from .database import Database, Diff, Failure, Noted, Summary, Table
from .queries import SCOPE_FIELDS, call, encoded, given, options, require_actors, source

FILTER = ("since", "until", *SCOPE_FIELDS, "tables", "skip", "columns", "key")
OF_ANY_KIND = ("session", "tables", "skip")  # These are options of behalf_undo too.
OF_RESTORE = tuple(member for member in FILTER if member not in ("tables", "key"))


def cells_of(db: Database, filter: str) -> Table:
    return db.table("SELECT * FROM behalf_diff(?)", filter)


def diff(db: Database, args: Namespace) -> Table | Diff:
    db.require_schema()
    require_actors(db, args)
    cells = cells_of(db, options(args, *FILTER))
    if args.json or args.csv or not cells.rows:
        return cells
    overwritten = [
        {"table": cell["table_name"], "key": cell["row_key"], "column": cell["column_name"]}
        for cell in cells.records()
        if cell["overwritten"]
    ]
    return Diff(cells, "overwritten since", overwritten)


def rehearse(db: Database, function: str, target: list[str], chosen: dict[str, Any]) -> Table:
    """The cells that a call would change, its triggers' too. A dry run's plan has no values."""
    chosen = {**chosen, "dry_run": False, "skip_conflicts": "force" not in chosen}
    with db.rolled_back():
        undo_id = call(db, function, *target, encoded(chosen))["undo"]
        if undo_id is None:
            return Table([], [])
        bounds = "json_object('since', first_seq, 'until', last_seq)"
        return cells_of(db, db.value(f"SELECT {bounds} FROM behalf_undos WHERE id = ?", undo_id))


def take_back(
    db: Database, args: Namespace, function: str, target: list[str], *own_options: str
) -> Summary | Diff | Noted:
    """Makes an undo or a restore, or shows its dry run."""
    chosen = given(args, "dry_run", "skip_conflicts", "force", "ignore", *own_options)
    require_actors(db, args)
    summary = call(db, function, *target, encoded(chosen))
    if not any(map(summary.get, ("changes", "plan", "created"))):
        return Noted(
            summary, f"nothing to {args.command}: {why_nothing(db, args, target, summary)}"
        )
    if args.json or not args.dry_run:
        return summary
    try:
        cells = rehearse(db, function, target, chosen)
    except Failure as failure:
        return Noted(summary, f"no values are shown, because the real run would fail: {failure}")
    conflicts = summary.pop("conflicts")
    if getattr(args, "kind", None) is None:  # Scripts may read the plan of a kind and an id.
        del summary["plan"]
    return Diff(cells, "conflicts", conflicts, summary)


def undo(db: Database, args: Namespace) -> Summary | Diff | Noted:
    if args.kind is None:
        return take_back(db, args, "behalf_undo", ["matching", options(args, *FILTER)])
    return take_back(db, args, "behalf_undo", [args.kind, args.id], *OF_ANY_KIND)


def restore(db: Database, args: Namespace) -> Summary | Diff | Noted:
    db.require_schema()
    point = args.point or options(args, *OF_RESTORE)
    return take_back(db, args, "behalf_restore", [args.table, point], "key", "children")


def why_nothing(db: Database, args: Namespace, target: list[str], summary: Summary) -> str:
    if summary["conflicts"]:
        return f"all that is left to {args.command} is in conflict"
    if "ambiguous_calls" in summary:
        return "several calls have the id that some changes gave, so those are in no turn"
    ignored = ", apart from the ignored columns" if args.ignore else ""
    if args.command == "restore":
        what = "table" if args.key is None else "row"
        if args.point is None:
            return f"no change to the {what} matches, or those that do cancel out{ignored}"
        return f"the {what} is as it stood then{ignored}"
    kind, id = target
    if kind == "matching":
        subject, (rows, parameters) = "the matching changes", source("behalf_diff", id)
        if_none = "no change matches, or those that do cancel out"
    else:
        subject = f'the changes of {kind} "{id}"'
        if_none = f'{kind} "{id}" changed no tracked table'
        rows, parameters = source("behalf_effects", kind, id, args.session)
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
    return f"{subject} are already undone or cancel out{ignored}"

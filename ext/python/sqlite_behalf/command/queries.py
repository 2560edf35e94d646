"""What each subcommand asks of the file."""

import json
from argparse import Namespace
from typing import Any

from .database import Database, Failure, Noted, Summary, Table
from .times import for_sqlite

SCOPE_FIELDS = ("actor", "cause", "session", "turn", "tool_call", "origin")

# The join gives the view of format 1 the column that it lacks.
CHANGES = "behalf_changes NATURAL LEFT JOIN (SELECT NULL AS tool_call)"
# No index has the times, so this reads back from the end of the log as far as the time.
LAST_SEQ = """SELECT coalesce((SELECT seq FROM behalf_changes
  WHERE created_at {} strftime('%Y-%m-%d %H:%M:%f', ?) ORDER BY seq DESC), 0)"""

USAGE_GROUPS = {
    "cause": "cause",
    "model": "model",
    "session": "session",
    "turn": "turn",
    "day": "substr(created_at, 1, 10)",
    "month": "substr(created_at, 1, 7)",
}
USAGE_SUMS = ["input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "cost"]


def given(args: Namespace, *names: str) -> dict[str, Any]:
    """Only the options that were given, since one that is left out may keep an earlier setting."""
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def encoded(members: dict[str, Any]) -> str:
    return json.dumps(members, ensure_ascii=False)


def options(args: Namespace, *names: str) -> str:
    return encoded(given(args, *names))


def call(db: Database, function: str, *arguments: Any) -> Summary:
    marks = ", ".join("?" * len(arguments))
    summary: Summary = json.loads(db.value(f"SELECT {function}({marks})", *arguments))
    return summary


def source(function: str, *arguments: str | None) -> tuple[str, list[str]]:
    """A table-valued function, called with those of its arguments that were given."""
    present = [argument for argument in arguments if argument is not None]
    return f"{function}({', '.join('?' * len(present))})", present


def selected(db: Database, args: Namespace, shown: str) -> str:
    """A table for the eye has only some of the columns, and the approver once a file has any."""
    if args.json or args.csv:
        return "*"
    approved = "SELECT EXISTS (SELECT 1 FROM behalf_proposals WHERE last_seq NOTNULL)"
    return f"{shown}, approved_by" if db.has("behalf_proposals") and db.value(approved) else shown


def require_actors(db: Database, args: Namespace) -> None:
    """A file that an app attaches has the changes of actors that only its main file lists."""
    known = """SELECT ?1 IN (SELECT id FROM behalf_actors)
      OR EXISTS (SELECT 1 FROM behalf_changes WHERE ?1 IN (actor, cause))"""
    for id in given(args, "actor", "cause").values():
        db.require_schema()
        if db.value(known, id):
            continue
        named = db.table("SELECT id FROM behalf_actors WHERE ? COLLATE NOCASE IN (id, name)", id)
        remedy = f'give the id "{named.rows[0][0]}"' if len(named.rows) == 1 else "check the id"
        raise Failure(f'behalf: "{id}" is not a registered actor; {remedy}')


def actor(db: Database, args: Namespace) -> Table:
    function, parameters = source("behalf_actor", args.id, args.kind, args.name)
    db.value(f"SELECT {function}", *parameters)
    return db.table("SELECT id, kind, name FROM behalf_actors WHERE id = ?", args.id)


def track(db: Database, args: Namespace) -> Summary:
    chosen = options(args, "mask", "exclude", "skip", "require_actor", "dry_run")
    if args.parts is None:
        return call(db, "behalf_track", args.table, chosen)
    with db.rolled_back() if args.dry_run else db.transaction("BEGIN IMMEDIATE"):
        db.value("SELECT behalf_init(?)", options(args, "parts"))
        return call(db, "behalf_track", args.table, chosen)


def require_point(db: Database, name: str, point: str) -> None:
    """With no columns a diff reads nothing, but it refuses a bad point as it does in any filter."""
    db.require_schema()
    try:
        db.table("SELECT * FROM behalf_diff(?)", encoded({name: point, "columns": []}))
    except Failure as failure:  # The command takes a number for a seq, never for seconds.
        message = str(failure).replace("behalf_diff:", "behalf:", 1)
        raise Failure(message.removesuffix(", or Unix seconds")) from failure


def bounds(db: Database, args: Namespace) -> dict[str, Any]:
    """--since and --until, as conditions on `seq` and their parameters."""
    conditions: dict[str, Any] = {}
    for name, point in given(args, "since", "until").items():
        require_point(db, name, point)
        if point.strip().isdecimal():
            conditions["seq >= ?" if name == "since" else "seq <= ?"] = int(point)
        elif name == "since":
            conditions["seq > ?"] = db.value(LAST_SEQ.format("<"), for_sqlite(point))
        else:
            conditions["seq <= ?"] = db.value(LAST_SEQ.format("<="), for_sqlite(point))
    return conditions


def log(db: Database, args: Namespace) -> Table | Noted:
    require_actors(db, args)
    if args.table is None:
        db.require_schema()
        rows, parameters = CHANGES, list[str]()
        shown = "seq, created_at, table_name, row_key, op, who, session, turn"
    else:
        rows, parameters = source("behalf_history", args.table, args.key)
        shown = "seq, created_at, row_key, op, column_name, old_value, new_value, who, turn"
    conditions = {f"{field} = ?": wanted for field, wanted in given(args, *SCOPE_FIELDS).items()}
    conditions |= bounds(db, args)
    where = " AND ".join(conditions) or "1"
    parameters += conditions.values()
    # The limit counts changes, so that a change's cells are never parted.
    listed = db.table(
        f"SELECT {selected(db, args, shown)} FROM {rows} WHERE {where} AND seq >= ("
        f"SELECT min(seq) FROM (SELECT DISTINCT seq FROM {rows} WHERE {where}"
        " ORDER BY seq DESC LIMIT ?)) ORDER BY seq",
        *parameters,
        *parameters,
        min(args.limit + 1, 2**63 - 1) if args.limit else -1,  # One more tells if it is cut.
    )
    seq = listed.columns.index("seq")
    if not 0 < args.limit < len({row[seq] for row in listed.rows}):
        return listed
    listed.rows = [row for row in listed.rows if row[seq] != listed.rows[0][seq]]
    return Noted(listed, f"there are more changes than the last {args.limit}; -n 0 lists all")


def blame(db: Database, args: Namespace) -> Table:
    rows, parameters = source("behalf_blame", args.table, args.key)
    shown = "row_key, column_name, value, seq, created_at, who, turn"
    return db.table(f"SELECT {selected(db, args, shown)} FROM {rows}", *parameters)


def why(db: Database, args: Namespace) -> Table:
    rows, parameters = source("behalf_why", args.table, args.key, args.column)
    return db.table(f"SELECT step, kind, id, summary FROM {rows}", *parameters)


def usage(db: Database, args: Namespace) -> Table | Noted:
    db.require_schema()
    conditions, times = ["true"], []
    for name, point in given(args, "since", "until").items():
        require_point(db, name, point)
        comparison = ">=" if name == "since" else "<="
        conditions.append(f"created_at {comparison} strftime('%Y-%m-%d %H:%M:%f', ?)")
        times.append(for_sqlite(point))
    if not db.has("behalf_usage"):
        return Table([], [])
    names = list(dict.fromkeys(args.by or ["cause", "model"]))
    groups = ", ".join(USAGE_GROUPS[name] for name in names)
    columns = [f"{USAGE_GROUPS[name]} AS {name}" for name in names]
    columns += ["count(*) AS responses", *(f"sum({name}) AS {name}" for name in USAGE_SUMS)]
    rows = f"behalf_usage WHERE {' AND '.join(conditions)}"
    if priced := db.has("behalf_prices"):
        columns += ["round(sum(estimated_cost), 6) AS estimated_cost", "sum(estimated_cost ISNULL)"]
    sums = db.table(
        f"SELECT {', '.join(columns)} FROM {rows} GROUP BY {groups} ORDER BY {groups}", *times
    )
    if not priced:
        return sums
    left_out = sum(row[-1] for row in sums.rows)
    sums = Table(sums.columns[:-1], [row[:-1] for row in sums.rows])
    if not left_out:
        return sums
    note = f"responses with no price or no counts, which estimated_cost leaves out: {left_out}"
    unpriced = db.table(
        f"SELECT DISTINCT model FROM {rows} AND model NOT NULL"
        " AND model NOT IN (SELECT model FROM behalf_prices) ORDER BY model",
        *times,
    ).rows
    if names := [str(model) for (model,) in unpriced]:
        listed = ", ".join(names[:5]) + ", ..." * (len(names) > 5)
        note += f". There is no price for {listed}; run behalf prices, or add rows to behalf_prices"
    return Noted(sums, note)


def check(db: Database, args: Namespace) -> Table:
    db.require_schema()
    rows, parameters = source("behalf_check", args.digest)
    return db.table(f"SELECT object, problem, remedy FROM {rows}", *parameters)


def repair(db: Database, args: Namespace) -> Summary:
    db.require_schema()
    return call(db, "behalf_repair", options(args, "renamed_columns", "renamed_tables", "strict"))


def seal(db: Database, args: Namespace) -> str:
    db.require_schema()
    return str(db.value("SELECT behalf_seal()"))


def erase(db: Database, args: Namespace) -> Summary:
    db.require_schema()
    chosen = options(args, "table", "children", "erase_key", "sessions", "dry_run", "reason")
    return call(db, "behalf_erase", args.kind, args.id, chosen)


def prune(db: Database, args: Namespace) -> Summary:
    db.require_schema()
    chosen = options(args, "tables", "columns", "conversations", "dry_run", "reason")
    return call(db, "behalf_prune", args.before, chosen)


def script(db: Database, args: Namespace) -> str:
    db.require_schema()
    chosen = options(args, "renamed_columns", "renamed_tables")
    return str(db.value("SELECT behalf_script(?)", chosen))

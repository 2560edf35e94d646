"""`behalf review`: listing, showing and deciding proposals."""

from argparse import ArgumentParser, Namespace

from .database import Database, Diff, Failure, Noted, Summary, Table
from .diff_text import VALUE_WIDTH, Cell, literal
from .output import CELL_WIDTH
from .queries import call, given, options

SQL_SHOWN = 1000  # More could push the cells, which are what is approved, off the screen.

LISTED = "id, state, created_at, actor, cause, changes, sql"
SHOWN = "state, created_at, actor, cause, session, turn, tool_call, decided_by, reason, changes"

# In the shape of behalf_diff. A change of the rowid alone has no column.
CELLS = """SELECT table_name, row_key, op, ifnull(column_name, 'rowid') AS column_name,
  iif(column_name ISNULL, old_row_key, old_value) AS old_value,
  iif(column_name ISNULL, row_key, new_value) AS new_value, masked, NULL AS who
FROM behalf_proposed_cells WHERE proposal = ? ORDER BY step"""


def check_arguments(sub: ArgumentParser, args: Namespace) -> None:
    if given(args, "approve", "reject") and None in (args.id, args.acting):
        sub.error("a decision needs a proposal's id, and --as with the person who makes it")
    if args.reason is not None and not args.reject:
        sub.error("--reason goes with --reject")


def review(db: Database, args: Namespace) -> Table | Summary | Diff | Noted:
    db.require_schema()
    if args.id is None:
        return listing(db, args)
    known = "SELECT count(*) FROM behalf_proposals WHERE id = ?"
    if not (db.has("behalf_proposals") and db.value(known, args.id)):
        raise Failure(f"behalf: proposal {args.id} does not exist; behalf review --all lists them")
    if args.approve or args.reject:
        return decide(db, args)
    with db.transaction("BEGIN"):
        return show(db, args)


def listing(db: Database, args: Namespace) -> Table:
    if not db.has("behalf_proposals"):
        return Table([], [])
    columns = "*" if args.json else f"{LISTED}, decided_by" if args.all else LISTED
    sql = f"SELECT {columns} FROM behalf_proposals WHERE ? OR state = 'pending' ORDER BY id"
    return db.table(sql, args.all)


def decide(db: Database, args: Namespace) -> Summary:
    if args.approve:
        return {**call(db, "behalf_approve", args.id), "state": "approved"}
    proposal = db.value("SELECT behalf_reject(?, ?)", args.id, options(args, "reason"))
    return {"proposal": proposal, "state": "rejected"}


def is_too_wide(cell: Cell) -> bool:
    widest = max(len(literal(cell[side])) for side in ("old_value", "new_value"))
    return widest > VALUE_WIDTH or len(literal(cell["row_key"])) > CELL_WIDTH


def show(db: Database, args: Namespace) -> Summary | Diff | Noted:
    columns = "*" if args.json else f"id AS proposal, {SHOWN}, sql"
    [proposal] = db.table(f"SELECT {columns} FROM behalf_proposals WHERE id = ?", args.id).records()
    if args.json:
        sql = "SELECT * FROM behalf_proposed_cells WHERE proposal = ? ORDER BY step"
        return {**proposal, "cells": db.table(sql, args.id).records()}

    cells = db.table(CELLS, args.id)
    is_cut = any(map(is_too_wide, cells.records()))
    if len(proposal["sql"] or "") > SQL_SHOWN:
        proposal["sql"], is_cut = proposal["sql"][:SQL_SHOWN] + "...", True
    diff = Diff(cells, "", [], proposal)
    return (
        Noted(diff, "long keys, values or SQL are cut; --json has them whole") if is_cut else diff
    )

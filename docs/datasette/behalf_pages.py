"""Applies pages.yml to each database that behalf is in, and links changes, turns and sessions.

    datasette app.db --plugins-dir docs/datasette

Datasette's own metadata is keyed by the database's name and cannot make links, hence a plugin.
"""

import re
import sqlite3
from collections.abc import Awaitable, Callable
from copy import deepcopy
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from weakref import WeakKeyDictionary

import yaml
from datasette import hookimpl
from datasette.app import Datasette
from markupsafe import Markup

Metadata = dict[str, Any]

PAGES: Metadata = yaml.safe_load(Path(__file__).with_name("pages.yml").read_text("utf-8"))

# The metadata of each server's databases, by name, for those that have behalf's tables.
configured: WeakKeyDictionary[Datasette, dict[str, Metadata]] = WeakKeyDictionary()


@hookimpl
def startup(datasette: Datasette) -> Callable[[], Awaitable[None]]:
    async def find_databases() -> None:
        configured[datasette] = {}
        for name, database in datasette.databases.items():
            tables = await database.table_names()
            if "behalf_meta" in tables:
                hidden = {table: {"hidden": True} for table in tables if is_ours(table)}
                configured[datasette][name] = {
                    "tables": hidden | PAGES["tables"],
                    "queries": queries_on({*tables, *await database.view_names()}),
                }

    return find_databases


def queries_on(present: set[str]) -> Metadata:
    """The ready queries that need no part which the file lacks."""
    return {
        name: query
        for name, query in PAGES["queries"].items()
        if present.issuperset(re.findall(r"behalf_\w+", query["sql"]))
    }


@hookimpl
def get_metadata(datasette: Datasette, key: str | None) -> Metadata:
    # This key is asked for to check a permission. If a database had `tables` then, Datasette would
    # not heed the `allow` blocks of the user's top-level `tables`.
    if key == "tables":
        return {}
    # Datasette merges the user's metadata into what it is given.
    return {
        "databases": {name: deepcopy(own) for name, own in configured.get(datasette, {}).items()}
    }


@hookimpl
def render_cell(
    row: sqlite3.Row,
    value: object,
    column: str,
    table: str | None,
    database: str,
    datasette: Datasette,
) -> Markup | None:
    """Links a cell of our tables, or of any query, to the page of what it names."""
    if database not in configured.get(datasette, {}) or value in (None, ""):
        return None
    if table is not None and not is_ours(table):
        return None
    target = link_target(table, column, value, dict(row))
    if target is None or target[0] not in configured[datasette][database]["queries"]:
        return None
    page, parameters = target
    url = f"{datasette.urls.query(database, page)}?{urlencode(parameters)}"
    label = f"X'{value.hex().upper()}'" if isinstance(value, bytes) else value
    # Markup.format escapes its arguments.
    return Markup('<a href="{}">{}</a>').format(url, label)


def is_ours(table: str) -> bool:
    return table.startswith("behalf_")


def link_target(
    table: str | None, column: str, value: object, row: dict[str, object]
) -> tuple[str, dict[str, object]] | None:
    """The query in pages.yml that shows a cell's subject, and its parameters."""
    if column == "session":
        return "session", {"session": value}
    if column in ("turn", "parent_turn") or (table, column) == ("behalf_turns", "parent"):
        # An app's own turn ids may recur from one session to the next.
        return "turn", {"turn": value, "session": row.get("session") or ""}
    # Messages have a `seq` too, which counts something else.
    if "table_name" in row and "seq" in row:
        if column == "seq":
            return "change", {"seq": value}
        # By the change and not by the key, whose type a URL would lose.
        if column == "row_key":
            return "row", {"seq": row["seq"]}
    return None

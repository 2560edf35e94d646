"""Which page a cell leads to."""

from typing import Any
from urllib.parse import urlencode

from markupsafe import Markup

from ..command.diff_text import literal

Row = dict[str, Any]

SEQS = ("seq", "first_seq", "last_seq")
# A query of the app's own tables may well have an `actor` or a `parent` that means something else.
IN_ANY_QUERY = {"session", "turn", "parent_turn", "tool_call", "row_key", "column_name", *SEQS}


def page_url(datasette: Any, database: str, page: str, parameters: Row | None = None) -> str:
    given = {name: value for name, value in (parameters or {}).items() if value not in (None, "")}
    path = f"{datasette.urls.database(database)}/-/behalf/{page}"
    return f"{path}?{urlencode(given)}" if given else path


def plain(value: object) -> str:
    return literal(value) if isinstance(value, bytes) else str(value)


def shortened(datasette: Any, value: object) -> str:
    text, width = plain(value), datasette.setting("truncate_cells_html")
    return text[:width] + "..." if 0 < width < len(text) else text


def link(datasette: Any, database: str, column: str, value: object, row: Row) -> Markup | None:
    if value in (None, "") or isinstance(value, dict):  # a foreign key, which Datasette links
        return None
    if (found := target(column, value, row)) is None:
        return None
    # Markup.format escapes its arguments.
    return Markup('<a href="{}">{}</a>').format(page_url(datasette, database, *found), plain(value))


def target(column: str, value: object, row: Row) -> tuple[str, Row] | None:
    """The page that shows a cell's subject, and its parameters."""
    # An app's turn ids may recur from one session to the next, and a model's call ids in each turn.
    session, turn = row.get("session"), row.get("turn")
    if column == "id" and "step" in row:  # of behalf_why
        if row["kind"] == "change":
            return "change", {"seq": value}
        column = "cause" if row["kind"] == "actor" else row["kind"]
    elif column == "id" and "input" in row:  # of behalf_tool_calls
        column = "tool_call"
    elif column == "parent_turn" or (column in ("id", "parent") and "phase" in row):
        column = "turn"

    if column == "session":
        return "session", {"session": value}
    if column == "turn":
        # A fork's messages may belong to its parent's turns.
        return "turn", {"turn": value, "session": None if "position" in row else session}
    if column == "tool_call":
        # A session's `tool_call` was made in its parent.
        session = row.get("parent", session)
        return "call", {"tool_call": value, "session": session, "turn": turn}
    if column in ("actor", "cause"):
        return "diff", {column: value}

    # Messages have a `seq` too, which counts something else.
    seq = row.get("seq", row.get("last_seq"))
    if seq is None or "table_name" not in row:
        return None
    if column in SEQS:
        return "change", {"seq": value}
    if row.get("row_key") is None:
        return None
    # The change finds the row, since a URL would lose the key's type. The rest fills in the form.
    subject = {"table": row["table_name"], "key": plain(row["row_key"]), "seq": seq}
    if column == "row_key":
        return "row", subject
    if column == "column_name":
        return "why", {**subject, "column": value}
    return None

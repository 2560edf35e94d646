"""The Datasette plugin: the extension on every connection, and pages for the files that have it.

Visitors' connections get only the functions that read. The write connection, which runs plugins'
writes and writable canned queries, has them all. Our internal tables are hidden unless the user's
own `hidden` says otherwise, but hiding denies nothing.
"""

import sqlite3
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from datasette import hookimpl

from .._load import load_as_plugin
from . import _host, _links, _listing, _pages


@hookimpl
def prepare_connection(conn: sqlite3.Connection, database: str, datasette: Any) -> None:
    if load_as_plugin(conn) and not _is_for_writing(conn, datasette.databases.get(database)):
        conn.execute("SELECT behalf_read_only()").fetchall()


def _is_for_writing(conn: sqlite3.Connection, database: Any) -> bool:
    """Datasette has no public way to tell. If these names change, every connection only reads."""
    return (
        getattr(database, "_write_connection", None) is conn
        or getattr(database, "_write_thread", None) is threading.current_thread()
    )


@hookimpl
def startup(datasette: Any) -> Awaitable[None]:
    return _listing.survey(datasette)


@hookimpl(optionalhook=True)  # Datasette 1.0 has no such hook
def get_metadata(datasette: Any, key: str | None) -> dict[str, Any]:
    return _host.metadata(datasette, key)


@hookimpl
def extra_template_vars(
    view_name: str | None, database: str | None, request: Any, datasette: Any
) -> Awaitable[dict[str, Any]] | None:
    if view_name == "database" and database and _listing.has_history(datasette, database):
        return _listing.template_variables(datasette, database, request.actor)
    return None


@hookimpl
def register_routes() -> list[tuple[str, Callable[..., Any]]]:
    """Canned queries would not do: one called `session` would hide an app's table of that name."""
    return [(r"/(?P<database>[^/]+)/-/behalf/(?P<page>[^/]+)$", _pages.serve)]


@hookimpl(trylast=True)
def render_cell(
    row: Any, value: object, column: str, table: str | None, database: str, datasette: Any
) -> str | None:
    """Links a cell of our tables, or of any query, to the page of what it names."""
    if not _listing.has_history(datasette, database):
        return None
    if not (_listing.is_ours(table) if table else column in _links.IN_ANY_QUERY):
        return None
    link = _links.link(datasette, database, column, value, dict(row))
    if link is None and table and isinstance(value, bytes):
        return _links.shortened(datasette, value)  # Datasette 0.65 fails on a BLOB in a view.
    return link

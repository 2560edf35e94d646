"""The Datasette plugin: every connection has the extension, and those of visitors only read."""

import sqlite3
import threading
from typing import Any

from datasette import hookimpl

from ._load import load_as_plugin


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

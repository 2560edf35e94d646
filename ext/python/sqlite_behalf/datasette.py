"""The Datasette plugin: every connection has the extension."""

import sqlite3

from datasette import hookimpl

from ._load import load_as_plugin


@hookimpl
def prepare_connection(conn: sqlite3.Connection) -> None:
    load_as_plugin(conn)

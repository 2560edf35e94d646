"""The sqlite-utils plugin: every connection has the extension.

Those connections are plain, so to write in a scope use `on`, or give sqlite-utils one of ours. They
have every function, so call behalf_read_only() before you run a visitor's or a model's SQL.
"""

import sqlite3

from sqlite_utils import hookimpl

from ._load import load_as_plugin


@hookimpl
def prepare_connection(conn: sqlite3.Connection) -> None:
    load_as_plugin(conn)

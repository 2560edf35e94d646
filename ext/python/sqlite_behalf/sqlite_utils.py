"""The sqlite-utils plugin: every connection has the extension."""

import sqlite3

from sqlite_utils import hookimpl

from ._load import load_as_plugin


@hookimpl
def prepare_connection(conn: sqlite3.Connection) -> None:
    load_as_plugin(conn)

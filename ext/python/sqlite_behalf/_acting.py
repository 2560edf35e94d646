"""Scopes without the extension: a row in behalf_acting, for the length of one statement.

The row is inserted and deleted inside the statement's transaction, and no commit can come between,
so no other connection ever sees it, and a crash leaves none.
"""

import sqlite3
from collections.abc import Callable
from functools import cache

from ._library import REMEDY, ExtensionUnavailable
from ._scope import Scope

# The row takes the last inserted rowid as its own, so that the app's statement still reads that.
SAME_ROWID = """(SELECT last_insert_rowid()
  WHERE NOT EXISTS (SELECT 1 FROM behalf_acting WHERE id >= last_insert_rowid()))"""


@cache
def insertion(of_session: bool, has_call: bool) -> str:
    """A file of format 1 has no column for the tool call, so that is named only if it is needed."""
    fields = ["session", "turn", "origin", "intent", *["tool_call"] * has_call]
    into = f"INSERT INTO behalf_acting (id, {', '.join(fields)}, actor, cause)"
    values = ", :".join([SAME_ROWID, *fields])
    if of_session:
        return f"{into} SELECT {values}, agent, cause FROM behalf_sessions WHERE id = :session"
    return f"{into} VALUES ({values}, :actor, :cause)"


class ActingRow:
    """One connection's state. The caller holds the connection's lock."""

    def __init__(self) -> None:
        self._stranded = False

    def run(
        self, db: sqlite3.Connection, scope: Scope, step: Callable[[], None], autocommit: bool
    ) -> None:
        """Calls `step` in `scope`; with `autocommit`, in a transaction of its own."""
        cursor = sqlite3.Cursor(db)
        try:
            if autocommit:
                cursor.execute("BEGIN IMMEDIATE")
            self._with_row(cursor, scope, step)
        finally:
            # After an error too: SQLite has undone as much of the statement as it would have.
            if autocommit and db.in_transaction and not self._stranded:
                try:
                    cursor.execute("COMMIT")
                except BaseException:
                    self._abandon(db)
                    raise

    def recover(self, db: sqlite3.Connection) -> None:
        """Comes before all else on the connection, in case even the rollback was interrupted."""
        if self._stranded:
            if db.in_transaction:
                sqlite3.Cursor(db).execute("ROLLBACK")
                if getattr(db, "autocommit", None) is False:
                    sqlite3.Cursor(db).execute("BEGIN")
            self._stranded = False

    def _abandon(self, db: sqlite3.Connection) -> None:
        self._stranded = True
        self.recover(db)

    def _with_row(self, cursor: sqlite3.Cursor, scope: Scope, step: Callable[[], None]) -> None:
        db = cursor.connection
        may_be_there, row, changes = True, None, db.total_changes
        try:
            try:
                row = insert(cursor, scope)
            except sqlite3.Error:
                # A progress handler can fail a statement that has done its work.
                may_be_there = db.total_changes != changes
                raise
            try:
                step()
            finally:
                if db.in_transaction:
                    cursor.execute("DELETE FROM behalf_acting WHERE id = ?", (row,))
                may_be_there = False
        finally:
            if may_be_there:
                self._abandon(db)


def lacks_table(cursor: sqlite3.Cursor, table: str) -> bool:
    """False also where that cannot be told, as when the file is locked."""
    try:
        return not cursor.execute(f"PRAGMA table_info({table})").fetchall()
    except sqlite3.Error:
        return False


def insert(cursor: sqlite3.Cursor, scope: Scope) -> int | None:
    of_session = scope.actor is None and scope.session is not None
    try:
        cursor.execute(insertion(of_session, bool(scope.tool_call)), vars(scope))
    except sqlite3.OperationalError as error:
        if lacks_table(cursor, "behalf_acting"):
            raise ExtensionUnavailable(
                "behalf: the file is not set up, which takes migrating(db, script=...) or the"
                f" extension, and {REMEDY}"
            ) from error
        if of_session and lacks_table(cursor, "behalf_sessions"):
            raise sqlite3.OperationalError(
                f'behalf: session "{scope.session}" does not exist, for the file has no part'
                ' "conversations"; add it with behalf_init(), or give an id of your own to acting()'
            ) from error
        raise
    if cursor.rowcount == 0:
        raise sqlite3.OperationalError(
            f'behalf: session "{scope.session}" does not exist; insert it into behalf_sessions,'
            " or give an id of your own to acting()"
        )
    return cursor.lastrowid

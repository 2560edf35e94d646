"""The ways of keeping the history of `orders` that are compared."""

import json
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import apsw
import sqlite_history  # type: ignore[import-untyped]
import sqlite_history_json

from bench import orders
from bench.orders import Parameters
from bench.settings import Settings
from bench.shapes import NARROW, Shape, Statement

SESSION = "7b0e6f0c-3f5d-4c53-9d0a-1c2f8e4b6a17"
TURN = "d41f2a9e-86b3-4e07-b5c8-93a7e0f1c264"


class CannotTrackError(Exception):
    """A peer fails on the table, and so has no figures for it."""


class Contender:
    """A file with `orders` in it. This base class keeps no history."""

    name = "untracked"
    baseline = "untracked"  # the contender that this one's figures are multiples of

    def __init__(self, settings: Settings, shape: Shape = NARROW, label: object = "") -> None:
        self.settings = settings
        self.path: Path = settings.folder / f"{type(self).__name__}{label}.db"
        orders.create(self.path, shape.columns).close()
        self.db = self.connect()
        self.db.execute("PRAGMA synchronous = NORMAL")
        self.turn = TURN
        self.set_up()
        self.track("orders")

    def connect(self, **options: Any) -> Any:
        return sqlite3.connect(self.path, isolation_level=None, **options)

    def set_up(self) -> None:
        """What the file needs once."""

    def track(self, table: str) -> None:
        """Starts to keep the history of a table."""

    def begin(self, turn: str | None = None) -> None:
        """Begins a transaction, whose writes are that turn's, or else the usual turn's."""
        self.db.execute("BEGIN")
        self.turn = turn or TURN

    def commit(self) -> None:
        self.db.execute("COMMIT")

    def write(self, statement: Statement, rows: Sequence[Parameters]) -> None:
        self.db.executemany(statement.sql, rows)

    def update_range(self, first: int, last: int) -> None:
        self.db.execute(orders.BULK_UPDATE, (first, last))

    def verify(self, changes: int) -> None:
        """Fails unless that many changes were recorded: work that is skipped looks fast."""

    def checkpoint(self) -> None:
        """Copies the WAL into the file."""
        self.db.execute("PRAGMA wal_checkpoint").fetchall()

    def size(self) -> int:
        return int(
            self.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        )

    def remove(self) -> None:
        self.db.close()
        self.path.unlink()

    def value(self, sql: str, *parameters: object) -> Any:
        return self.db.execute(sql, parameters).fetchall()[0][0]

    def expect(self, sql: str, expected: object) -> None:
        if (found := self.value(sql)) != expected:
            raise RuntimeError(f"{self.name}: {sql} gives {found}, not {expected}")


class Behalf(Contender):
    """An agent writing for a person, in a table that requires an actor. The file has every part."""

    name = "behalf"
    INIT = "{}"
    TRACKING = '{"require_actor": true}'

    @property
    def library(self) -> str:
        return self.settings.library

    def connect(self, **options: Any) -> Any:
        db = super().connect(**options)
        db.enable_load_extension(True)
        db.load_extension(self.library)
        return db

    def call(self, function: str, *arguments: object) -> Any:
        return self.value(
            f"SELECT behalf_{function}({', '.join('?' * len(arguments))})", *arguments
        )

    def set_up(self) -> None:
        self.call("actor", "alice", "human", "Alice")
        self.call("session", SESSION, '{"cause": "alice"}')
        self.open_scope(TURN)

    def open_scope(self, turn: str) -> None:
        self.db.execute("SELECT behalf_in(?, ?)", (SESSION, turn)).fetchall()

    def track(self, table: str) -> None:
        self.call("track", table, self.TRACKING)

    def begin(self, turn: str | None = None) -> None:
        super().begin(turn)
        if turn:  # The scope ends with its transaction.
            self.open_scope(turn)

    def verify(self, changes: int) -> None:
        self.expect(
            "SELECT count(*) FROM behalf_changes WHERE cause = 'alice' AND turn IS NOT NULL",
            changes,
        )
        self.expect("SELECT count(*) FROM behalf_check", 0)


class Release(Behalf):
    name = "release"

    @property
    def library(self) -> str:
        return self.settings.released


class Lean(Behalf):
    name = "behalf, `history` only"
    INIT = '{"parts": "history"}'

    def set_up(self) -> None:
        self.call("init", self.INIT)
        self.call("actor", "alice", "human", "Alice")
        self.call("as", "system", "alice", json.dumps({"session": SESSION, "turn": TURN}))


class AuditInsert(Contender):
    """The app follows each write with a row of its own: what it asked for, as JSON, and who did."""

    name = "audit INSERT"
    AUDIT = "INSERT INTO audit VALUES (NULL, 'orders', ?, ?, ?, ?, 'system', 'alice', ?, ?)"
    AUDIT_RANGE = """
        INSERT INTO audit SELECT NULL, 'orders', id, 'update', json_object('price', price), ?,
          'system', 'alice', ?, ? FROM orders WHERE rowid BETWEEN ? AND ?
    """

    def set_up(self) -> None:
        self.db.executescript("""
            CREATE TABLE audit (id INTEGER PRIMARY KEY, table_name, row_key, op, cells, at,
              actor, cause, session, turn);
            CREATE INDEX audit_row ON audit (table_name, row_key);
        """)

    def write(self, statement: Statement, rows: Sequence[Parameters]) -> None:
        super().write(statement, rows)
        names = statement.columns[1:]
        cells = ((row[0], json.dumps(dict(zip(names, row[1:], strict=True)))) for row in rows)
        self.db.executemany(
            self.AUDIT,
            ((key, statement.op, text, time.time(), SESSION, self.turn) for key, text in cells),
        )

    def update_range(self, first: int, last: int) -> None:
        super().update_range(first, last)
        self.db.execute(self.AUDIT_RANGE, (time.time(), SESSION, self.turn, first, last))

    def verify(self, changes: int) -> None:
        self.expect("SELECT count(*) FROM audit", changes)


class HistoryJson(Contender):
    """At its cheapest, with no attribution, except where each write has its own turn."""

    name = "sqlite-history-json"
    group = None

    def track(self, table: str) -> None:
        try:
            sqlite_history_json.enable_tracking(self.db, table)
        except sqlite3.OperationalError as error:
            # It nests a call for each column, and older SQLites' parsers have a fixed depth.
            if "parser stack overflow" not in str(error):
                raise
            self.remove()
            raise CannotTrackError(f"{self.name} cannot track this table: {error}.") from error

    def begin(self, turn: str | None = None) -> None:
        super().begin(turn)
        self.group = sqlite_history_json.change_group(self.db, turn) if turn else None
        if self.group:
            self.group.__enter__()

    def commit(self) -> None:
        if self.group:
            self.group.__exit__(None, None, None)
        super().commit()

    def verify(self, changes: int) -> None:
        self.expect("SELECT count(*) FROM _history_json_orders", changes)


class History(Contender):
    """It has no attribution."""

    name = "sqlite-history"

    def track(self, table: str) -> None:
        sqlite_history.configure_history(self.db, table)

    def verify(self, changes: int) -> None:
        self.expect("SELECT count(*) FROM _orders_history", changes)


class Apsw(Contender):
    """APSW has its own SQLite and its own cost for a call, so the session needs this baseline."""

    name = "untracked, APSW"

    def connect(self, **options: Any) -> Any:
        return apsw.Connection(str(self.path))


class Session(Apsw):
    """SQLite's session extension. A transaction stores its own changeset, and who made it."""

    name = "session extension"
    baseline = Apsw.name
    STORE = "INSERT INTO changesets VALUES (?, ?, 'system', 'alice', ?, ?)"

    def set_up(self) -> None:
        self.db.execute("CREATE TABLE changesets (body, at, actor, cause, session, turn)")

    def begin(self, turn: str | None = None) -> None:
        super().begin(turn)
        self.session = apsw.Session(self.db, "main")
        self.session.attach("orders")

    def commit(self) -> None:
        changeset = self.session.changeset()
        self.session.close()
        self.db.execute(self.STORE, (changeset, time.time(), SESSION, self.turn))
        super().commit()

    def verify(self, changes: int) -> None:
        """It would merge two changes to a row, but no workload has two in one transaction."""
        bodies = self.db.execute("SELECT body FROM changesets")
        found = sum(1 for (body,) in bodies for _ in apsw.Changeset.iter(body))
        if found != changes:
            raise RuntimeError(f"{self.name}: the changesets hold {found} changes, not {changes}")


CONTENDERS = (Contender, Release, Behalf, AuditInsert, HistoryJson, History, Apsw, Session)

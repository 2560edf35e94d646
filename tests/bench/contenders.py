"""The ways of keeping the history of `orders` that are compared."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import sqlite_chronicle  # type: ignore[import-untyped]
import sqlite_history  # type: ignore[import-untyped]
import sqlite_history_json

from bench import orders
from bench.orders import Parameters
from bench.settings import Settings
from bench.shapes import NARROW, Shape

SESSION = "7b0e6f0c-3f5d-4c53-9d0a-1c2f8e4b6a17"
TURN = "d41f2a9e-86b3-4e07-b5c8-93a7e0f1c264"


class CannotTrackError(Exception):
    """A peer fails on the table, and so has no figures for it."""


class Contender:
    """A file with `orders` in it. This base class keeps no history."""

    name = "untracked"

    def __init__(self, path: Path, settings: Settings, shape: Shape = NARROW) -> None:
        self.path = path
        self.shape = shape
        self.library = settings.library
        self.db: sqlite3.Connection = orders.create(path, shape.columns)
        self.set_up(self.db)
        self.track("orders")

    def load(self, db: sqlite3.Connection) -> None:
        """What each new connection needs."""

    def set_up(self, db: sqlite3.Connection) -> None:
        """What the file needs once."""

    def track(self, table: str) -> None:
        """Starts to keep the history of a table."""

    def turn(self, turn: str) -> AbstractContextManager[object]:
        """Attributes writes of the open transaction to another turn."""
        return nullcontext()

    def insert(self, rows: Sequence[Parameters]) -> None:
        self.db.executemany(self.shape.insert, rows)

    def update(self, updates: Sequence[Parameters]) -> None:
        self.db.executemany(orders.UPDATE, updates)

    def update_range(self, first: int, last: int) -> None:
        self.db.execute(orders.BULK_UPDATE, (first, last))

    def verify(self, changes: int) -> None:
        """Fails unless that many changes were recorded: work that is skipped looks fast."""

    def checkpoint(self) -> None:
        """Empties the WAL into the file."""
        self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def remove(self) -> None:
        self.db.close()
        self.path.unlink()

    def expect(self, count_sql: str, expected: int) -> None:
        (found,) = self.db.execute(count_sql).fetchone()
        if found != expected:
            raise RuntimeError(f"{self.name}: {count_sql} gives {found}, not {expected}")


class Behalf(Contender):
    """An agent writing for a person, in a table that requires an actor."""

    name = "behalf"

    def load(self, db: sqlite3.Connection) -> None:
        db.enable_load_extension(True)
        db.load_extension(self.library)

    def set_up(self, db: sqlite3.Connection) -> None:
        self.load(db)
        db.executescript(f"""
            SELECT behalf_actor('alice', 'human', 'Alice');
            SELECT behalf_session('{SESSION}', '{{"cause": "alice"}}');
            SELECT behalf_in('{SESSION}', '{TURN}');
        """)

    def track(self, table: str) -> None:
        self.db.execute("SELECT behalf_track(?, ?)", (table, '{"require_actor": true}')).fetchall()

    def turn(self, turn: str) -> AbstractContextManager[object]:
        self.db.execute("SELECT behalf_in(?, ?)", (SESSION, turn)).fetchall()
        return nullcontext()  # the scope ends with its transaction

    def verify(self, changes: int) -> None:
        self.expect(
            "SELECT count(*) FROM behalf_changes WHERE cause = 'alice' AND turn IS NOT NULL",
            changes,
        )
        self.expect("SELECT count(*) FROM behalf_check", 0)


class AuditInsert(Contender):
    """The app follows each write with a row of its own: what it asked for, as JSON, and who did."""

    name = "audit INSERT"
    AUDIT = "INSERT INTO audit VALUES (NULL, 'orders', ?, ?, ?, ?, 'system', 'alice', ?, ?)"
    AUDIT_RANGE = """
        INSERT INTO audit SELECT NULL, 'orders', id, 'update', json_object('price', price), ?,
          'system', 'alice', ?, ? FROM orders WHERE rowid BETWEEN ? AND ?
    """
    present_turn = TURN

    def set_up(self, db: sqlite3.Connection) -> None:
        db.executescript("""
            CREATE TABLE audit (id INTEGER PRIMARY KEY, table_name, row_key, op, cells, at,
              actor, cause, session, turn);
            CREATE INDEX audit_row ON audit (table_name, row_key);
        """)

    @contextmanager
    def turn(self, turn: str) -> Iterator[None]:
        self.present_turn = turn
        yield
        self.present_turn = TURN

    def audit(self, op: str, changes: Iterator[tuple[object, dict[str, object]]]) -> None:
        self.db.executemany(
            self.AUDIT,
            (
                (key, op, json.dumps(cells), time.time(), SESSION, self.present_turn)
                for key, cells in changes
            ),
        )

    def insert(self, rows: Sequence[Parameters]) -> None:
        super().insert(rows)
        names = list(self.shape.columns)
        self.audit("insert", ((row[0], dict(zip(names, row, strict=True))) for row in rows))

    def update(self, updates: Sequence[Parameters]) -> None:
        super().update(updates)
        self.audit("update", ((key, {"state": state, "quantity": "+1"}) for state, key in updates))

    def update_range(self, first: int, last: int) -> None:
        super().update_range(first, last)
        self.db.execute(self.AUDIT_RANGE, (time.time(), SESSION, self.present_turn, first, last))

    def verify(self, changes: int) -> None:
        self.expect("SELECT count(*) FROM audit", changes)


class HistoryJson(Contender):
    """At its cheapest, with no attribution, except where each write has its own turn."""

    name = "sqlite-history-json"

    def track(self, table: str) -> None:
        try:
            sqlite_history_json.enable_tracking(self.db, table)
        except sqlite3.OperationalError as error:
            # It nests a call for each column, and older SQLites' parsers have a fixed depth.
            if "parser stack overflow" not in str(error):
                raise
            self.remove()
            raise CannotTrackError(f"{self.name} cannot track this table: {error}.") from error

    def turn(self, turn: str) -> AbstractContextManager[object]:
        group: AbstractContextManager[object] = sqlite_history_json.change_group(self.db, turn)
        return group

    def verify(self, changes: int) -> None:
        self.expect("SELECT count(*) FROM _history_json_orders", changes)


class History(Contender):
    """It has no attribution."""

    name = "sqlite-history"

    def track(self, table: str) -> None:
        sqlite_history.configure_history(self.db, table)

    def verify(self, changes: int) -> None:
        self.expect("SELECT count(*) FROM _orders_history", changes)


class Chronicle(Contender):
    """It keeps neither values nor attribution, only each row's latest version and time."""

    name = "sqlite-chronicle"

    def track(self, table: str) -> None:
        sqlite_chronicle.enable_chronicle(self.db, table)

    def verify(self, changes: int) -> None:
        self.expect("SELECT max(__version) FROM _chronicle_orders", changes)


CONTENDERS = (Contender, Behalf, AuditInsert, HistoryJson, History, Chronicle)

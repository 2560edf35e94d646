"""The ways of keeping the history of `orders` that are compared."""

import sqlite3
from contextlib import AbstractContextManager, nullcontext
from importlib.metadata import version
from pathlib import Path

import sqlite_history_json

from bench import orders
from bench.settings import Settings


class Contender:
    """A file with `orders` in it. This base class keeps no history."""

    name = "untracked"

    def __init__(self, path: Path, settings: Settings) -> None:
        self.path = path
        self.db: sqlite3.Connection = orders.create(path)

    def turn(self, turn: str) -> AbstractContextManager[object]:
        """Attributes writes of the open transaction to another turn."""
        return nullcontext()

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
    SESSION = "7b0e6f0c-3f5d-4c53-9d0a-1c2f8e4b6a17"
    TURN = "d41f2a9e-86b3-4e07-b5c8-93a7e0f1c264"

    def __init__(self, path: Path, settings: Settings) -> None:
        super().__init__(path, settings)
        self.db.enable_load_extension(True)
        self.db.load_extension(settings.library)
        self.db.executescript(f"""
            SELECT behalf_actor('alice', 'human', 'Alice');
            SELECT behalf_track('orders', '{{"require_actor": true}}');
            SELECT behalf_session('{self.SESSION}', '{{"cause": "alice"}}');
            SELECT behalf_in('{self.SESSION}', '{self.TURN}');
        """)

    def turn(self, turn: str) -> AbstractContextManager[object]:
        self.db.execute("SELECT behalf_in(?, ?)", (self.SESSION, turn)).fetchall()
        return nullcontext()  # the scope ends with its transaction

    def verify(self, changes: int) -> None:
        self.expect(
            "SELECT count(*) FROM behalf_changes WHERE cause = 'alice' AND turn IS NOT NULL",
            changes,
        )
        self.expect("SELECT count(*) FROM behalf_check", 0)


class HistoryJson(Contender):
    """The peer at its cheapest, with no attribution, except where each write has its own turn."""

    name = f"sqlite-history-json {version('sqlite-history-json')}"

    def __init__(self, path: Path, settings: Settings) -> None:
        super().__init__(path, settings)
        sqlite_history_json.enable_tracking(self.db, "orders")

    def turn(self, turn: str) -> AbstractContextManager[object]:
        group: AbstractContextManager[object] = sqlite_history_json.change_group(self.db, turn)
        return group

    def verify(self, changes: int) -> None:
        self.expect("SELECT count(*) FROM _history_json_orders", changes)

"""The table that every subject uses, and its rows."""

import random
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

SCHEMA = """
CREATE TABLE orders (
  id INTEGER PRIMARY KEY, customer TEXT, email TEXT, item TEXT, quantity INTEGER,
  price REAL, state TEXT, note TEXT, placed_at TEXT
)
"""
INSERT = "INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
UPDATE = "UPDATE orders SET state = ?, quantity = quantity + 1 WHERE id = ?"
BULK_UPDATE = "UPDATE orders SET price = price + 1"
STATES = ("paid", "packed", "shipped", "refunded")

Parameters = Sequence[object]


def create(path: Path) -> sqlite3.Connection:
    """A new file with the empty table. The caller begins and commits."""
    db = sqlite3.connect(path, isolation_level=None)
    db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {SCHEMA}")
    return db


def write_batch(db: sqlite3.Connection, sql: str, rows: Iterable[Parameters]) -> None:
    db.execute("BEGIN")
    db.executemany(sql, rows)
    db.execute("COMMIT")


def new_rows(count: int, rng: random.Random) -> Iterator[Parameters]:
    """Parameters for INSERT, with the keys 1 to `count`."""
    for key in range(1, count + 1):
        customer = rng.randrange(100_000)
        yield (
            key,
            f"Customer {customer}",
            f"customer{customer}@example.com",
            f"item-{rng.randrange(5000)}",
            rng.randrange(1, 10),
            rng.randrange(100, 50_000) / 100,
            "new",
            "Leave it with a neighbour" if key % 4 == 0 else None,
            f"2026-{key % 12 + 1:02}-{key % 28 + 1:02} 09:30:00",
        )


def random_updates(count: int, rows: int, rng: random.Random) -> list[Parameters]:
    """Parameters for UPDATE. Each changes its row."""
    return [(rng.choice(STATES), rng.randint(1, rows)) for _ in range(count)]


def new_uuid(rng: random.Random) -> str:
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))

"""The table that every subject uses, and its rows."""

import random
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

COLUMNS = {
    "id": "INTEGER PRIMARY KEY",
    "customer": "TEXT",
    "email": "TEXT",
    "item": "TEXT",
    "quantity": "INTEGER",
    "price": "REAL",
    "state": "TEXT",
    "note": "TEXT",
    "placed_at": "TEXT",
}
INSERT = "INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
FILL = """
WITH RECURSIVE n(i) AS (SELECT ?1 UNION ALL SELECT i + 1 FROM n WHERE i < ?2)
INSERT INTO orders SELECT i, 'Customer ' || i, i || '@example.com', 'item-' || (i % 5000),
  i % 9 + 1, i % 50000 / 100.0, 'new', NULL, '2026-01-31 09:30:00' FROM n
"""
UPDATE = "UPDATE orders SET state = ?, quantity = quantity + 1 WHERE id = ?"
BULK_UPDATE = "UPDATE orders SET price = price + 1 WHERE rowid BETWEEN ? AND ?"
STATES = ("paid", "packed", "shipped", "refunded")

Parameters = Sequence[object]


def definition(name: str, columns: Mapping[str, str]) -> str:
    return f"CREATE TABLE {name} ({', '.join(map(' '.join, columns.items()))})"


def create(path: Path, columns: Mapping[str, str] = COLUMNS) -> sqlite3.Connection:
    """A new file with the empty table. The caller begins and commits."""
    db = sqlite3.connect(path, isolation_level=None)
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
    db.execute(definition("orders", columns))
    return db


def write_batch(db: sqlite3.Connection, sql: str, rows: Iterable[Parameters]) -> None:
    db.execute("BEGIN")
    db.executemany(sql, rows)
    db.execute("COMMIT")


def new_row(key: int, rng: random.Random) -> Parameters:
    customer = rng.randrange(100_000)
    return (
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


def new_rows(count: int, rng: random.Random) -> Iterator[Parameters]:
    """Parameters for INSERT, with the keys 1 to `count`."""
    return (new_row(key, rng) for key in range(1, count + 1))


def random_updates(count: int, rows: int, rng: random.Random) -> list[Parameters]:
    """Parameters for UPDATE. Each changes its row."""
    return [(rng.choice(STATES), rng.randint(1, rows)) for _ in range(count)]


def new_uuid(rng: random.Random) -> str:
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))

"""The forms that `orders` takes in the benchmark of writes: narrow or wide, under either key."""

import random
import uuid
from dataclasses import dataclass
from hashlib import md5

from bench import orders
from bench.orders import Parameters


@dataclass(frozen=True)
class Shape:
    width: int = len(orders.COLUMNS)
    text_key: bool = False

    def __str__(self) -> str:
        return f"{self.width} columns, {'text' if self.text_key else 'integer'} key"

    @property
    def columns(self) -> dict[str, str]:
        """Their names and declarations. The further ones are text and integers in turn."""
        key = {"id": "TEXT PRIMARY KEY"} if self.text_key else {}
        further = {f"extra_{n}": "INTEGER" if n % 2 else "TEXT" for n in self.further}
        return orders.COLUMNS | key | further

    @property
    def further(self) -> range:
        return range(len(orders.COLUMNS), self.width)

    @property
    def insert(self) -> str:
        return f"INSERT INTO orders VALUES ({', '.join('?' * self.width)})"

    def key(self, rowid: int) -> int | str:
        """A text key is a UUID, in no order."""
        if not self.text_key:
            return rowid
        return str(uuid.UUID(bytes=md5(b"%d" % rowid, usedforsecurity=False).digest(), version=4))

    def new_rows(self, rowids: range, rng: random.Random) -> list[Parameters]:
        """Parameters for `insert`."""
        return [
            (
                self.key(rowid),
                *orders.new_row(rowid, rng)[1:],
                *(rowid % (n * 100) if n % 2 else f"value {rowid % n}" for n in self.further),
            )
            for rowid in rowids
        ]

    def random_updates(self, count: int, rows: int, rng: random.Random) -> list[Parameters]:
        """Parameters for orders.UPDATE."""
        return [(rng.choice(orders.STATES), self.key(rng.randint(1, rows))) for _ in range(count)]


NARROW = Shape()
WIDE = Shape(width=40)
NARROW_TEXT = Shape(text_key=True)
WIDE_TEXT = Shape(width=40, text_key=True)

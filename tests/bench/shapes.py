"""The forms that `orders` takes in the benchmark of writes, and the statements that write it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bench import orders


@dataclass(frozen=True)
class Statement:
    op: str
    sql: str
    columns: Sequence[str]  # what its parameters are for; the first is the key


UPDATE = Statement(
    "update",
    "UPDATE orders SET quantity = ?2, state = ?3 WHERE id = ?1",
    ("id", "quantity", "state"),
)


@dataclass(frozen=True)
class Shape:
    name: str
    width: int = len(orders.COLUMNS)
    text_key: bool = False
    unique: Sequence[str] = ()

    @cached_property
    def columns(self) -> dict[str, str]:
        """Their names and declarations. The further ones are text and integers in turn."""
        key = {"id": "TEXT PRIMARY KEY"} if self.text_key else {}
        unique = dict.fromkeys(self.unique, "TEXT UNIQUE")
        further = {f"extra_{n}": "INTEGER" if n % 2 else "TEXT" for n in self.further}
        return orders.COLUMNS | key | unique | further

    @property
    def further(self) -> range:
        return range(len(orders.COLUMNS) + len(self.unique), self.width)

    def insert(self, verb: str = "INSERT") -> Statement:
        sql = f"{verb} INTO orders VALUES ({', '.join('?' * self.width)})"
        return Statement(verb.lower(), sql, list(self.columns))

    def save(self) -> Statement:
        """As an ORM writes it: every column, changed or not."""
        names = list(self.columns)
        cells = ", ".join(f"{name} = ?{number}" for number, name in enumerate(names[1:], 2))
        return Statement("update", f"UPDATE orders SET {cells} WHERE id = ?1", names)

    def new_row(self, rowid: int, rng: random.Random) -> dict[str, object]:
        """A text key is a UUID, in no order. Unique values ascend, as invoice numbers do."""
        values = (
            orders.new_uuid(rng) if self.text_key else rowid,
            *orders.new_row(rowid, rng)[1:],
            *(f"{name}-{rowid:08}" for name in self.unique),
            *(rowid % (n * 100) if n % 2 else f"value {rowid % n}" for n in self.further),
        )
        return dict(zip(self.columns, values, strict=True))


NARROW = Shape("9 columns")
TEXT_KEY = Shape("9 columns, UUID keys", text_key=True)
WIDE = Shape("30 columns, two UNIQUE", width=30, unique=("invoice", "parcel"))

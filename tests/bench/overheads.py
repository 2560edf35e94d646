"""The costs that are paid per connection and per prepared statement, not per write."""

import random
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from statistics import median

from bench import orders
from bench.contenders import CONTENDERS, AuditInsert, Behalf, Contender
from bench.report import cpu_seconds, ratios, table, verdict, with_spread
from bench.settings import Settings

KINDS = [kind for kind in CONTENDERS if kind is not AuditInsert]
TABLES = 20
REPEATS = 30
OPEN_TARGET_MS = 3
OPEN = f"load, open and read a row, with {TABLES} tracked tables"


def make_file(kind: type[Contender], settings: Settings, tables: int) -> Contender:
    file = kind(settings.folder / f"{kind.__name__}-{tables}.db", settings)
    for number in range(1, tables):
        file.db.execute(orders.definition(f"orders_{number}", orders.COLUMNS))
        file.track(f"orders_{number}")
    orders.write_batch(file.db, orders.INSERT, orders.new_rows(10, random.Random(5)))
    file.checkpoint()
    return file


def open_and_read(file: Contender) -> None:
    with closing(sqlite3.connect(file.path)) as db:
        file.load(db)
        db.execute("SELECT * FROM orders WHERE id = 1").fetchall()


def prepare(sql: str, file: Contender) -> None:
    """EXPLAIN compiles the statement and its triggers. The comment defeats Python's cache."""
    file.db.execute(f"EXPLAIN {sql} -- {random.random()}", [None] * sql.count("?")).close()


# Each cost, and how many tracked tables its file has.
COSTS: dict[str, tuple[Callable[[Contender], None], int]] = {
    "load, open and read a row, with 1 tracked table": (open_and_read, 1),
    OPEN: (open_and_read, TABLES),
    "prepare an INSERT": (partial(prepare, orders.INSERT), 1),
    "prepare an UPDATE": (partial(prepare, orders.UPDATE), 1),
}


def milliseconds(work: Callable[[Contender], None], file: Contender) -> float:
    return sum(cpu_seconds(partial(work, file)) for _ in range(REPEATS)) / REPEATS * 1e3


def measure(
    work: Callable[[Contender], None], files: Sequence[Contender], rounds: int
) -> dict[str, list[float]]:
    samples: dict[str, list[float]] = {file.name: [] for file in files}
    for _ in range(rounds):
        for file in files:
            samples[file.name].append(milliseconds(work, file))
    return samples


def run(settings: Settings) -> str:
    files = {
        tables: [make_file(kind, settings, tables) for kind in KINDS] for tables in (1, TABLES)
    }
    results = {
        name: measure(work, files[tables], settings.rounds)
        for name, (work, tables) in COSTS.items()
    }
    for file in (*files[1], *files[TABLES]):
        file.remove()

    lines = []
    for name, samples in results.items():
        untracked = samples[Contender.name]
        multiples = (with_spread(ratios(samples[kind.name], untracked)) for kind in KINDS[1:])
        lines.append([name, f"{median(untracked) * 1e3:.0f} µs", *multiples])
    opening = zip(results[OPEN][Behalf.name], results[OPEN][Contender.name], strict=True)
    added = [ours - untracked for ours, untracked in opening]
    return (
        "Each client parses the stored schema when it opens the file, and compiles a table's "
        "triggers whenever it prepares a write. Figures are multiples of the untracked CPU time: "
        f"the median of {settings.rounds} interleaved rounds (least to greatest).\n\n"
        + table(["Cost", *(kind.name for kind in KINDS)], lines)
        + f"\n\nLoading the extension and opening the file with {TABLES} tracked tables adds "
        f"{with_spread(added)} ms. Under {OPEN_TARGET_MS} ms: "
        f"{verdict(median(added) < OPEN_TARGET_MS)}."
    )

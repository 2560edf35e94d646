"""The costs that are paid per connection and per prepared statement, not per write."""

import random
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from bench import orders
from bench.contenders import Behalf, Contender, HistoryJson
from bench.report import cpu_seconds, ratios, table, with_spread
from bench.settings import Settings

CONTENDERS = (Contender, Behalf, HistoryJson)
REPEATS = 100


def open_and_read(path: Path) -> None:
    for _ in range(REPEATS):
        with closing(sqlite3.connect(path)) as db:
            db.execute("SELECT * FROM orders WHERE id = 1").fetchall()


def prepare(path: Path, sql: str) -> Callable[[], None]:
    """EXPLAIN compiles the statement and its triggers. Its rows are never fetched."""
    db = sqlite3.connect(path, cached_statements=0)
    db.execute("SELECT * FROM orders WHERE id = 1").fetchall()

    def work() -> None:
        with closing(db):
            for _ in range(REPEATS):
                db.execute(f"EXPLAIN {sql}", [None] * sql.count("?")).close()

    return work


def run(settings: Settings) -> str:
    files = [kind(settings.folder / f"{kind.__name__}.db", settings) for kind in CONTENDERS]
    for file in files:
        orders.write_batch(file.db, orders.INSERT, orders.new_rows(10, random.Random(5)))
    costs: dict[str, Callable[[Path], Callable[[], None]]] = {
        "open the file and read a row": lambda path: partial(open_and_read, path),
        "prepare an INSERT": lambda path: prepare(path, orders.INSERT),
        "prepare an UPDATE": lambda path: prepare(path, orders.UPDATE),
    }
    lines = []
    for name, work_for in costs.items():
        rounds = [
            [cpu_seconds(work_for(file.path)) for file in files] for _ in range(settings.rounds)
        ]
        untracked, ours, peer = zip(*rounds, strict=True)
        micros = (f"{median(each) / REPEATS * 1e6:.0f} µs" for each in (untracked, ours, peer))
        lines.append([name, *micros, with_spread(ratios(ours, peer))])
    for file in files:
        file.remove()
    return (
        "Each client parses the stored schema when it opens the file, and compiles a table's "
        "triggers whenever it prepares a write. One table is tracked.\n\n"
    ) + table(["Cost", *(kind.name for kind in CONTENDERS), "behalf / peer"], lines)

"""The costs that are paid for each connection and each prepared statement, not for each write."""

import random
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import TypeVar

from bench import orders
from bench.compare import beside_release, take_turns, targets_table
from bench.contenders import Behalf, Contender, Lean, Release
from bench.settings import Settings

File = TypeVar("File", bound=Contender)

FIRST_ROWS = 10
WRITES = {
    "Prepare an INSERT": orders.INSERT,
    "Prepare an UPDATE": orders.UPDATE,
    "Prepare a DELETE": "DELETE FROM orders WHERE id = ?",
}


def make_files(settings: Settings, kinds: Sequence[type[File]], tables: int) -> list[File]:
    """Their own connections stay open, so that no other has to create or remove the WAL."""
    files = [kind(settings, label=f"-{tables}") for kind in kinds]
    for file in files:
        for number in range(1, tables):
            file.db.execute(orders.definition(f"orders_{number}", orders.COLUMNS))
            file.track(f"orders_{number}")
        orders.write_batch(file.db, orders.INSERT, orders.new_rows(FIRST_ROWS, random.Random(5)))
        file.checkpoint()
    return files


def repeated(settings: Settings, work: Callable[[], object], times: int) -> float:
    """The first time is left out: it also binds symbols and grows the heap."""
    times = times if settings.rounds > 1 else 1
    work()
    return settings.meter(lambda: [work() for _ in range(times)]) / times


def open_and_read(file: Contender) -> float:
    def work() -> None:
        with closing(file.connect()) as db:
            db.execute("SELECT * FROM orders WHERE id = 1").fetchall()

    return repeated(file.settings, work, 5)


def prepare(sql: str, file: Contender) -> float:
    """With no rows and no cache, executemany only prepares the statement and finalizes it."""
    with closing(file.connect(cached_statements=0)) as db:
        return repeated(file.settings, partial(db.executemany, sql, ()), 100)


def run(settings: Settings) -> str:
    show = settings.meter.show
    one, twenty = (make_files(settings, (Release, Behalf, Lean), tables) for tables in (1, 20))
    few = take_turns(settings, "open 1", one, open_and_read)
    many = take_turns(settings, "open 20", twenty, open_and_read)
    lines = [
        beside_release("Open and read, `history` only, 1 table", few, 0.22, show, Lean.name),
        beside_release("Open and read, `history` only, 20 tables", many, 0.4, show, Lean.name),
        beside_release("Open and read, every part, 20 tables", many, 0.55, show),
    ]
    for name, sql in WRITES.items():
        samples = take_turns(settings, name, one[:2], partial(prepare, sql))
        lines.append(beside_release(name, samples, 0.5, show))
    return targets_table(lines)

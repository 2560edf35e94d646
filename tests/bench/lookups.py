"""Whether history and blame of one row slow down as the log grows."""

import random
import sqlite3
from collections.abc import Sequence
from functools import partial
from statistics import median

from bench import orders
from bench.contenders import Behalf
from bench.report import cpu_seconds, ratios, table, with_spread
from bench.settings import Settings

QUESTIONS = ("behalf_history", "behalf_blame")
CHANGES_PER_ROW = 5
CHANGES_PER_TURN = 10
LOOKUPS = 300


def make_log(settings: Settings, changes: int, rng: random.Random) -> Behalf:
    """Every row has as many changes, far apart in the log, so only the log's size varies."""
    rows = changes // CHANGES_PER_ROW
    log = Behalf(settings.folder / f"{changes}.db", settings)
    orders.write_batch(log.db, orders.INSERT, orders.new_rows(rows, rng))
    for state in orders.STATES[: CHANGES_PER_ROW - 1]:
        for first in range(1, rows + 1, CHANGES_PER_TURN):
            log.db.execute("BEGIN")
            with log.turn(orders.new_uuid(rng)):
                log.db.execute(
                    "UPDATE orders SET state = ? WHERE id >= ? AND id < ?",
                    (state, first, first + CHANGES_PER_TURN),
                )
            log.db.execute("COMMIT")
    log.expect("SELECT count(*) FROM behalf_changes", rows * CHANGES_PER_ROW)
    log.checkpoint()
    return log


def ask(db: sqlite3.Connection, question: str, keys: Sequence[int]) -> None:
    for key in keys:
        if not db.execute(f"SELECT * FROM {question}('orders', ?)", (key,)).fetchall():
            raise RuntimeError(f"{question} has nothing for row {key}")


def run(settings: Settings) -> str:
    rng = random.Random(2)
    sizes = (settings.rows // 10, settings.rows * 10)
    logs = {size: make_log(settings, size, rng) for size in sizes}
    lines = []
    for question in QUESTIONS:
        samples: dict[int, list[float]] = {size: [] for size in sizes}
        for _ in range(settings.rounds):
            for size, log in logs.items():
                keys = [rng.randint(1, size // CHANGES_PER_ROW) for _ in range(LOOKUPS)]
                samples[size].append(cpu_seconds(partial(ask, log.db, question, keys)) / LOOKUPS)
        small, large = samples.values()
        times = (f"{median(seconds) * 1e6:,.0f} µs" for seconds in (small, large))
        lines.append([f"`{question}`", *times, with_spread(ratios(large, small))])
    for log in logs.values():
        log.remove()
    return (
        f"CPU time to read the whole answer for one random row with {CHANGES_PER_ROW} changes: the "
        f"median of {settings.rounds} interleaved rounds of {LOOKUPS} rows (least to greatest).\n\n"
    ) + table(["Question", *(f"log of {size:,} changes" for size in sizes), "ratio"], lines)

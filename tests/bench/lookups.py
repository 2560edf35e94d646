"""Whether questions about one row or turn slow down as the log grows, and what an undo costs."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from statistics import median

from bench import orders
from bench.contenders import Behalf
from bench.report import cpu_seconds, ratios, table, verdict, with_spread
from bench.settings import Settings

GROWTH = 100
LIMIT = 2
CHANGES_PER_ROW = 5
CHANGES_PER_TURN = 100
TURNS_PER_SESSION = 100
LOOKUPS = 300
UNDO_SIZES = (100, 10_000)

FILL = """
WITH RECURSIVE n(i) AS (SELECT ?1 UNION ALL SELECT i + 1 FROM n WHERE i < ?2)
INSERT INTO orders SELECT i, 'Customer ' || i, i || '@example.com', 'item-' || (i % 5000),
  i % 9 + 1, i % 50000 / 100.0, 'new', NULL, '2026-01-31 09:30:00' FROM n
"""
SET_STATE = "UPDATE orders SET state = ? WHERE id BETWEEN ? AND ?"


class Log(Behalf):
    """Every row has as many changes, far apart in the log, so only the log's size varies."""

    def __init__(self, settings: Settings, changes: int, rng: random.Random) -> None:
        super().__init__(settings.folder / f"{changes}.db", settings)
        self.rng = rng
        self.rows = changes // CHANGES_PER_ROW // CHANGES_PER_TURN * CHANGES_PER_TURN
        self.changes = self.rows * CHANGES_PER_ROW
        self.session = ""
        self.turns: list[str] = []
        self.fill()
        self.expect("SELECT max(seq) FROM behalf_log", self.changes)
        self.db.execute(
            f"CREATE VIRTUAL TABLE temp.past USING behalf_asof(orders, seq={self.changes // 2})"
        )

    def fill(self) -> None:
        """Builds with a large cache and no WAL, and leaves the usual settings for measuring."""
        (cache_size,) = self.db.execute("PRAGMA cache_size").fetchone()
        self.db.executescript("PRAGMA journal_mode = MEMORY; PRAGMA cache_size = -500000")
        self.db.execute(FILL, (1, self.rows))
        for state in orders.STATES[: CHANGES_PER_ROW - 1]:
            for first in range(1, self.rows + 1, CHANGES_PER_TURN):
                with self.prompted_turn():
                    self.db.execute(SET_STATE, (state, first, first + CHANGES_PER_TURN - 1))
        self.db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA cache_size = {cache_size}")

    def call(self, function: str, *arguments: object) -> str:
        marks = ", ".join("?" * len(arguments))
        return str(
            self.db.execute(f"SELECT behalf_{function}({marks})", arguments).fetchall()[0][0]
        )

    @contextmanager
    def prompted_turn(self) -> Iterator[str]:
        """A transaction whose writes belong to a new turn of a stored conversation."""
        self.db.execute("BEGIN")
        if len(self.turns) % TURNS_PER_SESSION == 0:
            self.session = self.call("session", orders.new_uuid(self.rng))
        turn = self.call("turn", self.session)
        self.call("message", self.session, "user", "Please move these orders along")
        self.call("in", self.session, turn)
        yield turn
        self.call("settle", turn)
        self.db.execute("COMMIT")
        self.turns.append(turn)

    def random_row(self) -> int:
        return self.rng.randint(1, self.rows)

    def random_turn(self) -> str:
        return self.rng.choice(self.turns)


@dataclass(frozen=True)
class Question:
    name: str
    source: str
    answers: int
    pick: Callable[[Log], object] = Log.random_row

    def ask(self, log: Log, subjects: Sequence[object]) -> None:
        """Fails on any other number of rows: work that is skipped looks fast."""
        for subject in subjects:
            found = len(log.db.execute(f"SELECT * FROM {self.source}", (subject,)).fetchall())
            if found != self.answers:
                raise RuntimeError(f"{self.name} gives {found} rows for {subject}")


QUESTIONS = (
    Question("`behalf_why` of a row", "behalf_why('orders', ?)", 5),
    Question("`behalf_history` of a row", "behalf_history('orders', ?)", 8 + CHANGES_PER_ROW),
    Question("`behalf_blame` of a row", "behalf_blame('orders', ?)", 9),
    Question("`behalf_asof` of a row", "past WHERE id = ?", 1),
    Question(
        "`behalf_effects` of a turn", "behalf_effects('turn', ?)", CHANGES_PER_TURN, Log.random_turn
    ),
)


def comparison(name: str, small: Sequence[float], large: Sequence[float]) -> list[str]:
    ratio = ratios(large, small)
    times = (f"{median(seconds) * 1e6:,.1f} µs" for seconds in (small, large))
    return [name, *times, with_spread(ratio), verdict(median(ratio) <= LIMIT)]


def measure_questions(settings: Settings, logs: Sequence[Log]) -> str:
    lines = []
    for question in QUESTIONS:
        samples: list[list[float]] = [[] for _ in logs]
        for _ in range(settings.rounds):
            for log, seconds in zip(logs, samples, strict=True):
                subjects = [question.pick(log) for _ in range(LOOKUPS)]
                seconds.append(cpu_seconds(partial(question.ask, log, subjects)) / LOOKUPS)
        lines.append(comparison(question.name, *samples))
    sizes = (f"log of {log.changes:,} changes" for log in logs)
    return (
        f"CPU time to read the whole answer for one random row with {CHANGES_PER_ROW} changes, or "
        f"one random turn with {CHANGES_PER_TURN}; as-of is at the middle of the log. The median "
        f"of {settings.rounds} interleaved rounds of {LOOKUPS} questions (least to greatest).\n\n"
    ) + table(["Question", *sizes, "ratio", f"within {LIMIT}"], lines)


def time_undo(log: Log, changes: int) -> float:
    """CPU seconds to undo a new turn that updates as many neighbouring rows."""
    first = log.rng.randint(1, log.rows - changes + 1)
    with log.prompted_turn() as turn:
        log.db.execute(SET_STATE, ("mistaken", first, first + changes - 1))
    results: list[str] = []
    seconds = cpu_seconds(lambda: results.append(log.call("undo", "turn", turn)))
    if json.loads(results[0])["changes"] != changes:
        raise RuntimeError(f"undoing {changes} changes gives {results[0]}")
    return seconds


def measure_undo(settings: Settings, log: Log) -> str:
    total = max(UNDO_SIZES)
    samples: list[list[float]] = [[] for _ in UNDO_SIZES]
    for _ in range(settings.rounds):
        for size, seconds in zip(UNDO_SIZES, samples, strict=True):
            seconds.append(sum(time_undo(log, size) for _ in range(total // size)) / total)
    sizes = (f"turn of {size:,} changes" for size in UNDO_SIZES)
    return (
        f"CPU time for each change to undo a turn and commit, in the log of {log.changes:,} "
        f"changes: the median of {settings.rounds} interleaved rounds of {total:,} changes (least "
        "to greatest).\n\n"
    ) + table(
        ["Operation", *sizes, "ratio", f"within {LIMIT}"], [comparison("`behalf_undo`", *samples)]
    )


def run(settings: Settings) -> str:
    rng = random.Random(2)
    logs = [Log(settings, size, rng) for size in (settings.rows, settings.rows * GROWTH)]
    report = f"{measure_questions(settings, logs)}\n\n{measure_undo(settings, logs[-1])}"
    for log in logs:
        log.remove()
    return report

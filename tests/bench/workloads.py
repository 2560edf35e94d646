"""What is done to each contender's file, and the targets for it."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from bench import orders
from bench.contenders import Contender
from bench.orders import Parameters
from bench.shapes import Shape


@dataclass(frozen=True)
class Workload:
    name: str
    most: float  # behalf's target, as a multiple of the untracked time
    lead: float | None = None  # how many times faster than sqlite-history-json it is to be
    writes: bool = True


INSERTS = Workload("batched inserts", most=2.0, lead=2.0)
UPDATES = Workload("batched single-row updates", most=1.7, lead=2.0)
BULK = Workload("one bulk UPDATE", most=3.5, lead=2.3)
COMMITS = Workload("a commit per write", most=1.4, lead=1.5)
SCOPES = Workload("a commit per write, each in a new scope", most=1.4, lead=1.5)
# Unchanged, within what timing can tell.
READS = Workload("reads by key", most=1.1, writes=False)
SCANS = Workload("a scan", most=1.1, writes=False)


@dataclass(frozen=True)
class Round:
    """A share of a workload. Its data is made beforehand, outside the timing."""

    workload: Workload
    rows: int
    run: Callable[[Contender], object]


def insert_batch(rows: Sequence[Parameters], file: Contender) -> None:
    file.db.execute("BEGIN")
    file.insert(rows)
    file.db.execute("COMMIT")


def update_batch(updates: Sequence[Parameters], file: Contender) -> None:
    file.db.execute("BEGIN")
    file.update(updates)
    file.db.execute("COMMIT")


def update_range(rowids: range, file: Contender) -> None:
    file.db.execute("BEGIN")
    file.update_range(rowids[0], rowids[-1])
    file.db.execute("COMMIT")


def commit_each(updates: Sequence[Parameters], file: Contender) -> None:
    for update in updates:
        update_batch([update], file)


def commit_in_turns(updates: Sequence[Parameters], turns: Sequence[str], file: Contender) -> None:
    for update, turn in zip(updates, turns, strict=True):
        file.db.execute("BEGIN")
        with file.turn(turn):
            file.update([update])
        file.db.execute("COMMIT")


def read_each(keys: Sequence[object], file: Contender) -> None:
    for key in keys:
        file.db.execute("SELECT * FROM orders WHERE id = ?", (key,)).fetchall()


def scan(file: Contender) -> None:
    file.db.execute("SELECT sum(price) FROM orders").fetchall()


def rounds_of(shape: Shape, rows: int, updates: int, commits: int, count: int) -> Iterator[Round]:
    """Each workload in `count` rounds, in the order in which they are to run on one file."""
    rng = random.Random(1)
    shares = [range(rows * n // count + 1, rows * (n + 1) // count + 1) for n in range(count)]
    shares = [share for share in shares if share]
    updates, commits = max(updates // count, 1), max(commits // count, 1)
    for share in shares:
        yield Round(INSERTS, len(share), partial(insert_batch, shape.new_rows(share, rng)))
    for _ in shares:
        batch = shape.random_updates(updates, rows, rng)
        yield Round(UPDATES, updates, partial(update_batch, batch))
    for share in shares:
        yield Round(BULK, len(share), partial(update_range, share))
    for _ in shares:
        batch = shape.random_updates(commits, rows, rng)
        yield Round(COMMITS, commits, partial(commit_each, batch))
    for _ in shares:
        batch = shape.random_updates(commits, rows, rng)
        turns = [orders.new_uuid(rng) for _ in batch]
        yield Round(SCOPES, commits, partial(commit_in_turns, batch, turns))
    for _ in shares:
        keys = [shape.key(rng.randint(1, rows)) for _ in range(commits)]
        yield Round(READS, commits, partial(read_each, keys))
    for _ in shares:
        yield Round(SCANS, rows, scan)

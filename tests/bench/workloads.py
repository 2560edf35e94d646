"""The writes that are made to each contender's file."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

from bench import orders
from bench.compare import Samples, take_turns
from bench.contenders import Contender
from bench.orders import Parameters
from bench.settings import Settings
from bench.shapes import UPDATE, Shape, Statement

Job = Callable[[Contender], float]


class Workloads:
    """Each workload is a method that makes its data, outside the timing, and returns a job.

    All the files get the same writes, so `rows` is what each of them holds.
    """

    def __init__(self, settings: Settings, shape: Shape, files: Sequence[Contender]) -> None:
        self.settings, self.shape, self.files = settings, shape, files
        self.batch = settings.rows // 20
        self.rng = random.Random(1)
        self.rows: list[dict[str, object]] = []
        self.raised = 0  # how many rows the bulk UPDATE has passed
        self.changes = 0

    def measure(self, name: str, make_job: Callable[[], Job]) -> Samples:
        jobs: list[Job] = []
        return take_turns(
            self.settings,
            name,
            self.files,
            lambda file: jobs[-1](file),
            lambda: jobs.append(make_job()),
        )

    def verify(self) -> None:
        for file in self.files:
            file.verify(self.changes)

    def inserts(self) -> Job:
        rowids = range(len(self.rows) + 1, len(self.rows) + self.batch + 1)
        rows = [self.shape.new_row(rowid, self.rng) for rowid in rowids]
        self.rows += rows
        return self.in_one_batch(self.shape.insert(), [tuple(row.values()) for row in rows])

    def updates(self) -> Job:
        return self.in_one_batch(UPDATE, self.edit(UPDATE, self.batch))

    def saves(self) -> Job:
        save = self.shape.save()
        return self.in_one_batch(save, self.edit(save, self.batch))

    def replaces(self) -> Job:
        replace = self.shape.insert("REPLACE")
        return self.in_one_batch(replace, self.edit(replace, self.batch // 2))

    def bulk_update(self) -> Job:
        first, self.raised = self.raised, self.raised + self.batch
        for row in self.rows[first : self.raised]:
            row["price"] = cast(float, row["price"]) + 1

        def update(file: Contender) -> None:
            file.begin()
            file.update_range(first + 1, first + self.batch)
            file.commit()

        return self.job(self.batch, update)

    def commits(self, statement: Statement = UPDATE, new_scopes: bool = False) -> Job:
        updates = self.edit(statement, self.batch // 5)
        turns = [orders.new_uuid(self.rng) if new_scopes else None for _ in updates]

        def commit_each(file: Contender) -> None:
            for update, turn in zip(updates, turns, strict=True):
                file.begin(turn)
                file.write(statement, [update])
                file.commit()

        return self.job(len(updates), commit_each)

    def edit(self, statement: Statement, count: int) -> list[Parameters]:
        """Parameters that change the quantity of random rows. UPDATE sets the state too."""
        rows = self.rng.sample(self.rows, count)
        for row in rows:
            row["quantity"] = cast(int, row["quantity"]) + 1
            if statement is UPDATE:
                row["state"] = self.rng.choice(orders.STATES)
        return [tuple(row[name] for name in statement.columns) for row in rows]

    def in_one_batch(self, statement: Statement, rows: Sequence[Parameters]) -> Job:
        def write(file: Contender) -> None:
            file.begin()
            file.write(statement, rows)
            file.commit()

        return self.job(len(rows), write)

    def job(self, changes: int, write: Callable[[Contender], None]) -> Job:
        """Its cost is for one change, and includes the checkpoint: every page is paid for."""
        self.changes += changes

        def work(file: Contender) -> None:
            write(file)
            file.checkpoint()

        return lambda file: self.settings.meter(partial(work, file)) / changes

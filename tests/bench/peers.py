"""What each way of keeping history costs, as a multiple of keeping none."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from bench import opening, writes
from bench.compare import multiples_table, take_turns
from bench.contenders import (
    CONTENDERS,
    Behalf,
    CannotTrackError,
    Contender,
    History,
    HistoryJson,
    Lean,
    Release,
)
from bench.settings import Settings
from bench.shapes import NARROW, TEXT_KEY, WIDE, Shape
from bench.workloads import Job


def writing(settings: Settings, shape: Shape) -> str:
    files = []
    for kind in CONTENDERS:
        with suppress(CannotTrackError):
            files.append(kind(settings, shape))
    results = writes.measure(settings, shape, files)
    return multiples_table(results, files, settings.meter.show, shape.name)


def connecting(settings: Settings) -> str:
    """The others store no triggers, and so open and prepare as the untracked file does."""
    kinds = (Contender, Release, Behalf, Lean, HistoryJson, History)
    one, twenty = (opening.make_files(settings, kinds, tables) for tables in (1, 20))
    works: list[tuple[str, list[Contender], Job]] = [
        ("Open and read, 1 table", one, opening.open_and_read),
        ("Open and read, 20 tables", twenty, opening.open_and_read),
        *((name, one, partial(opening.prepare, sql)) for name, sql in opening.WRITES.items()),
    ]
    results = {name: take_turns(settings, name, files, job) for name, files, job in works}
    return multiples_table(results, one, settings.meter.show)


def run(settings: Settings) -> str:
    turns = min(settings.turns, 2 * settings.rounds)
    half = replace(settings, rows=settings.rows // 2, turns=turns)
    tables = [writing(half, shape) for shape in (NARROW, WIDE, TEXT_KEY)]
    return "\n\n".join([*tables, connecting(settings)])

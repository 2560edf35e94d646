"""What tracking costs a write, a read and the file, beside the untracked table and the peers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from statistics import median

from bench.contenders import (
    CONTENDERS,
    Behalf,
    CannotTrackError,
    Chronicle,
    Contender,
    History,
    HistoryJson,
)
from bench.report import MB, cpu_seconds, ratios, table, verdict, with_spread
from bench.settings import Settings
from bench.shapes import NARROW, NARROW_TEXT, WIDE, WIDE_TEXT, Shape
from bench.workloads import Workload, rounds_of

# Each shape, and its rows as a multiple of --rows.
TABLES = ((NARROW, 1), (NARROW_TEXT, 1), (WIDE, 1), (WIDE_TEXT, 1), (NARROW, 10))
ROWS_PER_COMMIT = 5
SIZE_TARGET = 0.7  # of sqlite-history-json's file
ABSENT = "n/a"

# A figure for each round, by the contender's name.
Samples = Mapping[str, list[float]]


@dataclass
class Result:
    title: str
    absences: list[str] = field(default_factory=list)
    seconds_per_row: dict[Workload, Samples] = field(default_factory=dict)
    sizes: dict[str, list[float]] = field(default_factory=dict)


def measure(settings: Settings, shape: Shape, rows: int) -> Result:
    """The contenders take turns at each round, and each time another goes first."""
    result = Result(f"{rows:,} rows, {shape}")
    files = []
    for kind in CONTENDERS:
        try:
            files.append(kind(settings.folder / f"{kind.__name__}.db", settings, shape))
        except CannotTrackError as error:
            result.absences.append(str(error))
    commits = settings.rows // ROWS_PER_COMMIT
    changes = 0
    for work in rounds_of(shape, rows, settings.rows, commits, settings.rounds):
        samples = result.seconds_per_row.setdefault(work.workload, defaultdict(list))
        for file in files:
            file.checkpoint()
            samples[file.name].append(cpu_seconds(partial(work.run, file)) / work.rows)
        files.append(files.pop(0))
        changes += work.rows if work.workload.writes else 0
    for file in files:
        result.sizes[file.name] = [file.path.stat().st_size]
        file.verify(changes)
        file.remove()
    return result


def multiples(samples: Samples) -> Iterator[str]:
    for kind in CONTENDERS[1:]:
        figures = samples.get(kind.name)
        yield with_spread(ratios(figures, samples[Contender.name])) if figures else ABSENT


def costs(result: Result) -> str:
    lines = [
        [workload.name, f"{median(samples[Contender.name]) * 1e6:.2f} µs", *multiples(samples)]
        for workload, samples in result.seconds_per_row.items()
    ]
    size = f"{result.sizes[Contender.name][0] / MB:.1f} MB"
    lines.append(["file size", size, *multiples(result.sizes)])
    figures = table(["Workload", *(kind.name for kind in CONTENDERS)], lines)
    return "\n\n".join([figures, *result.absences])


def judgements(result: Result) -> Iterator[tuple[str, str, str]]:
    """What is measured, its target, and the figure with its verdict."""

    def at_most(samples: Samples, other: type[Contender], limit: float) -> str:
        if other.name not in samples:
            return ABSENT
        ratio = median(ratios(samples[Behalf.name], samples[other.name]))
        return f"{ratio:.2f} {verdict(ratio <= limit)}"

    def faster(samples: Samples, other: type[Contender], least: float) -> str:
        if other.name not in samples:
            return ABSENT
        ratio = median(ratios(samples[other.name], samples[Behalf.name]))
        return f"{ratio:.2f} {verdict(ratio >= least)}"

    for workload, samples in result.seconds_per_row.items():
        name, most, lead = workload.name, workload.most, workload.lead
        yield name, f"at most {most} times untracked", at_most(samples, Contender, most)
        if lead:
            target = f"{lead} times as fast as {HistoryJson.name}"
            yield name, target, faster(samples, HistoryJson, lead)
            yield name, f"faster than {History.name}", faster(samples, History, 1)
    target = f"at most {SIZE_TARGET} of {HistoryJson.name}"
    yield "file size", target, at_most(result.sizes, HistoryJson, SIZE_TARGET)


def targets(results: list[Result]) -> str:
    lines = (
        [*across[0][:2], *(figure for _, _, figure in across)]
        for across in zip(*map(judgements, results), strict=True)
    )
    return table(["Workload", "Target", *(result.title for result in results)], lines)


def run(settings: Settings) -> str:
    results = [measure(settings, shape, settings.rows * times) for shape, times in TABLES]
    peers = ", ".join(f"{k.name} {version(k.name)}" for k in (HistoryJson, History, Chronicle))
    method = (
        "Each contender has a file of its own, in WAL mode with synchronous NORMAL. It inserts the "
        f"rows, makes {settings.rows:,} updates of random keys, updates every row in bulk, and "
        f"commits {settings.rows // ROWS_PER_COMMIT:,} updates singly, in one scope and then each "
        f"in a new one. Each workload is split into {settings.rounds} rounds, at which the "
        "contenders take turns; a batch or a bulk UPDATE is one round. Text keys are random UUIDs."
        "\n\nbehalf records an actor, a cause, and a session and turn that are UUIDs, with "
        "`require_actor`. The audit INSERT is the app's own, with the same attribution and the "
        f"cells as JSON. The peers ({peers}) record no attribution, except that a new scope is a "
        "new `change_group` for the first. The last keeps no values."
        "\n\nFigures are multiples of the untracked size, or CPU time for a row: the median of the "
        "rounds (least to greatest)."
    )
    sections = [f"### {result.title}\n\n{costs(result)}" for result in results]
    return "\n\n".join([method, *sections, f"### Targets\n\n{targets(results)}"])

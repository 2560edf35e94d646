"""What a write costs, and the file's size, beside the release."""

from collections.abc import Sequence
from functools import partial

from bench.compare import SIZE, Samples, beside_release, targets_table
from bench.contenders import Behalf, Contender, Release
from bench.settings import Settings
from bench.shapes import NARROW, Shape
from bench.workloads import Workloads

COMMITS = "A commit per write"
SCOPES = "A commit per write, each in a new scope"
TARGETS = {
    "Batched inserts": 0.9,
    "Batched updates": 0.9,
    "Batched whole-row saves": 0.9,
    "A bulk UPDATE": 0.9,
    COMMITS: 1.0,
    SCOPES: 0.7,
    SIZE: 1.0,
    "Batched REPLACEs": 0.35,
}


def measure(settings: Settings, shape: Shape, files: Sequence[Contender]) -> dict[str, Samples]:
    """The size is taken before the REPLACEs, of which the release stores whole rows."""
    work = Workloads(settings, shape, files)
    results = {
        name: work.measure(name, make_job)
        for name, make_job in (
            ("Batched inserts", work.inserts),
            ("Batched updates", work.updates),
            ("Batched whole-row saves", work.saves),
            ("A bulk UPDATE", work.bulk_update),
            (COMMITS, work.commits),
            (SCOPES, partial(work.commits, new_scopes=True)),
        )
    }
    results[SIZE] = {file.name: [file.size()] for file in files}
    work.verify()
    results["Batched REPLACEs"] = work.measure("Batched REPLACEs", work.replaces)
    for file in files:
        if isinstance(file, Behalf):  # The peers' histories are not exact after a REPLACE.
            file.verify(work.changes)
        file.remove()
    return results


def run(settings: Settings) -> str:
    results = measure(settings, NARROW, [Release(settings), Behalf(settings)])
    return targets_table(
        beside_release(name, samples, TARGETS[name], settings.meter.show)
        for name, samples in results.items()
    )

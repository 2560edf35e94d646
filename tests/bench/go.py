"""Go on modernc.org/sqlite, which cannot load the extension, and so writes `behalf_acting`."""

import subprocess
from functools import partial
from pathlib import Path

from bench.compare import multiples_table, take_turns
from bench.contenders import Behalf, Contender, Lean, Release
from bench.opening import FIRST_ROWS, make_files
from bench.settings import Settings
from bench.worker import Worker

MODULE = Path(__file__).parents[1] / "clients/go"


def run(settings: Settings) -> str:
    files = make_files(settings, (Contender, Release, Behalf, Lean), 1)
    program = settings.folder / "worker"
    subprocess.run(["go", "build", "-o", program, "./bench"], cwd=MODULE, check=True)
    workers = [
        Worker(
            file.name, [program, file.path, "tracked" if isinstance(file, Behalf) else "untracked"]
        )
        for file in files
    ]
    results, changes = {}, FIRST_ROWS
    for name, work, count in (
        ("Open and read, 1 table", "open", 1 + settings.rows // 20_000),
        ("Batched inserts", "insert", settings.rows // 200),
        ("A commit per write, prepared once", "prepared", settings.rows // 500),
        ("A commit per write, by `ExecContext`", "exec", settings.rows // 1000),
    ):
        job = partial(Worker.cost, work=work, count=count)
        results[name] = take_turns(settings, name, workers, job)
        changes += 0 if work == "open" else count * settings.turns
    for worker, file in zip(workers, files, strict=True):
        worker.stop()
        file.verify(changes)
    return multiples_table(results, files, settings.meter.show)

"""A commit per write that waits for the disk."""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.compare import multiples_table
from bench.contenders import CONTENDERS
from bench.meters import WallClock
from bench.settings import Settings
from bench.shapes import NARROW
from bench.workloads import Workloads
from bench.writes import COMMITS, SCOPES


def run(settings: Settings) -> str:
    """The files are beside the library, since the temporary folder may be in memory."""
    with tempfile.TemporaryDirectory(prefix="bench-", dir=Path(settings.library).parent) as folder:
        settings = replace(
            settings, folder=Path(folder), rows=settings.rows // 10, meter=WallClock()
        )
        files = [kind(settings) for kind in CONTENDERS]
        work = Workloads(settings, NARROW, files)
        work.measure("inserts", work.inserts)
        for file in files:
            file.db.execute("PRAGMA synchronous = FULL")
        results = {
            COMMITS: work.measure(COMMITS, work.commits),
            SCOPES: work.measure(SCOPES, partial(work.commits, new_scopes=True)),
        }
        work.verify()
        return multiples_table(results, files, settings.meter.show)

"""A Django request with the default settings, under which each request opens the file anew."""

import shutil
import sqlite3
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from bench.compare import at_most, take_turns
from bench.contenders import Behalf, Contender, Lean, Release
from bench.report import ratios, table, with_spread
from bench.settings import Settings
from bench.worker import Worker

LEAN_LIMIT = 2.1
APP = (sys.executable, "-m", "bench.django_app")
TRACKED = {"orders": "one table", "*": "every table"}
ATTRIBUTED = "SELECT count(*) FROM behalf_changes WHERE op = 'update' AND who = 'alice'"


class Site(Worker):
    """A copy of the untracked site's file, tracked, and served with that build's Python package."""

    def __init__(self, settings: Settings, original: Path, kind: type[Behalf], tables: str) -> None:
        self.kind = kind
        self.path = shutil.copy(original, settings.folder / f"{kind.__name__}-{tables}.db")
        library = settings.released if kind is Release else settings.library
        tree = Path(library).parents[1] if kind is Release else Path(__file__).parents[2]
        with closing(sqlite3.connect(self.path)) as db:
            db.enable_load_extension(True)
            db.load_extension(library)
            db.executescript(f"SELECT behalf_init('{kind.INIT}'); SELECT behalf_track('{tables}')")
        command = [*APP, self.path, tree / "ext/python", library]
        super().__init__(f"{kind.name}, {TRACKED[tables]}", command)

    def verify(self, requests: int) -> None:
        with closing(sqlite3.connect(self.path)) as db:
            if (found := db.execute(ATTRIBUTED).fetchone()[0]) != requests:
                raise RuntimeError(f"{self.name}: {found} of {requests} saves are Alice's")


def run(settings: Settings) -> str:
    original = settings.folder / "untracked.db"
    untracked = Worker(Contender.name, [*APP, original])
    untracked.cost("post", 1)  # A first request also imports modules, and registers the user.
    sites = [
        Site(settings, original, kind, tables)
        for tables in TRACKED
        for kind in (Release, Behalf, Lean)
    ]
    for site in sites:
        site.cost("post", 1)
    count = max(settings.rows // 10_000, 1)
    job = partial(Worker.cost, work="post", count=count)
    samples = take_turns(settings, "request", [untracked, *sites], job)
    untracked.stop()

    show = settings.meter.show
    lines = [[untracked.name, show(median(samples[untracked.name])), "", "", ""]]
    for site in sites:
        site.stop()
        site.verify(1 + count * settings.turns)
        multiple = ratios(samples[site.name], samples[untracked.name])
        cells = (
            at_most(multiple, LEAN_LIMIT) if site.kind is Lean else [with_spread(multiple), "", ""]
        )
        lines.append([site.name, show(median(samples[site.name])), *cells])
    return table(["File", "A request", "Multiple", "At most", "Holds"], lines)

"""What an app pays at each start for set-up that has nothing to do."""

from contextlib import closing
from functools import partial
from statistics import median

from bench.compare import take_turns
from bench.contenders import Behalf, Lean, Release
from bench.opening import make_files
from bench.report import table, verdict
from bench.settings import Settings

TABLES = 30
LIMIT_MS = 5


def set_up_again(file: Behalf) -> float:
    """On a new connection that has parsed the schema, which is the cost of opening."""
    script = f"""
        SELECT behalf_init('{file.INIT}');
        SELECT behalf_actor('alice', 'human', 'Alice');
        SELECT behalf_track('*', '{file.TRACKING}');
    """
    with closing(file.connect()) as db:
        db.execute("SELECT * FROM orders").fetchall()
        return file.settings.meter(partial(db.executescript, script))


def run(settings: Settings) -> str:
    files = make_files(settings, (Release, Behalf, Lean), TABLES)
    lines = []
    for who, samples in take_turns(settings, "set-up", files, set_up_again).items():
        judged = who != Release.name and not settings.meter.counts
        holds = verdict(median(samples) < LIMIT_MS / 1000) if judged else ""
        lines.append([who, settings.meter.show(median(samples)), holds])
    return table(["File", f"Set-up of {TABLES} tables, again", f"Under {LIMIT_MS} ms"], lines)

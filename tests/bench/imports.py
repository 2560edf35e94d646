"""behalf_import beside a plain Python importer and ccusage, and how it grows with its input."""

import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench import transcripts
from bench.report import MB, ratios, table, with_spread
from bench.settings import Settings

BYTES_PER_ROW = 10_000
CONTENDERS = {
    "behalf": "`behalf_import`",
    "plain": "Python's json and executemany",
    "json": "SQLite's JSON functions, storing nothing",
}
TOTALS = "SELECT (SELECT count(*) FROM {0}messages), count(*), sum(output_tokens) FROM {0}usage"


@dataclass(frozen=True)
class Run:
    seconds: float
    peak: int


def run_child(settings: Settings, contender: str, source: Path) -> Run:
    path = settings.folder / f"{contender}.db"
    path.unlink(missing_ok=True)
    arguments = [contender, settings.library, str(path), str(source)]
    command = [sys.executable, "-m", "bench.imports_child", *arguments]
    return Run(**json.loads(subprocess.check_output(command)))


def run_ccusage(program: str, home: Path) -> float:
    """Its CPU time. It is given a home of its own, so that it reads only what was made here."""
    folders = {"HOME": home, "CLAUDE_CONFIG_DIR": home / "claude", "CODEX_HOME": home / "codex"}
    environment = {"PATH": os.environ["PATH"], **{k: str(v) for k, v in folders.items()}}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.check_output([program, "daily", "--offline", "--json"], env=environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if not json.loads(output)["totals"]["outputTokens"]:
        raise RuntimeError("ccusage found no usage")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def require_agreement(settings: Settings) -> None:
    """Both importers must store as many messages, responses and output tokens."""
    found = set()
    for contender, prefix in (("behalf", "behalf_"), ("plain", "")):
        with closing(sqlite3.connect(settings.folder / f"{contender}.db")) as db:
            found.add(db.execute(TOTALS.format(prefix)).fetchone())
    if len(found) != 1:
        raise RuntimeError(f"the importers stored different things: {found}")


def compare(settings: Settings, home: Path, size: int) -> str:
    ccusage = shutil.which("ccusage")
    seconds: dict[str, list[float]] = {name: [] for name in CONTENDERS.values()}
    for _ in range(settings.rounds):
        for contender, name in CONTENDERS.items():
            seconds[name].append(run_child(settings, contender, home).seconds)
        if ccusage:
            times = seconds.setdefault("ccusage, which only sums the usage", [])
            times.append(run_ccusage(ccusage, home))
    ours = seconds[CONTENDERS["behalf"]]
    require_agreement(settings)
    lines = (
        [name, f"{median(times):.2f} s", with_spread(ratios(times, ours))]
        for name, times in seconds.items()
    )
    return table([f"Reader of {size / MB:,.0f} MB", "CPU time", "Over `behalf_import`"], lines)


def growth(settings: Settings, name: str, source: Path, size: int) -> list[str]:
    result = run_child(settings, "behalf", source)
    return [
        f"{name} of {size / MB:,.0f} MB",
        f"{result.seconds / size * 1000 * MB:.1f} ms",
        f"{result.peak / MB:.0f} MB",
    ]


def run(settings: Settings) -> str:
    if not transcripts.SAMPLES.is_dir():
        return "Skipped: the samples are not in ../shared/data."
    size = settings.rows * BYTES_PER_ROW
    home, export = settings.folder / "home", settings.folder / "conversations.json"
    lines = []
    for part in (size // 10, size):
        transcripts.write_export(export, part)
        lines.append(growth(settings, "one ChatGPT export", export, part))
    export.unlink()
    for part in (size // 10, size):
        shutil.rmtree(home, ignore_errors=True)
        transcripts.write_logs(home, part)
        lines.append(growth(settings, "a folder", home, part))
        if part < size:
            comparison = compare(settings, home, part)
    return f"{comparison}\n\n{table(['Input', 'CPU time a MB', 'Peak RSS'], lines)}"

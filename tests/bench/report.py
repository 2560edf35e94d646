"""Figures as Markdown."""

import os
import platform
import re
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median

from bench.meters import Meter

MB = 1_000_000

cpu_seconds = Meter()


def ratios(samples: Sequence[float], baselines: Sequence[float]) -> list[float]:
    """Each round's sample over the same round's baseline, so that drift cancels."""
    return [sample / baseline for sample, baseline in zip(samples, baselines, strict=True)]


def with_spread(values: Sequence[float]) -> str:
    """The median, then the least and the greatest where they differ."""
    low, middle, high = (f"{value:.2f}" for value in (min(values), median(values), max(values)))
    return middle if low == high else f"{middle} ({low} to {high})"


def show_bytes(size: float) -> str:
    return f"{size / MB:,.1f} MB" if size >= MB else f"{size / 1000:.0f} kB"


def verdict(met: bool) -> str:
    return "yes" if met else "**no**"


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def describe_machine(in_ram: bool) -> str:
    model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB. "
        f"SQLite {sqlite3.sqlite_version}, from Python {platform.python_version()}. "
        f"Files are on {'a RAM disk' if in_ram else 'disk'}."
    )

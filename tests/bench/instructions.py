"""Counts the instructions of the writes and the overheads, for a machine too noisy to time them.

It runs itself under callgrind, once for each contender.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench import overheads
from bench.contenders import CONTENDERS, CannotTrackError, Contender
from bench.report import table
from bench.settings import Settings
from bench.shapes import Shape
from bench.workloads import rounds_of

# callgrind writes its counts to a new file whenever this function of libc is called.
MARK = "getppid"
# callgrind counts a `rep stosb` or `rep movsb` once for each byte. This has glibc avoid them.
TUNABLES = ":".join(f"glibc.cpu.x86_rep_{op}_threshold={2**30}" for op in ("stosb", "movsb"))


def steps(
    kind: type[Contender], settings: Settings, shape: Shape
) -> Iterator[tuple[str, int, Callable[[], object]]]:
    """Each piece of work, with its name and the number that its count is divided by."""
    file = kind(settings.folder / "writes.db", settings, shape)
    for work in rounds_of(shape, settings.rows, settings.rows, settings.rows // 5, 1):
        file.checkpoint()
        yield work.workload.name, work.rows, partial(work.run, file)
    files = {n: overheads.make_file(kind, settings, n) for n in (1, overheads.TABLES)}
    for name, (cost, tables) in overheads.COSTS.items():
        cost(files[tables])  # the first time also binds symbols and grows the heap
        yield name, 1, partial(cost, files[tables])


def perform(kind: type[Contender], settings: Settings, shape: Shape) -> None:
    try:
        for name, divisor, work in steps(kind, settings, shape):
            os.getppid()
            work()
            os.getppid()
            print(divisor, name)
    except CannotTrackError as error:
        print(error, file=sys.stderr)


def count(kind: type[Contender]) -> dict[str, float]:
    with tempfile.TemporaryDirectory(prefix="behalf-bench-") as folder:
        callgrind = ["valgrind", "--quiet", "--tool=callgrind", f"--dump-before={MARK}"]
        callgrind.append(f"--callgrind-out-file={folder}/counts")
        child = [sys.executable, "-m", "bench.instructions", *sys.argv[1:]]
        output = subprocess.check_output(
            [*callgrind, *child, "--as", kind.name, folder],
            env=os.environ | {"GLIBC_TUNABLES": TUNABLES, "PYTHONHASHSEED": "0"},
            text=True,
        )
        counts = {}
        for number, line in enumerate(output.splitlines(), 1):
            divisor, name = line.split(" ", 1)
            dump = Path(folder, f"counts.{2 * number}").read_text()
            counts[name] = int(re.findall(r"^totals: (\d+)", dump, re.MULTILINE)[0]) / int(divisor)
        return counts


def report(rows: int, shape: Shape) -> str:
    counts = {kind.name: each for kind in CONTENDERS if (each := count(kind))}
    untracked, *others = counts.values()
    lines = (
        [name, f"{base:,.0f}", *(f"{each[name]:,.0f} ({each[name] / base:.2f})" for each in others)]
        for name, base in untracked.items()
    )
    return (
        f"Instructions for a row or a call, Python's included, with {rows:,} rows of {shape}; in "
        "brackets, as a multiple of untracked. callgrind leaves out the kernel, which is much of a "
        "commit.\n\n"
    ) + table(["Work", *counts], lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench-instructions BENCH=", description=__doc__)
    parser.add_argument("--library", default="build/behalf", help="the extension to load")
    parser.add_argument("--rows", type=int, default=3000, help="default %(default)s")
    parser.add_argument("--wide", action="store_true", help="40 columns, not 9")
    parser.add_argument("--text-key", action="store_true", help="UUIDs as keys")
    parser.add_argument("--as", dest="child", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    shape = Shape(40 if arguments.wide else Shape.width, arguments.text_key)
    if arguments.rows < 1:
        parser.error("--rows must be at least 1")
    if arguments.child:
        name, folder = arguments.child
        kind = next(kind for kind in CONTENDERS if kind.name == name)
        perform(kind, Settings(arguments.library, Path(folder), arguments.rows, 1), shape)
    elif shutil.which("valgrind"):
        print(report(arguments.rows, shape))
    else:
        parser.error("valgrind is not on the PATH; install it")


if __name__ == "__main__":
    main()

"""Measures the extension's speed, size and memory beside its peers, and prints tables."""

import argparse
import os
import shutil
import tempfile
from importlib import import_module
from pathlib import Path

from bench.meters import Instructions, Meter
from bench.report import describe_machine
from bench.settings import Settings

# Each is a module with `run(settings) -> str`. The first four can count instructions.
COUNTABLE = ("opening", "setup", "writes", "lookups")
SECTIONS = (
    *COUNTABLE,
    "peers",
    "disk",
    "django",
    "go",
    "growth",
    "incidents",
    "guard",
    "status",
    "conversation",
    "seals",
    "memory",
    "imports",
)
RAM_DISK = Path("/dev/shm")
MIN_ROWS = 1000
TURNS_PER_ROUND = 3
# The most that any section has on disk at once, for each of --rows, with room to spare.
BYTES_PER_ROW = 25_000


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench BENCH=", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; default all")
    parser.add_argument("--library", required=True, help="the extension to measure")
    parser.add_argument("--released", required=True, help="the last release's extension")
    parser.add_argument(
        "--rows", type=int, default=100_000, help="scales every size (default %(default)s)"
    )
    parser.add_argument("--rounds", type=int, default=7, help="repeats (default %(default)s)")
    parser.add_argument(
        "--count",
        type=Path,
        metavar="FOLDER",
        help="count instructions, and keep the profiles there",
    )
    arguments = parser.parse_intermixed_args()
    allowed = COUNTABLE if arguments.count else SECTIONS
    for section in arguments.sections:
        if section not in allowed:
            parser.error(f'no section is named "{section}"; choose from {", ".join(allowed)}')
    arguments.sections = arguments.sections or allowed
    if arguments.rows < MIN_ROWS or arguments.rounds < 1:
        parser.error(f"--rows must be at least {MIN_ROWS}, and --rounds at least 1")
    if arguments.count and not shutil.which("valgrind"):
        parser.error("valgrind is not on the PATH; install it")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    if arguments.count and "COUNTING" not in os.environ:
        Instructions.restart_under_callgrind(arguments.count)
    meter = Instructions(arguments.count) if arguments.count else Meter()
    turns = arguments.rounds * TURNS_PER_ROUND if arguments.rounds > 1 else 1
    in_ram = RAM_DISK.is_dir() and shutil.disk_usage(RAM_DISK).free > arguments.rows * BYTES_PER_ROW
    print(describe_machine(in_ram), flush=True)
    for section in arguments.sections:
        with tempfile.TemporaryDirectory(
            prefix="behalf-bench-", dir=RAM_DISK if in_ram else None
        ) as folder:
            settings = Settings(
                arguments.library,
                arguments.released,
                Path(folder),
                arguments.rows,
                arguments.rounds,
                turns,
                meter,
            )
            report = import_module(f"bench.{section}").run(settings)
        print(f"\n## {section.capitalize()}\n\n{report}", flush=True)


if __name__ == "__main__":
    main()

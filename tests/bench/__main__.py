"""Measures the extension's speed, size and memory, and prints Markdown."""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import conversation, imports, lookups, memory, overheads, seals, status, writes
from bench.report import describe_machine
from bench.settings import Settings

SUBJECTS: dict[str, Callable[[Settings], str]] = {
    "writes": writes.run,
    "overheads": overheads.run,
    "lookups": lookups.run,
    "memory": memory.run,
    "status": status.run,
    "conversation": conversation.run,
    "seals": seals.run,
    "imports": imports.run,
}
RAM_DISK = Path("/dev/shm")
MIN_ROWS = 1000
# The most that any subject has on disk at once, for each of --rows, with room to spare.
BYTES_PER_ROW = 25_000


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench BENCH=", description=__doc__)
    parser.add_argument("subjects", nargs="*", help=f"of {', '.join(SUBJECTS)}; default all")
    parser.add_argument("--library", default="build/behalf", help="the extension to load")
    parser.add_argument(
        "--rows",
        type=int,
        default=100_000,
        help="rows to write (default %(default)s); memory goes to 10 times that, lookups to 100",
    )
    parser.add_argument("--rounds", type=int, default=7, help="repeats (default %(default)s)")
    arguments = parser.parse_args()
    for subject in arguments.subjects:
        if subject not in SUBJECTS:
            parser.error(f'no subject is named "{subject}"; choose from {", ".join(SUBJECTS)}')
    if arguments.rows < MIN_ROWS or arguments.rounds < 1:
        parser.error(f"--rows must be at least {MIN_ROWS}, and --rounds at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    in_ram = RAM_DISK.is_dir() and shutil.disk_usage(RAM_DISK).free > arguments.rows * BYTES_PER_ROW
    print(describe_machine(in_ram), flush=True)
    for subject in arguments.subjects or SUBJECTS:
        with tempfile.TemporaryDirectory(
            prefix="behalf-bench-", dir=RAM_DISK if in_ram else None
        ) as folder:
            settings = Settings(arguments.library, Path(folder), arguments.rows, arguments.rounds)
            print(f"\n## {subject.capitalize()}\n\n{SUBJECTS[subject](settings)}", flush=True)


if __name__ == "__main__":
    main()

"""The ways to put a figure on a piece of work."""

import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn


class Meter:
    """CPU time, user and system, which other processes disturb less than they do the clock."""

    counts = False  # whether its figures are counts, and not seconds
    read: Callable[[], float] = time.process_time

    def __call__(self, work: Callable[[], object]) -> float:
        start = self.read()
        work()
        return self.read() - start

    def show(self, seconds: float) -> str:
        if seconds < 1e-3:
            return f"{seconds * 1e6:.{2 if seconds < 1e-5 else 0}f} µs"
        return f"{seconds * 1e3:,.{2 if seconds < 0.1 else 0}f} ms"

    def keep_profile(self, name: str) -> None:
        """Keeps, under that name, what is known of where the last work's cost went."""


class WallClock(Meter):
    read = time.perf_counter


class Instructions(Meter):
    """For a process that runs under callgrind. It counts Python's too, but not the kernel's."""

    counts = True
    # callgrind writes its counts to a new file whenever this function of libc is called.
    MARK = "getppid"
    # callgrind counts a `rep stosb` or `rep movsb` once for each byte. This has glibc avoid them.
    TUNABLES = ":".join(f"glibc.cpu.x86_rep_{op}_threshold={2**30}" for op in ("stosb", "movsb"))

    def __init__(self, profiles: Path) -> None:
        self.profiles = profiles
        self.dumps = 0
        self.last = profiles / f"{os.getpid()}.last"

    @classmethod
    def restart_under_callgrind(cls, profiles: Path) -> NoReturn:
        profiles.mkdir(exist_ok=True)
        options = [f"--dump-before={cls.MARK}", f"--callgrind-out-file={profiles}/%p"]
        os.execvpe(
            "valgrind",
            ["valgrind", "--quiet", "--tool=callgrind", *options, *sys.orig_argv],
            os.environ | {"GLIBC_TUNABLES": cls.TUNABLES, "PYTHONHASHSEED": "0", "COUNTING": "1"},
        )

    def __call__(self, work: Callable[[], object]) -> float:
        os.getppid()
        work()
        os.getppid()
        self.dumps += 2
        (self.profiles / f"{os.getpid()}.{self.dumps - 1}").unlink()
        (self.profiles / f"{os.getpid()}.{self.dumps}").replace(self.last)
        return int(self.last.read_bytes().rpartition(b"totals:")[2])

    def show(self, instructions: float) -> str:
        return f"{instructions:,.0f}"

    def keep_profile(self, name: str) -> None:
        self.last.replace(self.profiles / "-".join(re.findall(r"\w+", name.lower())))

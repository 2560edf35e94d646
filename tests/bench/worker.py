"""A contender that runs in a process of its own, and waits there for its turns."""

import subprocess
from collections.abc import Sequence


class Worker:
    """For each line "work count" that it reads, the process prints the work's CPU seconds."""

    def __init__(self, name: str, command: Sequence[object]) -> None:
        self.name = name
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def cost(self, work: str, count: int) -> float:
        """Of doing the work once, from doing it that many times."""
        assert self.process.stdin
        assert self.process.stdout
        print(work, count, file=self.process.stdin, flush=True)
        if answer := self.process.stdout.readline():
            return float(answer) / count
        raise RuntimeError(f"the process for {self.name} ended; its error is above")

    def stop(self) -> None:
        self.process.communicate()

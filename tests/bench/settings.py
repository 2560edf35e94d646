"""What every section is given."""

from dataclasses import dataclass
from pathlib import Path

from bench.meters import Meter


@dataclass(frozen=True)
class Settings:
    library: str
    released: str  # the last release's library
    folder: Path  # empty, and removed after the section
    rows: int
    rounds: int
    meter: Meter

    @property
    def turns(self) -> int:
        """How often each contender does a piece of work: three times in a round, or only once."""
        return self.rounds * 3 if self.rounds > 1 else 1

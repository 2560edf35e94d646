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
    turns: int  # how often each contender does a piece of work, in all the rounds
    meter: Meter

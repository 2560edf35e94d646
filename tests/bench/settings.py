"""What every subject is given."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    library: str
    folder: Path  # empty, and removed after the subject
    rows: int
    rounds: int

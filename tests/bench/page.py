"""Putting a run's tables into docs/performance.md, whose other text stays as it is."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/performance.md"
# A table of figures has spaces around the dashes of its rule. The page's other tables have none.
TABLE = re.compile(r"^\|.*\n\| --- \|.*(?:\n\|.*)*", re.MULTILINE)


def paste(text: str, heading: str, report: str) -> str:
    """The report's tables take the places of those under the heading, in order."""
    before, heading, rest = text.partition(f"\n{heading}\n")
    section, following, after = rest.partition("\n## ")
    tables = TABLE.findall(report)
    if len(TABLE.findall(section)) != len(tables):
        raise RuntimeError(f"{PAGE} must have {len(tables)} tables under this heading")
    return before + heading + TABLE.sub(lambda _: tables.pop(0), section) + following + after

"""Results as tables for people, and as JSON and CSV for programs."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from .database import Table

CELL_WIDTH = 60

# These are there to be read whole. Any other long cell is cut; --json has it all.
UNCUT = {"summary", "problem", "remedy", "reason", "path", "id", "row_key", "session", "turn"}

AMOUNTS = {"cost": ".15g", "estimated_cost": ".6f"}

# A spreadsheet runs text that starts like this, even in quotes, unless an apostrophe comes first.
# Text that starts with an apostrophe gets one too, so that a program can always take one off.
FORMULA = re.compile(r"['\t\r\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20]")


def printable(text: str) -> str:
    """Stored text must not move the cursor, or pass for another row."""
    return "".join(
        c.encode("unicode_escape").decode()
        if unicodedata.category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        else c
        for c in text
    )


def width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )


def cell(value: Any, column: str) -> str:
    if value is None:
        return "-"
    if isinstance(value, bytes):
        text = f"x'{value.hex()}'"
    elif isinstance(value, list):
        text = ", ".join(map(str, value))
    else:
        text = format(value, AMOUNTS[column]) if column in AMOUNTS else str(value)
    if column not in UNCUT and len(text) > CELL_WIDTH:
        text = text[: CELL_WIDTH - 3] + "..."
    return printable(text)


def table_of(records: list[dict[str, Any]]) -> Table:
    columns = list(dict.fromkeys(key for record in records for key in record))
    return Table(columns, [tuple(map(record.get, columns)) for record in records])


def table_lines(table: Table, colours: Mapping[str, str] = {}) -> list[str]:
    """`colours` has a terminal's codes for some of the columns."""
    cells = [list(map(cell, row, table.columns)) for row in table.rows]
    widths = [max(map(width, column)) for column in zip(table.columns, *cells, strict=True)]
    numeric = [
        all(isinstance(row[i], int | float | None) for row in table.rows)
        and any(row[i] is not None for row in table.rows)
        for i in range(len(widths))
    ]

    def line(texts: Iterable[str]) -> str:
        padded = []
        for text, column, room, to_right in zip(texts, table.columns, widths, numeric, strict=True):
            gap = " " * (room - width(text))
            shown = f"\x1b[{colours[column]}m{text}\x1b[0m" if text and column in colours else text
            padded.append(gap + shown if to_right else shown + gap)
        return "  ".join(padded).rstrip()

    return [line(table.columns), line("-" * room for room in widths), *map(line, cells)]


def summary_lines(summary: dict[str, Any]) -> list[str]:
    """A line for each member that says something, and a table for each list of objects."""
    lines, tables = [], []
    for name, value in summary.items():
        label = name.replace("_", " ")
        if isinstance(value, list) and value and isinstance(value[0], dict):
            tables += ["", f"{label}:", *table_lines(table_of(value))]
        elif value is not None and value != []:
            shown = "yes" if value is True else cell(value, "summary")
            lines.append(f"{label}: {shown}")
    return lines + tables


def as_text(result: Table | dict[str, Any], if_empty: str) -> str:
    if isinstance(result, Table):
        return "\n".join(table_lines(result)) if result.rows else if_empty
    return "\n".join(summary_lines(result))


def json_value(value: Any) -> Any:
    """JSON has neither BLOBs nor infinity."""
    if isinstance(value, dict):
        return {key: json_value(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(json_value, value))
    if isinstance(value, bytes):
        return {"blob": value.hex()}
    if isinstance(value, float) and math.isinf(value):
        return {"real": str(value)}
    return value


def as_json(result: Table | dict[str, Any] | str) -> str:
    return json.dumps(
        json_value(result.records() if isinstance(result, Table) else result), indent=2
    )


def csv_field(value: Any, on_terminal: bool) -> str:
    """Only text is quoted, which tells NULL from '' and 7 from '7'. Before 3.12 `csv` cannot."""
    if value is None:
        return ""
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    if not isinstance(value, str):
        return str(value)
    text = f"'{value}" if FORMULA.match(value) else value
    return '"' + (printable(text) if on_terminal else text).replace('"', '""') + '"'


def as_csv(table: Table, on_terminal: bool) -> str:
    rows = ([csv_field(value, on_terminal) for value in row] for row in table.rows)
    return "\n".join(map(",".join, [table.columns, *rows]))

"""A diff for the eye: its totals, then its conflicts, then old and new values."""

from collections import Counter
from os.path import commonprefix
from typing import Any

from .database import Diff, Table
from .output import summary_lines, table_lines, table_of

VALUE_WIDTH = 40
LEAD = 10  # how much of a long value is shown before the place where it differs
COLOURS = {"old": "31", "new": "32", "problem": "33"}

Cell = dict[str, Any]


def rows_changed(cells: list[Cell]) -> Counter[tuple[str, str, str]]:
    """By table, column and op. A row that was inserted or deleted counts once, under `*`."""
    counted = {
        (c["table_name"], c["column_name"] if c["op"] == "update" else "*", c["op"], c["row_key"])
        for c in cells
    }
    return Counter(each[:3] for each in counted)


def totals(cells: list[Cell]) -> Table:
    rows = [(*group, count) for group, count in sorted(rows_changed(cells).items())]
    return Table(["table", "column", "op", "rows"], rows)


def literal(value: Any) -> str:
    """As SQL has it, so that a change from 7 to '7', or from NULL to '', can be seen."""
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    return "NULL" if value is None else str(value)


def old_and_new(cell: Cell) -> list[str]:
    if cell["op"] == "update" and cell["old_value"] is None and cell["new_value"] is None:
        return ["(hidden)"] * 2  # masked or erased
    old, new = (
        "(hidden)" if cell.get("masked") else literal(cell[side])
        for side in ("old_value", "new_value")
    )
    texts = ["" if cell["op"] == "insert" else old, "" if cell["op"] == "delete" else new]
    shared = len(commonprefix(texts))  # noqa: RUF071, as these are not paths
    if max(map(len, texts)) > VALUE_WIDTH and shared > 2 * LEAD:
        texts = ["..." + text[shared - LEAD :] for text in texts]
    return [text if len(text) <= VALUE_WIDTH else text[: VALUE_WIDTH - 3] + "..." for text in texts]


def values(cells: list[Cell], with_who: bool) -> Table:
    columns = ["table", "key", "op", "column", "old", "new", "who"][: None if with_who else -1]
    rows = [
        (c["table_name"], c["row_key"], c["op"], c["column_name"], *old_and_new(c), c["who"])
        for c in cells
    ]
    return Table(columns, [row[: len(columns)] for row in rows])


def diff_text(diff: Diff, limit: int, in_colour: bool) -> str:
    """Shows `limit` conflicts and as many values, or all if that is 0."""

    def section(title: str, table: Table, total: int) -> list[str]:
        if not total:
            return []
        heading = f"\x1b[1m{title}:\x1b[0m" if in_colour else f"{title}:"
        lines = [heading, *table_lines(table, COLOURS if in_colour else {})]
        if total > len(table.rows):
            lines.append(f"... and {total - len(table.rows)} more; -n 0 lists all")
        return lines

    cells, first = diff.cells.records(), slice(limit or None)
    sums = totals(cells)
    sections = [
        section("totals", sums, len(sums.rows)),
        section(diff.conflicts_title, table_of(diff.conflicts[first]), len(diff.conflicts)),
        section("values", values(cells[first], diff.summary is None), len(cells)),
        summary_lines(diff.summary or {}),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)

"""The memory that it takes to start tracking a large table."""

import json
import shutil
from contextlib import closing

from bench import child, orders
from bench.report import show_bytes, table
from bench.settings import Settings


def run(settings: Settings) -> str:
    rows = settings.rows * 10
    original, copy = settings.folder / "original.db", settings.folder / "copy.db"
    with closing(orders.create(original)) as db:
        db.execute(orders.FILL, (1, rows))
    lines = []
    for temp_store in ("DEFAULT", "MEMORY"):
        shutil.copyfile(original, copy)
        pragma = f"PRAGMA temp_store = {temp_store}"
        result = child.run(settings.library, copy, pragma, "SELECT behalf_track('orders')")
        if json.loads(result["rows"][0][0])["rows"] != rows:
            raise RuntimeError(f"behalf_track gives {result['rows']} for {rows} rows")
        size = f"{rows:,} rows, {show_bytes(original.stat().st_size)}"
        lines.append([size, temp_store, f"{result['seconds']:.1f} s", show_bytes(result["peak"])])
    return table(["Table", "`temp_store`", "CPU time", "Peak RSS"], lines)

"""The memory that it takes to start tracking a large table."""

import json
import random
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from bench import orders
from bench.report import MB, table, verdict
from bench.settings import Settings

LIMIT = 64 * MB
CHILD = Path(__file__).with_name("memory_child.py")


def run(settings: Settings) -> str:
    rows = settings.rows * 10
    original, copy = settings.folder / "original.db", settings.folder / "copy.db"
    with closing(orders.create(original)) as db:
        orders.write_batch(db, orders.INSERT, orders.new_rows(rows, random.Random(3)))
    lines = []
    for temp_store in ("DEFAULT", "MEMORY"):
        shutil.copyfile(original, copy)
        command = [sys.executable, "-I", str(CHILD), settings.library, str(copy), temp_store]
        result = json.loads(subprocess.check_output(command))
        if result["rows"] != rows:
            raise RuntimeError(f"behalf_track recorded {result['rows']} rows, not {rows}")
        sizes = (f"{result[figure] / MB:.1f} MB" for figure in ("before", "peak"))
        seconds = f"{result['seconds']:.1f} s"
        lines.append([temp_store, seconds, *sizes, verdict(result["peak"] < LIMIT)])
    return (
        f"`behalf_track` on a table of {rows:,} rows ({original.stat().st_size / MB:.0f} MB), in a "
        "process of its own. The resident size includes Python's.\n\n"
    ) + table(
        ["`temp_store`", "CPU time", "RSS before", "peak RSS", f"under {LIMIT // MB} MB"], lines
    )

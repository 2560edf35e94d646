"""The process that memory.py measures. Its arguments: LIBRARY FILE TEMP_STORE."""

import json
import sqlite3
import sys
import time
from pathlib import Path


def peak_rss() -> int:
    """In bytes. getrusage would report the parent's peak, which survives exec."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def main(library: str, path: str, temp_store: str) -> None:
    db = sqlite3.connect(path, isolation_level=None)
    db.execute(f"PRAGMA temp_store = {temp_store}")
    db.enable_load_extension(True)
    db.load_extension(library)
    before, start = peak_rss(), time.process_time()
    [(summary,)] = db.execute("SELECT behalf_track('orders')").fetchall()
    db.close()
    seconds, rows = time.process_time() - start, json.loads(summary)["rows"]
    print(json.dumps({"rows": rows, "seconds": seconds, "before": before, "peak": peak_rss()}))


if __name__ == "__main__":
    main(*sys.argv[1:])

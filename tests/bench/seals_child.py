"""The process that seals.py measures. Its arguments: LIBRARY FILE SQL."""

import json
import sqlite3
import sys
import time
from pathlib import Path

USED_BYTES = """
SELECT (page_count - freelist_count) * page_size
FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""


def main(library: str, path: str, sql: str) -> None:
    db = sqlite3.connect(path, isolation_level=None)
    db.enable_load_extension(True)
    db.load_extension(library)
    start = time.process_time()
    rows = db.execute(sql).fetchall()
    seconds = time.process_time() - start
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
    [(used,)] = db.execute(USED_BYTES).fetchall()
    db.close()
    print(json.dumps({"rows": rows, "seconds": seconds, "peak": peak, "used": used}))


if __name__ == "__main__":
    main(*sys.argv[1:])

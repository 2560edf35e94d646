"""A statement in a process of its own, so that its peak memory can be told."""

import json
import sqlite3
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

USED_BYTES = """
SELECT (page_count - freelist_count) * page_size
FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""


def peak_rss() -> int:
    """In bytes. getrusage would report the parent's peak, which survives exec."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024


def run(library: str, path: Path, *statements: str) -> Any:
    """Gives the last statement's rows, the CPU seconds, the peak and the file's bytes in use."""
    return json.loads(
        subprocess.check_output([sys.executable, "-I", __file__, library, path, *statements])
    )


def main(library: str, path: str, *statements: str) -> None:
    db = sqlite3.connect(path, isolation_level=None)
    db.enable_load_extension(True)
    db.load_extension(library)
    start = time.process_time()
    *_, rows = (db.execute(sql).fetchall() for sql in statements)
    seconds, peak = time.process_time() - start, peak_rss()
    [(used,)] = db.execute(USED_BYTES).fetchall()
    db.close()
    print(json.dumps({"rows": rows, "seconds": seconds, "peak": peak, "used": used}))


if __name__ == "__main__":
    main(*sys.argv[1:])

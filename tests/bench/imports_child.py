"""The process that imports.py measures. Its arguments: CONTENDER LIBRARY FILE SOURCE."""

import json
import sqlite3
import sys
import time
from pathlib import Path

from bench import plain_importer
from bench.child import peak_rss

# Some of what a reader needs from each line. The paths of one call share one parse.
EXTRACT = """
INSERT INTO nowhere SELECT NULL
WHERE json_extract(CAST(? AS TEXT), '$.type', '$.uuid', '$.parentUuid', '$.timestamp',
  '$.message.id', '$.message.usage', '$.message.content', '$.payload') IS NULL
"""


def parse_with_sqlite(db: sqlite3.Connection, folder: Path) -> None:
    """The least that an importer built on SQLite's JSON functions must do."""
    db.executescript("CREATE TABLE nowhere (nothing_at_all); BEGIN")
    for path in folder.rglob("*.jsonl"):
        with path.open("rb") as lines:
            db.executemany(EXTRACT, zip(lines))


def main(contender: str, library: str, path: str, source: str) -> None:
    db = sqlite3.connect(path, isolation_level=None)
    db.enable_load_extension(True)
    db.load_extension(library)
    start = time.process_time()
    if contender == "behalf":
        db.execute("""SELECT behalf_import(?, '{"cause":"alice"}')""", [source]).fetchall()
    elif contender == "plain":
        plain_importer.run(db, Path(source))
    else:
        parse_with_sqlite(db, Path(source))
    db.close()
    print(json.dumps({"seconds": time.process_time() - start, "peak": peak_rss()}))


if __name__ == "__main__":
    main(*sys.argv[1:])

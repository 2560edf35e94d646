"""The speed and memory of sealing, checking and pruning, and what seals cost in space."""

import hashlib
import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path
from statistics import median

from bench import child, orders
from bench.report import cpu_seconds, show_bytes, table
from bench.settings import Settings

CALLS = {
    "`behalf_seal`": "SELECT behalf_seal()",
    "`behalf_check(digest)`": "SELECT * FROM behalf_check((SELECT max(digest) FROM behalf_seals))",
    "`behalf_prune`": "SELECT behalf_prune('2999-01-01')",
}


def connect(settings: Settings, path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None) if path.exists() else orders.create(path)
    db.enable_load_extension(True)
    db.load_extension(settings.library)
    return db


def write_history(settings: Settings, path: Path, changes: int) -> None:
    """Half are inserts of 9 columns, and half are updates of 2."""
    rng, rows = random.Random(5), changes // 2
    with closing(connect(settings, path)) as db:
        db.execute("SELECT behalf_track('orders')").fetchall()
        orders.write_batch(db, orders.INSERT, orders.new_rows(rows, rng))
        orders.write_batch(db, orders.UPDATE, orders.random_updates(rows, rows, rng))


def hash_chain_seconds(path: Path) -> float:
    """The peer: the chain that an app would write for itself, with no way to erase."""

    def chain() -> None:
        digest = b""
        for row in db.execute("SELECT * FROM behalf_log ORDER BY seq"):
            digest = hashlib.sha256(digest + repr(row).encode()).digest()

    with closing(sqlite3.connect(path)) as db:
        return cpu_seconds(chain)


def whole_history(settings: Settings, path: Path, changes: int) -> list[list[str]]:
    peer, lines = hash_chain_seconds(path), []
    for name, sql in CALLS.items():
        result = child.run(settings.library, path, sql)
        if "check" in name and result["rows"]:
            raise RuntimeError(f"behalf_check found {result['rows']}")
        if "prune" in name and json.loads(result["rows"][0][0])["last_seq"] != changes:
            raise RuntimeError(f"behalf_prune gives {result['rows']} for {changes} changes")
        rate = changes / result["seconds"]
        lines.append(
            [
                name,
                f"{changes:,}",
                f"{rate:,.0f}",
                f"{result['seconds'] / peer:.2f}",
                show_bytes(result["peak"]),
                f"{result['used'] / changes:.1f}",
            ]
        )
    return lines


def next_seal_seconds(settings: Settings, path: Path) -> float:
    """The time to seal 100 more changes."""
    rng, samples = random.Random(6), []
    with closing(connect(settings, path)) as db:
        for _ in range(settings.rounds + 1):
            orders.write_batch(db, orders.UPDATE, orders.random_updates(100, 100, rng))
            samples.append(cpu_seconds(lambda: db.execute("SELECT behalf_seal()").fetchall()))
    return median(samples[1:])


def run(settings: Settings) -> str:
    whole, small = [], []
    for changes in (settings.rows, settings.rows * 10):
        path = settings.folder / f"{changes}.db"
        write_history(settings, path, changes)
        whole += whole_history(settings, path, changes)
        small.append([f"{changes:,}", f"{next_seal_seconds(settings, path) * 1000:.2f} ms"])
    heading = ["Call", "Changes", "Changes a second", "Time over the peer's", "Peak RSS"]
    first = table([*heading, "File bytes a change, after"], whole)
    return f"{first}\n\n{table(['Changes sealed before', 'Time to seal 100 more'], small)}"

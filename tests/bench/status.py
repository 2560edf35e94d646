"""What keep-status adds to a save, and whether listing a session's tasks slows with the table."""

import json
import random
import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from bench import orders
from bench.contenders import Behalf
from bench.orders import Parameters
from bench.report import cpu_seconds, ratios, table, verdict, with_spread
from bench.settings import Settings

LIMIT = 1.15
CONTENT = "customer, email, item, quantity, price, note"
# As an ORM writes it: every column, changed or not. Its parameters are those of orders.INSERT.
SAVE = """
UPDATE orders SET customer = ?2, email = ?3, item = ?4, quantity = ?5, price = ?6, state = ?7,
  note = ?8, placed_at = ?9
WHERE id = ?1
"""
QUANTITY = 4  # its place among those parameters
# The files take turns this often, so that a busy moment on the machine falls on all of them.
SAVES_PER_TURN = 500

LIST_TASKS = "SELECT * FROM behalf_tasks WHERE session = ?"
TASKS_PER_SESSION = 20
LISTINGS = 1000


class Kept(Behalf):
    name = "kept"

    def __init__(self, path: Path, settings: Settings) -> None:
        super().__init__(path, settings)
        options = json.dumps(self.prepare_options())
        self.db.execute(
            "SELECT behalf_keep('orders', 'state', ?, ?)", (CONTENT, options)
        ).fetchall()

    def prepare_options(self) -> dict[str, str]:
        return {}

    def verify(self, changes: int) -> None:
        """Also that nothing was held back, and that a stale save would have been."""
        super().verify(changes)
        self.expect("SELECT count(*) FROM behalf_kept", 0)
        self.db.execute("UPDATE orders SET note = 'stale', state = 'paid' WHERE id = 1")
        self.expect("SELECT count(*) FROM behalf_kept", 1)


class KeptWithStatuses(Kept):
    name = "kept, with status definitions"
    STATES = ("new", *orders.STATES)

    def prepare_options(self) -> dict[str, str]:
        self.db.execute("CREATE TABLE states (name TEXT PRIMARY KEY)")
        self.db.executemany("INSERT INTO states VALUES (?)", ((name,) for name in self.STATES))
        return {"statuses": "states"}


def random_saves(count: int, rows: list[list[object]], rng: random.Random) -> list[Parameters]:
    """Parameters for SAVE. Each changes the quantity of one of `rows`, there too."""
    saves: list[Parameters] = []
    for row in rng.choices(rows, k=count):
        row[QUANTITY] = rng.getrandbits(40)
        saves.append(tuple(row))
    return saves


def save_in_batch(db: sqlite3.Connection, saves: Sequence[Parameters]) -> None:
    orders.write_batch(db, SAVE, saves)


def commit_each(db: sqlite3.Connection, saves: Sequence[Parameters]) -> None:
    db.executemany(SAVE, saves)


def time_saves(
    files: Sequence[Behalf],
    write: Callable[[sqlite3.Connection, Sequence[Parameters]], None],
    saves: Sequence[Parameters],
) -> list[float]:
    """The CPU time of a save in each file. In each turn another goes first."""
    seconds = [0.0] * len(files)
    for turn, first in enumerate(range(0, len(saves), SAVES_PER_TURN)):
        some = saves[first : first + SAVES_PER_TURN]
        for offset in range(len(files)):
            index = (turn + offset) % len(files)
            seconds[index] += cpu_seconds(partial(write, files[index].db, some))
    return [total / len(saves) for total in seconds]


def measure_saves(settings: Settings) -> str:
    rng = random.Random(4)
    rows = [list(row) for row in orders.new_rows(settings.rows // 10, rng)]
    files = [
        kind(settings.folder / f"{kind.__name__}.db", settings)
        for kind in (Behalf, Kept, KeptWithStatuses)
    ]
    for file in files:
        orders.write_batch(file.db, orders.INSERT, rows)
    workloads = (
        (f"{SAVES_PER_TURN} saves a commit", save_in_batch, settings.rows // 10),
        ("a commit per save", commit_each, settings.rows // 20),
    )
    lines = []
    for name, write, count in workloads:
        rounds = [
            time_saves(files, write, random_saves(count, rows, rng)) for _ in range(settings.rounds)
        ]
        tracked, *others = zip(*rounds, strict=True)
        for file, kept in zip(files[1:], others, strict=True):
            costs = ratios(kept, tracked)
            baseline = f"{median(tracked) * 1e6:.1f} µs"
            lines.append(
                [name, file.name, baseline, with_spread(costs), verdict(median(costs) <= LIMIT)]
            )
    for file in files:
        file.verify(len(rows) + settings.rounds * sum(count for _, _, count in workloads))
        file.remove()
    return (
        f"A save that names all 8 columns of a random one of {len(rows):,} rows, changes one, and "
        "holds nothing back. The ratio is its CPU time under `behalf_keep` over that on a table "
        f"that is only tracked: the median of {settings.rounds} interleaved rounds (least to "
        "greatest).\n\n"
    ) + table(["Workload", "Table", "only tracked", "ratio", f"at most {LIMIT}"], lines)


def make_tasks(settings: Settings, sessions: Sequence[str]) -> sqlite3.Connection:
    """Every session has as many tasks, far apart in the table, so only the table's size varies."""
    db = sqlite3.connect(settings.folder / f"tasks-{len(sessions)}.db", isolation_level=None)
    db.enable_load_extension(True)
    db.load_extension(settings.library)
    db.execute("""SELECT behalf_init('{"tasks": true}')""").fetchall()
    tasks = (
        (f"task-{number:09}", f"Task {number}", session)
        for number, session in enumerate(list(sessions) * TASKS_PER_SESSION)
    )
    orders.write_batch(db, "INSERT INTO behalf_tasks (id, title, session) VALUES (?, ?, ?)", tasks)
    return db


def list_tasks(db: sqlite3.Connection, sessions: Sequence[str]) -> None:
    for session in sessions:
        found = len(db.execute(LIST_TASKS, (session,)).fetchall())
        if found != TASKS_PER_SESSION:
            raise RuntimeError(f"session {session} has {found} tasks, not {TASKS_PER_SESSION}")


def index_searched(db: sqlite3.Connection) -> str:
    [(*_, plan)] = db.execute(f"EXPLAIN QUERY PLAN {LIST_TASKS}", ("",))
    index = re.match(r"SEARCH .* INDEX (\S+) \(session=", plan)
    return f"`{index[1]}`" if index else f"**none**: {plan}"


def measure_listing(settings: Settings) -> str:
    rng = random.Random(5)
    few, many = (
        [orders.new_uuid(rng) for _ in range(size // TASKS_PER_SESSION)]
        for size in (settings.rows // 10, settings.rows * 10)
    )
    small: list[float] = []
    large: list[float] = []
    with (
        closing(make_tasks(settings, few)) as small_db,
        closing(make_tasks(settings, many)) as large_db,
    ):
        for _ in range(settings.rounds):
            for db, sessions, samples in ((small_db, few, small), (large_db, many, large)):
                asked = rng.choices(sessions, k=LISTINGS)
                samples.append(cpu_seconds(partial(list_tasks, db, asked)) / LISTINGS)
        index = index_searched(large_db)
    times = (f"{median(seconds) * 1e6:,.0f} µs" for seconds in (small, large))
    sizes = (f"among {len(sessions) * TASKS_PER_SESSION:,}" for sessions in (few, many))
    return (
        f"CPU time to list the {TASKS_PER_SESSION} tasks of one random session in `behalf_tasks`: "
        f"the median of {settings.rounds} interleaved rounds of {LISTINGS:,} sessions (least to "
        "greatest).\n\n"
    ) + table(
        [*sizes, "ratio", "index in the query plan"],
        [[*times, with_spread(ratios(large, small)), index]],
    )


def run(settings: Settings) -> str:
    return f"{measure_saves(settings)}\n\n{measure_listing(settings)}"

"""What a conversation costs: as it grows, beside the OpenAI Agents SDK, and along a lineage."""

import asyncio
import json
import random
import sqlite3
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any, Protocol

from agents import SQLiteSession

from bench.report import cpu_seconds, ratios, table, verdict, with_spread
from bench.settings import Settings

SESSION = "7b0e6f0c-3f5d-4c53-9d0a-1c2f8e4b6a17"
WORDS = ("refund", "the", "order", "was", "shipped", "on", "Monday", "please", "check", "invoice")
SHORT = 100
WINDOW = 50
REPEATS = 100
GROWTH_LIMIT = 1.5

# An item of a model's input, as the SDK types it: one of many dictionaries.
Item = Any
# By operation, then by what is compared: seconds for one operation, in each round.
Samples = dict[str, dict[str, list[float]]]


def new_samples() -> Samples:
    return defaultdict(lambda: defaultdict(list))


def microseconds(seconds: Sequence[float]) -> str:
    return f"{median(seconds) * 1e6:,.1f} µs"


def make_items(count: int) -> list[Item]:
    """Short prompts and longer replies, by turns."""
    rng = random.Random(3)
    shapes = (("user", 15), ("assistant", 80))
    return [
        {"role": role, "content": " ".join(rng.choices(WORDS, k=words))}
        for role, words in (shapes[index % 2] for index in range(count))
    ]


class Conversation:
    """A file with one session. Like SQLiteSession's, it is in WAL mode with default synchronous."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self.path = path
        self.db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self.db.enable_load_extension(True)
        self.db.load_extension(settings.library)
        self.db.executescript(f"""
            PRAGMA journal_mode = WAL;
            SELECT behalf_actor('alice', 'human', 'Alice');
            SELECT behalf_as('alice');
            SELECT behalf_session('{SESSION}');
        """)

    def value(self, sql: str, *parameters: object) -> Any:
        return self.db.execute(sql, parameters).fetchall()[0][0]

    def append(self, items: Sequence[Item]) -> None:
        """Outside a transaction, each is a commit."""
        for item in items:
            self.value("SELECT behalf_message(?, ?, ?)", SESSION, item["role"], item["content"])

    def fill(self, items: Sequence[Item]) -> None:
        self.db.execute("BEGIN")
        self.append(items)
        self.db.execute("COMMIT")

    def read(self, last: int | None) -> list[Item]:
        options = json.dumps({} if last is None else {"last": last})
        items: list[Item] = json.loads(self.value("SELECT behalf_context(?, ?)", SESSION, options))
        return items

    def expect_rows(self, count: int, sql: str, *parameters: object) -> None:
        """Fails on any other number of rows: work that is skipped looks fast."""
        found = len(self.db.execute(sql, parameters).fetchall())
        if found != count:
            raise RuntimeError(f"{sql} gives {found} rows, not {count}")

    def checkpoint(self) -> None:
        self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def remove(self) -> None:
        self.db.close()
        self.path.unlink()


def growth(settings: Settings) -> str:
    """The short conversation is made anew for each round, so that it stays short."""
    items = make_items(settings.rows)

    def ask(rows: int, sql: str, conversation: Conversation) -> None:
        for _ in range(REPEATS):
            conversation.expect_rows(rows, sql, SESSION)

    operations: dict[str, Callable[[Conversation], None]] = {
        "the tip": partial(ask, 1, "SELECT 1 WHERE behalf_tip(?) IS NOT NULL"),
        f"the last {WINDOW} messages": partial(
            ask, WINDOW, f"SELECT * FROM behalf_transcript(?, {WINDOW})"
        ),
        "append and commit": lambda conversation: conversation.append(items[:REPEATS]),
    }
    samples = new_samples()
    long = Conversation(settings.folder / "long.db", settings)
    long.fill(items)
    for _ in range(settings.rounds):
        short = Conversation(settings.folder / "short.db", settings)
        short.fill(items[:SHORT])
        # Statements are prepared on first use, which is not to count against the new file.
        short.value("SELECT behalf_tip(?1) FROM behalf_transcript(?1, 1)", SESSION)
        for name, operation in operations.items():
            for length, conversation in (("short", short), ("long", long)):
                conversation.checkpoint()
                samples[name][length].append(
                    cpu_seconds(partial(operation, conversation)) / REPEATS
                )
        short.remove()
    long.remove()

    lines = []
    for name, figures in samples.items():
        ratio = ratios(figures["long"], figures["short"])
        times = map(microseconds, figures.values())
        lines.append([name, *times, with_spread(ratio), verdict(median(ratio) <= GROWTH_LIMIT)])
    heading = [f"at message {length:,}" for length in (SHORT, settings.rows)]
    return (
        f"CPU time of one operation, from {REPEATS} in a row. Each length has its own file.\n\n"
    ) + table(["Operation", *heading, "ratio", f"within {GROWTH_LIMIT}"], lines)


class Store(Protocol):
    """The part of the SDK's session interface that is measured."""

    async def add_items(self, items: list[Item]) -> None: ...
    async def get_items(self, limit: int | None = None) -> list[Item]: ...


class Direct(Conversation):
    """Blocks the event loop for the length of each call."""

    async def add_items(self, items: list[Item]) -> None:
        self.append(items)

    async def get_items(self, limit: int | None = None) -> list[Item]:
        return self.read(limit)


class Threaded(Conversation):
    """Hands each call to a worker thread, as SQLiteSession does."""

    async def add_items(self, items: list[Item]) -> None:
        await asyncio.to_thread(self.append, items)

    async def get_items(self, limit: int | None = None) -> list[Item]:
        return await asyncio.to_thread(self.read, limit)


def package_session(path: Path, settings: Settings) -> Any:
    """The `BehalfSession` of this tree's Python package, with the library that is measured."""
    if (package := str(Path(__file__).parents[2] / "ext/python")) not in sys.path:
        sys.path.insert(0, package)
    vars(import_module("sqlite_behalf._library"))["FOLDER"] = (
        Path(settings.library).resolve().parent
    )
    Conversation(path, settings).db.close()
    return import_module("sqlite_behalf.agents").BehalfSession(SESSION, path)


async def converse(store: Store, items: list[Item]) -> dict[str, float]:
    """CPU seconds for one of each operation, over all threads."""
    start = time.process_time()
    for item in items:
        await store.add_items([item])
    seconds = {"append and commit": (time.process_time() - start) / len(items)}

    for name, limit in ((f"read the last {WINDOW}", WINDOW), (f"read all {len(items):,}", None)):
        start = time.process_time()
        for _ in range(REPEATS):
            found = await store.get_items(limit)
        seconds[name] = (time.process_time() - start) / REPEATS
        if found != items[-(limit or len(items)) :]:
            raise RuntimeError(f"{type(store).__name__} does not give back what it was given")

    appending, _, reading = seconds.values()
    seconds["append all, then read all once"] = appending * len(items) + reading
    return seconds


def beside_the_sdk(settings: Settings) -> str:
    """In each round all start on new files, and another goes first."""
    items = make_items(max(SHORT, settings.rows // 100))
    samples = new_samples()
    for round_number in range(settings.rounds):
        peer = SQLiteSession(SESSION, settings.folder / f"peer{round_number}.db")
        direct = Direct(settings.folder / "direct.db", settings)
        threaded = Threaded(settings.folder / "threaded.db", settings)
        session = package_session(settings.folder / f"session{round_number}.db", settings)
        stores: list[tuple[str, Store]] = [
            ("peer", peer),
            ("direct", direct),
            ("thread", threaded),
            ("session", session),
        ]
        first = round_number % len(stores)
        for who, store in stores[first:] + stores[:first]:
            for name, seconds in asyncio.run(converse(store, items)).items():
                samples[name][who].append(seconds)
        synchronous = ("OFF", "NORMAL", "FULL", "EXTRA")[direct.value("PRAGMA synchronous")]
        peer.close()
        session.close()
        direct.remove()
        threaded.remove()

    lines = []
    for name, figures in samples.items():
        line = [name, microseconds(figures["peer"])]
        for who in ("direct", "thread", "session"):
            ratio = ratios(figures[who], figures["peer"])
            line += [with_spread(ratio), verdict(median(ratio) <= 1)]
        lines.append(line)
    return (
        f"The same {len(items):,} text messages, a commit each, in WAL mode with synchronous "
        f"{synchronous}, beside `SQLiteSession` of openai-agents {version('openai-agents')}. Both "
        "take and return Python dictionaries. The peer stores each as JSON and updates its "
        "session's time, and its figures include a lock and a hand-over to a worker thread for "
        "every call. behalf mints an id, checks its rules, records the sender, moves the tip and "
        "reads with `behalf_context`; it is called directly, and through the same hand-over. "
        "`BehalfSession` stores JSON and has a worker thread, like the peer. The figures are "
        "multiples of the peer's CPU time, which leaves out waiting for the disk.\n\n"
    ) + table(
        [
            "Operation",
            "peer",
            *("behalf, directly", "as fast"),
            *("behalf, in a thread", "as fast"),
            *("`BehalfSession`", "as fast"),
        ],
        lines,
    )


def make_chain(settings: Settings, length: int) -> tuple[Conversation, dict[str, str]]:
    """Each turn retries the one before. Also returns the turn that each walk starts from."""
    chain = Conversation(settings.folder / f"chain{length}.db", settings)
    chain.db.execute("BEGIN")
    first = last = chain.value("SELECT behalf_turn(?)", SESSION)
    chain.append(make_items(1))
    for _ in range(length - 1):
        chain.value("SELECT behalf_settle(?, 'failed')", last)
        last = chain.value("SELECT behalf_retry(?)", last)
    chain.db.execute("COMMIT")
    chain.checkpoint()
    return chain, {"behalf_ancestors": last, "behalf_descendants": first}


def lineage(settings: Settings) -> str:
    lengths = (settings.rows // 10, settings.rows)
    chains = {length: make_chain(settings, length) for length in lengths}
    samples = new_samples()
    for _ in range(settings.rounds):
        for length, (chain, starts) in chains.items():
            for walk, start in starts.items():
                sql = f"SELECT * FROM {walk}('turn', ?)"
                seconds = cpu_seconds(partial(chain.expect_rows, length - 1, sql, start))
                samples[walk][str(length)].append(seconds / (length - 1))
    for chain, _starts in chains.values():
        chain.remove()

    lines = []
    for walk, figures in samples.items():
        short, long = figures.values()
        times = map(microseconds, (short, long))
        lines.append([f"`{walk}`", *times, with_spread(ratios(long, short))])
    return "CPU time for each turn, in a walk from end to end of a chain of retries.\n\n" + table(
        ["Walk", *(f"{length:,} turns" for length in lengths), "ratio"], lines
    )


def run(settings: Settings) -> str:
    spread = f"Figures are the median of {settings.rounds} interleaved rounds (least to greatest)."
    return "\n\n".join([spread, growth(settings), beside_the_sdk(settings), lineage(settings)])

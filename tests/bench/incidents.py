"""What a diff and an undo cost in a short log and in a long one, and a tool call in a write."""

import json
import time
from collections.abc import Callable
from functools import partial
from statistics import median

from bench import orders
from bench.compare import at_most, take_turns
from bench.contenders import SESSION, Behalf
from bench.growth import FLAT_SLACK
from bench.lookups import Log
from bench.report import ratios, table
from bench.settings import Settings
from bench.shapes import NARROW
from bench.workloads import Workloads
from bench.writes import COMMITS, SCOPES

LONGER = 100  # the long log has so many times --rows
CHANGES_PER_CALL = 50
# The incident's tool calls, by turn. Each turn's second call declares nothing but its id.
CALLS = {"first": ("call 1", "call 2"), "second": ("call 3", "call 4")}
CHANGES = CHANGES_PER_CALL * sum(map(len, CALLS.values()))
# The most that a call may multiply a write's time by. Timing is no more exact than this.
NOISE = 1.05

ASK = """
SELECT behalf_message('incident', 'assistant', json_array(
  json_object('type', 'tool_use', 'id', ?, 'name', 'reprice', 'input', json_object())))
"""
SPAN = """
SELECT json_object('since', min(created_at), 'until', max(created_at))
FROM behalf_effects('session', 'incident')
"""


class Incident(Log):
    """Midway, one session spoils the prices of rows that are spread over the whole table."""

    def __init__(self, settings: Settings, changes: int) -> None:
        super().__init__(settings, changes)
        self.name = f"{changes:,} changes"
        # An undo must find out what later undos took back, so the log ends with one.
        # It also makes the tables in which undos are kept, which a rollback would drop again.
        self.call("undo", "matching", json.dumps({"turn": self.turns[-1]}))

    def write_midway(self) -> int:
        keys = iter(range(1, self.rows + 1, self.rows // CHANGES))
        time.sleep(0.002)  # so that no other change shares a millisecond with the incident
        self.call("session", "incident")
        for turn, calls in CALLS.items():
            self.call("turn", "incident", json.dumps({"id": turn}))
            places: list[dict[str, str]] = [{"session": "incident", "turn": turn}, {}]
            for call, place in zip(calls, places, strict=True):
                self.value(ASK, call)
                self.call("as", "system", "alice", json.dumps({"tool_call": call, **place}))
                spoilt = [(next(keys),) for _ in range(CHANGES_PER_CALL)]
                orders.write_batch(self.db, "UPDATE orders SET price = -1 WHERE id = ?", spoilt)
                self.call("end")
            self.call("settle", turn)
        time.sleep(0.002)
        return CHANGES

    def cost(self, sql: str, changes: int) -> float:
        """The query counts changes. Its first run also prepares our statements, and is left out."""
        for _ in range(2):
            self.db.execute("BEGIN")
            cost = self.settings.meter(partial(self.expect, sql, changes))
            self.db.execute("ROLLBACK")
        return cost


# Each has a name, a number of changes, and a way to get its filter.
EXTENTS: tuple[tuple[str, int, Callable[[Incident], str]], ...] = (
    ("a session", CHANGES, lambda _: '{"session": "incident"}'),
    ("a turn", CHANGES // len(CALLS), lambda _: '{"turn": "first"}'),
    ("a call", CHANGES_PER_CALL, lambda _: '{"tool_call": "call 2"}'),
    ("a span of time", CHANGES, lambda log: log.value(SPAN)),
)
WORK = {
    "Diff": "SELECT count(*) FROM behalf_diff('{}')",
    "Undo": "SELECT json_extract(behalf_undo('matching', '{}'), '$.changes')",
}


def cost_in(work: str, changes: int, filter_of: Callable[[Incident], str], log: Incident) -> float:
    return log.cost(WORK[work].format(filter_of(log)), changes)


def among_changes(settings: Settings) -> str:
    logs = [Incident(settings, settings.rows * times) for times in (1, LONGER)]
    lines = []
    for work in WORK:
        for extent, changes, filter_of in EXTENTS:
            name = f"{work} of {extent}"
            job = partial(cost_in, work, changes, filter_of)
            short, long = take_turns(settings, name, logs, job).values()
            costs = (settings.meter.show(median(each)) for each in (short, long))
            lines.append([name, f"{changes}", *costs, *at_most(ratios(long, short), FLAT_SLACK)])
    for log in logs:
        log.remove()
    sizes = (f"Among {log.name}" for log in logs)
    return table(["Work", "Matches", *sizes, "Ratio", "At most", "Holds"], lines)


class InCall(Behalf):
    """Every scope also names a tool call."""

    name = "in a call"

    def open_scope(self, turn: str) -> None:
        options = f'{{"tool_call": "call_{turn}"}}'
        self.db.execute("SELECT behalf_in(?, ?, ?)", (SESSION, turn, options)).fetchall()

    def verify(self, changes: int) -> None:
        super().verify(changes)
        self.expect("SELECT count(*) FROM behalf_changes WHERE tool_call NOTNULL", changes)


def in_a_call(settings: Settings) -> str:
    work = Workloads(settings, NARROW, [Behalf(settings), InCall(settings)])
    lines = []
    for name, make_job in (
        ("Batched inserts", work.inserts),
        ("Batched updates", work.updates),
        (COMMITS, work.commits),
        (SCOPES, partial(work.commits, new_scopes=True)),
    ):
        without, within = work.measure(name, make_job).values()
        costs = (settings.meter.show(median(each)) for each in (without, within))
        lines.append([name, *costs, *at_most(ratios(within, without), NOISE)])
    work.verify()
    return table(["Work", "With no call", "In a call", "Ratio", "At most", "Holds"], lines)


def run(settings: Settings) -> str:
    return f"{among_changes(settings)}\n\n{in_a_call(settings)}"

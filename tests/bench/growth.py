"""Whether a cost grows faster than its work: each case at two sizes."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count
from statistics import median

from bench import lookups, orders
from bench.compare import take_turns
from bench.contenders import SESSION, Behalf, Release
from bench.lookups import Log, Question
from bench.orders import FILL
from bench.report import ratios, show_bytes, table, verdict
from bench.settings import Settings

FULL_SCALE = 100_000  # the --rows at which the sizes are as written
# How much faster than it should a cost may grow, for caches and deeper B-trees.
FLAT_SLACK, LINEAR_SLACK = 2, 1.5

# Given a new file and a size, it prepares the file, and then gives a figure whenever it is asked.
Figures = Callable[[Behalf, int], Iterator[float]]


def write(file: Behalf, sql: str, times: int) -> None:
    """In one transaction. The statement's parameter counts from 1."""
    file.begin()
    for number in range(1, times + 1):
        file.db.execute(sql, (number,)).fetchall()
    file.commit()


def undo(setup: str, sql: str, file: Behalf, size: int) -> Iterator[float]:
    file.db.execute(FILL, (1, 1))
    file.db.executescript(setup)
    for turn in count():
        token = file.call("in", SESSION, f"turn {turn}")
        write(file, sql, size)
        file.call("end", token)
        cost = file.settings.meter(partial(file.call, "undo", "turn", f"turn {turn}"))
        file.expect("SELECT group_concat(quantity) FROM orders", "2")
        yield cost


COUNTED = """
CREATE TABLE lines (id INTEGER PRIMARY KEY);
CREATE TRIGGER added AFTER INSERT ON lines BEGIN UPDATE orders SET quantity = quantity + 1; END;
CREATE TRIGGER removed AFTER DELETE ON lines BEGIN UPDATE orders SET quantity = quantity - 1; END;
SELECT behalf_track('lines');
"""
TOUCH = "UPDATE orders SET quantity = ? + 2"


def put_back(rule: str, cell: str, file: Behalf, size: int) -> Iterator[float]:
    """The rule puts `state` back, after many updates of other cells."""
    file.db.execute(FILL, (1, 1))
    file.value(f"SELECT {rule}")
    write(file, TOUCH, size)
    save = f"UPDATE orders SET note = random() + ?, state = {cell}"
    while True:
        cost = file.settings.meter(partial(write, file, save, 10)) / 10
        file.expect("SELECT state FROM orders", "new")
        yield cost


def of_a_busy_row(source: str, answers: int, file: Behalf, size: int) -> Iterator[float]:
    file.db.execute(FILL, (1, 1))
    write(file, TOUCH, size)
    question = Question(source, source, answers, share=20_000)
    while True:
        yield question.cost(file, lambda: 1)


def of_a_quiet_table(file: Behalf, size: int) -> Iterator[float]:
    """All its changes came before the other table's."""
    file.db.execute("CREATE TABLE quiet (id INTEGER PRIMARY KEY)")
    file.track("quiet")
    write(file, "INSERT INTO quiet VALUES (?)", 50)
    file.db.execute(FILL, (1, size))
    question = Question("quiet", f"behalf_changes {NEWEST}", 50, share=20_000)
    while True:
        yield question.cost(file, lambda: "quiet")


def track_all(again: bool, file: Behalf, size: int) -> Iterator[float]:
    while True:
        many = Behalf(file.settings, label=f"-{size}-{again}")
        for number in range(size):
            many.db.execute(orders.definition(f"orders_{number}", orders.COLUMNS))
        first = file.settings.meter(partial(many.track, "*"))
        many.expect("SELECT count(*) FROM behalf_tables", size + 1)
        while again:
            yield file.settings.meter(partial(many.track, "*"))
        many.remove()
        yield first


def bytes_added(file: Behalf, sql: str, times: int, stored: str) -> Iterator[float]:
    """At least a page, so that there is a ratio. The query `stored` counts the writes again."""
    before = file.size()
    write(file, sql, times)
    file.expect(stored, times)
    while True:
        yield max(file.size() - before, file.value("PRAGMA page_size"))


def merges(file: Behalf, size: int) -> Iterator[float]:
    sql = f"SELECT behalf_message('{SESSION}', 'user', printf('%100d', ?), '{{\"merge\": true}}')"
    return bytes_added(file, sql, size, "SELECT (length(content) + 2) / 102 FROM behalf_messages")


def resumes(file: Behalf, size: int) -> Iterator[float]:
    file.call("session", "0")
    sql = """
        SELECT behalf_message(behalf_session(?1 || '',
          json_object('parent', (?1 - 1) || '', 'relation', 'resume')), 'user', 'Go on')
    """
    file.call("message", "0", "user", "Begin")
    return bytes_added(file, sql, size, f"SELECT count(*) - 1 FROM behalf_transcript('{size}')")


def replaces(file: Behalf, size: int) -> Iterator[float]:
    sql = "REPLACE INTO orders (id, quantity, note) VALUES (1, ?, zeroblob(1000000))"
    return bytes_added(file, sql, size, "SELECT count(*) FROM behalf_changes")


def close_calls(file: Behalf, size: int) -> Iterator[float]:
    """Each call is answered at once. With no call at all, there would be nothing to look for."""
    sql = f"""
        SELECT behalf_message('{SESSION}', 'assistant', json_array(
            json_object('type', 'tool_use', 'id', 'c' || ?1, 'name', 'ls', 'input', json('{{}}')))),
          behalf_message('{SESSION}', 'tool', 'Done', json_object('tool_call_id', 'c' || ?1))
    """
    write(file, sql, size // 2)
    file.expect("SELECT count(*) FROM behalf_tool_calls WHERE NOT open", size // 2)
    question = Question("calls", "(SELECT behalf_close_calls(?) AS n) WHERE n = 0", 1, share=20_000)
    while True:
        yield question.cost(file, lambda: SESSION)


def add_column(file: Behalf, size: int) -> Iterator[float]:
    file.db.execute(FILL, (1, size))
    for number in count():
        sql = f"ALTER TABLE orders ADD COLUMN extra_{number}"
        cost = file.settings.meter(partial(file.call, "alter", sql))
        file.expect(f"SELECT count(*) FROM behalf_columns WHERE name = 'extra_{number}'", 1)
        yield cost


def tasks(file: Behalf, size: int) -> Iterator[float]:
    file.call("init", json.dumps({"tasks": True}))
    sessions = max(size // 20, 1)
    sql = f"INSERT INTO behalf_tasks (id, title, session) VALUES (?1, 'Task', ?1 % {sessions})"
    write(file, sql, sessions * 20)
    question = Question("tasks", "behalf_tasks WHERE session = ?", 20)
    while True:
        yield question.cost(file, lambda: "0")


@cache
def log_of(settings: Settings, changes: int) -> Log:
    log = Log(settings, changes)
    log.call("keep", "orders", "state", "note")
    return log


def in_a_log(question: Question, file: Behalf, size: int) -> Iterator[float]:
    while True:
        yield question.cost_in(log_of(file.settings, size))


@dataclass(frozen=True)
class Case:
    name: str
    unit: str
    sizes: tuple[int, int]
    figures: Figures
    linear: bool = False  # or else flat
    in_bytes: bool = False
    release: bool = True  # whether the release takes no more than seconds


NEWEST = "WHERE table_name = ? ORDER BY seq DESC LIMIT 50"
AMONG_MANY = (
    *lookups.QUESTIONS,
    Question(
        "`behalf_changes` of a session",
        "behalf_changes WHERE session = ?",
        lookups.CHANGES_PER_SESSION,
        Log.random_session,
        20_000,
    ),
    Question(
        "A table's newest 50 changes", f"behalf_changes {NEWEST}", 50, lambda _: "orders", 20_000
    ),
    Question(
        "The newest 50 transitions",
        "behalf_transitions ORDER BY seq DESC LIMIT ?",
        50,
        lambda _: 50,
        20_000,
    ),
)
TURN, SAVE, ROW, TABLES = (1000, 8000), (1000, 100_000), (20_000, 200_000), (100, 400)
CASES = (
    Case(
        "Undo a turn that updates one row",
        "updates",
        TURN,
        partial(undo, "", TOUCH),
        linear=True,
        release=False,
    ),
    Case(
        "Undo a turn under a counter trigger",
        "inserts",
        TURN,
        partial(undo, COUNTED, "INSERT INTO lines VALUES (?)"),
        linear=True,
        release=False,
    ),
    Case(
        "A save that keep-status puts back",
        "updates",
        SAVE,
        partial(put_back, "behalf_keep('orders', 'state', 'note')", "'paid'"),
    ),
    Case(
        "A save that a stamp puts back",
        "updates",
        SAVE,
        partial(put_back, "behalf_stamp('orders', 'state', 'actor')", "NULL"),
    ),
    Case(
        "A save that `sticky` puts back",
        "updates",
        SAVE,
        partial(put_back, """behalf_one_id('orders', 'email', '{"sticky": "state"}')""", "NULL"),
    ),
    Case(
        "`behalf_blame` of a busy row",
        "updates",
        ROW,
        partial(of_a_busy_row, "behalf_blame('orders', ?)", 9),
    ),
    Case(
        "`behalf_why` of a busy row",
        "updates",
        ROW,
        partial(of_a_busy_row, "behalf_why('orders', ?) LIMIT 1", 1),
    ),
    Case(
        "A busy row's newest 10 changes",
        "updates",
        ROW,
        partial(of_a_busy_row, f"behalf_changes {lookups.OF_A_ROW} ORDER BY seq DESC LIMIT 10", 10),
    ),
    Case("A quiet table's newest 50 changes", "changes to another", ROW, of_a_quiet_table),
    Case(
        "`behalf_track('*')`",
        "tables",
        TABLES,
        partial(track_all, False),
        linear=True,
        release=False,
    ),
    Case(
        "`behalf_track('*')` again",
        "tables",
        TABLES,
        partial(track_all, True),
        linear=True,
        release=False,
    ),
    Case(
        "Merged messages of 100 bytes", "messages", (100, 1000), merges, linear=True, in_bytes=True
    ),
    Case("A chain of resumes", "sessions", (100, 1000), resumes, linear=True, in_bytes=True),
    Case("REPLACEs beside an unchanged 1 MB", "REPLACEs", (10, 100), replaces, in_bytes=True),
    Case("`behalf_close_calls` with nothing open", "messages", (2000, 20_000), close_calls),
    Case(
        "`behalf_alter` adds a column with no default",
        "rows",
        (50_000, 500_000),
        add_column,
        release=False,
    ),
    Case("A session's 20 tasks", "tasks", (10_000, 100_000), tasks, release=False),
    *(
        Case(each.name, "changes", (100_000, 1_000_000), partial(in_a_log, each), release=False)
        for each in AMONG_MANY
    ),
)


class Trial:
    """A case at one size, in a file of its own."""

    def __init__(self, settings: Settings, kind: type[Behalf], case: Case, size: int) -> None:
        self.name = f"{kind.name} {size}"
        self.file = kind(settings, label=f"-{size}")
        self.figures = case.figures(self.file, size)


def measure(settings: Settings, case: Case) -> list[str]:
    small = max(case.sizes[0] * settings.rows // FULL_SCALE, 1)
    growth = case.sizes[1] // case.sizes[0]
    kinds = (Behalf, Release) if case.release else (Behalf,)
    trials = [
        Trial(settings, kind, case, size) for kind in kinds for size in (small, small * growth)
    ]
    samples = list(
        take_turns(settings, case.name, trials, lambda each: next(each.figures)).values()
    )
    for trial in trials:
        trial.file.remove()
    costs = [
        (show_bytes if case.in_bytes else settings.meter.show)(median(each)) for each in samples
    ]
    ratio = median(ratios(samples[1], samples[0]))
    return [
        case.name,
        f"{small:,} and {small * growth:,} {case.unit}",
        " and ".join(costs[2:]),
        " and ".join(costs[:2]),
        f"{ratio:.1f}",
        f"linear, {growth}" if case.linear else "flat",
        verdict(ratio <= (growth * LINEAR_SLACK if case.linear else FLAT_SLACK)),
    ]


def run(settings: Settings) -> str:
    rounds = min(settings.rounds, 3)
    settings = replace(settings, rounds=rounds, turns=rounds)
    heading = ["Work", "Sizes", "Release", "This build", "Ratio", "Should be", "Holds"]
    return table(heading, (measure(settings, case) for case in CASES))

"""What a question about a row, a turn or a session costs, and an undo, beside the release."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from bench import orders
from bench.compare import beside_release, take_turns, targets_table
from bench.contenders import Behalf, Release
from bench.settings import Settings

CHANGES_PER_ROW = 5
CHANGES_PER_TURN = 100
TURNS_PER_SESSION = 4

SET_STATE = "UPDATE orders SET state = ? WHERE id BETWEEN ? AND ?"


class Log(Behalf):
    """Every row has as many changes, far apart in the log, so only the log's size varies."""

    def __init__(self, settings: Settings, changes: int) -> None:
        super().__init__(settings, label=changes)
        self.rng = random.Random(2)
        self.rows = changes // CHANGES_PER_ROW // CHANGES_PER_TURN * CHANGES_PER_TURN
        self.sessions: list[str] = []
        self.turns: list[str] = []
        self.db.execute(orders.FILL, (1, self.rows))
        further = 0
        for passes, state in enumerate(orders.STATES[: CHANGES_PER_ROW - 1]):
            if passes == CHANGES_PER_ROW // 2:
                further = self.write_midway()
            for first in range(1, self.rows + 1, CHANGES_PER_TURN):
                with self.prompted_turn():
                    self.db.execute(SET_STATE, (state, first, first + CHANGES_PER_TURN - 1))
        self.expect("SELECT max(seq) FROM behalf_changes", self.rows * CHANGES_PER_ROW + further)
        self.db.execute(
            f"CREATE VIRTUAL TABLE temp.past USING behalf_asof(orders, seq={changes // 2})"
        )
        self.checkpoint()

    def write_midway(self) -> int:
        """Puts further changes in the middle of the log, and returns how many."""
        return 0

    @contextmanager
    def prompted_turn(self) -> Iterator[str]:
        """A transaction whose writes belong to a new turn of a stored conversation."""
        self.db.execute("BEGIN")
        if len(self.turns) % TURNS_PER_SESSION == 0:
            self.sessions.append(self.call("session", orders.new_uuid(self.rng)))
        turn = self.call("turn", self.sessions[-1], json.dumps({"id": orders.new_uuid(self.rng)}))
        self.call("message", self.sessions[-1], "user", "Please move these orders along")
        self.call("in", self.sessions[-1], turn)
        yield turn
        self.call("settle", turn)
        self.db.execute("COMMIT")
        self.turns.append(turn)

    def random_row(self) -> int:
        return self.rng.randint(1, self.rows)

    def random_turn(self) -> str:
        return self.rng.choice(self.turns)

    def random_session(self) -> str:
        return self.rng.choice(self.sessions)


class ReleaseLog(Log, Release):
    pass


@dataclass(frozen=True)
class Question:
    name: str
    source: str
    answers: int
    pick: Callable[[Log], object] = Log.random_row
    share: int = 1000  # it is asked once in a turn for so many of --rows

    def cost_in(self, log: Log) -> float:
        return self.cost(log, partial(self.pick, log))

    def cost(self, log: Behalf, pick: Callable[[], object]) -> float:
        """The first answer is left out, since it also prepares the statements."""
        first, *subjects = (pick() for _ in range(log.settings.rows // self.share + 2))
        self.ask(log, [first])
        return log.settings.meter(partial(self.ask, log, subjects)) / len(subjects)

    def ask(self, log: Behalf, subjects: Sequence[object]) -> None:
        """Fails on any other number of rows: work that is skipped looks fast."""
        for subject in subjects:
            found = len(log.db.execute(f"SELECT * FROM {self.source}", (subject,)).fetchall())
            if found != self.answers:
                raise RuntimeError(f"{log.name}: {self.name} gives {found} rows for {subject}")


OF_A_ROW = "WHERE table_name = 'orders' AND row_key = ?"
CELLS_PER_ROW = len(orders.COLUMNS) + CHANGES_PER_ROW - 1
CHANGES_PER_SESSION = CHANGES_PER_TURN * TURNS_PER_SESSION
QUESTIONS = (
    Question("`behalf_why` of a row", "behalf_why('orders', ?)", 5),
    Question("`behalf_history` of a row", "behalf_history('orders', ?)", CELLS_PER_ROW),
    Question("`behalf_blame` of a row", "behalf_blame('orders', ?)", len(orders.COLUMNS)),
    Question("`behalf_asof` of a row", "past WHERE id = ?", 1, share=200),
    Question("`behalf_changes` of a row", f"behalf_changes {OF_A_ROW}", CHANGES_PER_ROW),
    Question("`behalf_cells` of a row", f"behalf_cells {OF_A_ROW}", CELLS_PER_ROW),
    Question("`behalf_graph` of a row", "(SELECT behalf_graph('orders', ?))", 1, share=10_000),
    Question(
        "`behalf_effects` of a turn", "behalf_effects('turn', ?)", CHANGES_PER_TURN, Log.random_turn
    ),
    Question(
        "`behalf_changes` of a turn",
        "behalf_changes WHERE turn = ?",
        CHANGES_PER_TURN,
        Log.random_turn,
        10_000,
    ),
    Question(
        "`behalf_effects` of a session",
        "behalf_effects('session', ?)",
        CHANGES_PER_SESSION,
        Log.random_session,
        10_000,
    ),
    Question(
        "`behalf_transcript` of a session",
        "behalf_transcript(?)",
        TURNS_PER_SESSION,
        Log.random_session,
        200,
    ),
)


def undo(log: Log) -> float:
    first = log.rng.randint(1, log.rows - CHANGES_PER_TURN + 1)
    with log.prompted_turn() as turn:
        log.db.execute(SET_STATE, ("mistaken", first, first + CHANGES_PER_TURN - 1))
    sql = f"SELECT json_extract(behalf_undo('turn', '{turn}'), '$.changes')"
    return log.settings.meter(partial(log.expect, sql, CHANGES_PER_TURN))


def run(settings: Settings) -> str:
    logs = [kind(settings, settings.rows) for kind in (ReleaseLog, Log)]
    jobs = {each.name: each.cost_in for each in QUESTIONS} | {"`behalf_undo` of a turn": undo}
    return targets_table(
        beside_release(name, take_turns(settings, name, logs, job), 1.0, settings.meter.show)
        for name, job in jobs.items()
    )

"""What tracking costs a write, and the file, beside the untracked table and the peer."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median

from bench import orders
from bench.contenders import Behalf, Contender, HistoryJson
from bench.orders import Parameters
from bench.report import MB, cpu_seconds, ratios, table, verdict, with_spread
from bench.settings import Settings

CONTENDERS = (Contender, Behalf, HistoryJson)
FILE_SIZE = "file size after all of these"

# By workload, then by contender: a figure for each round.
Samples = dict[str, dict[str, list[float]]]


@dataclass(frozen=True)
class Workload:
    name: str
    changes: int
    write: Callable[[Contender], object]


def commit_each(
    contender: Contender, updates: Sequence[Parameters], turns: Sequence[str] = ()
) -> None:
    for index, update in enumerate(updates):
        contender.db.execute("BEGIN")
        if turns:
            with contender.turn(turns[index]):
                contender.db.execute(orders.UPDATE, update)
        else:
            contender.db.execute(orders.UPDATE, update)
        contender.db.execute("COMMIT")


def make_workloads(rows: int) -> list[Workload]:
    """They run in this order on one file. Their data is made here, outside the timing."""
    rng = random.Random(1)
    commits = rows // 10
    inserts = list(orders.new_rows(rows, rng))
    updates = orders.random_updates(rows, rows, rng)
    in_one_scope = orders.random_updates(commits, rows, rng)
    in_new_scopes = orders.random_updates(commits, rows, rng)
    turns = [orders.new_uuid(rng) for _ in range(commits)]
    return [
        Workload(
            "batched inserts", rows, lambda to: orders.write_batch(to.db, orders.INSERT, inserts)
        ),
        Workload(
            "batched single-row updates",
            rows,
            lambda to: orders.write_batch(to.db, orders.UPDATE, updates),
        ),
        Workload("one bulk UPDATE", rows, lambda to: to.db.execute(orders.BULK_UPDATE)),
        Workload("a commit per write", commits, lambda to: commit_each(to, in_one_scope)),
        Workload(
            "a commit per write, each in a new scope",
            commits,
            lambda to: commit_each(to, in_new_scopes, turns),
        ),
    ]


def measure(settings: Settings, workloads: Sequence[Workload]) -> Samples:
    """The contenders take turns at each workload, and in each round another goes first."""
    samples: Samples = defaultdict(lambda: defaultdict(list))
    for round_number in range(settings.rounds):
        first = round_number % len(CONTENDERS)
        contenders = [
            kind(settings.folder / f"{kind.__name__}.db", settings)
            for kind in CONTENDERS[first:] + CONTENDERS[:first]
        ]
        for workload in workloads:
            for contender in contenders:
                contender.checkpoint()
                seconds = cpu_seconds(partial(workload.write, contender))
                samples[workload.name][contender.name].append(seconds)
        for contender in contenders:
            contender.checkpoint()
            samples[FILE_SIZE][contender.name].append(contender.path.stat().st_size)
            if round_number == 0:
                contender.verify(sum(workload.changes for workload in workloads))
            contender.remove()
    return samples


def comparison(name: str, baseline: str, samples: dict[str, list[float]]) -> list[str]:
    untracked, ours, peer = (samples[kind.name] for kind in CONTENDERS)
    return [
        name,
        baseline,
        with_spread(ratios(ours, untracked)),
        with_spread(ratios(peer, untracked)),
        with_spread(ratios(peer, ours)),
        verdict(median(ratios(peer, ours)) > 1),
    ]


def run(settings: Settings) -> str:
    workloads = make_workloads(settings.rows)
    samples = measure(settings, workloads)
    untracked = {name: median(figures[Contender.name]) for name, figures in samples.items()}
    baselines = {w.name: f"{untracked[w.name] / w.changes * 1e6:.2f} µs a row" for w in workloads}
    baselines[FILE_SIZE] = f"{untracked[FILE_SIZE] / MB:.1f} MB"
    return (
        f"{settings.rows:,} rows of 9 columns, in WAL mode with synchronous NORMAL. A batch is one "
        f"transaction of {settings.rows:,} statements; a commit per write is "
        f"{workloads[-1].changes:,} updates. Updates go to random keys. behalf records an actor, a "
        "cause, and a session and turn that are UUIDs, with `require_actor`; the peer records no "
        "attribution, except that a new scope is a new `change_group` for it. "
        "Figures are multiples of the untracked CPU time or size: the median of "
        f"{settings.rounds} interleaved rounds (least to greatest).\n\n"
    ) + table(
        ["Workload", *(kind.name for kind in CONTENDERS), "peer / behalf", "beats the peer"],
        (comparison(name, baseline, samples[name]) for name, baseline in baselines.items()),
    )

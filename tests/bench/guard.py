"""What a grant adds to a write, behalf_run to a statement, and what a large proposal takes."""

import json
from collections.abc import Callable
from functools import partial
from statistics import median

from bench import child, orders
from bench.compare import Samples, at_most, take_turns
from bench.contenders import Behalf
from bench.growth import LINEAR_SLACK
from bench.report import ratios, show_bytes, table, verdict
from bench.settings import Settings
from bench.shapes import NARROW
from bench.workloads import Workloads
from bench.writes import COMMITS, SCOPES

GRANT_LIMIT, RUN_LIMIT, MEMORY_LIMIT = 1.2, 0.0002, 64_000_000
BUDGET = 20  # that of the small turns
COLUMNS: dict[str, object] = {"ops": "insert, update", "columns": "quantity, price, state"}
GRANTS: dict[str, dict[str, object]] = {
    "`columns`": COLUMNS,
    "and `max_rows`": {**COLUMNS, "max_rows": 10**9},
    "and `where`": {**COLUMNS, "max_rows": 10**9, "where": "customer <> :cause"},
}
STATEMENTS = {
    "Reading a row": "SELECT state FROM orders WHERE id = {}",
    "Updating a row": "UPDATE orders SET quantity = quantity + 1 WHERE id = {}",
    "Inserting a row": "INSERT INTO orders (quantity) VALUES ({})",
}


class Granted(Behalf):
    def __init__(self, settings: Settings, name: str, options: dict[str, object]) -> None:
        super().__init__(settings, label=list(options))
        self.name = name
        self.call("grant", "system", "orders", json.dumps(options))


def grant_line(name: str, samples: Samples, show: Callable[[float], str]) -> list[str]:
    plain, *granted = samples.values()
    figures = [median(ratios(each, plain)) for each in granted]
    holds = verdict(round(max(figures), 2) <= GRANT_LIMIT)
    return [name, show(median(plain)), *(f"{each:.2f}" for each in figures), holds]


def under_grants(settings: Settings) -> str:
    files = [Behalf(settings), *(Granted(settings, *grant) for grant in GRANTS.items())]
    work = Workloads(settings, NARROW, files)
    lines = [
        grant_line(name, work.measure(name, make_job), settings.meter.show)
        for name, make_job in (
            ("Batched inserts", work.inserts),
            ("Batched updates", work.updates),
            ("Bulk UPDATE", work.bulk_update),
            (COMMITS, work.commits),
            (SCOPES, partial(work.commits, new_scopes=True)),
        )
    ]
    work.verify()
    for file in files:
        file.remove()
    return table(["Work", "With no grant", *GRANTS, f"At most {GRANT_LIMIT}"], lines)


def cost_of_writes(before: range, measured: range, file: Behalf) -> float:
    """The mean cost of the `measured` updates, in turns that have made those `before`."""
    update = "UPDATE orders SET quantity = quantity + 1 WHERE id = ?"
    cost = 0.0
    for _ in range(turns := file.settings.rows // 1000):
        file.begin(file.value("SELECT hex(randomblob(16))"))
        file.db.executemany(update, zip(before))
        cost += file.settings.meter(partial(file.db.executemany, update, zip(measured)))
        file.db.execute("ROLLBACK")
    return cost / turns / len(measured)


def into_a_budget(settings: Settings) -> str:
    files = [Behalf(settings), Granted(settings, "granted", {**COLUMNS, "max_rows": BUDGET})]
    for file in files:
        file.call("as", "alice")
        file.db.execute(orders.FILL, (1, BUDGET))
    first, second = range(1, BUDGET // 2 + 1), range(BUDGET // 2 + 1, BUDGET + 1)
    lines = []
    for name, before, measured in (
        ("The first half of the budget", range(0), first),
        ("The second half", first, second),
        ("The same rows again, once it is spent", range(1, BUDGET + 1), second),
    ):
        job = partial(cost_of_writes, before, measured)
        plain, granted = take_turns(settings, name, files, job).values()
        judged = at_most(ratios(granted, plain), GRANT_LIMIT)
        lines.append([name, settings.meter.show(median(plain)), *judged])
    for file in files:
        file.remove()
    return table(["Updates", "With no grant", "Ratio", "At most", "Holds"], lines)


class Way:
    def __init__(self, name: str, send: Callable[[str], object]) -> None:
        self.name, self.send = name, send

    def cost(self, file: Behalf, pattern: str) -> float:
        """No text is repeated, so each way has to compile each statement, as a model's would."""
        texts = [pattern.format(key) for key in range(1, file.settings.rows // 500 + 1)]
        texts = [f"{text} /* {file.value('SELECT random()')} */" for text in texts]
        file.begin()
        cost = file.settings.meter(lambda: list(map(self.send, texts)))
        file.commit()
        return cost / len(texts)


def through_run(settings: Settings) -> str:
    file = Granted(settings, "granted", GRANTS["and `where`"] | {"where": "quantity > 0"})
    file.db.execute(orders.FILL, (1, settings.rows // 100))
    ways = [
        Way("plain", lambda sql: file.db.execute(sql).fetchall()),
        Way("run", partial(file.call, "run")),
    ]
    lines = []
    for name, pattern in STATEMENTS.items():
        job = partial(Way.cost, file=file, pattern=pattern)
        plain, screened = map(median, take_turns(settings, name, ways, job).values())
        costs = (settings.meter.show(each) for each in (plain, screened, screened - plain))
        lines.append([name, *costs, verdict(screened - plain < RUN_LIMIT)])
    file.remove()
    return table(["Statement", "Plain", "Through `behalf_run`", "Added", "Under 0.2 ms"], lines)


def proposal(settings: Settings, sql: str, rows: int) -> tuple[float, int]:
    """The CPU time and the peak of a process that proposes and approves."""
    file = Granted(settings, "granted", {})
    file.db.execute(orders.FILL, (1, rows))
    file.db.close()
    result = child.run(
        settings.library,
        file.path,
        "SELECT behalf_as('system', 'alice')",
        "SELECT behalf_run('{}', '{{\"propose\": true}}')".format(sql.replace("'", "''")),
        "SELECT behalf_as('alice')",
        "SELECT json_extract(behalf_approve(1), '$.changes')",
    )
    file.path.unlink()
    if result["rows"] != [[rows]]:
        raise RuntimeError(f"the approval gives {result['rows']} for {rows} rows")
    return result["seconds"], result["peak"]


def proposals(settings: Settings) -> str:
    few, many = settings.rows // 100, settings.rows // 10
    others = ", ".join(list(orders.COLUMNS)[1:])
    lines = []
    for name, sql in (
        ("Updates", "UPDATE orders SET state = 'held', quantity = 0"),
        ("Inserts", f"INSERT INTO orders ({others}) SELECT {others} FROM orders"),
        ("Deletes", "DELETE FROM orders"),
    ):
        runs = [[proposal(settings, sql, n) for _ in range(settings.rounds)] for n in (few, many)]
        short, long = (median(seconds for seconds, _ in each) for each in runs)
        peak = max(peak for _, peak in runs[1])
        holds = verdict(long / short <= LINEAR_SLACK * many / few and peak < MEMORY_LIMIT)
        times = map(settings.meter.show, (short, long))
        lines.append([name, *times, f"{long / short:.1f}", show_bytes(peak), holds])
    heads = ["Proposed and approved", f"{few:,} rows", f"{many:,} rows", "Ratio", "Peak RSS"]
    return table([*heads, "Linear, under 64 MB"], lines)


def run(settings: Settings) -> str:
    parts = (under_grants, into_a_budget, through_run, proposals)
    return "\n\n".join(part(settings) for part in parts)

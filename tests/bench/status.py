"""What keep-status adds to a whole-row save that holds nothing back."""

from functools import partial
from statistics import median

from bench import orders
from bench.contenders import Behalf
from bench.report import ratios, table, with_spread
from bench.settings import Settings
from bench.shapes import NARROW
from bench.workloads import Workloads


class Kept(Behalf):
    name = "kept"
    CONTENT = "customer, email, item, quantity, price, note"
    KEEPING = "{}"

    def track(self, table: str) -> None:
        super().track(table)
        self.call("keep", table, "state", self.CONTENT, self.KEEPING)

    def verify(self, changes: int) -> None:
        """Also that nothing was held back, and that a stale save would have been."""
        super().verify(changes)
        self.expect("SELECT count(*) FROM behalf_kept", 0)
        self.db.execute("UPDATE orders SET note = 'stale', state = 'paid' WHERE id = 1")
        self.expect("SELECT count(*) FROM behalf_kept", 1)


class KeptWithStatuses(Kept):
    name = "kept, with status definitions"
    KEEPING = '{"statuses": "states"}'

    def set_up(self) -> None:
        super().set_up()
        self.db.execute("CREATE TABLE states (name TEXT PRIMARY KEY)")
        self.db.executemany("INSERT INTO states VALUES (?)", zip(("new", *orders.STATES)))


def run(settings: Settings) -> str:
    files = [kind(settings) for kind in (Behalf, Kept, KeptWithStatuses)]
    work = Workloads(settings, NARROW, files)
    work.measure("inserts", work.inserts)
    lines = []
    for name, make_job in (
        ("Batched saves", work.saves),
        ("A commit per save", partial(work.commits, NARROW.save())),
    ):
        samples = work.measure(name, make_job)
        tracked = samples[Behalf.name]
        for file in files[1:]:
            multiple = with_spread(ratios(samples[file.name], tracked))
            lines.append([name, file.name, settings.meter.show(median(tracked)), multiple])
    work.verify()
    return table(["Work", "Table", "Only tracked", "Multiple"], lines)

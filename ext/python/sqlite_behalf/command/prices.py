"""Fills behalf_prices from the data that comes with genai-prices. Nothing is fetched.

That package finds a model by patterns, which plain SQL cannot match. So the table gets rows for the
names that the file's requests have, exactly as they are spelt there.
"""

from argparse import Namespace
from collections.abc import Iterator
from datetime import date, datetime, time, timezone
from importlib.metadata import PackageNotFoundError, version
from typing import TYPE_CHECKING, Any

from .database import Database, Failure, Summary

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

PACKAGE = "genai-prices"
RATES = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok")

MODELS = "SELECT DISTINCT model FROM behalf_requests WHERE typeof(model) = 'text' ORDER BY model"
UNPRICED = f"SELECT * FROM ({MODELS}) WHERE model NOT IN (SELECT model FROM behalf_prices)"
INSTALL = "pip install 'sqlite-behalf[prices]', on Python 3.11 or later"
IS_OURS = f"coalesce(source, '') GLOB '{PACKAGE} *'"
HAS_OWN = f"SELECT count(*) FROM behalf_prices WHERE model = ? AND NOT {IS_OURS}"
ADD = f"""INSERT INTO behalf_prices (model, source, since, time_of_day, min_tokens, per_request,
  {", ".join(RATES)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""


def periods(model: "ModelInfo") -> Iterator[datetime]:
    """Each date on which the model's prices may change, at each time of day at which they may."""
    from genai_prices.types import StartDateConstraint, TimeOfDateConstraint

    dates, clock = {date.min}, {time()}
    for price in model.prices if isinstance(model.prices, list) else ():
        if isinstance(limit := price.constraint, StartDateConstraint):
            dates.add(limit.start_date)
        elif isinstance(limit, TimeOfDateConstraint):
            for edge in (limit.start_time, limit.end_time):
                zoned = datetime.combine(date(2000, 1, 1), edge, edge.tzinfo or timezone.utc)
                clock.add(zoned.astimezone(timezone.utc).time())
    return (datetime.combine(day, at, timezone.utc) for day in dates for at in clock)


def tiers(price: "ModelPrice") -> Iterator[tuple[Any, ...]]:
    """For each tier, its `min_tokens`, its `per_request` and its RATES."""
    from genai_prices.types import TieredPrices

    def rate(of: Any, tokens: int) -> float | None:
        if isinstance(of, TieredPrices):
            of = [of.base, *(tier.price for tier in of.tiers if tokens > tier.start)][-1]
        return None if of is None else float(of)

    listed = [getattr(price, name) for name in ("requests_kcount", *RATES)]
    if all(each is None for each in listed) and any(vars(price).values()):
        return  # It is sold by the hour or the page, so tokens say nothing of its cost.
    starts = {t.start + 1 for each in listed if isinstance(each, TieredPrices) for t in each.tiers}
    for tokens in {0, *starts}:
        requests, read, written, *cached = (rate(each, tokens) for each in listed)
        yield tokens, (requests or 0) / 1000, read or 0, written or 0, *cached


def rows_of(name: str) -> list[tuple[Any, ...]]:
    from genai_prices import Usage, calc_price

    try:
        model = calc_price(Usage(), name).model
    except LookupError:
        return []
    return [
        (start.date().isoformat(), start.time().isoformat("seconds"), *tier)
        for start in periods(model)
        for tier in tiers(model.get_prices(start))
    ]


def fill(db: Database, args: Namespace) -> Summary:
    db.require_schema()
    try:
        return store(db, db.table(MODELS).rows if db.has("behalf_requests") else [])
    except PackageNotFoundError:
        raise Failure(f"behalf: prices needs the package {PACKAGE}; {INSTALL}") from None


def fill_new(db: Database) -> list[str]:
    """After an import, prices the new models of a file that has list prices. Returns remarks."""
    has_ours = f"SELECT count(*) FROM behalf_prices WHERE {IS_OURS}"
    if db.has("behalf_prices") and db.value(has_ours) and (models := db.table(UNPRICED).rows):
        try:
            store(db, models)
        except PackageNotFoundError:
            return [f"some models have no price; {INSTALL}, and run behalf prices"]
    return []


def store(db: Database, models: list[tuple[Any, ...]]) -> Summary:
    source = f"{PACKAGE} {version(PACKAGE)}"
    found = {name: rows_of(name) for (name,) in models}  # Slow, so before the lock is taken.
    summary: Summary = {"source": source, "priced": [], "kept": [], "unknown": []}
    with db.transaction("BEGIN IMMEDIATE"):
        db.value("""SELECT behalf_init('{"prices":true}')""")
        for name, rows in found.items():
            outcome = "kept" if db.value(HAS_OWN, name) else "priced" if rows else "unknown"
            summary[outcome].append(name)
            if outcome == "priced":
                db.table("DELETE FROM behalf_prices WHERE model = ?", name)
                for row in rows:
                    db.table(ADD, name, source, *row)
    return summary

"""`behalf prices`, against the calculation of genai-prices itself."""

import json
import re
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from importlib.metadata import PackageNotFoundError

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data import providers

from sqlite_behalf.command.main import main

COUNTS = "input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens"
ADD = f"INSERT INTO behalf_requests (session, model, created_at, {COUNTS}) VALUES ('s1'{', ?' * 7})"
SONNET = "claude-sonnet-4-5-20250929"


@pytest.fixture
def run(path, notes, capsys):
    def run(command, *arguments):
        assert main([command, str(path), "--json", *arguments]) == 0
        out, error = capsys.readouterr()
        return json.loads(out), error

    return run


def missing(name):
    raise PackageNotFoundError(name)


def their_price(model, time, fresh, output, read, written, for_an_hour):
    usage = Usage(
        input_tokens=fresh + read + written,
        output_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=written,
        cache_write_1h_tokens=for_an_hour,
    )
    when = datetime.fromisoformat(time)
    return float(calc_price(usage, model, genai_request_timestamp=when).total_price)


def edges_of(model):
    """Requests on both sides of each date, time of day and tier at which a price changes."""
    listed = model.prices if isinstance(model.prices, list) else [model]
    limits = [getattr(price, "constraint", None) for price in listed]
    days = {"2024-01-02", *(str(each.start_date) for each in limits if hasattr(each, "start_date"))}
    clock = {"00:00:00"}
    for each in (each for each in limits if hasattr(each, "start_time")):
        clock |= {f"{each.start_time:%T}", f"{each.end_time:%T}"}
    rates = [rate for price in listed for rate in vars(price.prices).values()]
    starts = {tier.start for rate in rates for tier in getattr(rate, "tiers", ())}
    for edge in (datetime.fromisoformat(f"{day} {at}") for day in days for at in clock):
        for time in (edge, edge - timedelta(seconds=1)):
            for size in {1000, *starts, *(start + 1 for start in starts)}:
                yield model.id, str(time), size - 900, 70, 600, 300, 110


def test_estimates_agree_with_the_package_at_every_edge(run, notes, path):
    models = [model for each in providers if each.model_match for model in each.models]
    notes.script("BEGIN")
    notes.db.executemany(ADD, (request for model in models for request in edges_of(model)))
    notes.db.commit()
    summary, _ = run("prices")
    assert len(summary["priced"]) > 400
    assert "whisper-1" in summary["unknown"]  # It is sold by the hour.
    with closing(sqlite3.connect(path)) as plain:
        sql = f"SELECT estimated_cost, model, created_at, {COUNTS} FROM behalf_usage"
        for estimate, *request in plain.execute(sql):
            known = request[0] in summary["priced"]
            assert estimate == (pytest.approx(their_price(*request)) if known else None), request


def test_a_second_run_renews_its_own_rows_and_keeps_the_users(run, notes):
    for model in (SONNET, "gpt-4o", "it's ours"):
        notes.rows(ADD, model, "2026-01-31", 1000, 0, 0, 0, 0)
    assert "estimated_cost" not in run("usage")[0][0]
    run("prices")
    notes.script("""
        UPDATE behalf_prices SET input_mtok = 1000;
        UPDATE behalf_prices SET source = NULL WHERE model = 'gpt-4o';
    """)
    summary, _ = run("prices")
    lists = [summary[name] for name in ("priced", "kept", "unknown")]
    assert lists == [[SONNET], ["gpt-4o"], ["it's ours"]]
    sums, note = run("usage")
    assert [(row["cost"], row["estimated_cost"]) for row in sums] == [
        (None, 0.003),
        (None, 1),
        (None, None),
    ]
    assert "leaves out: 1. There is no price for it's ours; run behalf prices, or add" in note


def test_an_import_prices_its_new_models_once_the_file_has_list_prices(
    run, notes, tmp_path, monkeypatch
):
    def estimates_after(model):
        reply = {"id": model, "model": model, "content": "Hi", "usage": {"input_tokens": 10**5}}
        line = {"type": "assistant", "uuid": model, "parentUuid": None, "message": reply}
        (file := tmp_path / f"{model}.jsonl").write_text(json.dumps(line))
        note = run("import", str(file))[1]
        return dict(notes.rows("SELECT model, round(estimated_cost, 2) FROM behalf_usage")), note

    notes.script("""SELECT behalf_init('{"prices":true}')""")
    assert estimates_after(SONNET) == ({SONNET: None}, "")
    run("prices")
    notes.script("UPDATE behalf_prices SET input_mtok = 7")
    assert estimates_after("gpt-4o") == ({SONNET: 0.7, "gpt-4o": 0.25}, "")
    monkeypatch.setattr("sqlite_behalf.command.prices.version", missing)
    estimates, note = estimates_after("gpt-4o-mini")
    assert estimates["gpt-4o-mini"] is None
    assert "some models have no price; pip install" in note


def test_usage_by_month_between_two_times(run, notes, path, capsys):
    for power, time in enumerate(
        ["2026-01-31 08:59", "2026-01-31 09:00", "2026-02-01", "2026-03-01"]
    ):
        notes.rows(ADD, SONNET, time, 10**power, 0, 0, 0, 0)
    between = ("--since", "2026-01-31 10:00+01:00", "--until", "2026-02-01")
    sums, _ = run("usage", "--by", "month", *between)
    assert [(row["month"], row["input_tokens"]) for row in sums] == [
        ("2026-01", 10),
        ("2026-02", 100),
    ]
    assert main(["usage", str(path), "--until", "2026-02-30"]) == 1
    assert "2026-02-30" in capsys.readouterr().err
    assert main(["usage", str(path), "--since", "2026-01"]) == 1
    assert re.fullmatch(r'behalf: the time "2026-01" .*\+01:00\n', capsys.readouterr().err)
    with pytest.raises(SystemExit, match="2"):
        main(["usage", str(path), "--since", "2026"])
    assert "'2026' is not a time" in capsys.readouterr().err


def test_a_file_with_only_history_gets_an_empty_table(run, notes, lean):
    assert run("prices")[0]["priced"] == []
    assert notes.rows("SELECT * FROM behalf_prices") == []


def test_without_the_package_it_names_the_extra(notes, path, capsys, monkeypatch):
    monkeypatch.setattr("sqlite_behalf.command.prices.version", missing)
    assert main(["prices", str(path)]) == 1
    assert "sqlite-behalf[prices]" in capsys.readouterr().err

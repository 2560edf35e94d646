"""Times and points, as the `behalf` command takes them."""

import shutil
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from sqlite_behalf.command.times import moment


@pytest.fixture
def released(tmp_path):
    """Its change 29 is at 2026-12-25 15:34:09.970, and its last, 30, comes 15 ms later."""
    return shutil.copyfile(Path(__file__).parents[2] / "fixtures/format-1.db", tmp_path / "old.db")


@pytest.mark.parametrize(
    ("since", "until", "seqs"),
    [
        ("29", "now", [29, 30]),
        ("29", "29", [29]),
        ("2026-12-25 15:34:09.970", "2026-12-25T15:34:09.9849Z", [29]),
        ("2026-12-25 21:04:09.971+0530", "2026-12-26 UTC", [30]),
        ("2026-12-25 7:34:09.970 -08", "2026-12-25 16:35+01:00", [29, 30]),
        ("0001-01-01+14", "2026-01-01", []),
    ],
)
def test_log_takes_since_and_until(behalf, released, since, until, seqs):
    listed = behalf("log", "--since", since, "--until", until, "--json", file=released)
    assert [change["seq"] for change in listed] == seqs


def test_a_tables_log_takes_ages_and_refuses_a_bad_point(behalf):
    assert len(behalf("log", "notes", "--since", "2h", "--json")) == 3
    assert behalf("log", "notes", "--until", "2h") == "No changes.\n"
    assert "does not exist" in behalf("log", "--since", "2026-02-30", status=1)
    assert "is yet to come" in behalf("log", "--until", "1769851800", status=1)


def test_no_change_of_format_1_has_a_tool_call(behalf, released):
    assert behalf("log", "--tool-call", "c1", file=released) == "No changes.\n"


@pytest.fixture
def in_auckland(monkeypatch):
    """It is 04:00 there on 5 April 2026, a day that has 25 hours."""

    class Clock(datetime):
        @classmethod
        def now(cls, tz):
            return datetime(2026, 4, 5, 4, tzinfo=timezone(timedelta(hours=12))).astimezone(tz)

    with monkeypatch.context() as patch:
        patch.setattr("sqlite_behalf.command.times.datetime", Clock)
        patch.setenv("TZ", "NZST-12NZDT,M9.5.0,M4.1.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("typed", "utc"),
    [
        ("2h", "2026-04-04 14:00:00.000"),
        ("1h30m", "2026-04-04 14:30:00.000"),
        ("1.5 hours", "2026-04-04 14:30:00.000"),
        ("45s", "2026-04-04 15:59:15.000"),
        ("1 week 3 days ago", "2026-03-25 16:00:00.000"),
        ("today", "2026-04-04 11:00:00.000"),
        ("Yesterday", "2026-04-03 11:00:00.000"),
        ("2026-01-31 09:30 UTC", "2026-01-31 09:30 UTC"),
    ],
)
def test_a_time_as_people_type_it(in_auckland, typed, utc):
    assert moment(typed) == utc


@pytest.mark.parametrize("typed", ["", "ago", "2 months", "2h later", "9" * 400 + "d", "999999w"])
def test_what_is_no_time_is_refused(behalf, typed):
    assert f"argument before: {typed!r} is " in behalf("prune", typed, status=2)

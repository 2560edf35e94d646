"""Times as people type them. Whether a date is valid is left to the extension."""

import re
from argparse import ArgumentTypeError
from datetime import datetime, time, timedelta, timezone

FORMS = "such as 2h, 1h30m, '3 days ago', today, yesterday or '2026-01-31 09:30' (UTC)"

DAYS_BACK = {"today": 0, "yesterday": 1}
UNITS = {
    "seconds": "s|secs?|seconds?",
    "minutes": "m|mins?|minutes?",
    "hours": "h|hrs?|hours?",
    "days": "d|days?",
    "weeks": "w|weeks?",
}
AGE = re.compile(
    "".join(
        rf"(?:(?P<{unit}>\d+(?:\.\d+)?) *(?:{spellings}) *)?"
        for unit, spellings in reversed(UNITS.items())
    )
    + "(?:ago)?"
)
DATED = re.compile(
    r"(.{10})[t\s]*(?:(\d+):(\d+)(?::([\d.]+))?)?\s*(?:z|utc|(?P<sign>[+-])(\d\d):?(\d\d)?)?"
)


def moment(text: str) -> str:
    """An age, or the start of a day in the user's zone, as a time in UTC; or else the text."""
    words, now = text.strip().lower(), datetime.now(timezone.utc)
    if words in DAYS_BACK:
        day = now.astimezone().date() - timedelta(days=DAYS_BACK[words])
        then = datetime.combine(day, time()).astimezone(timezone.utc)
    elif (age := AGE.fullmatch(words)) and age.lastgroup:
        try:
            then = now - timedelta(**{unit: float(n) for unit, n in age.groupdict("0").items()})
        except OverflowError:
            raise ArgumentTypeError(f"{text!r} is too long ago; give a shorter age") from None
    elif words == "now" or re.fullmatch(r"\d[\d\W]*(t[\d\W]+)?(z|utc)?", words):
        return text
    else:
        raise ArgumentTypeError(f"{text!r} is not a time; give one {FORMS}")
    return then.replace(tzinfo=None).isoformat(" ", "milliseconds")


def for_sqlite(time: str) -> str:
    """A time that the extension has accepted, for strftime(), which knows fewer forms."""
    if not (dated := DATED.fullmatch(time.strip().lower())):
        return "now"
    date, hour, minute, second, sign, zone_hours, zone_minutes = dated.groups("00")
    zone = f"{sign}{zone_hours}:{zone_minutes}" if dated["sign"] else ""
    return f"{date} {hour:0>2}:{minute}:{second:.6}{zone}"


def instant(text: str) -> str:
    """A moment for what has no seq."""
    if text.strip().isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a time; give one {FORMS}")
    return moment(text)


def cutoff(text: str) -> str:
    """A prune is for good, and whoever types 6m for one is likely to mean months."""
    if re.fullmatch(r"[\d.]+ *m *(ago)?", text.strip().lower()):
        raise ArgumentTypeError(f"{text!r} could be minutes or months; write it as 6min or 180d")
    return moment(text)

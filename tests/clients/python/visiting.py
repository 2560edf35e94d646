"""What the tests of the Datasette plugin share: a site, its files, and reading its pages."""

import asyncio
import sys
from contextlib import closing
from pathlib import Path

from bs4 import BeautifulSoup
from datasette.app import Datasette

import sqlite_behalf
from sqlite_behalf.datasette._host import IS_1

sys.path.append(str(Path(__file__).parents[1] / "bi"))
import sample

sample.LIBRARY = sqlite_behalf.loadable_path()


class Site:
    def __init__(self, *paths, config=None, settings=None, **options):
        options["config" if IS_1 else "metadata"] = config
        options["settings"] = {"sql_time_limit_ms": 60_000, **(settings or {})}
        self.app = Datasette(list(map(str, paths)), **options)
        self.home = self.app.urls.database(next(reversed(self.app.databases)))
        asyncio.run(self.app.invoke_startup())

    def get(self, url, status=200, visitor=None, parameters=None):
        cookies = {"ds_actor": self.app.sign({"a": {"id": visitor}}, "actor")} if visitor else {}
        url = str(url).removeprefix(self.app.setting("base_url")[:-1])
        answer = asyncio.run(self.app.client.get(url, params=parameters or None, cookies=cookies))
        assert status in (None, answer.status_code), answer.text
        return answer

    def html(self, url, *arguments, **options):
        return BeautifulSoup(self.get(url, *arguments, **options).text, "html.parser")

    def page(self, name, status=200, visitor=None, **parameters):
        return self.html(f"{self.home}/-/behalf/{name}", status, visitor, parameters)

    def follow(self, html, column, text=None):
        links = html.select(f"td.col-{column} a" if column else "a")
        return self.html(next(link["href"] for link in links if text in (None, link.text)))


def texts(html, selector):
    return [element.text.strip() for element in html.select(selector)]


def cells(html, column):
    return texts(html, f"td.col-{column}")


def outline(html):
    """A line for each heading, notice and row of a page."""
    parts = html.select(".behalf-section h2, .message-warning, .message-error, tbody tr")
    return ["|".join(texts(part, "td")) or part.text for part in parts]


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def make(path, script):
    with closing(sample.connect(path)) as db:
        db.executescript(script)
    return path


def make_lean(folder):
    """Only `history`, with the app's own ids, which recur, and a table named like a page."""
    return make(
        folder / "app.db",
        """
        SELECT behalf_init('{"parts":"history"}');
        CREATE TABLE session (id PRIMARY KEY, turn, secret);
        SELECT behalf_track('session', '{"mask":"secret"}');
        SELECT behalf_as('system', NULL, '{"session":"a","turn":"1","tool_call":"c"}');
        INSERT INTO session VALUES (x'00ff', 'a', 'hush');
        SELECT behalf_as('system', NULL, '{"session":"b","turn":"1","tool_call":"c"}');
        INSERT INTO session VALUES (7, 'b', 'hush'), ('7', 'b', 'hush');
        UPDATE session SET secret = 'hushed' WHERE id = x'00ff';""",
    )


# The outline of each page of the sample shop.
ANSWERS = {
    "latest_changes": """
        11|2026-01-31 16:05:10.000||update|orders|9|||
        10|2026-01-31 09:30:42.018|Support agent for Alice|insert|behalf_tasks|T-1|chat-1|turn-2|
        9|2026-01-31 09:30:41.305|Support agent for Alice|update|orders|8|chat-1|turn-2|
        8|2026-01-31 09:30:41.305|Support agent for Alice|update|orders|7|chat-1|turn-2|
        7|2026-01-30 08:00:00.000|Bob|insert|orders|9|||
        6|2026-01-30 08:00:00.000|Alice|insert|orders|8|||
        5|2026-01-30 08:00:00.000|Alice|insert|orders|7|||
        4|2026-01-30 08:00:00.000||baseline|behalf_statuses|done|||
        3|2026-01-30 08:00:00.000||baseline|behalf_statuses|running|||
        2|2026-01-30 08:00:00.000||baseline|behalf_statuses|ready|||
        1|2026-01-30 08:00:00.000||baseline|behalf_statuses|pending|||""",
    "row?table=orders&key=9": """
        11|2026-01-31 16:05:10.000||update|state|'paid'|'shipped'|||
        7|2026-01-30 08:00:00.000|Bob|insert|id||9|||
        7|2026-01-30 08:00:00.000|Bob|insert|item||'mug'|||
        7|2026-01-30 08:00:00.000|Bob|insert|price||6.0|||
        7|2026-01-30 08:00:00.000|Bob|insert|state||'paid'|||""",
    "change?seq=11": """
        2026-01-31 16:05:10.000||update|orders|9|||||
        Cells
        update|state|'paid'|'shipped'""",
    "turn?turn=turn-1": """
        Messages
        2026-01-31 09:30:00.120|user|Alice|Refund 7 and 8, please|chat-1
        Tool calls
        Changes""",
    "session?session=chat-1": """
        Turns
        turn-1|2026-01-31 09:30:00.120|Alice|Refund 7 and 8, please|failed||
        turn-2|2026-01-31 09:30:41.305|Alice|Refund 7 and 8, please|completed|retry|turn-1
        Changes by turn
        chat-1|turn-2|Support agent for Alice|2026-01-31 09:30:41.305|3""",
    "activity_by_person": """
        alice|Alice|5|2|3
        ||1|0|0
        bob|Bob|1|1|0""",
    "activity_by_agent": "support|Support agent|3|1",
    "activity_by_day": """
        2026-01-31|4|0|3|1
        2026-01-30|3|3|0|0""",
    "usage_by_cause": "alice|Alice|2|2100|80|||0.25|1||2",
    "retry_rates": "support|Support agent|2|1|1|50.0",
    "status_flow": """
        behalf_tasks||pending|1
        orders||paid|3
        orders|paid|refunded|2
        orders|paid|shipped|1""",
}

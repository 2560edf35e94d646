"""The ready queries and the links of docs/datasette."""

import sqlite3
from contextlib import closing

import pytest
import yaml
from bs4 import BeautifulSoup
from readers import Site
from sample import MARKUP, PLUGINS, connect
from test_drivers import OBJECTS

PAGES = yaml.safe_load((PLUGINS / "pages.yml").read_text("utf-8"))


def page(site, url, **parameters):
    return BeautifulSoup(site.get(url, **parameters).text, "html.parser")


def cells(html, column):
    return [cell.text.strip() for cell in html.select(f"td.col-{column}")]


def follow(site, html, column, text=None):
    links = html.select(f"td.col-{column} a")
    return page(site, next(link["href"] for link in links if text in (None, link.text)))


@pytest.fixture(scope="module")
def site(shop):
    return Site(shop)


@pytest.fixture(scope="module")
def markup_site(markup):
    return Site(markup)


ANSWERS = {
    "latest_changes": """
        11|2026-01-31 16:05:10.000|None|update|orders|9|None|None
        10|2026-01-31 09:30:42.018|Support agent for Alice|insert|behalf_tasks|T-1|turn-2|chat-1
        9|2026-01-31 09:30:41.305|Support agent for Alice|update|orders|8|turn-2|chat-1
        8|2026-01-31 09:30:41.305|Support agent for Alice|update|orders|7|turn-2|chat-1
        7|2026-01-30 08:00:00.000|Bob|insert|orders|9|None|None
        6|2026-01-30 08:00:00.000|Alice|insert|orders|8|None|None
        5|2026-01-30 08:00:00.000|Alice|insert|orders|7|None|None
        4|2026-01-30 08:00:00.000|None|baseline|behalf_statuses|done|None|None
        3|2026-01-30 08:00:00.000|None|baseline|behalf_statuses|running|None|None
        2|2026-01-30 08:00:00.000|None|baseline|behalf_statuses|ready|None|None
        1|2026-01-30 08:00:00.000|None|baseline|behalf_statuses|pending|None|None""",
    "activity_by_person": """
        alice|Alice|5|2|3
        None|None|1|0|0
        bob|Bob|1|1|0""",
    "activity_by_agent": "support|Support agent|3|1",
    "activity_by_day": """
        2026-01-31|4|0|3|1
        2026-01-30|3|3|0|0""",
    "usage_by_cause": "alice|Alice|2|2100|80|None|None|0.25|1",
    "retry_rates": "support|Support agent|2|1|1|50.0",
    "status_flow": """
        behalf_tasks|None|pending|1
        orders|None|paid|3
        orders|paid|refunded|2
        orders|paid|shipped|1""",
    "change?seq=11": "orders|9|update|state|paid|shipped|None|None|None|11|2026-01-31 16:05:10.000",
    "row?seq=11": """
        7|2026-01-30 08:00:00.000|orders|insert|id|None|9|Bob|None|None
        7|2026-01-30 08:00:00.000|orders|insert|item|None|mug|Bob|None|None
        7|2026-01-30 08:00:00.000|orders|insert|price|None|6.0|Bob|None|None
        7|2026-01-30 08:00:00.000|orders|insert|state|None|paid|Bob|None|None
        11|2026-01-31 16:05:10.000|orders|update|state|paid|shipped|None|None|None""",
    "turn?turn=turn-1": """
        2026-01-31 09:30:00.120|user|Alice|Refund 7 and 8, please|None|None|None|chat-1""",
    "session?session=chat-1": """
        turn-1|2026-01-31 09:30:00.120|Alice|Refund 7 and 8, please|failed|None|None|0|chat-1
        turn-2|2026-01-31 09:30:41.305|Alice|Refund 7 and 8, please|completed|retry|turn-1|3|chat-1
        """,
}


def test_every_query_has_an_answer_here():
    assert [url.partition("?")[0] for url in ANSWERS] == list(PAGES["queries"])


@pytest.mark.parametrize("url", ANSWERS)
def test_query(site, url):
    name, _, parameters = url.partition("?")
    rows = site.get(f"/shop/{name}.json?{parameters}").json()["rows"]
    expected = [line.strip() for line in ANSWERS[url].strip().splitlines()]
    assert ["|".join(map(str, row)) for row in rows] == expected


@pytest.mark.parametrize("name", ["change", "row", "turn", "session"])
@pytest.mark.parametrize("given", ["", "nothing' OR 1 --"])
def test_unknown_subject_has_no_rows(site, name, given):
    answer = site.get(f"/shop/{name}.json", seq=given, turn=given, session=given).json()
    assert (answer["ok"], answer["rows"]) == (True, [])


@pytest.mark.parametrize("start", ["latest_changes", "behalf_changes", "behalf_transitions"])
def test_change_leads_to_its_turn_and_session(site, start):
    changes = page(site, f"/shop/{start}")

    turn = follow(site, changes, "turn")
    assert cells(turn, "what") == ["user", "update", "update", "insert", "assistant"]
    assert cells(turn, "content")[:2] == ["Refund 7 and 8, please", "state = 'refunded'"]

    session = follow(site, changes, "session")
    assert cells(session, "turn") == ["turn-1", "turn-2"]
    assert cells(follow(site, session, "parent_turn"), "what") == ["user"]

    assert cells(follow(site, changes, "seq", "8"), "new_value") == ["refunded"]
    assert cells(follow(site, changes, "row_key", "7"), "seq") == ["5", "5", "5", "5", "8"]


def test_turn_ids_of_the_app_stay_in_their_sessions(tmp_path):
    with closing(connect(tmp_path / "my app.db")) as db:
        db.executescript("""
            CREATE TABLE notes (id PRIMARY KEY, session, secret);
            SELECT behalf_track('notes', '{"mask":"secret"}');
            SELECT behalf_as('system', NULL, '{"session":"a","turn":"1"}');
            INSERT INTO notes VALUES (x'00ff', 'a', 'hush');
            SELECT behalf_as('system', NULL, '{"session":"b","turn":"1"}');
            INSERT INTO notes VALUES (7, 'b', 'hush'), ('7', 'b', 'hush');
        """)
    site = Site(tmp_path / "my app.db")
    home = site.app.urls.database("my app")
    changes = page(site, f"{home}/latest_changes")

    turns = [page(site, link["href"]) for link in changes.select("td.col-turn a")]
    assert [cells(turn, "seq") for turn in turns] == [["2", "3"], ["2", "3"], ["1"]]
    assert cells(turns[2], "content") == ["id = X'00FF', session = 'a', secret = (masked)"]
    assert cells(follow(site, changes, "session", "b"), "changes") == ["2"]
    rows = [page(site, link["href"]) for link in changes.select("td.col-row_key a")]
    assert [set(cells(row, "seq")) for row in rows] == [{"3"}, {"2"}, {"1"}]
    assert cells(changes, "row_key") == ["7", "7", "X'00FF'"]
    assert page(site, f"{home}/notes").select("td.col-session a") == []


def test_an_erased_value_is_not_shown_as_null(tmp_path):
    with closing(connect(tmp_path / "app.db")) as db:
        db.executescript("""
            CREATE TABLE notes (id INTEGER PRIMARY KEY, body);
            SELECT behalf_track('notes'), behalf_as('system', NULL, '{"session":"a","turn":"1"}');
            INSERT INTO notes VALUES (1, 'private');
            DELETE FROM notes;
            SELECT behalf_end(), behalf_erase('row', 1, '{"table":"notes"}');
        """)
    turn = page(Site(tmp_path / "app.db"), "/app/turn", turn="1")
    assert cells(turn, "content") == ["id = 1, body = (erased)", ""]


def test_a_message_is_not_linked_as_a_change(site):
    messages = page(site, "/shop/behalf_messages")
    assert cells(messages, "seq") == ["1", "2"]
    assert messages.select("td.col-seq a") == []


def test_internal_tables_are_hidden(site):
    assert set(PAGES["tables"]) <= set(OBJECTS)
    hidden = {table["name"]: table["hidden"] for table in site.get("/shop.json").json()["tables"]}
    assert hidden["behalf_log"]
    assert not any(hidden.get(name) for name in [*PAGES["tables"], "orders"])


def test_other_databases_are_left_alone(shop, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE t (a)")
    site = Site(shop, tmp_path / "other.db")
    assert site.get("/other.json").json()["queries"] == []
    html = page(site, "/other", sql="SELECT 'x' AS session")
    assert (cells(html, "session"), html.select("td a")) == (["x"], [])


def test_own_metadata_is_added_to_its_database_alone(shop, markup):
    site = Site(shop, markup, metadata={"databases": {"shop": {"queries": {"mine": "SELECT 1"}}}})
    names = {query["name"] for query in site.get("/shop.json").json()["queries"]}
    assert names == {"mine", *PAGES["queries"]}
    names = {query["name"] for query in site.get("/markup.json").json()["queries"]}
    assert names == set(PAGES["queries"])


def test_links_keep_a_base_url(shop):
    html = page(Site(shop, settings={"base_url": "/audit/"}), "/shop/latest_changes")
    assert html.select_one("td.col-turn a")["href"] == "/audit/shop/turn?turn=turn-2&session=chat-1"


@pytest.mark.parametrize("name", [*PAGES["queries"], *OBJECTS])
def test_text_stays_text(markup_site, name):
    given = {"seq": 1, "turn": MARKUP, "session": MARKUP} if name in PAGES["queries"] else {}
    html = page(markup_site, f"/markup/{name}", **given)
    assert html.select("blink") == []
    if name in PAGES["queries"].keys() - {"activity_by_day"}:
        assert MARKUP in [cell.text for cell in html.select("td")]


def test_links_carry_any_id(markup_site):
    site = markup_site
    changes = page(site, "/markup/behalf_changes", seq=1)
    assert cells(follow(site, changes, "turn"), "what") == ["user", "insert"]
    assert cells(follow(site, changes, "session"), "prompt") == [MARKUP]

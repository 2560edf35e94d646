"""What the plugin does to the rest of a Datasette site: its lists, settings and permissions."""

import re
import sqlite3
from contextlib import closing
from functools import partial

import pytest
from datasette.plugins import pm

from sqlite_behalf.datasette._host import IS_1
from sqlite_behalf.datasette._listing import LISTED
from visiting import ANSWERS, Site, cells, lines, sample, texts

OF_GRANTS = {"behalf_grants", "behalf_proposals", "behalf_proposed_cells"}


def test_proposals_are_listed_and_a_change_has_its_approver(notes, path):
    notes.script("""
        SELECT behalf_grant('bot', 'notes', '{"approval":true}'), behalf_as('bot');
        SELECT behalf_run('INSERT INTO notes VALUES (1, 2)'), behalf_end();
        SELECT behalf_as('ben'), behalf_approve(1), behalf_end();
    """)
    site = Site(path)
    assert set(texts(site.html(site.home), ".db-table h3 a, #views + ul a")) > OF_GRANTS
    [(seq,)] = notes.rows("SELECT seq FROM behalf_changes")
    assert cells(site.page("change", seq=seq), "approved_by") == ["ben"]


def test_internal_tables_and_views_are_hidden(shop):
    def listed(url):
        names = texts(shop.html(url), ".db-table h3 a, #views + ul a")
        return names[0], set(names)

    assert listed("/shop") == ("orders", {"orders", *LISTED} - OF_GRANTS - {"behalf_prices"})
    assert listed("/shop?_show_hidden=1")[1] > {"behalf_log", "behalf_new_event"}
    assert LISTED["behalf_cells"] in shop.get("/shop/behalf_cells").text
    reference = (sample.ROOT / "docs/reference.md").read_text("utf-8")
    assert LISTED.keys() <= set(re.findall(r"\[`(behalf_\w+)`\]", reference))


def test_other_databases_are_left_alone(shop_file, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE behalf_of (a)")
    site = Site(shop_file, tmp_path / "other.db")
    home = site.html("/other")
    assert (texts(home, ".db-table h3"), home.select(".behalf-menu")) == (["behalf_of"], [])
    site.page("diff", 404)
    html = site.html("/other" + "/-/query" * IS_1, parameters={"sql": "SELECT 'x' AS session"})
    assert (cells(html, "session"), html.select("td a")) == (["x"], [])


def test_the_users_settings_and_template_come_first(shop_file, tmp_path):
    (tmp_path / "database.html").write_text(
        '{% extends "default:database.html" %}{% block footer %}Mine{% endblock %}'
    )
    config = {"databases": {"shop": {"tables": {"behalf_heads": {"hidden": False}}}}}
    html = Site(shop_file, config=config, template_dir=str(tmp_path)).html("/shop")
    assert "behalf_heads" in texts(html, ".db-table h3")
    assert texts(html, "footer") == ["Mine"]
    assert html.select(".behalf-menu a")


def test_links_keep_a_base_url(shop_file):
    html = Site(shop_file, settings={"base_url": "/audit/"}).page("latest_changes")
    href = html.select_one("td.col-turn a")["href"]
    assert href == "/audit/shop/-/behalf/turn?turn=turn-2&session=chat-1"


@pytest.fixture
def with_canned_queries(shop_file):
    """The first release's set-up. Datasette keeps a folder's plugins for the whole process."""
    yield partial(Site, shop_file, plugins_dir=str(sample.ROOT / "docs/datasette"))
    pm.unregister(name="behalf_pages.py")


@pytest.mark.skipif(IS_1, reason="the canned queries are for 0.65")
def test_the_canned_queries_of_the_first_release_keep_their_urls(with_canned_queries):
    site = with_canned_queries()
    counts = {url: len(lines(answer)) for url, answer in ANSWERS.items() if "?" not in url}
    counts |= {"change?seq=11": 1, "row?seq=11": 5, "session?session=chat-1": 2}
    counts["turn?turn=turn-2"] = 5
    for url, count in counts.items():
        name, _, parameters = url.partition("?")
        assert len(site.get(f"/shop/{name}.json?{parameters}").json()["rows"]) == count, url
    turn = site.follow(site.html("/shop/latest_changes"), "turn")
    assert cells(turn, "what") == ["user", "update", "update", "insert", "assistant"]
    home = site.html("/shop")
    assert home.select(".behalf-menu a")
    assert {"behalf_log", "behalf_actors"} & set(texts(home, ".db-table h3 a")) == {"behalf_actors"}
    assert cells(site.page("diff", since=11), "new_value") == ["'shipped'"]


ANA = {"id": "ana"}


@pytest.mark.skipif(IS_1, reason="the canned queries are for 0.65")
def test_the_canned_queries_leave_a_table_of_any_database_closed(with_canned_queries):
    site = with_canned_queries(config={"tables": {"orders": {"allow": ANA}}})
    assert [site.get("/shop/orders", None, who).status_code for who in ("ana", "ben")] == [200, 403]


@pytest.mark.parametrize(
    "config",
    [
        {"allow": ANA},
        {"allow_sql": ANA},
        {"databases": {"app": {"allow": ANA}}},
        {"databases": {"app": {"tables": {"session": {"allow": ANA}}}}},
        {"databases": {"app": {"tables": {"behalf_cells": {"allow": ANA}}}}},
        pytest.param(
            {"tables": {"session": {"allow": ANA}}},
            marks=pytest.mark.skipif(IS_1, reason="1.0 has no tables at the top level"),
        ),
    ],
    ids=["instance", "sql", "database", "their table", "our view", "any database's table"],
)
def test_datasettes_permissions_hold(lean_file, config):
    site = Site(lean_file, config=config)
    assert site.html("/app", visitor="ana").select(".behalf-menu a")
    assert cells(site.page("diff", visitor="ana", since=4), "column_name")
    for visitor in (None, "ben"):
        site.page("diff", 403, visitor, since=4)
        assert site.html("/app", None, visitor).select(".behalf-menu") == []

"""Clicking through the Datasette pages."""

import pytest
from browsing import browse, serve
from playwright.sync_api import expect
from sample import MARKUP, make_incident, make_markup


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    files = make_incident(folder / "shop.db"), make_markup(folder / "markup.db")
    with serve(*files) as address, browse(address) as page:
        yield page


def test_from_a_diff_to_the_tool_call_and_its_turn(page):
    page.goto("/shop")
    page.get_by_role("link", name="Diff").click()
    page.get_by_label("since").fill("2h")
    page.get_by_label("actor").fill("support")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("h2")).to_have_text(["Totals", "Conflicts", "Values"])
    page.get_by_role("link", name="item").click()
    page.get_by_role("link", name="call-2").click()
    expect(page.locator("td.col-name")).to_have_text("delete_order")
    page.get_by_role("link", name="turn-3").click()
    expect(page.locator("td.col-role")).to_have_text(["user", "assistant"])


@pytest.mark.parametrize("column", ["seq", "row_key", "turn", "session", "tool_call", "actor"])
def test_text_stays_text(page, column):
    page.goto("/markup/behalf_changes?seq=1")
    page.locator(f"td.col-{column} a").click()
    expect(page.locator("td.col-who").last).to_have_text(MARKUP)
    expect(page.locator("blink")).to_have_count(0)
    assert page.title().startswith("markup")

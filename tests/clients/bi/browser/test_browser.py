"""Clicking through the Datasette pages."""

import pytest
from browsing import browse, serve
from playwright.sync_api import expect
from sample import MARKUP


@pytest.fixture(scope="module")
def page(shop, markup):
    with serve(shop, markup) as address, browse(address) as page:
        yield page


def test_from_a_change_to_its_turn_and_session(page):
    page.goto("/shop")
    page.get_by_role("link", name="Latest changes").click()
    page.get_by_role("link", name="turn-2").first.click()
    expect(page.locator("td.col-what")).to_have_text(
        ["user", "update", "update", "insert", "assistant"]
    )
    page.get_by_role("link", name="chat-1").first.click()
    expect(page.locator("td.col-state")).to_have_text(["failed", "completed"])


@pytest.mark.parametrize("column", ["seq", "row_key", "turn", "session"])
def test_text_stays_text(page, column):
    page.goto("/markup/behalf_changes?seq=1")
    expect(page.locator("td.col-who")).to_have_text(MARKUP)
    expect(page.locator("blink")).to_have_count(0)
    page.locator(f"td.col-{column} a").click()
    expect(page.locator("h1")).to_contain_text("One ")
    expect(page.locator("td.col-session").first).to_have_text(MARKUP)
    expect(page.locator("blink")).to_have_count(0)
    assert page.title().startswith("markup")

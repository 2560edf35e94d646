"""The pages that the installed package gives Datasette, with no configuration."""

import shutil
from pathlib import Path

import pytest

from sqlite_behalf.command.incident import FILTER
from sqlite_behalf.datasette._pages import PAGES
from visiting import ANSWERS, Site, cells, lines, make, outline, sample, texts


@pytest.fixture(scope="module")
def incident(tmp_path_factory):
    return Site(sample.make_incident(tmp_path_factory.mktemp("incident") / "shop.db"))


@pytest.mark.parametrize("url", ANSWERS)
def test_page(shop, url):
    assert outline(shop.page(url)) == lines(ANSWERS[url])


def test_the_usage_page_has_estimates_and_counts_what_they_leave_out(tmp_path):
    make(
        path := tmp_path / "priced.db",
        """
        SELECT behalf_init('{"prices":true}'), behalf_session('s1');
        INSERT INTO behalf_prices (model, input_mtok, output_mtok) VALUES ('large', 3, 15);
        INSERT INTO behalf_requests (session, model, input_tokens)
        VALUES ('s1', 'large', 100000), ('s1', 'large', 50000), ('s1', 'other', 7);
        """,
    )
    page = Site(path).page("usage_by_cause")
    assert (cells(page, "estimated_cost"), cells(page, "unestimated")) == (["0.45"], ["1"])


def test_a_diff_has_totals_then_conflicts_then_values(incident):
    assert outline(incident.page("diff", session="chat-2", actor="")) == lines("""
        Totals
        orders|*|delete|1|0
        orders|price|update|2|1
        Conflicts
        orders|8|price|13
        Values
        orders|7|update|price|40.0|4.0|Support agent for Alice|12
        orders|8|update|price|25.0|2.5|Support agent for Alice|13
        orders|9|delete|id|9||Support agent for Alice|14
        orders|9|delete|item|'mug'||Support agent for Alice|14
        orders|9|delete|price|6.0||Support agent for Alice|14
        orders|9|delete|state|'shipped'||Support agent for Alice|14""")


def test_the_form_has_the_members_of_the_filter_and_waits_for_them(incident):
    html = incident.page("diff")
    assert tuple(field["name"] for field in html.select(".behalf-form [name]")) == FILTER
    assert outline(html) == []


@pytest.mark.parametrize(
    ("members", "seqs"),
    [
        ("since=2h", {12, 14, 15}),
        ("since=12&until=13", {12, 13}),
        ("since=2026-01-31&until=2026-01-31 10:00&skip=orders", {10}),
        ("actor=bob&columns=price, item", {15}),
        ("cause=alice&tables=orders&key=7", {5, 8, 12}),
        ("turn=turn-3&tool_call=call-2", {14}),
        ("origin=cron", set()),
    ],
)
def test_members_narrow_a_diff(incident, members, seqs):
    assert set(map(int, cells(incident.page(f"diff?{members}"), "last_seq"))) == seqs


@pytest.mark.parametrize(
    ("url", "error"),
    [
        ("diff?actor=nobody", 'behalf_diff: actor "nobody" is unknown'),
        ("diff?since=soon", "since: 'soon' is not a time"),
        ("diff?actr=bob", '"actr" is not a parameter of this page, which takes since, until'),
        ("diff?actor=bob&actor=alice", '"actor" is given more than once'),
        ("why?table=nothing&key=1", "behalf_why: "),
        ("call?tool_call=x' OR 1 --", '"x\' OR 1 --" is unknown'),
    ],
)
def test_bad_input_shows_its_error(incident, url, error):
    html = incident.page(url, 400)
    assert error in html.select_one(".message-error").text
    assert html.select(".behalf-form")


def test_the_time_limit_holds(shop, monkeypatch):
    database = shop.app.get_database("shop")
    execute = database.execute

    def with_no_time(sql, *arguments, **options):
        # A limit below zero has passed at the first step.
        return execute(sql, *arguments, custom_time_limit=-1 if ":filter" in sql else 0, **options)

    monkeypatch.setattr(database, "execute", with_no_time)
    assert "raise Datasette's setting sql_time_limit_ms" in shop.page("diff?since=1", 400).text


def test_a_diff_is_worked_out_once(incident, monkeypatch):
    database, asked = incident.app.get_database("shop"), []
    execute = database.execute
    monkeypatch.setattr(
        database, "execute", lambda sql, *a, **k: asked.append(sql) or execute(sql, *a, **k)
    )
    incident.page("diff", session="chat-2")
    assert "".join(asked).count("behalf_diff") == 1


@pytest.mark.parametrize(("most", "total"), [(1000, "11"), (5, "more than 5")])
def test_a_cut_list_says_so_and_its_totals_are_whole(shop_file, most, total):
    site = Site(shop_file, settings={"default_page_size": 2, "max_returned_rows": most})
    assert outline(site.page("latest_changes"))[0] == f"Only the first 2 of {total} rows are shown."
    assert outline(site.page("diff", tables="orders", until=7)) == lines("""
        Totals
        orders|*|insert|3|3
        Conflicts
        Only the first 2 of 3 rows are shown.
        orders|7|state|5
        orders|8|state|6
        Values
        Only the first 2 of 12 rows are shown.
        orders|7|insert|id||7|Alice|5
        orders|7|insert|item||'kettle'|Alice|5""")


def test_a_section_opens_as_a_query(incident):
    html = incident.page("diff", actor="bob", columns="price")
    query = incident.html(html.select(".behalf-aside a")[-1]["href"])
    assert cells(query, "new_value") == ["22.5"]
    assert cells(incident.follow(query, "last_seq"), "who") == ["Bob"]


def test_from_a_diff_to_the_call_the_prompt_and_back(incident):
    diff = incident.page("diff", session="chat-2")
    assert cells(incident.follow(diff, "row_key", "8"), "who")[0] == "Bob"

    why = incident.follow(diff, "column_name", "item")
    assert cells(why, "kind")[:3] == ["change", "tool_call", "turn"]
    assert cells(incident.follow(why, None, "The row's history"), "op")[0] == "delete"

    call = incident.follow(why, "id", "call-2")
    assert (cells(call, "name"), cells(call, "input")) == (["delete_order"], ['{"id":9}'])
    assert set(cells(call, "row_key")) == {"9"}

    turn = incident.follow(call, "turn")
    assert cells(turn, "content")[0] == "Take 10% off, and drop the mug"
    assert cells(turn, "seq") == ["12", "13", "14"]  # The last named only its call.
    assert outline(incident.follow(turn, None, "This turn's diff")) == outline(diff)


@pytest.mark.parametrize("view", ["behalf_changes", "behalf_transitions"])
def test_our_views_lead_to_the_pages(shop, view):
    changes = shop.html(f"/shop/{view}")
    assert cells(shop.follow(changes, "turn"), "written")[0] == "state = 'refunded'"
    assert cells(shop.follow(changes, "seq", "8"), "new_value") == ["'refunded'"]
    assert cells(shop.follow(changes, "row_key", "7"), "seq") == ["8", "5", "5", "5", "5"]
    session = shop.follow(changes, "session")
    assert cells(shop.follow(session, "parent_turn"), "role") == ["user"]


def test_a_message_is_not_linked_as_a_change(shop):
    messages = shop.html("/shop/behalf_messages")
    assert (cells(messages, "seq"), messages.select("td.col-seq a")) == (["1", "2"], [])


def test_links_keep_recurring_ids_and_the_types_of_keys_apart(lean_file):
    site = Site(lean_file)
    changes = site.page("latest_changes")

    def behind(html, column, shown):
        pages = [site.html(link["href"]) for link in html.select(f"td.col-{column} a")]
        return ["".join(sorted(set(cells(page, shown)))) for page in pages]

    assert cells(changes, "row_key") == ["x'00ff'", "7", "7", "x'00ff'"]
    assert behind(changes, "row_key", "seq") == ["14", "3", "2", "14"]
    assert behind(changes, "turn", "seq") == ["234", "234", "234", "1"]
    assert behind(changes, "tool_call", "last_seq") == ["234", "234", "234", "1"]
    why = site.page("why", seq=1, column="turn")
    assert cells(site.follow(why, "id", "c"), "last_seq") == ["1"] * 3


def test_a_blob_in_one_of_our_views_is_shown(lean_file):
    html = Site(lean_file, settings={"truncate_cells_html": 4}).html("/app/behalf_cells?seq=1")
    assert cells(html, "new_value")[0] == "x'00..."


def test_a_forks_message_leads_to_its_parents_turn(shop_file, tmp_path):
    path = shutil.copy(shop_file, tmp_path / "shop.db")
    make(path, """SELECT behalf_session('fork', '{"parent":"chat-1","relation":"fork"}')""")
    site = Site(path)
    messages = site.html("/shop/behalf_conversations?session=fork")
    assert cells(site.follow(messages, "turn", "turn-2"), "seq") == ["8", "9", "10"]


def test_a_hidden_value_is_not_shown_as_null(lean_file, tmp_path):
    site = Site(lean_file)
    assert outline(site.page("change", seq=4))[-1] == "update|secret|(masked)|(masked)"
    assert cells(site.page("diff", since=4), "new_value") == ["(hidden)"]
    script = """
        CREATE TABLE notes (id INTEGER PRIMARY KEY, body);
        SELECT behalf_track('notes'), behalf_as('system', NULL, '{"session":"a","turn":"1"}');
        INSERT INTO notes VALUES (1, 'private');
        DELETE FROM notes;
        SELECT behalf_end(), behalf_erase('row', 1, '{"table":"notes"}')"""
    site = Site(make(tmp_path / "my app.db", script))
    assert cells(site.page("turn", turn="1"), "written") == ["id = 1, body = (erased)", ""]
    assert cells(site.page("change", seq=1), "new_value") == ["1", "(erased)"]


def test_a_lean_file_has_the_pages_of_its_parts_and_keeps_its_tables(lean_file):
    site = Site(lean_file)
    menu = texts(site.html("/app"), ".behalf-menu a")
    assert menu == ["Latest changes", "Diff", "Row history", "Why"]
    site.page("usage_by_cause", 404)
    table = site.html("/app/session")
    assert (cells(table, "turn"), table.select("td.col-turn a")) == (["b", "b", "a"], [])


def crawl(site, start, **found):
    """Adds one page of each kind that links lead to, by its name."""
    queue = [start]
    while queue:
        for link in queue.pop().select("a[href*='/-/behalf/']"):
            name, _, query = link["href"].rpartition("/behalf/")[2].partition("?")
            if name not in found and bool(query) == ("fields" in PAGES[name]):
                found[name] = site.html(link["href"])
                queue.append(found[name])
    return found


@pytest.mark.parametrize("how", ["files", "immutables"])
def test_a_file_of_format_1_has_the_pages_and_is_not_written(tmp_path, how):
    fixture = sample.ROOT / "tests/fixtures/format-1.db"
    path = Path(shutil.copy(fixture, tmp_path / "old.db"))
    path.chmod(0o444)
    site = Site(path) if how == "files" else Site(immutables=[str(path)])
    # Its first changes are pruned, and no change names a call.
    diff, call = site.page("diff", session="s1"), site.page("call", tool_call="c1")
    pages = crawl(site, site.html("/old"), diff=diff, call=call)
    assert pages.keys() == PAGES.keys()
    assert [name for name, html in pages.items() if not html.select("td")] == []
    assert path.read_bytes() == fixture.read_bytes()


@pytest.mark.usefixtures("no_extension")
@pytest.mark.filterwarnings("ignore:behalf")
def test_a_page_says_if_it_needs_an_extension_that_cannot_load(lean_file):
    site = Site(lean_file)
    assert cells(site.page("latest_changes"), "seq") == ["4", "3", "2", "1"]
    assert "this page needs the extension" in site.page("diff", 400, since=1).text


def test_text_stays_text(tmp_path):
    site = Site(sample.make_markup(tmp_path / "markup.db"))
    pages = crawl(site, site.html("/markup/behalf_changes?seq=1"))
    assert pages.keys() == PAGES.keys()
    pages["error"] = site.page("diff", 400, **{sample.MARKUP: 1}, origin=sample.MARKUP)
    for name, html in pages.items():
        assert html.select("blink") == []
        assert sample.MARKUP in html.select_one(".content").text or name == "activity_by_day"
    assert pages["error"].select_one("[name=origin]")["value"] == sample.MARKUP

"""`behalf diff`, `behalf undo` and `behalf restore`."""

import re
import subprocess
import sys
from textwrap import dedent

import pytest

from commanding import PROGRAM, pick


def test_undo_plans_refuses_and_does(behalf, notes):
    assert behalf("undo", "turn", "t1", "--dry-run").splitlines()[-3:] == [
        "seq  table  key  action  columns",
        "---  -----  ---  ------  -------",
        "  2  notes    1  update  body",
    ]
    assert "nothing was undone" in behalf("undo", "change", 1, status=1)
    assert "not a registered actor" in behalf("undo", "turn", "t1", "--as", "zoe", status=1)
    assert behalf("undo", "turn", "t1", "--as", "ben") == "undo: 1\nchanges: 1\n"
    assert notes.rows("SELECT who, origin, undoes FROM behalf_changes WHERE seq = 3") == [
        ("Ben", "command", "turn t1")
    ]
    assert notes.rows("SELECT body FROM notes") == [("draft",)]


def test_nothing_to_undo_says_why(behalf, notes):
    def nothing(why, *arguments):
        return behalf("undo", *arguments, note=f"nothing to undo: {why}")

    notes.script("""SELECT behalf_settle('t1'), behalf_turn('s1', '{"id":"t2"}')""")
    assert nothing('turn "t2" changed no tracked table', "turn", "t2") == "changes: 0\n"
    nothing("all that is left to undo is in conflict", "change", 1, "--skip-conflicts")
    undone = 'the changes of turn "t1" are already undone or cancel out'
    nothing(f"{undone}, apart from the ignored columns", "turn", "t1", "--ignore", "body")
    behalf("undo", "turn", "t1")
    nothing(undone, "turn", "t1")
    nothing(undone, "turn", "t1", "--dry-run")
    notes.script("""SELECT behalf_track('notes', '{"undo":false}')""")
    spared = 'the changes of undo "1" are all in tables that are tracked with "undo":false'
    nothing(spared, "undo", 1)


@pytest.fixture
def incident(behalf, notes):
    """In changes 8 to 16 Bot cuts prices twice and deletes Kim. Ben then corrects one price."""
    notes.script("""
        CREATE TABLE items (id INTEGER PRIMARY KEY, price, label);
        CREATE TABLE people (name TEXT PRIMARY KEY);
        CREATE TABLE bills (id INTEGER PRIMARY KEY, person REFERENCES people ON DELETE CASCADE);
        INSERT INTO items VALUES (1, 40, NULL), (2, 60, NULL), (3, 80, NULL);
        INSERT INTO people VALUES ('Kim'); INSERT INTO bills VALUES (9, 'Kim');
        SELECT behalf_track('*'), behalf_in('s1', 't2', '{"origin":"job"}');
        UPDATE items SET price = price / 2; UPDATE items SET price = price / 2, label = 'sale';
        DELETE FROM bills; DELETE FROM people; INSERT INTO items VALUES (4, 5, '');
        SELECT behalf_end(), behalf_as('ben'); UPDATE items SET price = 55 WHERE id = 2;
        SELECT behalf_end();
    """)


def test_a_diff_has_totals_then_conflicts_then_values(behalf, incident):
    assert behalf("diff", "--turn", "t2", "--skip", "bills", "-n", 3) == dedent("""\
        totals:
        table   column  op      rows
        ------  ------  ------  ----
        items   *       insert     1
        items   label   update     3
        items   price   update     3
        people  *       delete     1

        overwritten since:
        table  key  column
        -----  ---  ------
        items    2  price

        values:
        table  key  op      column  old   new     who
        -----  ---  ------  ------  ----  ------  -----------
        items    1  update  price   40    10      Bot for Ana
        items    1  update  label   NULL  'sale'  Bot for Ana
        items    2  update  price   60    15      Bot for Ana
        ... and 7 more; -n 0 lists all
    """)
    assert "more;" not in behalf("diff", "--turn", "t2", "-n", 0)
    assert len(behalf("diff", "--turn", "t2", "-n", 1, "--csv").splitlines()) == 1 + 12


@pytest.mark.parametrize(
    ("filter", "keys"),
    [
        ("--since 2h --until now --actor ben", {1, 2}),
        ("--since yesterday --until 1h", set()),
        ("--since 14 --until 15", {9, "Kim"}),
        ("--cause ana --table people --table bills", {9, "Kim"}),
        ("--session s1 --skip items,notes --skip bills", {"Kim"}),
        ("--origin job --column label", {1, 2, 3}),
        ("--table items --key 3", {3}),
    ],
)
def test_a_diff_takes_each_member_of_the_filter(behalf, incident, filter, keys):
    assert {cell["row_key"] for cell in behalf("diff", *filter.split(), "--json")} == keys


@pytest.mark.parametrize("command", ["diff", "undo"])
@pytest.mark.parametrize("flag", ["--actor", "--cause", "--table", "--column", "--turn"])
def test_an_unknown_name_in_a_filter_is_an_error(behalf, command, flag):
    assert '"zoe"' in behalf(command, flag, "zoe", status=1)
    assert behalf(command, "--since", "2h", flag, "", status=1).startswith("behalf")


def test_an_error_names_flags_and_not_the_functions_options(behalf):
    assert behalf("erase", "row", 1, status=1).endswith("; give --table\n")
    assert behalf("undo", "--skip", "notes", status=1).endswith("as with --since or --actor\n")
    both = behalf("undo", "turn", "t1", "--force", "--skip-conflicts", status=1)
    assert "--skip-conflicts and --force contradict" in both


def test_a_diff_shows_how_values_differ(behalf, notes):
    notes.script("""
        CREATE TABLE odd (a, b, c, d);
        INSERT INTO odd VALUES (7, printf('%.50c', 'x') || 'old', x'00', 'secret');
        SELECT behalf_track('odd', '{"mask":"d"}');
        UPDATE odd SET a = '7', b = replace(b, 'old', 'new'), c = char(27) || '[2J', d = 'other';
    """)
    assert [line.split()[4:6] for line in behalf("diff", "--table", "odd").splitlines()[-4:]] == [
        ["7", "'7'"],
        ["...xxxxxxxxxxold'", "...xxxxxxxxxxnew'"],
        ["x'00'", r"'\x1b[2J'"],
        ["(hidden)", "(hidden)"],
    ]


def test_a_diff_is_in_colour_only_on_a_terminal(behalf, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    plain = behalf("diff", "--turn", "t1")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    coloured = behalf("diff", "--turn", "t1")
    assert "\x1b[31m'draft'\x1b[0m  \x1b[32m'final'\x1b[0m" in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured) == plain
    monkeypatch.setenv("NO_COLOR", "1")
    assert behalf("diff", "--turn", "t1") == plain


def test_undo_of_a_filter_is_shown_and_then_done_as_one(behalf, notes, incident):
    undo = "undo", "--since", "2h", "--actor", "bot", "--column", "price"
    before = list(notes.db.iterdump())
    assert behalf(*undo, "--dry-run") == dedent("""\
        totals:
        table  column  op      rows
        -----  ------  ------  ----
        items  price   update     2

        conflicts:
        table  key  problem
        -----  ---  ---------------------------------------
        items    2  had "price" changed by Ben in change 17

        values:
        table  key  op      column  old  new
        -----  ---  ------  ------  ---  ---
        items    3  update  price   20   80
        items    1  update  price   10   40

        dry run: yes
    """)
    assert "items    2  update  price   55   60" in behalf(*undo, "--dry-run", "--force")
    assert list(behalf(*undo, "--dry-run", "--json")) == ["plan", "conflicts", "dry_run"]
    assert "nothing was undone" in behalf(*undo, status=1)
    assert list(notes.db.iterdump()) == before
    assert behalf(*undo, "--skip-conflicts", "--as", "ana", "--json")["undo"] == 1
    assert notes.rows("SELECT price, label FROM items WHERE id < 4") == [
        (40, "sale"),
        (55, "sale"),
        (80, "sale"),
    ]


@pytest.mark.parametrize(
    "action", ["DELETE FROM items WHERE id = 2", "SELECT RAISE(ROLLBACK, 'never')"]
)
def test_a_dry_run_that_a_trigger_stops_changes_nothing(behalf, path, notes, incident, action):
    notes.script(f"CREATE TRIGGER stop AFTER INSERT ON people BEGIN {action}; END")
    notes.script("SELECT behalf_repair()")
    before = list(notes.db.iterdump())
    run = subprocess.run(
        [PROGRAM, "undo", path, "--turn", "t2", "--dry-run"], capture_output=True, text=True
    )
    assert ("never" if "never" in action else "the real run would fail") in run.stderr
    assert list(notes.db.iterdump()) == before


def test_undo_takes_a_kind_and_an_id_or_a_filter(behalf, notes, incident):
    for arguments in ([], ["--force"], ["turn"], ["turn", "--since", "2h"]):
        assert "say what to undo" in behalf("undo", *arguments, status=2)
    assert "--since does not go with" in behalf("undo", "turn", "t2", "--since", "2h", status=2)
    assert "unrecognized arguments: more" in behalf("undo", "turn", "t2", "more", status=2)
    assert "the filter is empty" in behalf("undo", "--skip", "items", status=1)
    done = behalf("undo", "--session", "s1", "turn", "--skip", "items", "t2", "--json")
    assert done["changes"] == 2
    assert notes.rows("SELECT * FROM bills") == [(9, "Kim")]


def test_nothing_to_undo_says_why_of_a_filter(behalf):
    def nothing(why, *arguments):
        behalf("undo", *arguments, note=f"nothing to undo: {why}")

    nothing("no change matches, or those that do cancel out", "--actor", "ana")
    nothing('the changes of turn "t1" are all in other tables', "turn", "t1", "--skip", "notes")
    behalf("undo", "--actor", "bot")
    nothing("the matching changes are already undone or cancel out", "--actor", "bot")


def test_one_tool_call_is_shown_and_undone(behalf, notes):
    for key in (2, 3):
        notes.rows("SELECT behalf_in('s1', 't1', json_object('tool_call', ?))", f"c{key}")
        notes.script(f"INSERT INTO notes (id) VALUES ({key}); SELECT behalf_end()")
    assert {cell["row_key"] for cell in behalf("diff", "--tool-call", "c2", "--json")} == {2}
    behalf("undo", "--tool-call", "c2")
    assert notes.rows("SELECT id FROM notes ORDER BY id") == [(1,), (3,)]
    note = 'nothing to undo: the changes of call "c2" are already undone or cancel out'
    behalf("undo", "call", "c2", "--session", "s1", note=note)
    assert behalf("undo", "call", "c3") == "undo: 2\nchanges: 1\n"


def test_restore_brings_a_row_back_with_its_children(behalf, notes, incident):
    restore = "restore", "people", 7, "--key", "Kim", "--children"
    assert behalf(*restore, "--dry-run").splitlines()[3:5] == [
        "bills   *       insert     1",
        "people  *       insert     1",
    ]
    assert notes.rows("SELECT * FROM people") == []
    assert behalf(*restore, "--as", "ana") == "undo: 1\nchanges: 2\n"
    assert pick(behalf("blame", "bills", "--json"), "value", "who") == [(9, "Ana"), ("Kim", "Ana")]
    behalf(*restore, note="nothing to restore: the row is as it stood then")
    behalf("undo", "undo", 1)
    assert notes.rows("SELECT * FROM bills") == []


def test_restore_takes_a_filter_for_its_point(behalf, notes, incident):
    note = "nothing to restore: no change to the table matches, or those that do cancel out"
    behalf("restore", "people", "--actor", "ben", note=note)
    restore = "restore", "--table", "people", "--key", "Kim", "--children"
    assert behalf(*restore, "--since", "2h", "--actor", "bot") == "undo: 1\nchanges: 2\n"
    assert notes.rows("SELECT * FROM bills") == [(9, "Kim")]
    behalf("restore", "items", "--key", 1, "--actor", "bot")
    assert notes.rows("SELECT price FROM items WHERE id = 1") == [(40,)]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["--actor", "bot"], "name one table"),
        (["items", 7, "--table", "people"], "name one table"),
        (["items", "--key", 1], "give either a point, or a filter"),
        (["items", 7, "--actor", "bot"], "give either a point, or a filter"),
    ],
)
def test_a_restore_needs_one_table_and_one_point(behalf, arguments, error):
    assert error in behalf("restore", *arguments, status=2)


def test_restore_of_a_table_keeps_or_names_later_edits(behalf, notes, incident):
    refusal = behalf("restore", "items", 7, status=1)
    assert "changed by Ben" in refusal
    assert refusal.endswith("give --skip-conflicts or --force\n")
    assert "changed by Ben" in behalf("restore", "items", 7, "--dry-run")
    behalf("restore", "items", 7, "--skip-conflicts")
    assert notes.rows("SELECT price FROM items") == [(40,), (55,), (80,)]
    assert behalf("restore", "items", "yesterday", status=1).startswith("behalf_restore: ")


@pytest.mark.parametrize(("table", "rows"), [("items", 4), ("bills", 0)])
def test_restore_makes_a_dropped_table_anew(behalf, notes, incident, table, rows):
    notes.script(f"DROP TABLE {table}")
    assert f"created: {table}\n" in behalf("restore", table, "now", "--dry-run")
    assert notes.rows("SELECT * FROM sqlite_master WHERE name = ?", table) == []
    assert f"created: {table}\n" in behalf("restore", table, "now")
    assert notes.rows(f"SELECT count(*) FROM {table}") == [(rows,)]

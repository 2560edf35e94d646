"""The `behalf` command."""

import csv
import io
import json
import re
import shutil
import signal
import subprocess
import sys
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path
from textwrap import dedent

import pytest

from sqlite_behalf.command.arguments import parse
from sqlite_behalf.command.main import main
from sqlite_behalf.command.times import moment

PROGRAM = Path(sys.executable).with_name("behalf")
COMMANDS = ["track", "actor", "log", "blame", "why", "undo", "import", "usage", "check", "script"]
COMMANDS += ["repair", "seal", "erase", "prune", "diff", "restore", "review", "search", "prices"]


@pytest.fixture
def behalf(path, notes, capsys):
    """Runs a subcommand on a file where Ben wrote note 1, and Bot changed it for Ana in t1."""
    notes.script("""
        SELECT behalf_as('ben'); INSERT INTO notes VALUES (1, 'draft'); SELECT behalf_end();
        SELECT behalf_as('ana'), behalf_turn('s1', '{"id":"t1"}');
        SELECT behalf_message('s1', 'user', 'Finish it'), behalf_end();
        SELECT behalf_in('s1', 't1'); UPDATE notes SET body = 'final'; SELECT behalf_end();
        SELECT behalf_request('s1', '{"model":"small","input_tokens":5,"cost":0.1}');
        SELECT behalf_request('s1', '{"model":"small","input_tokens":5000000000,"cost":0.2}');
    """)

    def run(command, *arguments, status=0, file=path, note=None):
        try:
            assert main([command, str(file), *map(str, arguments)]) == status
        except SystemExit as exit:
            if exit.code != status:
                raise
        out, error = capsys.readouterr()
        assert error == f"behalf: {note}\n" if note else not (out and error)
        return json.loads(out) if "--json" in arguments and out else out or error

    return run


def pick(records, *names):
    return [tuple(record[name] for name in names) for record in records]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_has_help_and_needs_a_file(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: behalf {command} [-h] [--json" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="2"):
        main([command])


RELEASED_FLAGS = {
    "track db": "json dry-run require-actor no-require-actor mask=x exclude=x skip=x as=x",
    "log db": "json limit=1 actor=x cause=x session=x turn=x",
    "undo db turn t1": "json dry-run skip-conflicts force session=x ignore=x as=x",
    "import db path": "json cause=x format=x as=x",
    "usage db": "json by=day",
}


@pytest.mark.parametrize("line", RELEASED_FLAGS)
def test_each_abbreviation_of_the_first_release_means_what_it_did(line):
    def meaning(*words):
        return {**vars(parse([*line.split(), *words])), "parser": None}

    flags = [f"--{each}".split("=") for each in RELEASED_FLAGS[line].split()]
    for flag, *value in flags:
        expected = meaning(flag, *value)
        for short in (flag[:length] for length in range(3, len(flag))):
            if sum(other.startswith(short) for other, *_ in flags) == 1:
                assert meaning(short, *value) == expected, short


@pytest.mark.parametrize(
    ("line", "skip", "skip_conflicts"),
    [
        ("--skip db turn t1", None, True),
        ("db turn --skip t1 --as ana", None, True),
        ("db --skip items turn t1", ["items"], None),
        ("db turn t1 --skip items", ["items"], None),
        ("db --session s1 --skip items", ["items"], None),
        ("db --session s1 --skip turn --skip t1", ["turn", "t1"], None),
    ],
)
def test_skip_is_short_for_skip_conflicts_only_where_it_has_no_names(line, skip, skip_conflicts):
    args = parse(["undo", *line.split()])
    assert (args.database, args.skip, args.skip_conflicts) == ("db", skip, skip_conflicts)


def test_track_passes_on_only_the_options_that_it_is_given(behalf, notes):
    notes.script("CREATE TABLE users (name, password); INSERT INTO users VALUES ('al', 'secret')")
    assert behalf("track", "users", "--dry-run") == (
        "tracked: users\nsecrets: users.password\ndry run: yes\n"
    )
    assert "is not tracked" in behalf("blame", "users", status=1)
    behalf("track", "users", "--mask", "password", "--require-actor", "--as", "ana")
    assert behalf("track", "--json")["tracked"] == ["notes", "users"]
    assert pick(behalf("blame", "users", "--json"), "value", "masked") == [("al", 0), (None, 1)]
    assert notes.rows("SELECT actor FROM behalf_events WHERE subject = 'users'")[0] == ("ana",)


def test_actor_registers_and_keeps_a_name_that_is_left_out(behalf):
    behalf("actor", "cy", "human", "Cy")
    assert behalf("actor", "cy", "human") == "id  kind   name\n--  -----  ----\ncy  human  Cy\n"


def test_log_lists_changes_or_cells_and_filters_them(behalf):
    assert pick(behalf("log", "--json"), "op", "who") == [
        ("insert", "Ben"),
        ("update", "Bot for Ana"),
    ]
    assert pick(behalf("log", "notes", 1, "--actor", "ben", "-n", 1, "--json"), "new_value") == [
        (1,),
        ("draft",),
    ]
    assert pick(behalf("log", "--cause", "ana", "--turn", "t1", "-n", 0, "--json"), "seq") == [(2,)]
    assert behalf("log", "--session", "' OR 1 --") == "No changes.\n"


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


def test_a_log_that_is_cut_says_so(behalf):
    note = "there are more changes than the last 1; -n 0 lists all"
    assert pick(behalf("log", "-n", 1, "--json", note=note), "seq") == [(2,)]
    assert pick(behalf("log", "notes", "-n", 1, "--json", note=note), "seq") == [(2,)]
    for limit in (2, 2**63 - 1):
        assert pick(behalf("log", "notes", "-n", limit, "--json"), "seq") == [(1,), (1,), (2,)]


def test_an_unknown_actor_is_an_error_and_an_idle_one_is_not(behalf):
    unknown = 'behalf: "{}" is not a registered actor; {}\n'
    assert behalf("log", "--actor", "zoe", status=1) == unknown.format("zoe", "check the id")
    for command in (["log"], ["diff"], ["undo"], ["restore", "notes"]):
        refusal = behalf(*command, "--cause", "Ana", status=1)
        assert refusal == unknown.format("Ana", 'give the id "ana"')
    assert behalf("log", "--actor", "ana") == "No changes.\n"


def test_csv_has_every_column_and_keeps_text_as_text(behalf, notes, monkeypatch):
    fields = {
        "=1+1": '"\'=1+1"',
        " @SUM(A1)": '"\' @SUM(A1)"',
        "-2": '"\'-2"',
        "+2": '"\'+2"',
        "\t2": '"\'\t2"',
        "'tis": "\"''tis\"",
        'a,"b"\n\x1b[2J日本': '"a,""b""\n\x1b[2J日本"',
        "x" * 70: f'"{"x" * 70}"',
        "007": '"007"',
        "": '""',
        None: "",
        -2: "-2",
        0.1: "0.1",
        b"\0\xff": "x'00ff'",
    }
    notes.script("CREATE TABLE odd (value); SELECT behalf_track('odd')")
    notes.db.executemany("INSERT INTO odd VALUES (?)", [[value] for value in fields])
    printed = behalf("blame", "odd", "--csv")
    for key, field in enumerate(fields.values(), 1):
        assert f'\n{key},"value",{field},' in printed
    records = list(csv.DictReader(io.StringIO(printed)))
    assert list(map(list, records)) == list(map(list, behalf("blame", "odd", "--json")))
    assert behalf("check", "--csv") == "object,problem,remedy\n"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert r'"a,""b""\n\x1b[2J日本"' in behalf("blame", "odd", "--csv")


def test_blame_and_why(behalf):
    assert pick(behalf("blame", "notes", 1, "--json"), "value", "who") == [
        (1, "Ben"),
        ("final", "Bot for Ana"),
    ]
    assert "Ben inserted" in behalf("why", "notes", 1, "id")
    chain = pick(behalf("why", "notes", 1, "--json"), "kind", "summary")
    assert chain[2] == ("message", 'Ana: "Finish it"')


def test_odd_values_stay_on_one_line_and_are_whole_in_json(behalf, notes):
    notes.script("CREATE TABLE odd (a, b, c, d, e, f); SELECT behalf_track('odd')")
    values = ["two\nlines\x1b[2J", b"\0\xff", float("inf"), 2**63 - 1, "x" * 70]
    notes.rows("INSERT INTO odd VALUES (?, ?, ?, ?, ?, '日本')", *values)
    assert [row["value"] for row in behalf("blame", "odd", "--json")] == [
        values[0],
        {"blob": "00ff"},
        {"real": "inf"},
        *values[3:],
        "日本",
    ]
    lines = behalf("blame", "odd").splitlines()[2:]
    assert [line.split()[2] for line in lines] == [
        r"two\nlines\x1b[2J",
        "x'00ff'",
        "inf",
        "9223372036854775807",
        "x" * 57 + "...",
        "日本",
    ]
    assert len(lines[-1]) == len(lines[0]) - 2  # each of the two characters is two columns wide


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


def test_repair_is_told_of_a_rename(behalf, notes):
    notes.script("""
        CREATE TABLE new (id INTEGER PRIMARY KEY, words TEXT UNIQUE);
        INSERT INTO new SELECT * FROM notes; DROP TABLE notes; ALTER TABLE new RENAME TO notes;
    """)
    told = '{"notes":{"body":"words"}}'
    assert "repaired: notes\n" in behalf("repair", "--renamed-columns", told, "--strict")
    assert "Bot for Ana changed words" in behalf("why", "notes", 1, "words")


def test_erase_takes_a_row_with_its_children(behalf, notes):
    notes.script("""
        CREATE TABLE tags (note REFERENCES notes, tag); SELECT behalf_track('tags');
        INSERT INTO tags VALUES (1, 'private'); DELETE FROM tags; DELETE FROM notes;
    """)
    values = "SELECT count(*) FROM behalf_cells WHERE new_value IN ('draft', 'private')"
    erase = "erase", "row", 1, "--table", "notes", "--children"
    assert behalf(*erase, "--dry-run", "--json")["children"] == [{"table": "tags", "rows": 1}]
    assert notes.rows(values) == [(2,)]
    event = behalf(*erase, "--erase-key", "--reason", "asked", "--as", "ben", "--json")["event"]
    assert notes.rows(values) == [(0,)]
    assert behalf("log", "notes", 1) == "No changes.\n"
    assert notes.rows("SELECT detail, actor FROM behalf_events WHERE id = ?", event) == [
        ("asked", "ben")
    ]


def test_erase_takes_an_actor_with_their_sessions(behalf, notes):
    notes.script("SELECT behalf_message('s1', 'assistant', 'Done')")
    assert behalf("erase", "actor", "ana", "--dry-run", "--json")["messages"] == 1
    assert behalf("erase", "actor", "ana", "--sessions", "--json")["messages"] == 2


def test_prune_takes_an_age_or_a_date(behalf, notes):
    notes.script("UPDATE notes SET body = 'third'; UPDATE notes SET body = 'fourth'")
    for before in ("2h", "yesterday", "2001-01-31T09:30+05:30", "1000000000"):
        assert behalf("prune", before, "--json")["removed"] == 0
    assert "minutes or months" in behalf("prune", "6m", status=2)
    assert "'soon' is not a time" in behalf("prune", "soon", status=2)
    assert "the day or the month first" in behalf("prune", "01/02/2026", status=1)
    assert '"other"' in behalf("prune", "now", "--table", "other", "--table", "notes", status=1)
    assert '"other"' in behalf("prune", "now", "--columns", "body,other", status=1)
    assert behalf("prune", "2999-01-01", "--dry-run", "--json")["removed"] == 2
    only_chat = behalf("prune", "2999-01-01", "--tables", "[]", "--conversations", "--json")
    assert pick([only_chat], "removed", "sessions") == [(0, 1)]
    assert "removed: 2\n" in behalf("prune", "2999-01-01", "--reason", "old", "--as", "ana")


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


def test_usage_sums_by_what_is_asked(behalf):
    words = [line.split() for line in behalf("usage").splitlines()]
    assert words[2:] == [["ana", "small", "2", "5000000005", "-", "-", "-", "0.3"]]
    [day] = behalf("usage", "--by", "day", "--by", "session", "--json")
    assert (len(day["day"]), day["session"], day["input_tokens"]) == (10, "s1", 5000000005)


def test_check_fails_on_a_problem(behalf, notes):
    assert behalf("check") == "No problems.\n"
    assert behalf("check", "--json") == []
    notes.script("ALTER TABLE notes ADD COLUMN tag")
    assert pick(behalf("check", "--json", status=1), "object", "remedy") == [
        ("notes", "run SELECT behalf_repair()")
    ]
    notes.script("SELECT behalf_repair()")


def test_check_holds_history_to_a_digest(behalf, notes):
    digest = behalf("seal").strip()
    assert notes.rows("SELECT digest FROM behalf_seals") == [(digest,)]
    assert behalf("seal", "--json") == digest
    assert behalf("check", digest) == "No problems.\n"
    other = digest[:-1] + ("1" if digest.endswith("0") else "0")
    assert len(behalf("check", other, "--json", status=1)) == 1


@pytest.mark.parametrize("command", ["log", "check", "usage", "seal", "repair"])
def test_a_wrong_file_is_named_and_left_as_it_is(behalf, tmp_path, command):
    missing, empty, text = (tmp_path / name for name in ("missing", "a?b#c%41 é", "text"))
    empty.touch()
    text.write_text("not a database, " * 20)
    assert f'"{missing}" does not exist' in behalf(command, file=missing, status=1)
    assert f'"{empty}" has no history' in behalf(command, file=empty, status=1)
    assert f'"{text}": file is not a database' in behalf(command, file=text, status=1)
    assert "unable to open" in behalf(command, file=tmp_path, status=1)
    assert (missing.exists(), empty.stat().st_size) == (False, 0)


def test_it_uses_apsw_where_sqlite3_cannot_load_and_else_says_so(behalf, notes, path, request):
    expected = behalf("blame", "notes")
    notes.use_apsw(path)
    request.getfixturevalue("no_extension")
    assert behalf("blame", "notes") == expected
    assert behalf("check") == "No problems.\n"
    assert behalf("blame", "nothing", status=1).startswith("behalf_blame: ")
    request.getfixturevalue("monkeypatch").setitem(sys.modules, "apsw", None)
    assert "pip install apsw" in behalf("check", status=1)


def test_a_closed_pipe_is_no_traceback(behalf, path):
    with subprocess.Popen(
        [PROGRAM, "log", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def interrupt_when(is_working, *arguments):
    def heed_ctrl_c():  # A job in the background would inherit the signal as ignored.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        [PROGRAM, *arguments], stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    ) as process:
        try:
            while not is_working():
                assert process.poll() is None
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            assert (process.wait(30), process.stderr.read()) == (130, "behalf: interrupted\n")
        finally:
            process.kill()


def test_ctrl_c_stops_a_statement_that_would_never_end(behalf, notes, path):
    notes.script("""
        PRAGMA journal_mode = DELETE;
        CREATE TRIGGER endless AFTER UPDATE ON notes BEGIN
          SELECT (WITH n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n);
        END;
        SELECT behalf_track('notes');
    """)
    interrupt_when(Path(f"{path}-journal").exists, "undo", path, "turn", "t1")
    assert notes.rows("SELECT body FROM notes") == [("final",)]


def write_transcript(file, session, turns=1):
    """In the form of Claude Code's."""
    lines, last = [], None
    for turn in range(turns):
        for role in ("user", "assistant"):
            id = f"{session}-{turn}-{role}"
            message = {"role": role, "content": [{"type": "text", "text": "Hello"}]}
            if role == "assistant":
                message |= {"id": id, "model": "large", "usage": {"input_tokens": 7}}
            place = {"sessionId": session, "uuid": id, "parentUuid": last}
            line = {**place, "type": role, "timestamp": "2026-01-31T09:30:00Z", "message": message}
            lines.append(json.dumps(line) + "\n")
            last = id
    file.write_text("".join(lines))


def test_import_makes_the_file_and_lists_what_it_skipped(behalf, tmp_path):
    transcript, file = tmp_path / "chat.jsonl", tmp_path / "new.db"
    write_transcript(transcript, "chat")
    with transcript.open("a") as lines:
        lines.write("{broken\n")
    summary = behalf("import", transcript, "--cause", "cy", "--json", file=file)
    assert pick([summary], "sessions", "messages", "skipped_lines") == [(1, 2, 1)]
    assert pick(summary["skipped"], "path", "line") == [(str(transcript), 3)]
    usage = behalf("usage", "--json", file=file)
    assert pick(usage, "cause", "model", "input_tokens") == [("cy", "large", 7)]
    assert "unchanged files: 1\n" in behalf("import", transcript, file=file)
    assert "does not exist" in behalf("import", tmp_path / "nothing", file=file, status=1)
    assert '"other"' in behalf("import", transcript, "--format", "other", file=file, status=1)


def test_an_import_says_that_its_list_is_cut(behalf, tmp_path):
    write_transcript(transcript := tmp_path / "chat.jsonl", "chat")
    transcript.write_text(transcript.read_text() + "{broken\n" * 21)
    printed = behalf("import", transcript, note="20 of 21 skipped are shown; --json has all")
    assert printed.count(str(transcript)) == 20


def test_ctrl_c_stops_an_import(behalf, notes, path, tmp_path):
    notes.script("PRAGMA journal_mode = DELETE")
    write_transcript(tmp_path / "long.jsonl", "long", turns=10_000)
    interrupt_when(Path(f"{path}-journal").exists, "import", path, tmp_path / "long.jsonl")
    assert notes.rows("SELECT count(*) FROM behalf_turns")[0][0] < 10_000


def test_script_is_the_functions_text_with_its_options(behalf, notes):
    told = {"renamed_columns": {"notes": {"tëxt": "body"}}, "renamed_tables": {"memos": "notes"}}
    [(script,)] = notes.rows("SELECT behalf_script(?)", json.dumps(told))
    flags = [f"--{name.replace('_', '-')}={json.dumps(value)}" for name, value in told.items()]
    assert "tëxt" in script
    assert behalf("script", *flags) == f"{script}\n"
    assert behalf("script", *flags, "--json") == script


def test_a_script_has_escapes_only_on_a_terminal(behalf, notes, monkeypatch):
    notes.script("""CREATE TABLE "\x1b[2J" (a); SELECT behalf_track('*')""")
    script = behalf("script")
    assert "\x1b[2J" in script
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert behalf("script") == script.replace("\x1b", r"\x1b")


def test_script_takes_only_an_object_for_a_rename(path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["script", str(path), "--renamed-tables", "old:new"])
    assert "'old:new' is not a JSON object" in capsys.readouterr().err

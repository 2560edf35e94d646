"""The `behalf` command."""

import csv
import io
import subprocess
import sys
from pathlib import Path

import pytest

from commanding import PROGRAM, interrupt_when, pick
from sqlite_behalf.command.arguments import parse
from sqlite_behalf.command.main import main

COMMANDS = ["track", "actor", "log", "blame", "why", "undo", "import", "usage", "check", "script"]
COMMANDS += ["repair", "seal", "erase", "prune", "diff", "restore", "review", "search", "prices"]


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
    assert "name too long" in behalf(command, file=tmp_path / ("x" * 300), status=1)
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

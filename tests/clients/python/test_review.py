"""`behalf review`, and approvals in the other subcommands."""

import json
import re

import pytest

from sqlite_behalf.command.main import main


@pytest.fixture
def behalf(path, notes, capsys):
    notes.script("INSERT INTO notes VALUES (1, 'draft')")

    def run(command, *arguments, status=0):
        try:
            assert main([command, str(path), *map(str, arguments)]) == status
        except SystemExit as exit:
            if exit.code != status:
                raise
        text = re.sub(r"\d{4}-\d\d-\d\d [\d:.]+", "(time)", "".join(capsys.readouterr()))
        return json.loads(text) if "--json" in arguments else text

    return run


@pytest.fixture
def propose(notes):
    def run(sql):
        notes.script("SELECT behalf_grant('bot', '*', '{\"approval\":true}')")
        notes.rows("SELECT behalf_as('bot', 'ana'), behalf_run(?), behalf_end()", sql)

    return run


def test_a_file_with_no_proposals(behalf):
    assert behalf("review") == "No proposals.\n"
    assert "proposal 1 does not exist" in behalf("review", 1, status=1)
    assert "approved_by" not in behalf("log")


def test_an_approval_shows_in_log_blame_and_why(behalf, propose):
    propose("UPDATE notes SET body = 'final'")
    [shown] = behalf("review", 1, "--json")["cells"]
    assert (shown["old_value"], shown["new_value"]) == ("draft", "final")
    assert behalf("review", 1, "--approve", "--as", "ben") == (
        "proposal: 1\nchanges: 1\nstate: approved\n"
    )
    assert behalf("review") == "No proposals.\n"
    assert behalf("review", "--all").split()[-1] == "ben"
    for command in (["log"], ["log", "notes"], ["blame", "notes", 1]):
        lines = behalf(*command).splitlines()
        assert (lines[0].split()[-1], lines[-1].split()[-1]) == ("approved_by", "ben")
        assert behalf(*command, "--json")[-1]["approved_by"] == "ben"
    assert re.search(r"2  approval +ben +Approved by Ben", behalf("why", "notes", 1, "body"))


def test_only_a_named_human_decides_and_only_what_is_fresh(behalf, propose, notes):
    propose("UPDATE notes SET body = 'final'")
    assert "a decision needs" in behalf("review", 1, "--approve", status=2)
    assert "a decision needs" in behalf("review", "--reject", "--as", "ben", status=2)
    assert "goes with --reject" in behalf("review", 1, "--reason", "no", status=2)
    assert "only a human" in behalf("review", 1, "--approve", "--as", "bot", status=1)
    notes.script("UPDATE notes SET body = 'other'")
    assert "is stale" in behalf("review", 1, "--approve", "--as", "ben", status=1)
    behalf("review", 1, "--reject", "--as", "ben", "--reason", "too late")
    assert "decided by: ben\nreason: too late\n" in behalf("review", 1)
    assert notes.rows("SELECT body FROM notes") == [("other",)]


def test_a_models_text_stays_text(behalf, propose, notes):
    hostile = "\x1b[2J\r\nstate: approved\u202e\x9b"
    propose(f"UPDATE notes /* {hostile} */ SET body = '{hostile}'")
    notes.script("UPDATE notes SET body = 'other'")
    escaped = r"\x1b[2J\r\nstate: approved\u202e\x9b"
    assert behalf("review", 1).count(escaped) == 3  # twice in the SQL, and once as the value
    for text in (behalf("review"), behalf("review", 1)):
        assert all(line.isprintable() for line in text.split("\n"))
        assert "\nstate: approved" not in text


def test_what_is_cut_is_said_to_be(behalf, propose):
    propose(f"UPDATE notes SET body = '{'x' * 5000}'")
    shown = behalf("review", 1)
    assert len(shown) < 2000
    assert shown.endswith("behalf: long keys, values or SQL are cut; --json has them whole\n")
    assert behalf("review", 1, "--json")["cells"][0]["new_value"] == "x" * 5000


def test_a_cut_key_is_said_to_be_and_a_masked_value_is_not_null(behalf, propose, notes):
    notes.script("""
        CREATE TABLE t (id TEXT PRIMARY KEY, n, pin);
        INSERT INTO t VALUES (hex(zeroblob(40)), 1, 1234);
        SELECT behalf_track('t', '{"mask":"pin"}');
    """)
    propose("UPDATE t SET n = 2")
    assert behalf("review", 1).endswith("--json has them whole\n")
    propose("DELETE FROM t")
    assert re.search(r"delete +pin +\(hidden\)\n", behalf("review", 2))


def test_a_change_of_the_rowid_alone_is_shown(behalf, propose, notes):
    notes.script("CREATE TABLE t (a); INSERT INTO t VALUES (1); SELECT behalf_track('t')")
    propose("UPDATE t SET rowid = 5; UPDATE t SET a = 2")
    assert re.search(r"t +5 +update +rowid +1 +5\n", behalf("review", 1))


def test_an_erased_proposal_has_no_sql_and_no_cells(behalf, propose):
    propose("UPDATE notes SET body = 'private'")
    behalf("erase", "proposal", 1)
    shown = behalf("review", 1)
    assert shown.startswith("proposal: 1\nstate: erased\n")
    assert "private" not in shown + behalf("review", "--all")

"""A transcript that stops being readable part of the way through."""

import json
import os
import sqlite3
from contextlib import suppress
from pathlib import Path

import pytest

PROMPTS = 200  # of 1,000 bytes each, so the file is several blocks long


@pytest.fixture
def failing(owner, tmp_path):
    """A transcript whose first reading fails once the import has skipped its second line."""
    path = tmp_path / "logs" / "s.jsonl"
    path.parent.mkdir()
    lines = [
        json.dumps({"type": "user", "uuid": f"u{n}", "message": {"content": "x" * 1000}})
        for n in range(PROMPTS)
    ]
    path.write_text("\n".join([lines[0], "torn", *lines[1:], ""]))
    folders = [os.open(tmp_path, os.O_RDONLY)]

    def break_file():
        """Puts a folder, which cannot be read, behind the import's descriptor of the file."""
        for descriptor in [int(entry.name) for entry in Path("/dev/fd").iterdir()]:
            with suppress(OSError):
                if folders and os.path.samestat(os.fstat(descriptor), path.stat()):
                    os.dup2(folders[0], descriptor)
                    os.close(folders.pop())

    owner.create_function("break_file", 0, break_file)
    owner.execute("SELECT behalf_import(x'')")
    owner.execute(
        "CREATE TEMP TRIGGER breaks AFTER INSERT ON behalf_skipped BEGIN SELECT break_file(); END"
    )
    return path


def import_path(db, path):
    return json.loads(db.execute("SELECT behalf_import(?)", [str(path)]).fetchone()[0])


def test_in_a_folder_it_is_listed_and_read_again(owner, failing):
    first = import_path(owner, failing.parent)
    assert first["skipped_files"] == 1
    assert 0 < first["messages"] < PROMPTS
    sql = "SELECT line, reason FROM behalf_skipped WHERE path = ?"
    assert (None, "cannot be read: Is a directory") in owner.execute(sql, [str(failing)]).fetchall()
    assert import_path(owner, failing.parent)["messages"] == PROMPTS - first["messages"]
    assert owner.execute(sql, [str(failing)]).fetchall() == [(2, "is not valid JSON")]


def test_named_it_is_an_error_and_nothing_is_kept(owner, failing):
    with pytest.raises(sqlite3.OperationalError, match="cannot be read: Is a directory"):
        import_path(owner, failing)
    assert import_path(owner, failing)["messages"] == PROMPTS

"""An app in a Python that cannot load extensions, with the script that `behalf script` made."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from sqlite_behalf import connect, migrating

TESTS = Path(__file__).parents[2]

# It hides the method that such a Python lacks, which is all that the package looks for.
APP = """
import sys
import sqlite_behalf
from sqlite_behalf import acting, connect, migrating

class Connection(sqlite_behalf.Connection):
    enable_load_extension = load_extension = property()

db = connect("app.db", factory=Connection)
assert not db.has_extension
with migrating(db, script=open("behalf.sql", encoding="utf-8").read()):
    db.executescript(sys.stdin.read())
db.execute("INSERT OR IGNORE INTO behalf_actors (id, kind) VALUES ('alice', 'human')")
with acting("alice"), db:
    db.execute("INSERT INTO orders (state) VALUES ('paid')")
"""


def sql(name):
    return (TESTS / "clients" / "app" / f"{name}.sql").read_text()


def release(folder, migration, set_up=""):
    with closing(connect(folder / "source.db")) as source:
        with migrating(source):
            source.executescript(migration)
        source.executescript(set_up)
    with (folder / "behalf.sql").open("wb") as script:
        command = [sys.executable, "-m", "sqlite_behalf", "script", "source.db"]
        subprocess.run(command, cwd=folder, stdout=script, check=True)
    subprocess.run([sys.executable, "-c", APP], cwd=folder, input=migration.encode(), check=True)


def test_it_sets_up_and_migrates(tmp_path):
    release(tmp_path, sql("1"), sql("set_up"))
    release(tmp_path, sql("2"))
    with closing(connect(tmp_path / "app.db")) as db:
        assert db.execute("SELECT problem FROM behalf_check").fetchall() == []
        cells = "SELECT row_key, column_name, new_value FROM behalf_cells WHERE actor = 'alice'"
        assert db.execute(f"{cells} AND column_name <> 'id'").fetchall() == [
            (1, "note", None),
            (1, "state", "paid"),
            (1, "pan", None),
            (2, "state", "paid"),
            (2, "pan", None),
        ]
        with pytest.raises(sqlite3.IntegrityError, match="is fixed"):
            db.execute("UPDATE orders SET state = 'lost'")


def test_it_upgrades_format_1(tmp_path):
    for name in ("source.db", "app.db"):
        shutil.copyfile(TESTS / "fixtures" / "format-1.db", tmp_path / name)
    release(tmp_path, sql("format-1"))
    with closing(connect(tmp_path / "app.db")) as db:
        assert db.execute("SELECT value FROM behalf_meta WHERE key = 'format'").fetchall() == [(2,)]
        for digest in (TESTS / "fixtures" / "format-1.digests").read_text().split():
            assert db.execute("SELECT problem FROM behalf_check(?)", (digest,)).fetchall() == []

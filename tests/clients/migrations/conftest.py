"""A project with a tracked table `tasks`, for a real tool to migrate by the step in the manual."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from textwrap import dedent

import pytest

import sqlite_behalf

HERE = Path(__file__).parent


class Project:
    def __init__(self, folder, db):
        self.folder = folder
        self.db = db

    def step(self, heading, number=0):
        """A code block under that heading of the manual."""
        page = (HERE.parents[2] / "docs" / "migrations.md").read_text()
        section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        return re.findall(r"^```\w+\n(.*?)^```", section, re.M | re.S)[number]

    def pasted(self, tool):
        """What an earlier manual told users to paste into their projects."""
        text = (HERE / "pasted" / f"{tool}.txt").read_text()
        return text.replace("build/behalf", sqlite_behalf.loadable_path())

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text))

    def run(self, script, fails=False):
        """Runs shell commands in the project, and returns all that they print."""
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["sh", "-ec", script],
            cwd=self.folder,
            env={**os.environ, "PATH": path, "PYTHONPATH": str(self.folder)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert (done.returncode != 0) == fails, done.stdout
        return done.stdout

    def rows(self, sql):
        return self.db.execute(sql).fetchall()

    def start(self):
        """Puts `tasks` under rules, and has Ana make a task and move it."""
        self.db.executescript("""
            SELECT behalf_actor('ana', 'human'), behalf_actor('ben', 'human');
            SELECT behalf_track('tasks', '{"mask": "token"}');
            SELECT behalf_keep('tasks', 'status', 'title'), behalf_stamp('tasks', 'maker', 'actor');
            SELECT behalf_as('ana');
            INSERT INTO tasks (id, title, status, token, notes)
            VALUES (1, 'Draft', 'open', 'hunter2', 'n');
            UPDATE tasks SET status = 'doing';
            SELECT behalf_end();
        """)

    def assert_hidden(self, **masked):
        """No cell has the value 'hush', and of these columns the masked ones have a change."""
        assert self.rows("SELECT * FROM behalf_cells WHERE new_value = 'hush'") == []
        logged = dict(self.rows("SELECT column_name, masked FROM behalf_cells"))
        assert {column: bool(logged.get(column)) for column in masked} == masked

    def assert_released(self):
        """`tasks` is gone, with its rules but not its past."""
        assert self.rows("SELECT object, problem FROM behalf_check") == []
        assert self.rows("SELECT * FROM behalf_rules WHERE table_name = 'tasks'") == []
        assert self.rows("SELECT op FROM behalf_changes WHERE table_name = 'tasks'") == [
            ("insert",),
            ("update",),
        ]

    def assert_intact(self, table="tasks", status="status", token="token"):
        """History, the mask and both rules have come through, under those names."""
        self.db.executescript(f"""
            SELECT behalf_as('ben');
            UPDATE {table} SET title = 'Stale', {status} = 'open', {token} = 'hunter3';
            UPDATE {table} SET {status} = 'done';
            SELECT behalf_end();
        """)
        assert self.rows("SELECT table_name, to_status, actor FROM behalf_transitions") == [
            (table, "open", "ana"),
            (table, "doing", "ana"),
            (table, "done", "ben"),
        ]
        assert self.rows(
            f"SELECT new_value, actor FROM behalf_cells WHERE column_name = '{token}' ORDER BY seq"
        ) == [(None, "ana"), (None, "ben")]
        with pytest.raises(sqlite3.IntegrityError, match="cannot be changed"):
            self.db.execute(f"UPDATE {table} SET maker = 'ben'")
        assert self.rows("SELECT object, problem FROM behalf_check") == []


@pytest.fixture
def project(tmp_path):
    with closing(sqlite3.connect(tmp_path / "app.db", isolation_level=None)) as db:
        sqlite_behalf.load(db)
        yield Project(tmp_path, db)


@pytest.fixture
def tasks(project):
    """The project, with a table that no tool made."""
    project.db.execute("""
        CREATE TABLE tasks (
          id INTEGER PRIMARY KEY, title TEXT, status TEXT, token TEXT, notes TEXT, maker TEXT)
    """)
    project.start()
    return project

"""What the client tests share. BEHALF names the library; it defaults to build/behalf."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

LIBRARY = os.environ.get("BEHALF", str(Path(__file__).parents[2] / "build" / "behalf"))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "client.db"


@pytest.fixture
def load_behalf():
    """A function that loads the extension into a sqlite3 connection."""

    def load(db):
        db.enable_load_extension(True)
        db.load_extension(LIBRARY)

    return load


@pytest.fixture
def owner(path, load_behalf):
    """The connection of the file's owner. A client has the extension only if its test loads it."""
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        load_behalf(db)
        yield db


class Board:
    """The owner's side of an ORM's table `tasks`, in which Ana and Ben both work on task 1."""

    def __init__(self, db):
        self.db = db
        db.executescript("""
            SELECT behalf_actor('ana', 'human'), behalf_actor('ben', 'human');
            SELECT behalf_track('tasks');
        """)

    def rows(self, sql, *parameters):
        return self.db.execute(sql, parameters).fetchall()

    def keep(self, on_conflict="keep"):
        options = json.dumps({"on_conflict": on_conflict})
        self.rows("SELECT behalf_keep('tasks', 'status', 'title', ?)", options)

    def ben_finishes(self):
        self.db.executescript("""
            SELECT behalf_as('ben');
            UPDATE tasks SET status = 'done' WHERE id = 1;
            SELECT behalf_end();
        """)

    def task(self):
        [task] = self.rows("SELECT title, status FROM tasks WHERE id = 1")
        return task

    def status_history(self):
        """As `moves`, for a table that is tracked but not kept."""
        return self.rows("""
            SELECT old_value, new_value, actor FROM behalf_history('tasks', 1)
            WHERE column_name = 'status' AND op = 'update' ORDER BY seq
        """)

    def moves(self):
        """The transitions after a task's creation: (from, to, actor)."""
        return self.rows("""
            SELECT from_status, to_status, actor FROM behalf_transitions
            WHERE table_name = 'tasks' AND from_status IS NOT NULL ORDER BY seq
        """)

    def held_back(self):
        """(the value that a save tried to write, the one that stayed, the saver)."""
        return self.rows("SELECT value, stored_value, actor FROM behalf_kept ORDER BY id")


@pytest.fixture
def board(owner, tasks_table):
    """Tracks the table that the module's fixture `tasks_table` made, and checks the file after."""
    board = Board(owner)
    yield board
    assert board.rows("SELECT object, problem FROM behalf_check") == []

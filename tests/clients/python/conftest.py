"""What the Python tests share. They use the installed package, and the library in it."""

import json
import sqlite3
from contextlib import closing

import apsw
import pytest

import sqlite_behalf
from sqlite_behalf.command.main import main
from visiting import Site, make_lean, sample


@pytest.fixture
def path(tmp_path):
    return tmp_path / "client.db"


@pytest.fixture
def owner(path):
    """The connection of the file's owner. A client has the extension only if its test loads it."""
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        sqlite_behalf.load(db)
        db.execute("PRAGMA synchronous = OFF")
        yield db


class Notes:
    """The owner's side of a tracked table `notes`. Ana's session s1 is run by Bot."""

    def __init__(self, db):
        self.db = db

    def rows(self, sql, *parameters):
        return self.db.execute(sql, parameters).fetchall()

    def script(self, sql):
        getattr(self.db, "executescript", self.db.execute)(sql).fetchall()

    def use_apsw(self, path):
        """Two copies of SQLite in one process do not see each other's locks on a file."""
        self.db.close()
        self.db = apsw.Connection(str(path))
        sqlite_behalf.load(self.db)

    def credits(self, column="actor"):
        """For each body that was written, what its change is credited to."""
        sql = f"SELECT new_value, {column} FROM behalf_history('notes') WHERE column_name = 'body'"
        return dict(self.rows(sql))


@pytest.fixture(scope="session")
def notes_template():
    with closing(sqlite_behalf.connect(":memory:")) as db:
        db.executescript("""
            CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT UNIQUE);
            SELECT behalf_track('notes'), behalf_actor('bot', 'agent', 'Bot');
            SELECT behalf_actor('ana', 'human', 'Ana'), behalf_actor('ben', 'human', 'Ben');
            SELECT behalf_session('s1', '{"cause":"ana","agent":"bot"}');
        """)
        yield db


@pytest.fixture
def notes(owner, notes_template):
    """Checks the file afterwards, which finds a row left in behalf_acting too."""
    notes_template.backup(owner)
    owner.execute("PRAGMA journal_mode = WAL")
    notes = Notes(owner)
    yield notes
    assert notes.rows("SELECT object, problem FROM behalf_check") == []
    notes.db.close()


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


@pytest.fixture
def lean(notes):
    """Makes the file of `notes` one with only history."""
    notes.script("""
        SELECT behalf_uninstall('destroy the history of main'), behalf_init('{"parts":"history"}');
        SELECT behalf_track('notes'), behalf_actor('ana', 'human', 'Ana');
    """)


@pytest.fixture
def no_extension(owner, notes_template, monkeypatch):
    """Connections made from now on are as in a Python that cannot load extensions."""
    monkeypatch.setattr(
        "sqlite_behalf._library.can_load", lambda db: not isinstance(db, sqlite3.Connection)
    )


@pytest.fixture(params=["extension", "no_extension"])
def either_way(request):
    if request.param == "no_extension":
        request.getfixturevalue("no_extension")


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


@pytest.fixture
def make_app(path, notes):
    """Makes the apps of frameworks.py, while Ana is acting. `notes` checks the file afterwards."""
    db = sqlite_behalf.connect(path, isolation_level=None, check_same_thread=False)
    with closing(db), sqlite_behalf.acting("ana"):
        yield lambda kind, *script, session="chat": kind(db, path, session, script)


@pytest.fixture(scope="session")
def shop_file(tmp_path_factory):
    return sample.make_shop(tmp_path_factory.mktemp("shop") / "shop.db")


@pytest.fixture(scope="session")
def shop(shop_file):
    return Site(shop_file)


@pytest.fixture(scope="session")
def lean_file(tmp_path_factory):
    return make_lean(tmp_path_factory.mktemp("lean"))

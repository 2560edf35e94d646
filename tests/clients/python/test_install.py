"""The package installs outside the checkout, and then does the main job.

`make test-python` builds the sdist, and from it the wheel, in the folder that BEHALF_DIST names.
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]

SET_UP = """
import sqlite3
sqlite3.connect("app.db").executescript("CREATE TABLE orders (id INTEGER PRIMARY KEY, state)")
"""
WRITE = """
import sqlite_behalf
db = sqlite_behalf.connect("app.db")
with sqlite_behalf.acting("alice"), db:
    db.execute("INSERT INTO orders VALUES (7, 'paid')")
    db.execute("INSERT INTO behalf_sessions (id) VALUES ('s1')")
with sqlite_behalf.in_session("s1", "t1"), db:
    db.execute("UPDATE orders SET state = 'refunded'")
print(db.has_extension, sqlite_behalf.__file__)
"""
CAN_LOAD = """
import sqlite3, sys
print(sys.version_info >= (3, 10) and not hasattr(sqlite3.Connection, "enable_load_extension"))
"""


def run(*command, cwd):
    # An unoptimized build is quicker, and pip's way to it is the same.
    environment = {**os.environ, "CFLAGS": "-O0", "PYTHONPATH": ""}
    return subprocess.check_output(command, cwd=cwd, env=environment, text=True)


def install(requirement, folder, python=sys.executable):
    """Into a new environment that has nothing else, not even pip. Returns its bin folder."""
    run(python, "-m", "venv", "--without-pip", folder, cwd=folder.parent)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "--quiet"]
    run(*pip, "install", "--disable-pip-version-check", "--no-cache-dir", requirement, cwd=folder)
    return folder / "bin"


def do_main_job(behalf, python, cwd):
    """Returns whether `python` loaded the extension."""
    run(python, "-c", SET_UP, cwd=cwd)
    run(behalf, "track", "app.db", cwd=cwd)
    run(behalf, "actor", "app.db", "alice", "human", "Alice", cwd=cwd)
    has_extension, module = run(python, "-c", WRITE, cwd=cwd).strip().split(" ", 1)
    assert Path(module).is_relative_to(python.parents[1])
    why = run(behalf, "why", "app.db", "orders", "7", "state", cwd=cwd)
    assert "System for Alice changed state from 'paid' to 'refunded'" in why
    run(behalf, "undo", "app.db", "turn", "t1", "--as", "alice", cwd=cwd)
    state = json.loads(run(behalf, "blame", "app.db", "orders", "--json", cwd=cwd))[1]
    assert (state["value"], state["who"]) == ("paid", "Alice")
    assert run(behalf, "check", "app.db", cwd=cwd) == "No problems.\n"
    return has_extension == "True"


@pytest.fixture
def wheel():
    [wheel] = Path(os.environ.get("BEHALF_DIST", ROOT / "build/python")).glob("*.whl")
    return wheel


def test_the_wheel_is_typed_and_is_for_a_platform(wheel):
    assert "-py3-none-" in wheel.name
    assert not wheel.name.endswith("-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert "sqlite_behalf/py.typed" in archive.namelist()


def test_no_installer_can_link_the_two_libraries_into_one(wheel):
    with zipfile.ZipFile(wheel) as archive:
        libraries = [archive.read(name) for name in archive.namelist() if "/lib/" in name]
    assert len(set(libraries)) == len(libraries) == 2


def test_from_the_wheel_that_was_built_from_the_sdist(wheel, tmp_path):
    programs = install(wheel, tmp_path / "env")
    assert do_main_job(programs / "behalf", programs / "python", tmp_path)


def test_from_a_git_url(tmp_path):
    """The repository is a copy of the checkout, so that uncommitted work is tested too."""
    repository = tmp_path / "repository"
    ignored = shutil.ignore_patterns(".git", "build", "node_modules", "__pycache__")
    shutil.copytree(ROOT, repository, ignore=ignored)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        run(*git, *arguments, cwd=repository)
    programs = install(f"git+{repository.as_uri()}", tmp_path / "env")
    shutil.rmtree(repository)
    assert do_main_job(programs / "behalf", programs / "python", tmp_path)


def test_into_a_python_that_cannot_load_extensions(wheel, tmp_path):
    python = shutil.which("python3")
    if not python or run(python, "-c", CAN_LOAD, cwd=tmp_path) != "True\n":
        pytest.skip("the python3 on PATH is not such a Python")
    programs = install(wheel, tmp_path / "env", python)
    assert not do_main_job(programs / "behalf", programs / "python", tmp_path)

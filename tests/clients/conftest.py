"""What the client tests share. BEHALF names the library; it defaults to build/behalf."""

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
def owner(path):
    """The connection of the file's owner. Only it has the extension."""
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.enable_load_extension(True)
        db.load_extension(LIBRARY)
        yield db

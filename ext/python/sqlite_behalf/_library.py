"""The compiled extension: where it is, and how a connection loads it."""

import sqlite3
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent / "lib"
SPARE_COPY: dict[str, type] = {}

# sql/scope/stored/scope.sql explains it.
HAS_EXTENSION = "SELECT printf() IS NOT NULL"

REMEDY = (
    "this Python's sqlite3 cannot load extensions; use a Python that can, such as Debian's,"
    " Homebrew's, conda-forge's or uv's, or else APSW, which sqlite_behalf.load() and the behalf"
    " command can use (pip install apsw, if it is missing)"
)


class ExtensionUnavailable(sqlite3.NotSupportedError):
    """What was asked for needs the extension, and this Python cannot load it."""


def loadable_path() -> str:
    """The library's path, less the suffix that SQLite adds: what `load_extension` takes."""
    return str(FOLDER / "behalf")


def path_for(db: Any) -> str:
    """A loaded library is bound to one copy of SQLite, and APSW and pysqlite3 bring their own.

    So the wheel holds the library twice: for sqlite3, and for whichever other driver comes first.
    """
    db = getattr(db.load_extension, "__self__", db)  # past a pool's proxy
    if isinstance(db, sqlite3.Connection):
        return loadable_path()
    driver = next(kind for kind in reversed(type(db).__mro__) if "load_extension" in vars(kind))
    if (first := SPARE_COPY.setdefault("driver", driver)) is not driver:
        raise ExtensionUnavailable(
            f"behalf: this process uses the extension with {first.__module__} already, and cannot"
            f" with {driver.__module__} too; use one of them, or sqlite3"
        )
    return str(FOLDER / "spare" / "behalf")


def can_load(db: object) -> bool:
    return hasattr(db, "enable_load_extension")


def load_library(db: Any) -> None:
    """Turns loading off afterwards, since it would let any SQL call load_extension()."""
    if not can_load(db):
        raise ExtensionUnavailable(f"behalf: {REMEDY}")
    db.enable_load_extension(True)
    try:
        db.load_extension(path_for(db))
    finally:
        db.enable_load_extension(False)

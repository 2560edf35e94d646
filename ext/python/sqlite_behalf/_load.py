"""Loading the extension into a connection that the app has opened."""

import inspect
import sys
import warnings
from typing import Any

from . import _library
from ._blocks import Block
from ._sqlite3 import Connection


def load(db: Any) -> None:
    """Loads the extension into a sqlite3 or APSW connection. A second call does nothing.

    An APSW connection then follows scopes, so set any `cursor_factory` of your own before. A plain
    sqlite3 one cannot: name it with `on`. Loading of other extensions is turned off afterwards.

    For APSW use this and not loadable_path(), since a loaded library serves one copy of SQLite.
    """
    if (
        not hasattr(db, "execute")
        or inspect.iscoroutinefunction(getattr(db, "commit", None))
        or getattr(db, "is_async", False)
        or not isinstance(getattr(db, "in_transaction", None), bool)
    ):
        raise TypeError(
            f"behalf: load() takes a synchronous sqlite3 or APSW connection, not"
            f" {type(db).__module__}.{type(db).__name__}; see sqlite_behalf.aiosqlite,"
            " sqlite_behalf.sqlalchemy and sqlite_behalf.django"
        )
    _library.load_library(db)
    if "apsw" in sys.modules and isinstance(db, sys.modules["apsw"].Connection):
        from ._apsw import follow

        follow(db)
    elif not isinstance(db, Connection):
        Block.plain_was_loaded = True


def load_as_plugin(db: Any) -> bool:
    """Returns whether it loaded. A plugin runs for every file that its host opens, so it warns."""
    try:
        load(db)
    except _library.ExtensionUnavailable as error:
        warnings.warn(str(error), RuntimeWarning, stacklevel=1)
        return False
    return True

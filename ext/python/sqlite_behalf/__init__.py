"""Record who changed each cell of a SQLite database, for whom, and in which agent turn.

db = sqlite_behalf.connect("app.db")
with sqlite_behalf.acting("alice"), db:
    db.execute("UPDATE orders SET state = 'refunded' WHERE id = 7")
"""

from ._blocks import acting, in_session, moving, unscoped
from ._guard import Approval, AsyncGuard, Guard, RunResult
from ._library import ExtensionUnavailable, loadable_path
from ._load import load
from ._migrating import MigrationError, migrating
from ._scope import Scope, child_environment, current_scope
from ._sqlite3 import Connection, connect

__all__ = [
    "Approval",
    "AsyncGuard",
    "Connection",
    "ExtensionUnavailable",
    "Guard",
    "MigrationError",
    "RunResult",
    "Scope",
    "acting",
    "child_environment",
    "connect",
    "current_scope",
    "in_session",
    "load",
    "loadable_path",
    "migrating",
    "moving",
    "unscoped",
]

"""The command's connection: sqlite3's if it can load the extension, or else APSW's."""

import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import _library
from .._scope import Scope, opening

BUSY_TIMEOUT_MS = 5000


class Failure(Exception):
    """Its message is all that the user needs."""


@dataclass
class Table:
    columns: list[str]
    rows: list[tuple[Any, ...]]

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


Summary = dict[str, Any]


@dataclass
class Diff:
    """Rows of behalf_diff. Those that are not written yet have a `summary`, and nobody to name."""

    cells: Table
    conflicts_title: str
    conflicts: list[dict[str, Any]]
    summary: Summary | None = None


@dataclass
class Noted:
    """A result, and a remark that goes to stderr, so that a program reads only the result."""

    result: Table | Summary | Diff
    note: str


def open_driver(uri: str) -> tuple[Any, type[Exception]]:
    """A connection in autocommit mode, and the class of its errors."""
    with closing(sqlite3.connect(":memory:")) as probe:
        suits = _library.can_load(probe) and sqlite3.sqlite_version_info >= (3, 37)
    if not suits:
        try:
            import apsw
        except ImportError:
            pass  # Loading will say what is missing.
        else:
            flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE | apsw.SQLITE_OPEN_URI
            try:
                return apsw.Connection(uri, flags), apsw.Error
            except apsw.Error as error:
                raise sqlite3.OperationalError(error) from error
    db = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
    db.text_factory = lambda data: data.decode(errors="replace")
    return db, sqlite3.Error


class Database:
    def __init__(self, path: str, create: bool) -> None:
        self._path = path
        try:
            if not create and not Path(path).exists():
                raise Failure(f'behalf: "{path}" does not exist; give the path of a SQLite file')
            self._db, self._error = open_driver(
                f"{Path(path).absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
            )
        except (sqlite3.Error, OSError) as error:
            raise self._failure(error) from error
        try:
            self._db.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_MS}").fetchall()
            self._db.execute("PRAGMA schema_version").fetchall()  # fails plainly on a wrong file
            _library.load_library(self._db)
        except (sqlite3.Error, self._error) as error:
            self._db.close()
            raise self._failure(error) from error
        self._thread = ThreadPoolExecutor(1)
        # So that an undo runs the cascades, and breaks no key, as the app's own writes would.
        self.table("PRAGMA foreign_keys = ON")

    @property
    def driver(self) -> Any:
        return self._db

    def close(self) -> None:
        self._thread.shutdown()
        self._db.close()

    def table(
        self, sql: str, *parameters: Any, must_stop: Callable[[], bool] = lambda: False
    ) -> Table:
        """Runs the statement on another thread, so that Ctrl-C or `must_stop` can interrupt it."""
        job = self._thread.submit(self._run, sql, parameters)
        try:
            while not (wait([job], timeout=0.1).done or must_stop()):
                pass
        finally:
            while not job.done():  # SQLite forgets an interrupt that comes before the statement.
                self._db.interrupt()
                wait([job], timeout=0.05)
        try:
            return job.result()
        except (self._error, UnicodeError) as error:
            raise self._failure(error) from error

    def value(self, sql: str, *parameters: Any) -> Any:
        return self.table(sql, *parameters).rows[0][0]

    def open_scope(self, scope: Scope) -> None:
        sql, parameters = opening(scope)
        self.table(sql, *parameters)

    @contextmanager
    def transaction(self, begin: str) -> Iterator[None]:
        """Commits, or else rolls back. A scope that is opened in it ends with it."""
        self.table(begin)
        try:
            yield
            self.table("COMMIT")
        finally:
            if self._db.in_transaction:
                self.table("ROLLBACK")

    @contextmanager
    def rolled_back(self) -> Iterator[None]:
        self.table("BEGIN IMMEDIATE")
        try:
            yield
        finally:
            with suppress(Failure):  # An interrupt or a trigger may have rolled back already.
                self.table("ROLLBACK")

    def has(self, name: str) -> bool:
        return bool(self.value("SELECT count(*) FROM sqlite_master WHERE name = ?", name))

    def require_schema(self) -> None:
        if not self.has("behalf_log"):
            raise Failure(
                f'behalf: "{self._path}" has no history; run behalf track or behalf import'
            )

    def _run(self, sql: str, parameters: tuple[Any, ...]) -> Table:
        cursor = self._db.cursor()
        columns: list[str] = []
        if isinstance(cursor, sqlite3.Cursor):
            cursor.execute(sql, parameters)
            columns += [column[0] for column in cursor.description or ()]
        else:  # APSW has no description once a statement is done, as one without rows is at once.

            def describe(*_: Any) -> bool:
                columns.extend(column[0] for column in cursor.get_description())
                return True

            cursor.exec_trace = describe
            cursor.execute(sql, parameters)
        return Table(columns, cursor.fetchall())

    def _failure(self, error: Exception) -> Failure:
        text = str(error)
        return Failure(text if text.startswith("behalf") else f'behalf: "{self._path}": {text}')

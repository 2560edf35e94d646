"""Running an app's own migrations, with our triggers off its tables for that long."""

import json
import re
import sqlite3
import warnings
from contextlib import suppress
from typing import Any

from . import _library, _statements
from ._blocks import unscoped
from ._drivers import await_with_driver, call_with_driver, run

SUSPENSION_QUERY = re.compile(r"\s*/\* Made by behalf_script\(\).*?\n(SELECT .*?)\n\*/", re.DOTALL)

RECORDS_NOTHING = """SELECT count(*)
  FROM {0}.behalf_tables AS t, {0}.sqlite_master AS live
  WHERE t.tracked AND t.name = ? AND live.name = t.name COLLATE NOCASE AND NOT EXISTS (
    SELECT 1 FROM {0}.sqlite_master WHERE name GLOB 'behalf_' || t.id || '_insert*')"""


class MigrationError(sqlite3.OperationalError):
    """The migration has run, but a tracked table cannot be recorded until you act."""


def end_transaction(db: Any, verb: str) -> None:
    """With `autocommit=False`, sqlite3 must end it, so as to begin the next."""
    if getattr(db, "autocommit", None) is False:
        getattr(db, verb.lower())()
    elif db.in_transaction:
        run(db, verb)


class ByExtension:
    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        self._schema = options.get("schema") or "main"
        self._encoded = json.dumps(options, ensure_ascii=False)

    def suspend(self, db: Any) -> None:
        if not run(db, _library.HAS_EXTENSION):
            if not _library.can_load(db):
                raise _library.ExtensionUnavailable(
                    f"behalf: migrating() needs a `script`, since {_library.REMEDY}"
                )
            _library.load_library(db)
        run(db, "SELECT behalf_suspend(?)", self._encoded)

    def resume(self, db: Any, failed: bool) -> list[dict[str, str]]:
        """Returns what was skipped."""
        options = self._options | ({"partial": True, "strict": False} if failed else {})
        summary = run(db, "SELECT behalf_resume(?)", json.dumps(options, ensure_ascii=False))
        return list(json.loads(summary)["skipped"])

    def report(self, db: Any, skipped: list[dict[str, str]]) -> None:
        query = RECORDS_NOTHING.format('"' + self._schema.replace('"', '""') + '"')
        faults = []
        for skip in skipped:
            if run(db, query, skip["table"]):
                faults.append(f'table "{skip["table"]}" records nothing: {skip["reason"]}')
            else:
                text = f'behalf: table "{skip["table"]}" needs mending: {skip["reason"]}'
                warnings.warn(text, RuntimeWarning, stacklevel=1)
        if faults:
            raise MigrationError(f"behalf: {'; '.join(faults)}")


class ByScript:
    def __init__(self, script: str) -> None:
        found = SUSPENSION_QUERY.match(script.removeprefix("\ufeff"))
        if not found:
            raise ValueError("behalf: `script` is not the text that behalf_script() returns")
        self._script, self._query = script, found[1]

    def suspend(self, db: Any) -> None:
        self._run_all(db, run(db, self._query))

    def resume(self, db: Any, failed: bool) -> list[dict[str, str]]:
        self._run_all(db, self._script)
        return []

    def report(self, db: Any, skipped: list[dict[str, str]]) -> None:
        """A script skips nothing."""

    def _run_all(self, db: Any, script: str) -> None:
        """One statement at a time, since executescript() would commit the app's transaction."""
        try:
            with unscoped():
                for statement in filter(_statements.verb, _statements.split(script)):
                    run(db, statement)
        except BaseException:
            end_transaction(db, "ROLLBACK")
            raise


# The way of each block that is open, by the id of its driver's connection.
OPEN: dict[int, ByExtension | ByScript] = {}


class Suspension:
    """Each method takes the driver's own connection, on the thread that it belongs to.

    A suspension that began in the app's transaction is part of it, and that is the app's to end.
    But the migration may commit, as executescript() does, and then the resumption must be committed
    too. A savepoint tells the two cases apart.
    """

    def __init__(self, way: ByExtension | ByScript) -> None:
        self._way = way
        self._is_open = self._has_savepoint = False

    def begin(self, db: Any) -> None:
        self._has_savepoint = db.in_transaction
        if self._has_savepoint:
            run(db, "SAVEPOINT behalf_migrating")
        try:
            self._way.suspend(db)
        except BaseException:
            self._leave_savepoint(db, failed=True)
            raise
        OPEN[id(db)] = self._way
        self._is_open = True

    def end(self, db: Any, failure: BaseException | None) -> None:
        OPEN.pop(id(db), None)
        was_open, self._is_open = self._is_open, False
        if was_open and failure is None:
            self._finish(db)
        elif was_open:
            try:
                self._mend(db)
            except Exception as error:  # The migration's own error is the one to raise.
                text = f"behalf: the file stays suspended until a migration succeeds: {error}"
                warnings.warn(text, RuntimeWarning, stacklevel=1)

    def _finish(self, db: Any) -> None:
        is_the_apps = self._leave_savepoint(db, failed=False)
        try:
            if not is_the_apps:
                end_transaction(db, "COMMIT")
        except BaseException as error:  # as when a deferred foreign key is broken
            self._is_open, self._has_savepoint = True, False
            self.end(db, error)
            raise
        self._resume(db, failed=False, commit=not is_the_apps)

    def _mend(self, db: Any) -> None:
        if not self._leave_savepoint(db, failed=True):
            end_transaction(db, "ROLLBACK")
            self._resume(db, failed=True, commit=True)

    def _resume(self, db: Any, failed: bool, commit: bool) -> None:
        skipped = self._way.resume(db, failed)
        if commit:
            end_transaction(db, "COMMIT")
        self._way.report(db, skipped)

    def _leave_savepoint(self, db: Any, failed: bool) -> bool:
        """Returns whether it was still there."""
        if not (self._has_savepoint and db.in_transaction):
            return False
        try:
            if failed:
                run(db, "ROLLBACK TO behalf_migrating")
            run(db, "RELEASE behalf_migrating")
        except Exception as error:
            if "no such savepoint" not in str(error):
                raise
            return False
        return True


def way_of_block(db: Any) -> ByExtension | ByScript | None:
    """None unless the connection is inside migrating()."""
    ways = []
    call_with_driver(db, lambda driver: ways.append(OPEN.get(id(driver))))
    return ways[0]


class Migrating:
    def __init__(self, db: Any, suspension: Suspension) -> None:
        self._db = db
        self._suspension = suspension

    def __enter__(self) -> None:
        call_with_driver(self._db, self._suspension.begin)

    def __exit__(self, _kind: object, failure: BaseException | None, _traceback: object) -> None:
        call_with_driver(self._db, lambda db: self._suspension.end(db, failure))

    async def __aenter__(self) -> None:
        try:
            await await_with_driver(self._db, self._suspension.begin)
        except BaseException as error:  # If the task was cancelled, the thread still suspends.
            with suppress(Exception):
                await self.__aexit__(None, error, None)
            raise

    async def __aexit__(
        self, _kind: object, failure: BaseException | None, _traceback: object
    ) -> None:
        await await_with_driver(self._db, lambda db: self._suspension.end(db, failure))


def migrating(db: Any, *, script: str | None = None, **options: Any) -> Migrating:
    """A `with` or `async with` block in which migrations run as they would without behalf.

    It calls behalf_suspend, and at its end behalf_resume with `options`. Given the text of
    behalf_script() as `script`, it needs no extension, and also sets up or upgrades the file.
    Resuming compares every tracked row with its history, so enter it only when a migration is due.

    A transaction that is open at the start stays yours to end, though a script that fails rolls it
    back. One that the block begins is committed, or rolled back if the block raises. A rule that no
    longer fits, or a file that stays suspended after the block raised, gives a RuntimeWarning.
    """
    if script is not None and options:
        raise TypeError(
            f"behalf: a script takes no {', '.join(options)}; it has the settings of the file that"
            " it was made from"
        )
    return Migrating(db, Suspension(ByExtension(options) if script is None else ByScript(script)))

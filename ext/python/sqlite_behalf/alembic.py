"""Alembic revisions that keep history, masks and rules."""

from collections.abc import Iterable
from typing import Any

from alembic import context, util
from sqlalchemy import Column, Connection, event

from . import _library
from ._altering import Alterations
from ._drivers import call_with_driver, run

__all__ = ["configure"]


def configure(connection: Connection | None = None, **options: Any) -> None:
    """Call it in env.py in place of context.configure(), with the same arguments."""
    theirs = options.get("include_name") or (lambda *_: True)

    def include_name(name: str | None, kind: str, parents: Any) -> bool:
        """An app's own column may well be called behalf_of."""
        return not (kind in ("table", "index") and _is_ours(name)) and theirs(name, kind, parents)

    options["include_name"] = include_name
    if connection is None or connection.dialect.name != "sqlite" or options.get("as_sql"):
        context.configure(connection, **options)
        return

    call_with_driver(connection, _load_if_possible)
    hooks = _Hooks(connection)
    callbacks = util.to_tuple(options.get("on_version_apply"), default=())
    options["on_version_apply"] = (hooks.after_revision, *callbacks)
    context.configure(connection, **{"render_as_batch": True, **options})
    hooks.attach(context.get_context())


def _is_ours(name: str | None) -> bool:
    return (name or "").startswith("behalf_")


def _load_if_possible(db: Any) -> None:
    if _library.can_load(db) and not run(db, _library.HAS_EXTENSION):
        _library.load_library(db)


def _begin(db: Any) -> None:
    """sqlite3 would begin only after a batch's CREATE TABLE, which a refusal would leave behind."""
    if not db.in_transaction and db.isolation_level is not None:
        run(db, "BEGIN")


def _hidden(table: str, columns: Iterable[Column[Any]]) -> dict[str, list[str]]:
    """The options for the new columns that have info={"behalf": "mask"}, or "exclude"."""
    lists: dict[str, list[str]] = {"mask": [], "exclude": []}
    for column in columns:
        if (treatment := column.info.get("behalf")) is None:
            continue
        if treatment not in lists:
            raise ValueError(
                f'behalf: column "{column.name}" has {treatment!r} in its info; give "mask" or'
                ' "exclude"'
            )
        lists[treatment].append(f"{table}.{column.name}")
    return lists


class _Hooks:
    """Alembic has no event for a batch or a new column, so we wrap one context's own methods."""

    _alterations: Alterations

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def attach(self, migration_context: Any) -> None:
        impl = migration_context.impl
        self._their_run, migration_context.run_migrations = (
            migration_context.run_migrations,
            self._run,
        )
        self._their_add, impl.add_column = impl.add_column, self._add_column
        self._their_prepare, impl.prep_table_for_batch = impl.prep_table_for_batch, self._prepare

    def after_revision(self, **_: Any) -> None:
        self._alterations.finish()
        self._alterations.start()

    def _run(self, **options: Any) -> None:
        self._alterations = Alterations(self._connection, self._rows)
        event.listen(self._connection, "before_cursor_execute", self._intercept, retval=True)
        try:
            self._their_run(**options)
        finally:
            event.remove(self._connection, "before_cursor_execute", self._intercept)

    def _rows(self, sql: str, *parameters: Any) -> list[Any]:
        """Past SQLAlchemy, which would begin a transaction that Alembic takes for the app's."""
        cursor = self._connection.connection.cursor()
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())

    def _intercept(self, _db: Any, _cursor: Any, sql: str, parameters: Any, *_: Any) -> Any:
        return "" if not parameters and self._alterations.intercept(sql) else sql, parameters

    def _add_column(self, table: str, column: Column[Any], **options: Any) -> None:
        self._expect(options.get("schema"), table, **_hidden(table, [column]))
        self._their_add(table, column, **options)

    def _prepare(self, batch: Any, table: Any) -> None:
        self._their_prepare(batch, table)
        # behalf_alter makes our indexes again, to suit the new table.
        batch.indexes = {name: index for name, index in batch.indexes.items() if not _is_ours(name)}
        transfers = batch.column_transfers
        added = [batch.columns[key] for key in transfers if "expr" not in transfers[key]]
        renamed = {key: transfers[key]["name"] for key in transfers if "name" in transfers[key]}
        renamed = {old: new for old, new in renamed.items() if "expr" in transfers[old]}
        call_with_driver(self._connection, _begin)
        self._expect(
            table.schema,
            table.name,
            rebuild=True,
            renamed_columns=renamed and {table.name: renamed},
            **_hidden(table.name, added),
        )

    def _expect(self, schema: str | None, table: str, **options: Any) -> None:
        self._alterations.expect(table, schema=schema or "main", **options)

"""Django's SQLite backend, with connections that follow scopes and migrations that keep history."""

from contextlib import ExitStack
from typing import Any

from django.db.backends.sqlite3 import base, schema
from django.db.backends.utils import strip_quotes

from .._altering import Alterations
from .._follower import combined
from .._sqlite3 import Connection


def table_of(model: Any) -> str:
    return str(strip_quotes(model._meta.db_table))


class DatabaseSchemaEditor(schema.DatabaseSchemaEditor):  # type: ignore[misc]
    _alterations: Alterations | None = None  # None for sqlmigrate, which runs nothing

    def __enter__(self) -> Any:
        with ExitStack() as exits:
            super().__enter__()
            exits.push(super().__exit__)
            if not self.collect_sql:
                self._alterations = Alterations(self.connection, self._rows)
                exits.enter_context(self.connection.execute_wrapper(self._intercept))
                exits.push(self._finish)
            self._exits = exits.pop_all()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._exits.__exit__(*exception)

    def expect(self, model: Any, **options: Any) -> None:
        if self._alterations:
            self._alterations.expect(table_of(model), **options)

    def _finish(self, failure: object, *_: object) -> None:
        if self._alterations and not failure:
            while self.deferred_sql:  # such as a UNIQUE index, which our triggers must know of
                self.execute(self.deferred_sql.pop(0), None)
            self._alterations.finish()

    def _rows(self, sql: str, *parameters: Any) -> list[Any]:
        with self.connection.wrap_database_errors:
            return list(self.connection.connection.execute(sql, parameters).fetchall())

    def _intercept(self, execute: Any, sql: str, params: Any, many: bool, context: Any) -> Any:
        assert self._alterations
        self.connection.validate_no_broken_transaction()
        text = sql if params is None else sql.replace("%%", "%")
        if not many and not params and self._alterations.intercept(text):
            return None
        return execute(sql, params, many, context)

    def _remake_table(
        self,
        model: Any,
        create_field: Any = None,
        delete_field: Any = None,
        alter_fields: Any = None,
    ) -> None:
        renamed = {
            old.column: new.column for old, new in alter_fields or () if old.column != new.column
        }
        self.expect(model, rebuild=True, renamed_columns=renamed and {table_of(model): renamed})
        super()._remake_table(model, create_field, delete_field, alter_fields)

    def _alter_many_to_many(self, model: Any, old_field: Any, new_field: Any, strict: bool) -> None:
        """Django copies the table of a field that is renamed, and drops it."""
        super()._alter_many_to_many(model, old_field, new_field, strict)
        old, new = (table_of(field.remote_field.through) for field in (old_field, new_field))
        if self._alterations and old != new:
            pairs = (
                (old_field.m2m_column_name(), new_field.m2m_column_name()),
                (old_field.m2m_reverse_name(), new_field.m2m_reverse_name()),
            )
            self._alterations.tell_replacement(old, new, {a: b for a, b in pairs if a != b})


class DatabaseWrapper(base.DatabaseWrapper):  # type: ignore[misc]
    SchemaEditorClass = DatabaseSchemaEditor

    def get_connection_params(self) -> dict[str, Any]:
        params: dict[str, Any] = super().get_connection_params()
        params["factory"] = combined(params.get("factory", Connection), Connection)
        return params

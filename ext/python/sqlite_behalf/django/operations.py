"""Operations for a Django migration."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db.migrations import AddField

from .base import DatabaseSchemaEditor, table_of

__all__ = ["AddSecretField"]


class AddSecretField(AddField):  # type: ignore[misc]
    """AddField for a column that is masked, or with `exclude` left out, from its first value on."""

    def __init__(
        self,
        model_name: str,
        name: str,
        field: Any,
        preserve_default: bool = True,
        exclude: bool = False,
    ) -> None:
        super().__init__(model_name, name, field, preserve_default)
        self.exclude = exclude

    def deconstruct(self) -> Any:
        name, args, kwargs = super().deconstruct()
        return name, args, kwargs | ({"exclude": True} if self.exclude else {})

    def reduce(self, operation: Any, app_label: str) -> bool:
        """Squashing would merge it with a later change of the field, into a plain AddField."""
        return False

    def database_forwards(
        self, app_label: str, editor: Any, from_state: Any, to_state: Any
    ) -> None:
        model = to_state.apps.get_model(app_label, self.model_name)
        field = model._meta.get_field(self.name)
        if field.many_to_many or not field.concrete:
            raise ValueError(f"behalf: the field {self.name} has no column to hide; use AddField")
        connection = editor.connection
        if connection.vendor == "sqlite" and self.allow_migrate_model(connection.alias, model):
            if not isinstance(editor, DatabaseSchemaEditor):
                raise ImproperlyConfigured(
                    'behalf: AddSecretField needs the database to have "ENGINE":'
                    ' "sqlite_behalf.django"'
                )
            hidden = [f"{table_of(model)}.{field.column}"]
            editor.expect(model, **{"exclude" if self.exclude else "mask": hidden})
        super().database_forwards(app_label, editor, from_state, to_state)

"""Sending a framework's schema statements through behalf_alter, for Django and Alembic.

Unlike a suspension, that leaves a migration's writes recorded and its rules in force, and reads
only the tables that it changes. Inside migrating() it stands aside, since behalf_alter would resume
a table before the block has said what to hide.
"""

import json
import re
from collections.abc import Callable
from itertools import islice
from typing import Any

from . import _library, _statements
from ._migrating import ByExtension, way_of_block

RESHAPES = re.compile(r"ALTER TABLE|(CREATE|DROP) (UNIQUE )?(INDEX|TRIGGER)")

OUR_TRIGGERS = """SELECT name FROM "{}".sqlite_master
  WHERE type = 'trigger' AND name GLOB 'behalf_*' AND tbl_name = ? COLLATE NOCASE"""
IN_FORCE = """SELECT 1 FROM sqlite_master WHERE name GLOB 'behalf_[0-9]*_insert*'
  OR name GLOB 'behalf_rule_[0-9]*' AND name NOT GLOB '*_suspended'"""
IS_TABLE = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ? COLLATE NOCASE"
TRACKED = "SELECT NULL, id, name FROM behalf_tables WHERE tracked"
RULED = "SELECT kind, id, table_name FROM behalf_rules"

Options = dict[str, Any]


def ends_with_name(sql: str, name: str) -> bool:
    quoted = name.replace('"', '""')
    return bool(name) and sql.rstrip().endswith((f" {name}", f".{name}", f'"{quoted}"'))


class Alterations:
    """One connection's migrations. `rows` runs a statement that `intercept` need not see."""

    def __init__(self, connection: Any, rows: Callable[..., list[Any]]) -> None:
        self._connection = connection
        self._rows = rows
        self._has_extension = bool(rows(_library.HAS_EXTENSION)[0][0])
        self.start()

    def start(self) -> None:
        """Comes before each migration."""
        self._options: Options = {}
        self._has_dropped = False
        self._rebuilt = ""  # the table whose DROP TABLE is about to come
        self._held = ""  # that statement, once it has come
        self._first_names = self._registry()
        self._already_gone = {name for name in self._first_names.values() if not self._exists(name)}

    def expect(
        self, table: str, schema: str = "main", rebuild: bool = False, **options: Any
    ) -> None:
        """Gives the options for the next ALTER TABLE, which with `rebuild` follows a DROP TABLE."""
        way = way_of_block(self._connection)
        if isinstance(way, ByExtension) and (options.get("mask") or options.get("exclude")):
            raise ValueError(
                "behalf: migrating() would log the new secret that this migration marks; migrate"
                " outside the block, which it does not need"
            )
        if way:
            return
        if rebuild:
            self._rebuilt = table
        if self._is_ours(table, schema):
            self._options["schema"] = schema
            self._options |= {name: value for name, value in options.items() if value}

    def intercept(self, sql: str) -> bool:
        """Returns whether it has seen to the statement, which has no parameters."""
        start = " ".join(islice(_statements.words(sql), 3))
        drops = start.startswith("DROP TABLE")
        if not (drops or RESHAPES.match(start)) or way_of_block(self._connection):
            return False
        if not self._has_extension:
            if self._rows(IN_FORCE):
                raise _library.ExtensionUnavailable(
                    "behalf: migrate this file in sqlite_behalf.migrating(connection, script=...),"
                    f" since {_library.REMEDY}"
                )
            return False
        if drops and not ends_with_name(sql, self._rebuilt):
            self._has_dropped = True  # The migration may yet put another table in its place.
            return False
        if drops:  # It goes with the rename, so that a refusal cannot leave the table dropped.
            self._held, self._rebuilt = f"{sql};", ""
            return True
        script, options = self._held + sql, self._options
        self._held, self._options = "", {}
        self._rows("SELECT behalf_alter(?, ?)", script, json.dumps(options))
        return True

    def tell_replacement(self, old: str, new: str, columns: dict[str, str]) -> None:
        """The table `old` has been copied to `new`, and dropped."""
        is_live = self._has_extension and not way_of_block(self._connection)
        if is_live and old in self._registry().values():
            self._repair(renamed_tables={old: new}, renamed_columns={new: columns})

    def finish(self) -> None:
        """Comes after each migration, in its transaction, and sees to the tables it dropped."""
        if not self._has_dropped:
            return
        registry = self._registry()
        # A table that was set aside, and copied to a new one of its name, lives on in that.
        replaced = {
            name: first
            for key, name in registry.items()
            if not self._exists(name)
            and self._exists(first := self._first_names.get(key, name))
            and first not in registry.values()
        }
        # A keep rule may use another table's statuses, and any rule may need its table tracked.
        last = {"define_statuses": 1, None: 2}
        for (kind, _), name in sorted(registry.items(), key=lambda item: last.get(item[0][0], 0)):
            if not (self._exists(name) or name in replaced or name in self._already_gone):
                self._release(name, kind)
        if replaced or any(self._exists(n) and not self._is_ours(n) for n in registry.values()):
            self._repair(renamed_tables=replaced)

    def _release(self, table: str, kind: str | None) -> None:
        if kind is None:
            self._rows("SELECT behalf_untrack(?)", f"main.{table}")
        elif self._rows(f"{RULED} WHERE table_name = ? AND kind = ?", table, kind):
            self._rows("SELECT behalf_drop_rule(?, ?)", f"main.{table}", kind)

    def _repair(self, **options: Any) -> None:
        self._rows("SELECT behalf_repair(?)", json.dumps({"strict": True, **options}))

    def _registry(self) -> dict[tuple[str | None, int], str]:
        """The table of each tracking and of each rule, by a key that no rename changes."""
        lists = {"behalf_tables": TRACKED, "behalf_rules": RULED}
        return {
            (kind, number): name
            for table, query in lists.items()
            if self._exists(table)
            for kind, number, name in self._rows(query)
        }

    def _exists(self, table: str) -> bool:
        return bool(self._rows(IS_TABLE, table))

    def _is_ours(self, table: str, schema: str = "main") -> bool:
        return bool(self._rows(OUR_TRIGGERS.format(schema.replace('"', '""')), table))

"""Registering Django's users as actors, when a primary key can pass from one user to another.

`flush` empties Django's tables and resets their sequences, but leaves history alone.
"""

from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Any

from django.db import OperationalError, connections

FIRST_MENTION = "WITH wanted(id) AS (SELECT %s) SELECT min(created_at) FROM ({})"
IN_HISTORY = """
  SELECT * FROM (SELECT created_at FROM behalf_changes WHERE actor IN wanted OR cause IN wanted
    ORDER BY seq LIMIT 1)
  UNION ALL SELECT created_at FROM behalf_events WHERE actor IN wanted OR cause IN wanted"""
IN_CONVERSATIONS = """
  UNION ALL SELECT created_at FROM behalf_sessions WHERE cause IN wanted
  UNION ALL SELECT created_at FROM behalf_feed WHERE sender IN wanted"""


class Registrar:
    def __init__(self, aliases: Sequence[str]) -> None:
        self._aliases = aliases
        # Those whose name is not their actor's. Finding that out can read the whole log.
        self._renamed: set[tuple[str, str]] = set()

    def register(self, actor: str, name: str | None, joined: datetime | None) -> str:
        """Returns the actor's id, which is longer if someone had `actor` before `joined`.

        It looks first, so that a request that only reads takes no write lock.
        """
        since = _as_stored(joined) if joined else None
        successor = f"{actor}@{since.replace(' ', 'T')}" if since else actor
        known = {alias: _names(alias, actor, successor) for alias in self._aliases}
        if any(successor in names for names in known.values()):
            actor = successor
        elif since and (actor, since) not in self._renamed:
            differing = [alias for alias in known if known[alias].get(actor, name) != name]
            mentions = [time for alias in differing if (time := _first_mention(alias, actor))]
            if mentions and min(mentions) < since:
                actor = successor
            elif mentions:
                self._renamed.add((actor, since))
            else:  # Whoever had the id left no trace. A name that was cleared stays so.
                for alias in differing:
                    if known[alias][actor] is not None:
                        _run(alias, "UPDATE behalf_actors SET name = %s WHERE id = %s", name, actor)
        for alias, names in known.items():
            if actor not in names:
                _add(alias, actor, name)
        return actor


def _as_stored(time: datetime) -> str:
    return time.astimezone(timezone.utc).replace(tzinfo=None).isoformat(" ", "milliseconds")


def _run(alias: str, sql: str, *parameters: Any) -> list[Any]:
    with connections[alias].cursor() as cursor:
        return list(cursor.execute(sql, parameters).fetchall())


def _names(alias: str, *ids: str) -> dict[str, str | None]:
    try:
        return dict(_run(alias, "SELECT id, name FROM behalf_actors WHERE id IN (%s, %s)", *ids))
    except OperationalError as error:
        if "no such table" not in str(error):
            raise
        return {}  # behalf_actor() will set the file up.


def _first_mention(alias: str, actor: str) -> str | None:
    has_conversations = _run(alias, "PRAGMA table_info(behalf_sessions)")
    mentions = IN_HISTORY + IN_CONVERSATIONS if has_conversations else IN_HISTORY
    time: str | None = _run(alias, FIRST_MENTION.format(mentions), actor)[0][0]
    return time


def _add(alias: str, actor: str, name: str | None) -> None:
    if connections[alias].connection.has_extension:
        sql = "SELECT behalf_actor(%s, 'human', %s)"
    else:
        sql = "INSERT OR IGNORE INTO behalf_actors (id, kind, name) VALUES (%s, 'human', %s)"
    _run(alias, sql, actor, name)

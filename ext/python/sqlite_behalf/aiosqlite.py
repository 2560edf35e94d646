"""aiosqlite connections that tasks can share, each with its own scope."""

import os
from contextvars import copy_context
from functools import partial
from typing import Any

import aiosqlite

from . import _sqlite3

__all__ = ["Connection", "connect"]


class Connection(aiosqlite.Connection):
    """Each call takes its task's context along to the connection's thread.

    There the scope is set and the statement run as one job, which no task can come between and no
    cancellation can cut in two.
    """

    async def _execute(self, fn: Any, *args: Any, **kwargs: Any) -> Any:
        job = partial(copy_context().run, fn, *args, **kwargs)
        return await super()._execute(job)  # type: ignore[no-untyped-call]


def connect(
    database: str | os.PathLike[str], *, iter_chunk_size: int = 64, **kwargs: Any
) -> Connection:
    """As aiosqlite.connect: await it, or use it in `async with`."""
    return Connection(partial(_sqlite3.connect, database, **kwargs), iter_chunk_size)

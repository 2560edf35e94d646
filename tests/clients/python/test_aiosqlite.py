"""Tasks on one shared aiosqlite connection."""

import asyncio
import threading
from itertools import pairwise

import pytest

from sqlite_behalf import acting, in_session
from sqlite_behalf.aiosqlite import connect

INSERT = "INSERT INTO notes (body) VALUES (?)"

pytestmark = pytest.mark.usefixtures("either_way")


@pytest.mark.parametrize("isolation_level", ["", None])
def test_two_tasks_that_interleave_200_writes_are_each_credited(path, notes, isolation_level):
    async def work(db, name, block):
        with block:
            for number in range(200):
                await db.execute(INSERT, (f"{name} {number}",))
                if number % 30 == 0:
                    await db.commit()

    async def main():
        async with connect(path, isolation_level=isolation_level) as db:
            await db.execute("PRAGMA synchronous = OFF")
            await asyncio.gather(work(db, "ben", acting("ben")), work(db, "bot", in_session("s1")))
            await db.commit()

    asyncio.run(main())
    credits = notes.credits()
    assert credits == {f"{name} {n}": name for name in ("ben", "bot") for n in range(200)}
    assert sum(a != b for a, b in pairwise(credits.values())) > 200


def test_every_way_to_write_carries_the_scope(path, notes):
    async def main():
        async with connect(path) as db:
            with acting("ana"):
                assert await db.execute_insert(INSERT, "a") == (1,)
                assert await db.execute_fetchall(f"{INSERT} RETURNING id", "b") == [(2,)]
                await db.executemany(INSERT, "cd")
                await db.executescript("INSERT INTO notes (body) VALUES ('e')")
                cursor = await db.cursor()
            with acting("ben"):
                await cursor.execute(f"{INSERT} RETURNING body", "f")
            assert [row async for row in cursor] == [("f",)]
            await db.commit()

    asyncio.run(main())
    assert notes.credits() == {**dict.fromkeys("abcde", "ana"), "f": "ben"}


def test_a_task_cancelled_in_mid_statement_leaves_its_scope_to_nobody(path, notes):
    running, go_on = threading.Event(), threading.Event()

    def slowly(value):
        running.set()
        go_on.wait(30)
        return value

    async def work(db):
        with acting("ana"):
            await db.execute("INSERT INTO notes (body) VALUES (slowly('cancelled'))")

    async def main():
        async with connect(path) as db:
            await db.create_function("slowly", 1, slowly)
            task = asyncio.create_task(work(db))
            await asyncio.to_thread(running.wait, 30)
            task.cancel()
            await asyncio.wait([task])
            assert task.cancelled()
            go_on.set()
            await db.execute(INSERT, ("next",))
            await db.commit()

    asyncio.run(main())
    assert notes.credits() == {"cancelled": "ana", "next": None}

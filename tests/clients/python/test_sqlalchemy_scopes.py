"""Scopes through SQLAlchemy's pools, synchronous and not."""

import asyncio
import gc
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import create_engine, insert
from sqlalchemy.exc import IntegrityError, InvalidRequestError
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from sqlite_behalf import Connection, acting, unscoped
from sqlite_behalf.sqlalchemy import install

POOL = {"pool_size": 2, "max_overflow": 0, "connect_args": {"timeout": 60}}
JOBS = [(actor, f"{actor} {n}") for n in range(30) for actor in ("ana", "ben", None)]

pytestmark = pytest.mark.usefixtures("either_way")


class Base(DeclarativeBase):
    pass


class Note(Base):
    __tablename__ = "notes"

    id: Mapped[int] = mapped_column(primary_key=True)
    body: Mapped[str]


@pytest.fixture
def engine(path, notes):
    engine = create_engine(f"sqlite:///{path}", **POOL)
    install(engine)
    install(engine)
    yield engine
    engine.dispose()


def block(actor):
    return acting(actor) if actor else unscoped()


def test_a_pool_of_two_under_six_threads_leaks_no_scope(engine, notes):
    def work(job):
        with block(job[0]), Session(engine) as session, session.begin():
            session.add(Note(body=job[1]))

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, JOBS))
    assert notes.credits() == {body: actor for actor, body in JOBS}


def test_a_pool_of_two_under_ninety_tasks_leaks_no_scope(path, notes):
    async def work(engine, actor, body):
        with block(actor):
            async with AsyncSession(engine) as session, session.begin():
                session.add(Note(body=body))

    async def main():
        engine = create_async_engine(f"sqlite+aiosqlite:///{path}", **POOL)
        install(engine)
        await asyncio.gather(*(work(engine, *job) for job in JOBS))
        await engine.dispose()

    asyncio.run(main())
    assert notes.credits() == {body: actor for actor, body in JOBS}


def test_a_failed_request_leaves_nothing_on_its_connection(engine, notes):
    with pytest.raises(IntegrityError), acting("ana"), engine.begin() as db:
        db.execute(insert(Note), [{"body": "same"}, {"body": "same"}])
    with engine.begin() as db:
        db.execute(insert(Note).values(body="next"))
    assert notes.credits() == {"next": None}


def test_the_orm_is_credited_as_it_flushes(engine, notes):
    with Session(engine) as session:
        with acting("ana"):
            session.add_all([Note(body="flushed"), Note(body="with it")])
            session.flush()
            session.add(Note(body="left for later"))
        session.commit()
    assert notes.credits() == {"flushed": "ana", "with it": "ana", "left for later": None}


def test_an_engine_at_the_address_of_a_collected_one_is_installed_too(path):
    dialects = []
    for _ in range(20):
        engine = create_engine(f"sqlite:///{path}")
        install(engine)
        with engine.connect() as connection:
            assert isinstance(connection.connection.driver_connection, Connection)
        engine.dispose()
        dialects.append(engine.dialect)
        del engine, connection
        gc.collect(1)


def test_a_connection_from_before_install_is_refused(path):
    engine = create_engine(f"sqlite:///{path}")
    engine.connect().close()
    install(engine)
    with pytest.raises(InvalidRequestError, match="before the engine first connects"):
        engine.connect()
    engine.dispose()

"""SQLAlchemy's upsert, and its ORM's flush, racing another writer's move."""

import pytest
from sqlalchemy import create_engine, event, select, text
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

import sqlite_behalf

BENS_MOVE = ("pending", "done", "ben")


class Base(DeclarativeBase):
    pass


class Task(Base):
    __tablename__ = "tasks"

    id: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[str]
    status: Mapped[str] = mapped_column(default="pending")


@pytest.fixture
def engine(path):
    engine = create_engine(f"sqlite:///{path}")
    yield engine
    engine.dispose()


@pytest.fixture
def tasks_table(engine):
    Base.metadata.create_all(engine)
    with engine.begin() as db:
        db.execute(insert(Task).values(title="Draft"))


@pytest.fixture(params=["ana", None], ids=["with the extension", "without it"])
def saver(request, board, engine):
    """The actor of the engine's writes: Ana, or unknown where the app knows nothing of behalf."""
    if request.param:
        engine.dispose()

        @event.listens_for(engine, "connect")
        def act_as_ana(db, _):
            sqlite_behalf.load(db)
            db.execute("SELECT behalf_as('ana')").fetchall()

    return request.param


def upsert(task):
    statement = insert(Task).values(task)
    new = statement.excluded
    return statement.on_conflict_do_update(
        index_elements=[Task.id], set_={"title": new.title, "status": new.status}
    )


def edit_while_ben_finishes(board, engine):
    """The task's values with a new title, and a status that is no longer true."""
    with engine.connect() as db:
        task = db.execute(select(Task)).mappings().one()
    board.ben_finishes()
    return {**task, "title": "Final"}


def test_without_the_rule_a_stale_upsert_undoes_the_move(board, engine, saver):
    task = edit_while_ben_finishes(board, engine)
    with engine.begin() as db:
        db.execute(upsert(task))
    assert board.task() == ("Final", "pending")
    assert board.status_history() == [BENS_MOVE, ("done", "pending", saver)]


def test_with_the_rule_the_title_is_saved_and_the_move_stands(board, engine, saver):
    board.keep()
    task = edit_while_ben_finishes(board, engine)
    with engine.begin() as db:
        assert db.execute(upsert(task)).rowcount == 1
    assert board.task() == ("Final", "done")
    assert board.moves() == [BENS_MOVE]
    assert board.held_back() == [("pending", "done", saver)]


def test_returning_shows_the_status_that_was_held_back(board, engine):
    """A limit: SQLite computes RETURNING before the trigger that puts the status back."""
    board.keep()
    task = edit_while_ben_finishes(board, engine)
    with engine.begin() as db:
        assert db.scalar(upsert(task).returning(Task.status)) == "pending"
        assert db.scalar(select(Task.status)) == "done"


def test_an_upsert_of_a_new_task_sets_its_status(board, engine):
    board.keep()
    with engine.begin() as db:
        db.execute(upsert({"id": 2, "title": "Follow up", "status": "ready"}))
    first = board.rows("SELECT from_status, to_status FROM behalf_transitions WHERE row_key = 2")
    assert first == [(None, "ready")]
    assert board.held_back() == []


@pytest.mark.parametrize("saver", ["ana"], indirect=True)
def test_an_upsert_with_the_intent_to_move_changes_both(board, engine, saver):
    board.keep()
    with engine.begin() as db:
        db.execute(text("SELECT behalf_as('ana', 'ana', json_object('intent', 'move'))"))
        db.execute(upsert({"id": 1, "title": "Final", "status": "running"}))
        db.execute(text("SELECT behalf_end()"))
    assert board.task() == ("Final", "running")
    assert board.moves() == [("pending", "running", saver)]
    assert board.held_back() == []


@pytest.mark.usefixtures("saver")
def test_refuse_fails_a_stale_upsert(board, engine):
    board.keep("refuse")
    task = edit_while_ben_finishes(board, engine)
    with pytest.raises(IntegrityError, match='its kept column "status"'), engine.begin() as db:
        db.execute(upsert(task))
    assert board.task() == ("Draft", "done")
    assert board.moves() == [BENS_MOVE]
    assert board.held_back() == []


@pytest.mark.parametrize("on_conflict", ["keep", "refuse"])
def test_a_flush_names_only_what_changed_so_an_edit_or_a_move_works(board, engine, on_conflict):
    board.keep(on_conflict)
    with Session(engine) as session:
        task = session.get(Task, 1)
        board.ben_finishes()
        task.title = "Final"
        session.commit()
        assert task.status == "done"
        task.status = "ready"
        session.commit()
    assert board.task() == ("Final", "ready")
    assert board.moves() == [BENS_MOVE, ("done", "ready", None)]
    assert board.held_back() == []


@pytest.mark.parametrize(
    ("has_rule", "status", "held_back"),
    [(False, "pending", []), (True, "done", [("pending", "done", None)])],
    ids=["lost without the rule", "safe with it"],
)
def test_a_move_against_the_merge_of_a_stale_task(board, engine, has_rule, status, held_back):
    if has_rule:
        board.keep()
    task = Task(**edit_while_ben_finishes(board, engine))
    with Session(engine) as session:
        session.merge(task)
        session.commit()  # raises StaleDataError unless the UPDATE reports one changed row
    assert board.task() == ("Final", status)
    assert board.held_back() == held_back


def test_one_flush_of_an_edit_and_a_move_is_a_save(board, engine, saver):
    """This is the code that an app must change: see the next test."""
    board.keep()
    with Session(engine) as session:
        task = session.get(Task, 1)
        task.title, task.status = "Final", "running"
        session.commit()
        assert task.status == "pending"
    assert board.moves() == []
    assert board.held_back() == [("running", "pending", saver)]


def test_a_flush_between_the_edit_and_the_move_lets_both_through(board, engine, saver):
    board.keep()
    with Session(engine) as session:
        task = session.get(Task, 1)
        task.title = "Final"
        session.flush()
        task.status = "running"
        session.commit()
    assert board.task() == ("Final", "running")
    assert board.moves() == [("pending", "running", saver)]
    assert board.held_back() == []

"""An unmodified Django model, whose save() writes every column, racing another writer's move."""

from contextlib import contextmanager

import pytest
from django.core.management import call_command
from django.db import IntegrityError, connection, models, transaction

import django_project
import sqlite_behalf

django_project.set_up()

BENS_MOVE = ("pending", "done", "ben")


class Task(models.Model):
    title = models.CharField(max_length=100)
    status = models.CharField(max_length=20, default="pending")
    # The two ways in which Django spells "no value": NULL, and the empty string. A NOT NULL
    # column can be stamped only if the database has a default for it.
    session = models.CharField(max_length=36, null=True)
    turn = models.CharField(max_length=36, blank=True, db_default="")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        app_label = "board"
        db_table = "tasks"


@pytest.fixture
def tasks_table(path):
    connection.settings_dict["NAME"] = path
    with connection.schema_editor() as editor:
        editor.create_model(Task)
    Task.objects.create(title="Draft")
    yield
    connection.close()


@pytest.fixture(params=["with the extension", "without it"])
def as_ana(request, board):
    """A context manager: a transaction whose writes are Ana's."""
    has_extension = request.param == "with the extension"
    if has_extension:
        sqlite_behalf.load(connection.connection)

    @contextmanager
    def scope(intent=None, session=None, turn=None):
        with transaction.atomic(), connection.cursor() as cursor:
            if has_extension:
                cursor.execute(
                    "SELECT behalf_as('ana', 'ana',"
                    " json_object('intent', %s, 'session', %s, 'turn', %s))",
                    [intent, session, turn],
                )
                yield
            else:
                cursor.execute(
                    "INSERT INTO behalf_acting (actor, cause, intent, session, turn)"
                    " VALUES ('ana', 'ana', %s, %s, %s)",
                    [intent, session, turn],
                )
                yield
                cursor.execute("DELETE FROM behalf_acting")

    return scope


def edit_while_ben_finishes(board):
    """The task with a new title, not yet saved, and a status that is no longer true."""
    task = Task.objects.get(pk=1)
    board.ben_finishes()
    task.title = "Final"
    return task


def test_without_the_rule_a_stale_save_undoes_the_move_and_takes_the_blame(board, as_ana):
    task = edit_while_ben_finishes(board)
    with as_ana():
        task.save()
    assert board.task() == ("Final", "pending")
    assert board.status_history() == [BENS_MOVE, ("done", "pending", "ana")]


def test_with_the_rule_the_title_is_saved_and_the_move_stands(board, as_ana):
    board.keep()
    task = edit_while_ben_finishes(board)
    with as_ana():
        task.save()
    assert board.task() == ("Final", "done")
    assert board.moves() == [BENS_MOVE]
    assert board.held_back() == [("pending", "done", "ana")]


def test_the_rule_holds_for_an_app_that_knows_nothing_of_it(board):
    board.keep()
    task = edit_while_ben_finishes(board)
    task.save(force_update=True)  # raises unless the UPDATE reports a changed row
    assert board.task() == ("Final", "done")
    assert board.moves() == [BENS_MOVE]
    assert board.held_back() == [("pending", "done", None)]
    # The instance learns the true status only by reading it.
    assert task.status == "pending"
    task.refresh_from_db()
    assert task.status == "done"


def test_bulk_update_is_a_save_and_counts_its_rows(board):
    board.keep()
    task = edit_while_ben_finishes(board)
    assert Task.objects.bulk_update([task], ["title", "status"]) == 1
    assert board.task() == ("Final", "done")
    assert board.moves() == [BENS_MOVE]


def test_a_deliberate_move_by_a_plain_save_is_held_back_too(board, as_ana):
    """This is the code that an app must change, in one of the ways that follow."""
    board.keep()
    task = Task.objects.get(pk=1)
    task.status = "running"
    with as_ana():
        task.save()
    assert board.task() == ("Draft", "pending")
    assert board.moves() == []
    assert board.held_back() == [("running", "pending", "ana")]


@pytest.mark.parametrize("on_conflict", ["keep", "refuse"])
@pytest.mark.parametrize("fields", [["status"], ["status", "updated_at"]], ids=" and ".join)
def test_a_save_that_names_no_content_is_a_move(board, as_ana, fields, on_conflict):
    board.keep(on_conflict)
    task = Task.objects.get(pk=1)
    task.status = "running"
    with as_ana():
        task.save(update_fields=fields)
    assert board.moves() == [("pending", "running", "ana")]
    assert board.held_back() == []


def test_a_filtered_update_is_a_move_that_only_one_worker_wins(board):
    board.keep()
    pending = Task.objects.filter(pk=1, status="pending")
    assert [pending.update(status="running") for _ in range(2)] == [1, 0]
    assert board.moves() == [("pending", "running", None)]


@pytest.mark.parametrize("on_conflict", ["keep", "refuse"])
def test_a_whole_row_save_with_the_intent_to_move_changes_both(board, as_ana, on_conflict):
    board.keep(on_conflict)
    task = Task.objects.get(pk=1)
    task.title, task.status = "Final", "running"
    with as_ana(intent="move"):
        task.save()
    assert board.task() == ("Final", "running")
    assert board.moves() == [("pending", "running", "ana")]
    assert board.held_back() == []


def test_refuse_finds_the_saves_that_mean_to_move(board):
    board.keep("refuse")
    task = Task.objects.get(pk=1)
    task.title = "Final"
    task.save()
    task.status = "running"
    with pytest.raises(IntegrityError, match='"tasks" would also change its kept column "status"'):
        task.save()
    assert board.task() == ("Final", "pending")


def test_refuse_fails_a_stale_save_until_the_row_is_read_again(board, as_ana):
    board.keep("refuse")
    task = edit_while_ben_finishes(board)
    with pytest.raises(IntegrityError, match="read the row again"), as_ana():
        task.save()
    assert board.task() == ("Draft", "done")
    task.refresh_from_db(fields=["status"])
    with as_ana():
        task.save()
    assert board.task() == ("Final", "done")
    assert board.moves() == [BENS_MOVE]
    assert board.held_back() == []


@pytest.mark.parametrize(("column", "unset"), [("session", None), ("turn", "")])
def test_a_stamp_outlives_the_save_of_an_instance_that_never_read_it(board, as_ana, column, unset):
    board.keep()
    board.rows("SELECT behalf_stamp('tasks', ?, ?)", column, column)
    with as_ana(**{column: "first"}):
        task = Task.objects.create(title="Follow up")
    assert (task.pk, getattr(task, column)) == (2, unset)

    task.title = "Follow up soon"
    with as_ana(**{column: "second"}):
        task.save()
    assert Task.objects.values_list("title", column).get(pk=2) == ("Follow up soon", "first")

    setattr(task, column, "second")
    with pytest.raises(IntegrityError, match=f'the stamp in "{column}" of "tasks" cannot be'):
        task.save()


def test_migrations_of_other_tables_run_both_ways_and_leave_the_rule_working(board):
    """Those of `auth` rebuild their tables many times, and check the file's foreign keys."""
    board.keep()
    board.rows("SELECT behalf_stamp('tasks', 'session', 'session')")
    call_command("migrate", verbosity=0)
    assert "auth_user" in connection.introspection.table_names()
    call_command("migrate", "auth", "zero", verbosity=0)
    assert "auth_user" not in connection.introspection.table_names()

    edit_while_ben_finishes(board).save()
    assert board.task() == ("Final", "done")
    assert board.moves() == [BENS_MOVE]

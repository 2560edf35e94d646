"""`sqlite-utils transform`, between a suspend and a resume, or with a repair after it."""

import pytest


@pytest.mark.parametrize("commands", ["step", "pasted"])
def test_the_manuals_commands(tasks, commands):
    tasks.run(getattr(tasks, commands)("sqlite-utils"))
    assert tasks.rows("SELECT new_value FROM behalf_cells WHERE column_name = 'notes'") == [("n",)]
    tasks.assert_intact(status="state")


def test_the_manuals_program(tasks):
    tasks.write("migrate.py", tasks.step("sqlite-utils", 1))
    tasks.run("python migrate.py")
    tasks.assert_intact(status="state")


def test_a_suspension_frees_a_table_with_no_primary_key(project):
    project.db.executescript("""
        CREATE TABLE tasks (status, notes); INSERT INTO tasks VALUES ('open', 'n');
        SELECT behalf_track('tasks');
    """)
    project.run(project.step("sqlite-utils"))
    assert project.rows("SELECT column_name, seq FROM behalf_blame('tasks')") == [("state", 1)]
    assert project.rows("SELECT problem FROM behalf_check") == []


def test_what_changed_before_the_repair_is_recorded_with_no_actor(tasks):
    tasks.run("""
        sqlite-utils transform app.db tasks --not-null title -o notes -o id
        sqlite-utils query app.db "UPDATE tasks SET notes = 'later'"
    """)
    assert tasks.rows("SELECT DISTINCT object FROM behalf_check") == [("tasks",)]
    tasks.rows("SELECT behalf_repair()")
    assert tasks.rows("SELECT new_value, actor FROM behalf_cells WHERE column_name = 'notes'") == [
        ("n", "ana"),
        ("later", None),
    ]
    tasks.assert_intact()


def test_a_renamed_secret_is_not_recorded_before_the_rename_is_told(tasks):
    tasks.run("sqlite-utils transform app.db tasks --rename token pin")
    assert tasks.rows("SELECT json_extract(behalf_repair(), '$.skipped[0].table')") == [("tasks",)]
    tasks.rows("""SELECT behalf_repair('{"renamed_columns": {"tasks": {"token": "pin"}}}')""")
    tasks.assert_intact(token="pin")

"""`alembic upgrade` in batch mode, with the manual's env.py."""

from textwrap import dedent, indent

import pytest

ENV = """
import sqlalchemy as sa

metadata = sa.MetaData()
sa.Table(
    "tasks",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, nullable=True),
    *(sa.Column(name, sa.Text) for name in ["title", "status", "token", "notes", "maker"]),
)
with sa.create_engine("sqlite:///app.db").connect() as connection:
    configure_with_behalf(connection, target_metadata=metadata)
    with context.begin_transaction():
        context.run_migrations()
"""


@pytest.fixture
def app(tasks):
    tasks.write("alembic.ini", "[alembic]\nscript_location = db\n")
    tasks.write("db/env.py", tasks.step("Alembic") + ENV)
    (tasks.folder / "db" / "versions").mkdir()
    return tasks


def upgrade(app, body, fails=False):
    head = "import sqlalchemy as sa\nfrom alembic import op\nrevision, down_revision = 'a', None\n"
    app.write("db/versions/a.py", f"{head}def upgrade():{indent(dedent(body), '    ')}")
    return app.run("alembic upgrade head", fails)


def test_a_batch(app):
    upgrade(
        app,
        """
        with op.batch_alter_table("tasks") as batch:
            batch.drop_column("notes")
            batch.add_column(sa.Column("size", sa.Integer, server_default="3"))
            batch.alter_column("title", nullable=False)
            batch.create_unique_constraint("one_title", ["title"])
        """,
    )
    assert app.rows("SELECT new_value FROM behalf_cells WHERE column_name = 'size'") == [(3,)]
    app.assert_intact()


def test_renames_outside_a_batch(app):
    upgrade(
        app,
        """
        op.alter_column("tasks", "status", new_column_name="state")
        op.alter_column("tasks", "token", new_column_name="pin")
        op.rename_table("tasks", "jobs")
        """,
    )
    app.assert_intact("jobs", status="state", token="pin")


RENAME_IN_BATCH = """
with op.batch_alter_table("tasks") as batch:
    batch.alter_column("token", new_column_name="pin")
"""


def test_a_rename_in_a_batch_that_is_told(app):
    told = '{"renamed_columns": {"tasks": {"token": "pin"}}}'
    upgrade(app, f"{RENAME_IN_BATCH}op.execute('''SELECT behalf_repair('{told}')''')")
    app.assert_intact(token="pin")


def test_one_that_is_not_told_fails_the_revision_and_leaks_nothing(app):
    assert "was in mask and is gone" in upgrade(app, RENAME_IN_BATCH, fails=True)
    assert app.rows("SELECT * FROM alembic_version") == []
    app.assert_intact()


def test_autogenerate_leaves_our_objects_alone(app):
    assert "No new upgrade operations" in app.run("alembic check")

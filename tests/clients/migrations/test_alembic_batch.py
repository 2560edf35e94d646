"""`alembic upgrade` with our configure()."""

from textwrap import dedent, indent

import pytest

ENV = """
import sqlalchemy as sa
from alembic import context

target_metadata = sa.MetaData()
sa.Table(
    "tasks",
    target_metadata,
    sa.Column("id", sa.Integer, primary_key=True, nullable=True),
    *(sa.Column(name, sa.Text) for name in ["title", "status", "token", "notes", "maker"]),
)
with sa.create_engine("sqlite:///app.db").connect() as connection:
{configure}
    with context.begin_transaction():
        context.run_migrations()
"""

either_way = pytest.mark.parametrize("app", ["configure", "pasted"], indirect=True)


@pytest.fixture
def app(tasks, request):
    configure = tasks.step("Alembic")
    if getattr(request, "param", None) == "pasted":
        call = "configure_with_behalf(connection, target_metadata=target_metadata)"
        configure = tasks.pasted("alembic") + call
    tasks.write("alembic.ini", "[alembic]\nscript_location = db\n")
    tasks.write("db/env.py", ENV.format(configure=indent(configure, "    ")))
    (tasks.folder / "db" / "versions").mkdir()
    return tasks


def upgrade(app, body, fails=False):
    head = "import sqlalchemy as sa\nfrom alembic import op\nrevision, down_revision = 'a', None\n"
    app.write("db/versions/a.py", f"{head}def upgrade():{indent(dedent(body), '    ')}")
    return app.run("alembic upgrade head", fails)


@either_way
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


def test_renames_in_a_batch(app):
    upgrade(app, f"{RENAME_IN_BATCH}    batch.alter_column('status', new_column_name='state')")
    app.assert_intact(status="state", token="pin")


@either_way
def test_a_rename_in_a_batch_that_is_told(app):
    told = '{"renamed_columns": {"tasks": {"token": "pin"}}}'
    upgrade(app, f"{RENAME_IN_BATCH}op.execute('''SELECT behalf_repair('{told}')''')")
    app.assert_intact(token="pin")


@pytest.mark.parametrize("app", ["pasted"], indirect=True)
def test_one_that_is_not_told_fails_the_revision_and_leaks_nothing(app):
    assert "was in mask and is gone" in upgrade(app, RENAME_IN_BATCH, fails=True)
    assert app.rows("SELECT * FROM alembic_version") == []
    app.assert_intact()


def test_a_batch_that_breaks_a_rule_leaves_nothing_behind(app):
    printed = upgrade(app, f"{RENAME_IN_BATCH}    batch.drop_column('title')", fails=True)
    assert "behalf_keep on (status) cannot hold" in printed
    assert app.rows("SELECT name FROM sqlite_master WHERE name GLOB '_alembic*'") == []
    app.assert_intact()


def test_new_secrets_are_hidden_from_their_first_values(app):
    upgrade(
        app,
        f"""\n{app.step("Alembic", 1)}
with op.batch_alter_table("tasks", recreate="always") as batch:
    batch.add_column(sa.Column("pin", sa.Text, server_default="hush", info={{"behalf": "mask"}}))
    batch.add_column(sa.Column("out", sa.Text, server_default="hush", info={{"behalf": "exclude"}}))
op.execute("UPDATE tasks SET api_key = 'hush'")
""",
    )
    app.assert_hidden(api_key=True, pin=True, out=False)
    app.assert_intact()


def test_a_misspelt_treatment_is_refused(app):
    body = '\nop.add_column("tasks", sa.Column("pin", sa.Text, info={"behalf": "masked"}))'
    assert 'give "mask" or "exclude"' in upgrade(app, body, fails=True)


def test_a_dropped_table_leaves_nothing_to_mend(app):
    upgrade(app, '\nop.drop_table("tasks")')
    app.assert_released()


CREATE = "CREATE TABLE {} (id INTEGER PRIMARY KEY, title, status, token, notes, maker)".format
COPY = "INSERT INTO {} SELECT * FROM {}".format
RENAME = "ALTER TABLE {} RENAME TO {}".format


@pytest.mark.parametrize(
    "statements",
    [
        [CREATE("new"), COPY("new", "tasks"), "DROP TABLE tasks", RENAME("new", "tasks")],
        [RENAME("tasks", "was"), CREATE("tasks"), COPY("tasks", "was"), "DROP TABLE was"],
        [
            CREATE("kept"),
            COPY("kept", "tasks"),
            "DROP TABLE tasks",
            CREATE("tasks"),
            COPY("tasks", "kept"),
        ],
    ],
    ids=["renamed in", "renamed away", "copied twice"],
)
def test_a_rebuild_by_hand_is_not_taken_for_a_dropped_table(app, statements):
    upgrade(app, "".join(f"\nop.execute({statement!r})" for statement in statements))
    app.assert_intact()


def test_without_the_extension_a_file_with_only_rules_is_refused(app):
    app.db.executescript("""
        SELECT behalf_uninstall('destroy the history of main');
        SELECT behalf_fixed('tasks', 'title');
    """)
    env = (app.folder / "db/env.py").read_text()
    app.write(
        "db/env.py", f"import sqlite_behalf as b\nb._library.can_load = lambda _: False\n{env}"
    )
    assert "migrate this file in" in upgrade(app, RENAME_IN_BATCH, fails=True)
    assert app.rows("SELECT problem FROM behalf_check") == []


def test_an_async_engine(app):
    app.write(
        "db/env.py",
        """
        import asyncio
        from alembic import context
        from sqlalchemy import NullPool
        from sqlalchemy.ext.asyncio import create_async_engine
        from sqlite_behalf.alembic import configure

        def migrate(connection):
            configure(connection=connection)
            with context.begin_transaction():
                context.run_migrations()

        async def main():
            engine = create_async_engine("sqlite+aiosqlite:///app.db", poolclass=NullPool)
            async with engine.connect() as connection:
                await connection.run_sync(migrate)

        asyncio.run(main())
        """,
    )
    upgrade(app, RENAME_IN_BATCH)
    assert app.rows("SELECT * FROM alembic_version") == [("a",)]
    app.assert_intact(token="pin")


@either_way
def test_autogenerate_leaves_our_objects_alone(app):
    assert "No new upgrade operations" in app.run("alembic check")


def test_autogenerate_sees_a_column_whose_name_starts_as_ours_do(app):
    app.db.execute("SELECT behalf_alter('ALTER TABLE tasks RENAME notes TO behalf_of')")
    app.write("db/env.py", (app.folder / "db/env.py").read_text().replace('"notes"', '"behalf_of"'))
    assert "No new upgrade operations" in app.run("alembic check")

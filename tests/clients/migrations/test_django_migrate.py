"""`django-admin migrate`, with our ENGINE."""

import pytest

MIGRATE = "django-admin migrate --settings settings"


def write_migration(project, number, operations):
    dependencies = [("board", f"{number - 1:04}")] if number > 1 else []
    project.write(
        f"board/migrations/{number:04}.py",
        f"""
        from django.db import migrations as m, models
        from sqlite_behalf.django.operations import AddSecretField

        class Migration(m.Migration):
            dependencies = {dependencies}
            operations = [{operations}]
        """,
    )


@pytest.fixture(scope="module")
def first_migration():
    """Its outcome as SQL, once one test has run it."""
    return []


@pytest.fixture
def site(project, request, first_migration):
    settings = project.step("Django")
    is_pasted = getattr(request, "param", None) == "pasted"
    if is_pasted:
        settings = settings.replace("sqlite_behalf.django", "django.db.backends.sqlite3")
    project.write("board/__init__.py", project.pasted("django") if is_pasted else "")
    project.write("board/migrations/__init__.py", "")
    project.write("settings.py", f"{settings}INSTALLED_APPS = ['board']")
    write_migration(
        project,
        1,
        """m.CreateModel("Task", options={"db_table": "tasks"}, fields=[
            ("id", models.AutoField(primary_key=True)),
            *((name, models.TextField(null=True))
              for name in ["title", "status", "token", "notes", "maker"])])""",
    )
    if first_migration:
        project.db.executescript("".join(first_migration))
    else:
        project.run(MIGRATE)
        first_migration += project.db.iterdump()
    project.start()
    return project


@pytest.mark.parametrize("site", ["engine", "pasted"], indirect=True)
def test_every_kind_of_operation_forwards_and_back(site):
    write_migration(
        site,
        2,
        """
        m.RenameField("Task", "status", "state"),
        m.RenameField("Task", "token", "pin"),
        m.AlterField("Task", "title", models.CharField(max_length=80, default="")),
        m.AddField("Task", "share", models.TextField(null=True, db_default="100%")),
        m.AddField("Task", "size", models.IntegerField(default=3)),
        m.RemoveField("Task", "notes"),
        m.AlterUniqueTogether("Task", {("title", "size")}),
        m.AddIndex("Task", models.Index(
            fields=["size"], name="by_size", condition=models.Q(title__startswith="D"))),
        m.RunPython(
            lambda apps, _: apps.get_model("board", "Task").objects.update(size=4),
            m.RunPython.noop),
        m.AlterModelTable("Task", "jobs"),
        """,
    )
    site.run(MIGRATE)
    assert site.rows("SELECT object, problem FROM behalf_check") == []
    assert site.rows(
        "SELECT column_name, new_value FROM behalf_history('jobs')"
        " WHERE column_name IN ('notes', 'share', 'size')"
    ) == [("notes", "n"), ("share", "100%"), ("size", 3), ("size", 4)]
    assert site.rows("SELECT column_name FROM behalf_cells WHERE new_value = 'doing'") == [
        ("state",)
    ]

    site.run(f"{MIGRATE} board 0001")
    site.assert_intact()


def test_a_migration_that_breaks_a_rule_is_rolled_back(site):
    write_migration(
        site, 2, 'm.RenameField("Task", "token", "pin"), m.RemoveField("Task", "title")'
    )
    assert "behalf_keep on (status) cannot hold" in site.run(MIGRATE, fails=True)
    assert site.rows("SELECT name FROM django_migrations") == [("0001",)]
    site.assert_intact()


def test_a_rename_inside_a_rebuild(site):
    write_migration(
        site,
        2,
        """
        m.AlterField("Task", "token", models.CharField(max_length=9, null=True, db_column="pin")),
        m.AlterField("Task", "status", models.TextField(default="", db_column="state")),
        """,
    )
    assert "behalf" not in site.run("django-admin sqlmigrate --settings settings board 0002")
    site.run(MIGRATE)
    site.assert_intact(status="state", token="pin")


def test_renames_of_models_keys_and_many_to_many_fields(site):
    write_migration(
        site,
        2,
        """
        m.CreateModel("Tag", [("id", models.AutoField(primary_key=True)),
            ("first", models.ForeignKey("Task", models.CASCADE)),
            ("tasks", models.ManyToManyField("Task", related_name="tags")),
            ("untracked", models.ManyToManyField("Task", related_name="+"))]),
        """,
    )
    site.run(MIGRATE)
    site.db.executescript("""
        SELECT behalf_track('board_tag'), behalf_track('board_tag_tasks'), behalf_as('ana');
        INSERT INTO board_tag VALUES (5, 1); INSERT INTO board_tag_tasks VALUES (9, 5, 1);
        SELECT behalf_end();
    """)
    write_migration(
        site,
        3,
        """
        m.RenameField("Tag", "first", "lead"), m.RenameField("Tag", "tasks", "jobs"),
        m.RenameField("Tag", "untracked", "other"),
        m.RenameModel("Tag", "Label"), m.RenameModel("Task", "Job"),
        """,
    )

    def cells():
        assert site.rows("SELECT object, problem FROM behalf_check") == []
        return site.rows("""SELECT table_name || '.' || column_name, new_value FROM behalf_cells
            WHERE table_name GLOB 'board*' AND column_name <> 'id' AND actor = 'ana'""")

    before = cells()
    site.run(MIGRATE)
    assert cells() == [
        ("board_label.lead_id", 1),
        ("board_label_jobs.label_id", 5),
        ("board_label_jobs.job_id", 1),
    ]
    site.run(f"{MIGRATE} board 0002")
    assert cells() == before
    assert site.rows("SELECT count(*) FROM behalf_changes WHERE table_name GLOB 'board*'") == [(2,)]


def test_a_deleted_model_leaves_nothing_to_mend(site):
    write_migration(site, 2, 'm.DeleteModel("Task")')
    site.run(MIGRATE)
    site.assert_released()


def test_new_secrets_are_hidden_from_their_first_values(site):
    write_migration(
        site,
        2,
        """
        AddSecretField("Task", "rebuilt", models.TextField(default="hush")),
        AddSecretField("Task", "added", models.TextField(null=True, db_column="key")),
        AddSecretField("Task", "left", models.TextField(default="hush"), exclude=True),
        m.RunSQL("UPDATE tasks SET key = 'hush'"),
        m.CreateModel("Untracked", [("id", models.AutoField(primary_key=True))]),
        AddSecretField("Untracked", "pin", models.TextField(null=True)),
        """,
    )
    site.run(MIGRATE)
    site.assert_hidden(rebuilt=True, key=True, left=False)
    site.assert_intact()


def test_the_manuals_migration(site):
    site.write(
        "board/migrations/0002.py",
        site.step("Django", 1).replace("0001_initial", "0001"),
    )
    site.run(MIGRATE)
    site.db.execute("UPDATE tasks SET api_key = 'hush'")
    site.assert_hidden(api_key=True)


def test_a_squashed_secret_stays_one(site):
    write_migration(
        site,
        2,
        """
        AddSecretField("Task", "pin", models.TextField(default="hush"), exclude=True),
        m.AlterField("Task", "pin", models.CharField(max_length=9, default="hush")),
        """,
    )
    write_migration(site, 3, "")
    site.run(
        f"django-admin squashmigrations --settings settings --noinput board 0002 0003; {MIGRATE}"
    )
    site.assert_hidden(pin=False)


@pytest.mark.parametrize("site", ["pasted"], indirect=True)
def test_a_secret_is_refused_without_our_engine(site):
    write_migration(site, 2, 'AddSecretField("Task", "pin", models.TextField(default="hush"))')
    assert "AddSecretField needs the database to have" in site.run(MIGRATE, fails=True)


def test_the_engine_stands_aside_in_a_block(site):
    write_migration(site, 2, 'm.AddField("Task", "pin", models.TextField(default="hush"))')
    write_migration(site, 3, 'AddSecretField("Task", "key", models.TextField(default="hush"))')
    site.write(
        "migrate.py",
        """
        import django, sqlite_behalf
        from django.core.management import call_command
        from django.db import connection

        django.setup()
        with sqlite_behalf.migrating(connection, mask="pin"):
            call_command("migrate")
        """,
    )
    printed = site.run("DJANGO_SETTINGS_MODULE=settings python migrate.py", fails=True)
    assert "would log the new secret" in printed
    site.assert_hidden(pin=True)
    site.assert_intact()


def test_without_the_extension_it_takes_a_script(site):
    write_migration(site, 2, 'm.RemoveField("Task", "notes")')
    site.write(
        "migrate.py",
        """
        import contextlib, sys, django, sqlite_behalf
        from django.core.management import call_command
        from django.db import connection

        sqlite_behalf._library.can_load = lambda db: False
        django.setup()
        with contextlib.ExitStack() as blocks:
            for path in sys.argv[1:]:
                blocks.enter_context(sqlite_behalf.migrating(connection, script=open(path).read()))
            call_command("migrate")
        """,
    )
    migrate = "DJANGO_SETTINGS_MODULE=settings python migrate.py"
    assert "migrate this file in sqlite_behalf.migrating" in site.run(migrate, fails=True)
    site.run(f"""cp app.db old.db; {MIGRATE}; behalf script app.db >behalf.sql; cp old.db app.db
        {migrate} behalf.sql""")
    assert site.rows("SELECT * FROM pragma_table_info('tasks') WHERE name = 'notes'") == []
    site.assert_intact()


def test_a_table_of_statuses_goes_only_with_those_that_use_it(site):
    write_migration(
        site,
        2,
        """m.CreateModel("State", [("name", models.TextField(primary_key=True)),
            ("terminal", models.BooleanField(null=True))])""",
    )
    site.run(MIGRATE)
    site.db.executescript("""
        INSERT INTO board_state (name) VALUES ('open'), ('doing'), ('done');
        SELECT behalf_keep('tasks', 'status', 'title', '{"statuses": "board_state"}');
    """)
    write_migration(site, 3, 'm.DeleteModel("State")')
    assert "drop its keep rule first" in site.run(MIGRATE, fails=True)
    assert site.rows("SELECT object, problem FROM behalf_check") == []
    write_migration(site, 3, 'm.DeleteModel("State"), m.DeleteModel("Task")')
    site.run(MIGRATE)
    site.assert_released()

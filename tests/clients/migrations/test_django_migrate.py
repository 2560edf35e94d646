"""`django-admin migrate`, with the manual's wrapper."""

import pytest

MIGRATE = "django-admin migrate --settings settings"


def write_migration(project, number, operations):
    dependencies = [("board", f"{number - 1:04}")] if number > 1 else []
    project.write(
        f"board/migrations/{number:04}.py",
        f"""
        from django.db import migrations as m, models

        class Migration(m.Migration):
            dependencies = {dependencies}
            operations = [{operations}]
        """,
    )


@pytest.fixture
def site(project):
    project.write("board/__init__.py", project.step("Django"))
    project.write("board/migrations/__init__.py", "")
    project.write(
        "settings.py",
        """
        INSTALLED_APPS = ["board"]
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "app.db"}}
        """,
    )
    write_migration(
        project,
        1,
        """m.CreateModel("Task", options={"db_table": "tasks"}, fields=[
            ("id", models.AutoField(primary_key=True)),
            *((name, models.TextField(null=True))
              for name in ["title", "status", "token", "notes", "maker"])])""",
    )
    project.run(MIGRATE)
    project.start()
    return project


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

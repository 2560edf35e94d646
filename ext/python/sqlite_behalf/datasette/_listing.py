"""A database's own page: a menu of our pages, and none of our internal tables and views."""

from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import yaml
from datasette.utils import to_css_class
from jinja2 import ChoiceLoader, DictLoader

from . import _host, _pages

LISTED: dict[str, str] = yaml.safe_load(Path(__file__).with_name("tables.yml").read_text("utf-8"))

# The names of each server's databases that had our tables when it started.
WITH_HISTORY: WeakKeyDictionary[Any, list[str]] = WeakKeyDictionary()


def is_ours(name: str) -> bool:
    return name.startswith("behalf_")


def is_hidden(name: str) -> bool:
    return is_ours(name) and name not in LISTED


def has_history(datasette: Any, database: str) -> bool:
    return database in WITH_HISTORY.get(datasette, ())


async def survey(datasette: Any) -> None:
    WITH_HISTORY[datasette] = []
    for name, database in datasette.databases.items():
        objects = await _pages.objects_of(database)
        if _pages.pages_on(objects):
            WITH_HISTORY[datasette].append(name)
            tables: _host.Tables = {
                each: {"hidden": True} if is_hidden(each) else {"description": LISTED[each]}
                for each in filter(is_ours, objects)
            }
            await _host.configure_tables(datasette, name, tables)
    extend_database_pages(_host.jinja_environment(datasette), WITH_HISTORY[datasette])


def extend_database_pages(environment: Any, databases: list[str]) -> None:
    """Datasette tries database-<name>.html before database.html.

    Supplying the first leaves the second to the user or to another plugin, and ours extends it.
    """
    names = [f"database-{to_css_class(name)}.html" for name in databases]
    ours = DictLoader(dict.fromkeys(names, '{% extends "behalf_database.html" %}'))
    environment.loader = ChoiceLoader([environment.loader, ours])


async def template_variables(datasette: Any, name: str, actor: Any) -> dict[str, Any]:
    objects = await _pages.objects_of(datasette.get_database(name))
    is_refused = await _pages.refusal(datasette, actor, name, objects)
    return {
        "behalf_menu": [] if is_refused else _pages.menu(datasette, name, objects),
        "behalf_ours": list(filter(is_ours, objects)),
        "behalf_hidden": list(filter(is_hidden, objects)),
    }

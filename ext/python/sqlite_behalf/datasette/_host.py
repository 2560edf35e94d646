"""All that differs between Datasette 0.65 and 1.0."""

from copy import deepcopy
from typing import Any
from urllib.parse import urlencode
from weakref import WeakKeyDictionary

from datasette import Forbidden, __version__

IS_1 = not __version__.startswith("0.")

Tables = dict[str, dict[str, Any]]

# For 0.65: the metadata that we add to each server's databases.
ADDED: WeakKeyDictionary[Any, dict[str, Any]] = WeakKeyDictionary()


async def allowed(
    datasette: Any, actor: Any, action: str, database: str, table: str | None = None
) -> bool:
    if IS_1:
        resource = datasette.resource_for_action(action, database, table)
        return bool(await datasette.allowed(action=action, resource=resource, actor=actor))
    # The first of these that has a rule decides, as on Datasette's own pages.
    checks: list[Any] = [(action, database if table is None else (database, table))]
    if action != "execute-sql":
        checks += [("view-database", database), "view-instance"]
    try:
        await datasette.ensure_permissions(actor, checks)
    except Forbidden:
        return False
    return True


async def may_view_all(datasette: Any, actor: Any, database: str, tables: list[str]) -> bool:
    in_doubt = set(tables)
    if IS_1:  # One query settles most. It reads a catalog, which may lack the newest tables.
        page = await datasette.allowed_resources("view-table", actor, parent=database, limit=1000)
        in_doubt -= {resource.child for resource in page.resources}
    for table in in_doubt:
        if not await allowed(datasette, actor, "view-table", database, table):
            return False
    return True


def jinja_environment(datasette: Any) -> Any:
    return datasette.get_jinja_environment() if IS_1 else datasette.jinja_env


def query_url(datasette: Any, database: str, sql: str, parameters: dict[str, str]) -> str:
    """Datasette's own page for some SQL."""
    path = datasette.urls.database(database) + ("/-/query" if IS_1 else "")
    return f"{path}?{urlencode({'sql': sql, **parameters})}"


async def configure_tables(datasette: Any, database: str, tables: Tables) -> None:
    """Gives tables `hidden` or a `description`, unless the user has set that."""
    if not IS_1:
        ADDED.setdefault(datasette, {})[database] = {"tables": tables}
        return
    config = datasette.config = deepcopy(datasette.config)
    for key in ("databases", database, "tables"):
        config = config.setdefault(key, {})
    for name, settings in tables.items():
        if "hidden" in settings:
            config[name] = settings | config.get(name, {})
        elif not await datasette.get_resource_metadata(database, name):
            description = settings["description"]
            await datasette.set_resource_metadata(database, name, "description", description)


def metadata(datasette: Any, key: str | None) -> dict[str, Any]:
    """0.65 asks for the key `tables` to check a permission, and must then get nothing from us.

    It heeds the `allow` blocks of the top level's tables only if a database has no `tables`.
    """
    if key not in (None, "databases") or datasette not in ADDED:
        return {}
    return {"databases": deepcopy(ADDED[datasette])}  # The user's metadata is merged into it.

"""Serves the pages of pages.yml."""

import asyncio
import json
import re
import sqlite3
from argparse import ArgumentTypeError
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from datasette import Forbidden, NotFound, Response
from datasette.database import QueryInterrupted
from datasette.utils import tilde_decode

from ..command.diff_text import literal, rows_changed
from ..command.times import moment
from . import _host
from ._links import Row, link, page_url, shortened

Page = dict[str, Any]

PAGES: dict[str, Page] = yaml.safe_load(Path(__file__).with_name("pages.yml").read_text("utf-8"))

OF_CONFLICTS = (
    "A later change has written these cells, or deleted their rows. A row's history says who."
)


class PageError(Exception):
    """What the visitor asked for cannot be shown, and the message says why."""


@dataclass
class Section:
    title: str | None
    note: str | None
    cut: str | None
    columns: list[str]
    rows: list[list[str]]
    sql_url: str | None = None


async def objects_of(database: Any) -> list[str]:
    return [*await database.table_names(), *await database.view_names()]


def pages_on(objects: list[str]) -> dict[str, Page]:
    """The pages, less the sections that need a part which the file lacks."""

    def can_run(section: dict[str, str]) -> bool:
        stored = re.findall(r"\bbehalf_\w+\b(?!\()", section["sql"])
        return {"behalf_meta", "behalf_changes", *stored}.issubset(objects)

    return {
        name: {**page, "sections": sections}
        for name, page in PAGES.items()
        if (sections := list(filter(can_run, page["sections"])))
    }


def menu(datasette: Any, database: str, objects: list[str]) -> list[tuple[str, str]]:
    return [
        (page["title"], page_url(datasette, database, name))
        for name, page in pages_on(objects).items()
        if page.get("in_menu", True)
    ]


async def refusal(datasette: Any, actor: Any, database: str, objects: list[str]) -> str | None:
    """History has the values of any table, so the pages are for those who may read them all."""
    if not await _host.allowed(datasette, actor, "view-database", database):
        return "You do not have permission to view this database"
    if not await _host.allowed(datasette, actor, "execute-sql", database):
        return "History's pages need permission to run SQL on this database"
    if not await _host.may_view_all(datasette, actor, database, objects):
        return "History's pages need permission to view every table of this database"
    return None


async def serve(datasette: Any, request: Any) -> Any:
    try:
        database = datasette.get_database(route=tilde_decode(request.url_vars["database"]))
    except KeyError:
        raise NotFound("Database not found") from None
    objects = await objects_of(database)
    if reason := await refusal(datasette, request.actor, database.name, objects):
        raise Forbidden(reason)
    page = pages_on(objects).get(request.url_vars["page"])
    if page is None:
        raise NotFound("This database has no such page of history")

    given = {name: request.args[name] for name in request.args if not name.startswith("_")}
    sections, error = [], None
    try:
        if given or "fields" not in page:
            parameters = parameters_of(page, request, given)
            for section in page["sections"]:
                sections += await run(datasette, database, section, parameters)
    except PageError as failure:
        error = str(failure)

    related = page.get("related", {}) if sections and not error else {}
    context = {
        "database": database.name,
        "page": page,
        "menu": menu(datasette, database.name, objects),
        "given": given,
        "related": [
            (title, page_url(datasette, database.name, name, accepted_by(PAGES[name], given)))
            for name, title in related.items()
        ],
        "sections": sections,
        "error": error,
    }
    html = await datasette.render_template("behalf_page.html", context, request)
    return Response.html(html, 400 if error else 200, {"Cache-Control": "private, no-cache"})


def accepted_by(page: Page, given: dict[str, str]) -> dict[str, str]:
    """Each parameter of the page, blank if it was not given."""
    names = [*page.get("fields", ()), *page.get("from_links", ())]
    return {name: given.get(name, "") for name in names}


def parameters_of(page: Page, request: Any, given: dict[str, str]) -> dict[str, str]:
    """What the page's SQL may use. A misspelt member of a filter must not widen it unnoticed."""
    parameters = accepted_by(page, given)
    for name in given:
        if name not in parameters:
            known = ", ".join(parameters) or "none"
            raise PageError(f'"{name}" is not a parameter of this page, which takes {known}')
        if len(request.args.getlist(name)) > 1:
            raise PageError(f'"{name}" is given more than once')
    members = {name: value for name, value in parameters.items() if value}
    for name in members.keys() & {"since", "until"}:
        try:
            members[name] = moment(members[name])
        except ArgumentTypeError as error:
            raise PageError(f"{name}: {error}") from None
    return {**parameters, "filter": json.dumps(members, ensure_ascii=False)}


async def run(
    datasette: Any, database: Any, section: dict[str, Any], parameters: dict[str, str]
) -> list[Section]:
    sql, is_summarised = section["sql"], section.get("summarised", False)
    try:
        results = await database.execute(
            sql, parameters, truncate=not is_summarised, log_sql_errors=False
        )
    except (QueryInterrupted, sqlite3.Error) as error:
        raise PageError(explain(error, datasette.sql_time_limit_ms)) from None

    def shown(title: str | None, note: str | None, rows: list[Any]) -> Section:
        first, cut = [dict(row) for row in rows[: datasette.page_size]], None
        if results.truncated or len(first) < len(rows):
            more = "more than " if results.truncated else ""
            cut = f"Only the first {len(first):,} of {more}{len(rows):,} rows are shown."
        columns = [name for row in first[:1] for name in row if not name.startswith("_")]
        texts = [cells(datasette, database.name, columns, row) for row in first]
        return Section(title, note, cut, columns, texts)

    own = shown(section.get("title"), section.get("note"), results.rows)
    used = {name: value for name, value in parameters.items() if re.search(rf":{name}\b", sql)}
    own.sql_url = _host.query_url(datasette, database.name, sql, used)
    if not is_summarised:
        return [own]
    totals, conflicts = await asyncio.to_thread(summarise, results.rows)
    return [shown("Totals", None, totals), shown("Conflicts", OF_CONFLICTS, conflicts), own]


def summarise(diff: list[Any]) -> tuple[list[Row], list[Row]]:
    """A diff's totals and its conflicts."""
    overwritten = [cell for cell in diff if cell["_overwritten"]]
    in_conflict = rows_changed(overwritten)
    names = ("table_name", "column_name", "op", "rows", "in_conflict")
    totals = [
        dict(zip(names, (*group, count, in_conflict[group]), strict=True))
        for group, count in sorted(rows_changed(diff).items())
    ]
    where = ("table_name", "row_key", "column_name", "last_seq")
    return totals, [{name: cell[name] for name in where} for cell in overwritten]


def explain(error: Exception, time_limit: int) -> str:
    if isinstance(error, QueryInterrupted) or str(error).endswith(": interrupted"):
        return (
            f"This took more than the server's limit of {time_limit:,} ms; ask for less, or raise"
            " Datasette's setting sql_time_limit_ms"
        )
    if str(error).startswith("no such table: behalf_"):
        return f"{error}; this page needs the extension, which the server did not load"
    return str(error)


def cells(datasette: Any, database: str, columns: list[str], row: Row) -> list[str]:
    """A row for the eye. The template escapes whatever is not a link."""
    subject = {name.removeprefix("_"): value for name, value in row.items()}
    if "old_value" in row:
        row |= old_and_new(row)

    def cell(column: str) -> str:
        text = "" if row[column] is None else shortened(datasette, row[column])
        return link(datasette, database, column, row[column], subject) or text

    return list(map(cell, columns))


def old_and_new(cell: Row) -> Row:
    """History gives NULL for a value that it hides. A diff does not say which those are."""
    hidden = next((f"({why})" for why in ("masked", "erased") if cell.get(f"_{why}")), None)
    if cell["op"] == "update" and cell["old_value"] is None and cell["new_value"] is None:
        hidden = hidden or "(hidden)"
    texts = {
        name: hidden if hidden and cell[name] is None else literal(cell[name])
        for name in ("old_value", "new_value")
    }
    absent = {"insert": "old_value", "baseline": "old_value", "delete": "new_value"}.get(cell["op"])
    return texts | {absent: None} if absent else texts

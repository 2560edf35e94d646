"""The middleware, under Django's own WSGI and ASGI test clients."""

import asyncio

import pytest
from asgiref.sync import async_to_sync
from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.exceptions import ImproperlyConfigured
from django.db import connection, connections, models, transaction
from django.http import HttpResponse, StreamingHttpResponse
from django.test import AsyncClient, Client, override_settings
from django.urls import path as route

import django_project
import sqlite_behalf
from sqlite_behalf.django import ScopeMiddleware

django_project.set_up()

MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "sqlite_behalf.django.ScopeMiddleware",
]


class Note(models.Model):
    body = models.TextField()

    class Meta:
        app_label = "board"
        db_table = "notes"


def write(request, body):
    Note.objects.create(body=body)
    return HttpResponse()


def atomic(request):
    for body in "ab":
        with transaction.atomic(), transaction.atomic():
            Note.objects.create(body=body)
    with sqlite_behalf.in_session("s1"):
        Note.objects.create(body="tool")
    raise KeyError


async def write_async(request, body):
    for number in range(20):
        await Note.objects.acreate(body=f"{body} {number}")
    return HttpResponse()


def stream(request):
    def chunks():
        yield Note.objects.create(body="first").body
        with sqlite_behalf.in_session("s1"):
            yield "-"
            yield Note.objects.create(body="tool").body
        yield Note.objects.create(body="last").body

    return StreamingHttpResponse(chunks())


async def stream_async(request):
    async def chunks():
        yield (await Note.objects.acreate(body="streamed")).body

    return StreamingHttpResponse(chunks())


urlpatterns = [
    route("write/<body>", write),
    route("async/<body>", write_async),
    *(route(view.__name__, view) for view in (atomic, stream, stream_async)),
]


@pytest.fixture
def site(path, notes, either_way, monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "NAME", path)
    options = {"factory": sqlite_behalf.Connection, "init_command": "PRAGMA synchronous = OFF"}
    monkeypatch.setitem(connection.settings_dict, "OPTIONS", options)
    with override_settings(MIDDLEWARE=MIDDLEWARE, ROOT_URLCONF=__name__):
        with connection.schema_editor() as editor:
            for model in apps.get_models():
                if not model._meta.proxy:
                    editor.create_model(model)
        yield
    connection.close()


def logged_in(name, kind=Client):
    client = kind()
    client.force_login(get_user_model().objects.create(username=name))
    return client


def test_each_request_is_its_users_and_the_next_one_is_not(site, notes):
    cy, di = logged_in("cy"), logged_in("di")
    for client, body in [(cy, "a"), (di, "b"), (Client(), "c"), (cy, "d")]:
        assert client.post(f"/write/{body}").status_code == 200
    assert notes.credits("who") == {"a": "cy", "b": "di", "c": None, "d": "cy"}
    assert notes.rows("SELECT actor, cause, origin FROM behalf_changes LIMIT 1") == [
        ("user:1", "user:1", "web")
    ]


def test_the_scope_spans_transactions_and_ends_with_a_failed_view(site, notes):
    with pytest.raises(KeyError):
        logged_in("cy").post("/atomic")
    Note.objects.create(body="after")
    assert notes.credits("who") == {"a": "cy", "b": "cy", "tool": "Bot for Ana", "after": None}


def test_concurrent_asynchronous_requests_share_a_connection(site, notes):
    clients = {name: logged_in(name, AsyncClient) for name in ("cy", "di")}

    async def main():
        await asyncio.gather(*(client.post(f"/async/{name}") for name, client in clients.items()))

    async_to_sync(main)()
    assert notes.credits("who") == {f"{name} {n}": name for name in clients for n in range(20)}


def test_a_streaming_view_is_scoped_and_its_reader_is_not(site, notes):
    for chunk in logged_in("cy").get("/stream").streaming_content:
        assert sqlite_behalf.current_scope() is None, chunk
    client = logged_in("di", AsyncClient)

    async def read():
        return [chunk async for chunk in (await client.get("/stream_async")).streaming_content]

    assert async_to_sync(read)() == [b"streamed"]
    assert notes.credits("who") == {
        "first": "cy",
        "tool": "Bot for Ana",
        "last": "cy",
        "streamed": "di",
    }


def test_a_wrong_order_is_named(site):
    with (
        override_settings(MIDDLEWARE=MIDDLEWARE[::-1]),
        pytest.raises(ImproperlyConfigured, match="after AuthenticationMiddleware"),
    ):
        Client().post("/write/a")


def test_a_missing_engine_is_named():
    with pytest.raises(ImproperlyConfigured, match=r'"sqlite_behalf\.django", or .*"factory"'):
        ScopeMiddleware(write)


def test_our_engine_needs_no_factory_and_an_unused_one_no_driver(monkeypatch):
    monkeypatch.setitem(connections.settings, "ours", {"ENGINE": "sqlite_behalf.django"})
    monkeypatch.setitem(connections.settings, "other", {"ENGINE": "missing", "OPTIONS": {}})
    assert ScopeMiddleware(write)._aliases == ["ours"]

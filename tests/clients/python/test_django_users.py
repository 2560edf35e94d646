"""Who a request's user is, when that is settled after the middleware has run or changes hands."""

import pytest
from asgiref.sync import async_to_sync
from django.contrib import auth
from django.core.management import call_command
from django.db import OperationalError, connection, transaction
from django.http import HttpResponse, StreamingHttpResponse
from django.test import AsyncClient, Client, override_settings
from django.urls import path as route
from django.utils.functional import SimpleLazyObject

import sqlite_behalf
from sqlite_behalf.django import ScopeMiddleware
from test_django_middleware import MIDDLEWARE, Note, logged_in, site, write  # noqa: F401

# isort: split
# These need Django to be set up.
from django.contrib.auth.models import User
from ninja import NinjaAPI
from ninja.security import HttpBearer
from rest_framework.authentication import (
    BaseAuthentication,
    SessionAuthentication,
    TokenAuthentication,
)
from rest_framework.authtoken.models import Token
from rest_framework.generics import CreateAPIView
from rest_framework.serializers import ModelSerializer


class NoteSerializer(ModelSerializer):
    class Meta:
        model = Note
        fields = ("body",)


class Notes(CreateAPIView):
    authentication_classes = (TokenAuthentication, SessionAuthentication)
    serializer_class = NoteSerializer


class Renewing(TokenAuthentication):
    def authenticate(self, request):
        Note.objects.create(body="while authenticating")
        return super().authenticate(request)


class Device:
    is_authenticated = True
    pk = 1


class Unusual(BaseAuthentication):
    def authenticate(self, request):
        callers = {"device": Device(), "unsaved": User(username="service"), "text": "a key"}
        return callers[request.headers["X-Caller"]], None


class RolledBack(Notes):
    def post(self, request):
        with transaction.atomic():
            Note.objects.create(body="lost")
            transaction.set_rollback(True)
        return super().post(request)


class Streamed(Notes):
    def post(self, request):
        return StreamingHttpResponse(Note.objects.create(body=body).body for body in "ab")


class Bearer(HttpBearer):
    def authenticate(self, request, token):
        return Token.objects.get(key=token).user


ninja = NinjaAPI(auth=Bearer())


@ninja.post("/notes")
def ninja_note(request):
    Note.objects.create(body="a")


def switch(request):
    Note.objects.create(body="before")
    auth.login(request, User.objects.get(username="di"))
    Note.objects.create(body="logged in")
    with sqlite_behalf.acting("ana"):
        auth.logout(request)
        Note.objects.create(body="in a block")
    Note.objects.create(body="logged out")
    return HttpResponse()


async def switch_async(request):
    await Note.objects.acreate(body="before")
    await auth.alogin(request, await User.objects.aget(username="di"))
    await Note.objects.acreate(body="logged in")
    with sqlite_behalf.acting("ana"):
        await auth.alogout(request)
        await Note.objects.acreate(body="in a block")
    await Note.objects.acreate(body="logged out")
    return HttpResponse()


async def ask_on_the_loop(request):
    request.user = await User.objects.aget(username="di")
    return HttpResponse(sqlite_behalf.current_scope().actor)


def by_header(get_response):
    def middleware(request):
        name = request.headers["X-User"]
        request.user = SimpleLazyObject(lambda: User.objects.get(username=name))
        return get_response(request)

    return middleware


class ByName(ScopeMiddleware):
    def actor_id(self, user):
        return user.username


urlpatterns = [
    route("notes", Notes.as_view()),
    route("token-only", Notes.as_view(authentication_classes=[TokenAuthentication])),
    route("renewing", Notes.as_view(authentication_classes=[Renewing])),
    route("unusual", Notes.as_view(authentication_classes=[Unusual])),
    route("rolled-back", RolledBack.as_view()),
    route("streamed", Streamed.as_view()),
    route("ninja/", ninja.urls),
    route("write/<body>", write),
    *(route(view.__name__, view) for view in (switch, switch_async, ask_on_the_loop)),
]


@pytest.fixture
def token(site):  # noqa: F811
    """The headers of Di, who is user 1 and has made no request yet."""
    key = Token.objects.create(user=User.objects.create(username="di")).key
    with override_settings(ROOT_URLCONF=__name__):
        yield {"Authorization": f"Token {key}"}


def post(client, url, body="a", headers=None):
    send = async_to_sync(client.post) if isinstance(client, AsyncClient) else client.post
    return send(url, {"body": body}, headers=headers)


@pytest.mark.parametrize("kind", [Client, AsyncClient])
@pytest.mark.parametrize("atomic", [False, True])
def test_rest_framework_credits_whom_it_authenticated(token, notes, monkeypatch, kind, atomic):
    monkeypatch.setitem(connection.settings_dict, "ATOMIC_REQUESTS", atomic)
    cy = logged_in("cy", kind)
    for client, url, body, headers in [
        (kind(), "/notes", "token", token),
        (cy, "/notes", "token and another's cookie", token),
        (cy, "/notes", "cookie", None),
        (cy, "/token-only", "a cookie that the view does not take", None),
        (kind(), "/notes", "neither", None),
    ]:
        assert post(client, url, body, headers).status_code == 201
    assert notes.credits("who") == {
        "token": "di",
        "token and another's cookie": "di",
        "cookie": "cy",
        "a cookie that the view does not take": None,
        "neither": None,
    }
    assert notes.credits("origin")["token"] == "web"


def test_an_authenticators_own_write_is_not_the_cookies(token, notes):
    post(logged_in("cy"), "/renewing", headers=token)
    assert notes.credits("who") == {"while authenticating": None, "a": "di"}


def test_rest_framework_may_leave_the_user_none(token, notes):
    with override_settings(REST_FRAMEWORK={"UNAUTHENTICATED_USER": None}):
        assert post(logged_in("cy"), "/token-only").status_code == 201
    assert notes.credits() == {"a": None}


@pytest.mark.parametrize("caller", ["device", "unsaved", "text"])
def test_a_caller_who_is_no_stored_user_is_nobody(token, notes, caller):
    assert post(logged_in("cy"), "/unusual", headers={"X-Caller": caller}).status_code == 201
    assert notes.credits() == {"a": None}


def test_a_registration_that_is_rolled_back_is_made_again(token, notes):
    assert post(Client(), "/rolled-back", headers=token).status_code == 201
    assert notes.credits("who") == {"a": "di"}


def test_a_stream_is_the_tokens(token, notes):
    assert b"".join(post(logged_in("cy"), "/streamed", headers=token)) == b"ab"
    assert notes.credits("who") == {"a": "di", "b": "di"}


def test_ninja_credits_the_user_that_it_puts_in_auth(token, notes):
    bearer = {"Authorization": token["Authorization"].replace("Token", "Bearer")}
    assert post(logged_in("cy"), "/ninja/notes", headers=bearer).status_code == 200
    assert notes.credits("who") == {"a": "di"}


def test_a_later_middleware_may_set_the_user(token, notes):
    with override_settings(MIDDLEWARE=[*MIDDLEWARE, f"{__name__}.by_header"]):
        post(logged_in("cy"), "/write/a", headers={"X-User": "di"})
    assert notes.credits("who") == {"a": "di"}


def test_a_subclass_names_a_late_user_too(token, notes):
    with override_settings(MIDDLEWARE=[*MIDDLEWARE[:-1], f"{__name__}.ByName"]):
        post(Client(), "/notes", headers=token)
    assert notes.credits() == {"a": "di"}


@pytest.mark.parametrize("kind", [Client, AsyncClient])
@pytest.mark.parametrize("url", ["/switch", "/switch_async"])
def test_logging_in_and_out_takes_effect_at_once(token, notes, kind, url):
    post(logged_in("cy", kind), url)
    assert notes.credits("who") == {
        "before": "cy",
        "logged in": "di",
        "in a block": "Ana",
        "logged out": None,
    }


def test_an_asynchronous_view_can_ask_for_a_late_users_scope(token, notes):
    assert post(AsyncClient(), "/ask_on_the_loop").content == b"user:1"
    assert notes.rows("SELECT name FROM behalf_actors WHERE id = 'user:1'") == [("di",)]


def flush():
    call_command("flush", interactive=False, inhibit_post_migrate=True, verbosity=0)


@pytest.mark.usefixtures("site")
def test_a_user_who_gets_a_flushed_users_key_is_another_actor(notes):
    for name in ("cy", "di", "ed"):
        flush()
        client = logged_in(name)
        assert User.objects.get().pk == 1
        client.post(f"/write/{name} 1")
        client.post(f"/write/{name} 2")
    assert notes.credits("who") == {
        f"{name} {n}": name for name in ("cy", "di", "ed") for n in "12"
    }
    assert notes.credits()["cy 1"] == "user:1"
    assert len(set(notes.credits().values())) == 3


@pytest.mark.usefixtures("site")
def test_a_look_up_that_fails_does_not_make_them_their_forerunner(notes):
    def locked(execute, sql, *rest):
        if sql.startswith("SELECT id, name FROM behalf_actors"):
            raise OperationalError("database is locked")
        return execute(sql, *rest)

    logged_in("cy").post("/write/a")
    flush()
    with connection.execute_wrapper(locked), pytest.raises(OperationalError, match="locked"):
        logged_in("di").post("/write/b")
    assert notes.credits("who") == {"a": "cy"}


@pytest.mark.usefixtures("site")
@pytest.mark.parametrize("either_way", ["extension"], indirect=True)
def test_a_first_request_sets_up_a_new_file(notes):
    notes.script("SELECT behalf_uninstall('destroy the history of main')")
    logged_in("cy").post("/write/a")
    assert notes.rows("SELECT name FROM behalf_actors WHERE id = 'user:1'") == [("cy",)]


@pytest.mark.usefixtures("lean", "site")
def test_a_flushed_users_key_is_another_actors_in_a_file_with_only_history(notes):
    for name in ("cy", "di"):
        flush()
        logged_in(name).post(f"/write/{name}")
    assert notes.credits("who") == {"cy": "cy", "di": "di"}


@pytest.mark.usefixtures("site")
def test_so_is_one_whose_forerunner_only_talked(notes):
    logged_in("cy").get("/missing")
    notes.rows("""SELECT behalf_session('s2', '{"cause":"user:1"}')""")
    flush()
    logged_in("di").post("/write/a")
    assert notes.credits("who") == {"a": "di"}
    assert notes.rows("SELECT name FROM behalf_actors WHERE id = 'user:1'") == [("cy",)]


@pytest.mark.usefixtures("site")
def test_an_id_that_no_history_names_goes_to_the_new_user(notes):
    logged_in("cy").get("/missing")
    flush()
    logged_in("di").post("/write/a")
    assert (notes.credits(), notes.credits("who")) == ({"a": "user:1"}, {"a": "di"})


@pytest.mark.usefixtures("site")
@pytest.mark.parametrize(
    ("change", "who"),
    [
        ("UPDATE auth_user SET username = 'cyrus'", "cy"),
        ("UPDATE behalf_actors SET name = 'Cy Young' WHERE id = 'user:1'", "Cy Young"),
        ("UPDATE behalf_actors SET name = NULL WHERE id = 'user:1'", "user:1"),
    ],
)
def test_a_renamed_user_stays_the_same_actor(notes, change, who):
    client = logged_in("cy")
    client.post("/write/a")
    notes.rows(change)
    client.post("/write/b")
    assert notes.credits() == {"a": "user:1", "b": "user:1"}
    assert notes.credits("who") == {"a": who, "b": who}

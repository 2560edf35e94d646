"""A Django middleware that credits a request's writes to its user."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from operator import is_
from typing import Any

from asgiref.sync import iscoroutinefunction, markcoroutinefunction, sync_to_async
from django.core.exceptions import ImproperlyConfigured
from django.db import connections
from django.db.utils import load_backend
from django.http import FileResponse, HttpRequest

from .._blocks import Block, unscoped
from .._scope import CURRENT, Scope, Source
from .._sqlite3 import Connection, ask
from ._actors import Registrar
from .base import DatabaseWrapper


class ScopeMiddleware:
    """List it after AuthenticationMiddleware. Override its methods to name users otherwise.

    It works under WSGI and ASGI, and covers streaming responses. Writes have the origin "web". They
    are nobody's in an anonymous request, and until REST framework has authenticated. If a Django
    Ninja authenticator neither returns a user nor sets `request.user`, the cookie's user is
    credited.

    Any SQLite engine follows scopes if its OPTIONS have "factory": sqlite_behalf.Connection, but
    only ours keeps a table's triggers through a migration that rebuilds it.
    """

    sync_capable = True
    async_capable = True

    def __init__(self, get_response: Callable[[HttpRequest], Any]) -> None:
        self.get_response = get_response
        self._aliases = [alias for alias in connections if _follows_scopes(alias)]
        if not self._aliases:
            raise ImproperlyConfigured(
                'behalf: no database follows scopes; give one "ENGINE": "sqlite_behalf.django", or'
                ' "OPTIONS": {"factory": sqlite_behalf.Connection}'
            )
        self._registrar = Registrar(self._aliases)
        self._is_async = iscoroutinefunction(get_response)
        if self._is_async:
            markcoroutinefunction(self)

    def actor_id(self, user: Any) -> str | None:
        """History keeps this for good, so it should not change, nor say who the person is.

        None is nobody. An API may authenticate a device or a key, whose `pk` is not a user's.
        """
        is_user = hasattr(user, "get_username") and getattr(user, "pk", None) is not None
        return f"user:{user.pk}" if is_user else None

    def actor_name(self, user: Any) -> str | None:
        """The name with which a user is registered, at their first request."""
        return str(user.get_username())

    def scope(self, request: HttpRequest) -> Scope | None:
        """The request's scope; None for an anonymous one. It may use the database.

        It is called again if the request's user changes.
        """
        if not hasattr(request, "user"):
            raise ImproperlyConfigured(
                "behalf: the request has no user; list ScopeMiddleware after"
                " AuthenticationMiddleware"
            )
        user = _user_of(request)
        actor = self.actor_id(user) if getattr(user, "is_authenticated", False) else None
        if actor is None:
            return None
        joined = getattr(user, "date_joined", None)
        if actor != f"user:{getattr(user, 'pk', None)}" or not isinstance(joined, datetime):
            joined = None  # An id of the app's own is the app's to keep unique.
        actor = self._registrar.register(actor, self.actor_name(user), joined)
        return Scope(actor, actor, origin="web")

    def __call__(self, request: HttpRequest) -> Any:
        if self._is_async:
            return self._call_async(request)
        scope = _RequestScope(self, request)
        scope.settle()
        with Block(scope):
            return _with_scoped_stream(self.get_response(request), scope)

    async def _call_async(self, request: HttpRequest) -> Any:
        scope = _RequestScope(self, request)
        await sync_to_async(scope.settle)()
        with Block(scope):
            return _with_scoped_stream(await self.get_response(request), scope)


class _RequestScope:
    """Gives the scope of whoever is the request's user at the moment.

    Django has no signal for a change of user: login(), logout(), later middleware and API
    frameworks all just assign to the request. So each statement looks.
    """

    def __init__(self, middleware: ScopeMiddleware, request: HttpRequest) -> None:
        self._middleware = middleware
        self._request = request
        self._seen: tuple[Any, ...] = ()
        self._scope: Scope | None = None
        self._uncommitted: list[Connection] = []  # where a rollback may yet unregister the actor

    def __call__(self) -> Scope | None:
        if not all(map(is_, self._seen, self._look())) or not self._is_still_registered():
            if _on_event_loop():  # Django lets no query run there.
                with ThreadPoolExecutor(1) as thread:
                    settled = thread.submit(self.settle)
                    thread.submit(connections.close_all)
                settled.result()
            else:
                self.settle()
        return self._scope

    def settle(self) -> None:
        with unscoped():
            self._scope = self._middleware.scope(self._request)
        self._seen = self._look()
        opened = [connections[alias].connection for alias in self._middleware._aliases]
        self._uncommitted = [db for db in opened if db and db.in_transaction]

    def _look(self) -> tuple[Any, ...]:
        """Evaluates nothing, since a user may be lazy."""
        request = self._request
        user, auth = getattr(request, "user", None), getattr(request, "auth", None)
        return user, auth, _awaits_rest_framework(request)

    def _is_still_registered(self) -> bool:
        if not self._uncommitted or not self._scope or not self._scope.actor:
            return True
        sql = "SELECT count(*) FROM behalf_actors WHERE id = ?"
        try:
            found = all(ask(db, sql, (self._scope.actor,)) for db in self._uncommitted)
            self._uncommitted = [db for db in self._uncommitted if db.in_transaction]
        except sqlite3.Error:  # The connection is closed, or the file's set-up was rolled back.
            return False
        return found


def _user_of(request: HttpRequest) -> Any:
    if _is_for_rest_framework(request):
        return None if _awaits_rest_framework(request) else request.user
    auth = getattr(request, "auth", None)  # Django Ninja leaves `user` as the cookie has it.
    return auth if hasattr(auth, "is_authenticated") and hasattr(auth, "pk") else request.user


def _is_for_rest_framework(request: HttpRequest) -> bool:
    view = getattr(request.resolver_match, "func", None)
    return hasattr(getattr(view, "cls", None), "authentication_classes")


def _awaits_rest_framework(request: HttpRequest) -> bool:
    """It sets `user` and then `auth`. Until then, `user` is a cookie's, which it may not take."""
    return _is_for_rest_framework(request) and not hasattr(request, "auth")


def _on_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _follows_scopes(alias: str) -> bool:
    settings = connections.settings[alias]
    with suppress(ImproperlyConfigured):  # A database that is never used may lack its driver.
        if issubclass(load_backend(settings["ENGINE"]).DatabaseWrapper, DatabaseWrapper):
            return True
    factory = settings["OPTIONS"].get("factory")
    return isinstance(factory, type) and issubclass(factory, Connection)


def _with_scoped_stream(response: Any, scope: Source) -> Any:
    """A streaming view runs on after the middleware has returned."""
    if response.streaming and not isinstance(response, FileResponse):
        scoped = _scoped_async if response.is_async else _scoped
        response.streaming_content = scoped(response.streaming_content, scope)
    return response


def _scoped(chunks: Iterator[bytes], scope: Source) -> Iterator[bytes]:
    while True:
        with Block(scope):
            chunk = next(chunks, None)
            scope = CURRENT.get()  # The view may hold a scope of its own across a yield.
        if chunk is None:
            return
        yield chunk


async def _scoped_async(chunks: AsyncIterator[bytes], scope: Source) -> AsyncIterator[bytes]:
    while True:
        with Block(scope):
            chunk = await anext(chunks, None)
            scope = CURRENT.get()
        if chunk is None:
            return
        yield chunk

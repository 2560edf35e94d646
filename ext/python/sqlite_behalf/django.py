"""A Django middleware that credits a request's writes to its user."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from typing import Any

from asgiref.sync import iscoroutinefunction, markcoroutinefunction, sync_to_async
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError, connections
from django.http import FileResponse, HttpRequest

from ._blocks import Block, unscoped
from ._scope import Scope, current_scope
from ._sqlite3 import Connection

__all__ = ["ScopeMiddleware"]


class ScopeMiddleware:
    """List it after AuthenticationMiddleware. Override its methods to name users otherwise."""

    sync_capable = True
    async_capable = True

    def __init__(self, get_response: Callable[[HttpRequest], Any]) -> None:
        self.get_response = get_response
        self._aliases = [alias for alias in connections if _follows_scopes(alias)]
        if not self._aliases:
            raise ImproperlyConfigured(
                "behalf: no database follows scopes; give one"
                ' "OPTIONS": {"factory": sqlite_behalf.Connection}'
            )
        self._is_async = iscoroutinefunction(get_response)
        if self._is_async:
            markcoroutinefunction(self)

    def actor_id(self, user: Any) -> str:
        """History keeps this for good, so it should not change, nor say who the person is."""
        return f"user:{user.pk}"

    def actor_name(self, user: Any) -> str | None:
        """The name with which a user is registered, at their first request."""
        return str(user.get_username())

    def scope(self, request: HttpRequest) -> Scope | None:
        """The request's scope; None for an anonymous one. It may use the database."""
        if not hasattr(request, "user"):
            raise ImproperlyConfigured(
                "behalf: the request has no user; list ScopeMiddleware after"
                " AuthenticationMiddleware"
            )
        if not request.user.is_authenticated:
            return None
        actor = self.actor_id(request.user)
        for alias in self._aliases:
            _register(alias, actor, self.actor_name(request.user))
        return Scope(actor, actor, origin="web")

    def __call__(self, request: HttpRequest) -> Any:
        if self._is_async:
            return self._call_async(request)
        with unscoped():
            scope = self.scope(request)
        with Block(scope):
            return _with_scoped_stream(self.get_response(request), scope)

    async def _call_async(self, request: HttpRequest) -> Any:
        with unscoped():
            scope = await sync_to_async(self.scope)(request)
        with Block(scope):
            return _with_scoped_stream(await self.get_response(request), scope)


def _follows_scopes(alias: str) -> bool:
    factory = connections.settings[alias]["OPTIONS"].get("factory")
    return isinstance(factory, type) and issubclass(factory, Connection)


def _register(alias: str, actor: str, name: str | None) -> None:
    """Looks first, so that a request that only reads takes no write lock."""
    with connections[alias].cursor() as cursor:
        with suppress(OperationalError):  # behalf_actor() sets up a file that has no such table.
            if cursor.execute("SELECT 1 FROM behalf_actors WHERE id = %s", [actor]).fetchall():
                return
        if connections[alias].connection.has_extension:
            sql = "SELECT behalf_actor(%s, 'human', %s)"
        else:
            sql = "INSERT OR IGNORE INTO behalf_actors (id, kind, name) VALUES (%s, 'human', %s)"
        cursor.execute(sql, [actor, name]).fetchall()


def _with_scoped_stream(response: Any, scope: Scope | None) -> Any:
    """A streaming view runs on after the middleware has returned."""
    if response.streaming and not isinstance(response, FileResponse):
        scoped = _scoped_async if response.is_async else _scoped
        response.streaming_content = scoped(response.streaming_content, scope)
    return response


def _scoped(chunks: Iterator[bytes], scope: Scope | None) -> Iterator[bytes]:
    while True:
        with Block(scope):
            chunk = next(chunks, None)
            scope = current_scope()  # The view may hold a scope of its own across a yield.
        if chunk is None:
            return
        yield chunk


async def _scoped_async(chunks: AsyncIterator[bytes], scope: Scope | None) -> AsyncIterator[bytes]:
    while True:
        with Block(scope):
            chunk = await anext(chunks, None)
            scope = current_scope()
        if chunk is None:
            return
        yield chunk

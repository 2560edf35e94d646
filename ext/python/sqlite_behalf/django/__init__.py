"""For Django: this package is a database `ENGINE`, and has a middleware."""

from ._middleware import ScopeMiddleware

__all__ = ["ScopeMiddleware"]

"""The little that we need to know of a statement's text."""

import re
import sqlite3
from collections.abc import Iterator

COMMENT = r"--[^\n]*|/\*.*?(?:\*/|\Z)"
QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]"""
TOKEN = re.compile(rf"{COMMENT}|{QUOTED}|([\w$:@]+|;)", re.DOTALL)

CHANGES = {"INSERT", "UPDATE", "DELETE", "REPLACE"}
CONTROLS = {"BEGIN", "COMMIT", "END", "ROLLBACK", "SAVEPOINT", "RELEASE", "PRAGMA", "ATTACH"}


def words(sql: str) -> Iterator[str]:
    return (token[1].upper() for token in TOKEN.finditer(sql) if token[1] not in (None, ";"))


def verb(sql: str) -> str:
    return next(words(sql), "")


def is_control(sql: str) -> bool:
    """Such a statement needs no scope, and a bad scope must not stop it: think of ROLLBACK."""
    return verb(sql) in CONTROLS


def changes_rows(sql: str) -> bool:
    """DROP counts for its cascades. After WITH, only reserved words tell: REPLACE is none."""
    first = verb(sql)
    if first == "WITH":
        return not {"INTO", "UPDATE", "DELETE"}.isdisjoint(words(sql))
    return first in CHANGES or first == "DROP"


def split(script: str) -> Iterator[str]:
    start = 0
    for token in TOKEN.finditer(script):
        if token[1] == ";" and sqlite3.complete_statement(script[start : token.end()]):
            yield script[start : token.end()]
            start = token.end()
    yield script[start:]

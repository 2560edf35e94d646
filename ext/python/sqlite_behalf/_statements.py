"""The little that we need to know of a statement's text.

tests/clients/statements.json holds it to SQLite's own reading.
"""

import re
from collections.abc import Iterator

# SQLite takes any character beyond ASCII for a letter, but skips a byte order mark between tokens.
LETTER = r"(?:[\w$]|[^\0-\x7f])"
COMMENT = r"--[^\n]*|/\*.*?(?:\*/|\Z)|\ufeff"
QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]"""
PARAMETER = rf"[$:@#]{LETTER}+(?:\([^)]*\))?"  # with Tcl's form, $name(anything)
TOKEN = re.compile(rf"{COMMENT}|{QUOTED}|{PARAMETER}|({LETTER}+|;)", re.DOTALL)

CHANGES = {"INSERT", "UPDATE", "DELETE", "REPLACE"}
TRANSACTIONS = {"BEGIN", "COMMIT", "END", "ROLLBACK", "SAVEPOINT", "RELEASE"}
CONTROLS = TRANSACTIONS | {"PRAGMA", "ATTACH", "DETACH", "VACUUM"}
BEFORE_TRIGGER = {"EXPLAIN", "QUERY", "PLAN", "CREATE", "TEMP", "TEMPORARY"}


def words(sql: str) -> Iterator[str]:
    """The bare words. Those that could be keywords are in upper case."""
    for token in TOKEN.finditer(sql):
        if (word := token[1]) not in (None, ";"):
            yield word.upper() if word.isascii() else word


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


def creates_trigger(sql: str) -> bool:
    return next((word for word in words(sql) if word not in BEFORE_TRIGGER), "") == "TRIGGER"


def split(script: str) -> Iterator[str]:
    """sqlite3.complete_statement cannot serve, since it takes a byte order mark for a letter."""
    start = clause = 0
    for token in TOKEN.finditer(script):
        if token[1] != ";":
            continue
        end = token.end()
        if start == clause:
            is_whole = not creates_trigger(script[start:end])
        else:  # A trigger's body has semicolons of its own.
            is_whole = verb(script[clause:end]) == "END"
        if is_whole:
            yield script[start:end]
            start = end
        clause = end
    yield script[start:]

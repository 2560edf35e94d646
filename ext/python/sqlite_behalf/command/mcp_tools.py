"""What the tools of `behalf mcp` do to the file. Each call is one transaction."""

import hashlib
import json
import re
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from .._scope import Scope
from .database import Database, Failure, Summary
from .queries import encoded

ORIGIN = "mcp"
VALUE_BYTES = 16 << 20
LIKE_BYTES = 1000
HEAP_BYTES = 1 << 30

# SQLITE_LIMIT_LENGTH and SQLITE_LIMIT_LIKE_PATTERN_LENGTH. Nothing interrupts a LIKE.
LIMITS = {0: VALUE_BYTES, 8: LIKE_BYTES}

APP_OBJECTS = r"""SELECT type, name, tbl_name, sql FROM sqlite_master
WHERE sql NOTNULL AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
  AND (type = 'table' OR name NOT GLOB 'behalf_*')
  AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
ORDER BY tbl_name, type IN ('index', 'trigger'), name"""

NEWEST_SEQ = "SELECT ifnull((SELECT seq FROM behalf_changes ORDER BY seq DESC), 0)"

PREFIX = re.compile(r'^(behalf_\w+: |behalf: (".*?": )?)')
# The extension's remedies are for the file's owner: call a function, or give an option.
REMEDY = re.compile(r"; (?!it may ).*\bbehalf_\w+.*", re.DOTALL)


class Refusal(Exception):
    """Its message is fit for a model."""


@dataclass
class Call:
    """The ids that the client declared for one tool call."""

    tool_call: str | None
    session: str | None
    turn: str | None
    cancelled: threading.Event = field(default_factory=threading.Event)


def declared_call(meta: Mapping[str, Any]) -> Call:
    """Claude Code's session is left out: the environment has it only as of the server's start."""

    def text(*values: object) -> str | None:
        return next((value for value in values if isinstance(value, str) and value), None)

    codex = meta.get("x-codex-turn-metadata")
    codex = codex if isinstance(codex, dict) else {}
    session = text(meta.get("threadId"), codex.get("thread_id"))
    turn = text(codex.get("turn_id")) if session else None
    return Call(text(meta.get("claudecode/toolUseId"), meta.get("callId")), session, turn)


@dataclass
class Write:
    """The last call that changed rows. The model knows it by `last_seq`."""

    submit: str | None
    first_seq: int
    last_seq: int
    undone: Summary | None = None


def grants_of(db: Database, actor: str) -> list[Summary]:
    if not db.has("behalf_grants"):
        return []
    columns = 'table_name AS "table", ops, columns, condition AS "where", max_rows, approval'
    return db.table(f"SELECT {columns} FROM behalf_grants WHERE actor = ?", actor).records()


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def result_code(error: BaseException | None) -> int:
    """SQLite's primary code, from an error of sqlite3 or of APSW."""
    return (getattr(error, "sqlite_errorcode", 0) or getattr(error, "result", 0)) & 0xFF


def without_remedy_of_undo(message: str) -> str:
    """Every failure of an undo ends in a remedy, such as "force". Who wrote since is history."""
    cause = message.rpartition("; ")[0] or message
    cause = re.sub(r" by .* in change \d+", " since", cause, flags=re.DOTALL)
    return f"{cause.replace('(behalf: ', '(')}; the write stands, so tell the user"


class Tools:
    """One agent's view of the file. Calls may come from any thread, and run one at a time."""

    def __init__(self, db: Database, agent: str, cause: str, timeout: float) -> None:
        self._db, self._agent, self._cause, self._timeout = db, agent, cause, timeout
        self._granted = grants_of(db, agent)
        self._lock = threading.Lock()
        self._is_closed = False
        self._last: Write | None = None
        self.may_write = bool(self._granted)
        driver = db.driver
        set_limit = driver.setlimit if isinstance(driver, sqlite3.Connection) else driver.limit
        for limit, value in LIMITS.items():
            set_limit(limit, value)

    def close(self) -> None:
        """Stops any call that is running, and waits for it."""
        self._is_closed = True
        with self._lock:
            pass

    def schema(self, call: Call) -> Summary:
        """behalf_run is the judge of what can be read, so each table is put to it."""
        with self._reading():
            tables: dict[str, Summary] = {}
            for type, name, table, sql in self._db.table(APP_OBJECTS).rows:
                if type in ("index", "trigger"):
                    if table.lower() in tables:
                        tables[table.lower()]["sql"] += f";\n{sql}"
                elif self._can_read("1", name):
                    tables[name.lower()] = {"name": name, "sql": sql, **self._hidden_columns(name)}
            granted = grants_of(self._db, self._agent)
        may_write = [
            {key: value for key, value in grant.items() if value or (key, value) == ("max_rows", 0)}
            | ({"columns": json.loads(grant["columns"])} if grant["columns"] else {})
            for grant in granted
            if grant in self._granted
        ]
        return {"tables": list(tables.values()), "may_write": may_write}

    def query(self, call: Call, sql: str, params: Any, limit: int) -> Summary:
        with self._reading():
            result = self._run(call, sql, params=params, limit=limit)
        return {key: result[key] for key in ("columns", "rows", "truncated")}

    def preview(self, call: Call, sql: str, params: Any, limit: int) -> Summary:
        with self._lock, self._writing(call):
            result = self._run(call, sql, params=params, limit=limit, dry_run=True)
        del result["proposal"]
        return result

    def write(self, call: Call, sql: str, params: Any, limit: int) -> Summary:
        """Some models reuse ids, so only a call that repeats the arguments too is a retry."""
        identity = json.dumps(
            [call.tool_call, call.session, call.turn, sql, params], sort_keys=True
        )
        submit = hashlib.sha256(identity.encode()).hexdigest() if call.tool_call else None
        with self._lock:
            with self._writing(call):
                seen = (
                    "SELECT count(*) FROM behalf_submitted WHERE (actor, cause, submit) = (?, ?, ?)"
                )
                is_repeat = self._db.value(seen, self._agent, self._cause, submit)
                before = self._db.value(NEWEST_SEQ)
                result = self._run(call, sql, params=params, limit=limit, submit=submit)
                after = self._db.value(NEWEST_SEQ)
            if after > before and result["changes"] and result["proposal"] is None:
                self._last = Write(submit, before + 1, after)
                result["write_id"] = after
            elif is_repeat and self._last and self._last.submit == submit:
                result["write_id"] = self._last.last_seq
        if is_repeat:
            result["note"] = (
                "Nothing was run now. An earlier call had this id and this SQL, and this was its"
                " result. The rows may have changed since."
            )
        elif result["proposal"] is not None:
            result["note"] = (
                "Nothing has changed yet. The proposal waits for a person to approve it."
            )
        return result

    def undo(self, call: Call, write_id: int) -> Summary:
        """It goes by the write's place in the log, since a call's id can be another call's too."""
        with self._lock:
            last = self._last
            if last is None or write_id != last.last_seq:
                allowed = f"that is {last.last_seq}" if last else "there is none"
                raise Refusal(
                    f"write {write_id} cannot be undone; only your last write since the server"
                    f" started can, and {allowed}"
                )
            if last.undone is not None:
                return {**last.undone, "note": "It was undone already. Nothing was run now."}
            chosen = encoded({"since": last.first_seq, "until": write_id, "actor": self._agent})
            with self._writing(call):
                try:
                    result = self._call(call, "behalf_undo", "matching", chosen)
                except Failure as failure:
                    raise Failure(without_remedy_of_undo(str(failure))) from failure.__cause__
            left = [
                t["table"] for t in result.get("uncovered", []) if t["reason"] == "undo is false"
            ]
            last.undone = {"changes": result["changes"]} | ({"tables_left": left} if left else {})
            return last.undone

    @contextmanager
    def _refusing(self, if_read_only: str) -> Iterator[None]:
        """Words each failure for a model. The transaction is inside, so it has been rolled back."""
        if self._is_closed:
            raise Refusal("the server is stopping")
        try:
            yield
        except MemoryError:
            raise Refusal("this needs too much memory, and changed nothing; ask for less") from None
        except Failure as failure:
            code = result_code(failure.__cause__)
            if code == sqlite3.SQLITE_READONLY:
                message = if_read_only
            elif code == sqlite3.SQLITE_BUSY:
                message = "another program has the file locked, so nothing changed; try again later"
            elif code == sqlite3.SQLITE_INTERRUPT:
                allowed = f"a call can run for {self._timeout:g} s"
                message = f"this was stopped, and changed nothing; {allowed}"
            elif code == sqlite3.SQLITE_TOOBIG and "too big" in str(failure):
                message = f"a value is too big; a value or a row can have {VALUE_BYTES} bytes"
            else:
                message = REMEDY.sub("", PREFIX.sub("", str(failure)))
            raise Refusal(message) from failure

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """SQLite itself refuses a write, whatever scope the process may have inherited."""
        allowed = "use the tool write" if self.may_write else "nothing can be written here"
        with self._lock, self._refusing(f"a query can only read; {allowed}"):
            self._db.table("PRAGMA query_only = ON")
            try:
                with self._db.transaction("BEGIN"):
                    yield
            finally:
                self._db.table("PRAGMA query_only = OFF")

    @contextmanager
    def _writing(self, call: Call) -> Iterator[None]:
        if_read_only = "the file is read-only, so only reading is allowed; tell the user"
        with self._refusing(if_read_only), self._db.transaction("BEGIN IMMEDIATE"):
            # Another server for the same agent may have started since, with wider flags.
            if any(grant not in self._granted for grant in grants_of(self._db, self._agent)):
                raise Refusal(
                    "what you may write has changed since this server started, so only reading is"
                    " allowed; tell the user"
                )
            ids = call.session, call.turn
            self._db.open_scope(Scope(self._agent, self._cause, *ids, ORIGIN, None, call.tool_call))
            yield
            if call.cancelled.is_set():  # It may have been too short to interrupt.
                raise Refusal("this was cancelled, and changed nothing")

    def _can_read(self, what: str, table: str) -> bool:
        with suppress(Failure):
            self._db.value("SELECT behalf_run(?)", f"SELECT {what} FROM {quoted(table)} LIMIT 0")
            return True
        return False

    def _hidden_columns(self, table: str) -> Summary:
        if self._can_read("*", table):
            return {}
        columns = self._db.table("SELECT name FROM pragma_table_xinfo(?)", table).rows
        return {"hidden": [name for (name,) in columns if not self._can_read(quoted(name), table)]}

    def _run(self, call: Call, sql: str, **options: Any) -> Summary:
        given = {name: value for name, value in options.items() if value is not None}
        return self._call(call, "behalf_run", sql, encoded(given))

    def _call(self, call: Call, function: str, subject: str, options: str) -> Summary:
        """Interrupts by the clock. A progress handler counts steps, and one step can be slow."""
        deadline = time.monotonic() + self._timeout

        def must_stop() -> bool:
            return time.monotonic() > deadline or call.cancelled.is_set() or self._is_closed

        found = self._db.table(f"SELECT {function}(?, ?)", subject, options, must_stop=must_stop)
        result: Summary = json.loads(found.rows[0][0])
        return result

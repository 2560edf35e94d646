"""Verifies a file's seals from the encoding in docs/encoding.md alone, without the extension.

Usage: verify.py FILE DIGEST...   Prints "ok", or the first fault.
"""

import hashlib
import io
import re
import sqlite3
import struct
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

Value = None | int | float | str | bytes

SESSION = "cause, agent, parent, relation, turn, tool_call, created_at"
SCOPE = "actor, cause, session, turn, origin"
CELLS = ["row_key", *(f"v{slot}" for slot in range(1, 17)), "old_key"]
USAGE = "model, response, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost"

# For each kind of record: what its erasable fields become, and all of its fields.
RECORDS: dict[str, tuple[tuple[Value, ...], str]] = {
    "message": (
        ("", "text", "erased"),
        """SELECT content, format, status, id, session, turn, role, sender, sender_kind,
           provider_id, tool_call_id, position, after, after_pin, first_seq, created_at, updated_at
           FROM behalf_feed WHERE seq = :id""",
    ),
    "event": (
        (None,),
        f"""SELECT detail, created_at, after_seq, kind, subject, {SCOPE}
            FROM behalf_events WHERE id = :id""",
    ),
    "kept": (
        (None, None, None),
        f"""SELECT row_key, value, stored_value, created_at, after_seq, table_id, column_name,
            {SCOPE} FROM behalf_held_back WHERE id = :id""",
    ),
    "session": (
        (),
        f"""SELECT {SESSION} FROM behalf_sessions WHERE id = :id
            UNION ALL SELECT {SESSION} FROM behalf_deleted_sessions WHERE id = :id""",
    ),
    "fork": ((), "SELECT at FROM behalf_sessions WHERE id = :id"),
    "turn": (
        (),
        """SELECT session, parent, relation, submit, after, number, created_at
           FROM behalf_turns WHERE id = :id""",
    ),
    "outcome": (
        (),
        "SELECT phase, outcome, prompt, prompt_seq, settled_at FROM behalf_turns WHERE id = :id",
    ),
    "request": (
        (),
        """SELECT session, turn, cause, as_of, created_at, position, length, message, pin
           FROM behalf_requests LEFT JOIN behalf_request_runs ON request = id
           WHERE id = :id ORDER BY position""",
    ),
    "response": ((), "SELECT response, report FROM behalf_requests WHERE id = :id"),
    "status": (
        (),
        """SELECT created_at, table_name, op, name, label, color, position, protected, names,
           actor, cause, session, turn, origin FROM behalf_status_events WHERE id = :id""",
    ),
    "undo": (
        (),
        "SELECT kind, subject, session, first_seq, last_seq FROM behalf_undos WHERE id = :id",
    ),
    "proposal": (
        (None,),
        f"""SELECT sql, created_at, required, changes, after_seq, {SCOPE}, tool_call
            FROM behalf_proposals WHERE id = :id""",
    ),
    "erased": ((), "SELECT event, kind, subject, cells FROM behalf_erased WHERE id = :id"),
    "prune": ((), "SELECT pruned_before, last_seq, remainder FROM behalf_prunes WHERE id = :id"),
}
PROPOSED = """SELECT step, place, table_id, row_key, op, old_key, automatic, old_value, new_value,
    masked FROM behalf_proposed WHERE proposal = ? ORDER BY step, place"""
PRUNABLE = ("event", "turn", "outcome", "request", "response", "usage", "hour_cache")
CALLS = {"event": "behalf_events", "kept": "behalf_held_back", "status": "behalf_status_events"}
CREDITS = {
    "session": ("created", ("behalf_sessions", "behalf_deleted_sessions")),
    "turn": ("started", ("behalf_turns",)),
    "outcome": ("settled", ("behalf_turns",)),
}


class TamperedError(Exception):
    pass


def require(condition, fault):
    if not condition:
        raise TamperedError(fault)


def sha(*pieces):
    return hashlib.sha256(b"".join(pieces)).digest()


def enc(*values):
    return b"".join(map(enc_one, values))


def enc_one(value):
    if value is None:
        return b"\0"
    if isinstance(value, int):
        return struct.pack(">Bq", 1, value)
    if isinstance(value, float):
        return struct.pack(">Bd", 2, value)
    tag, data = (
        (3, value.encode(errors="surrogateescape")) if isinstance(value, str) else (4, value)
    )
    return struct.pack(">BI", tag, len(data)) + data


def pair(seed, number):
    both = sha(seed, bytes([128 + number]))
    return both[:16], both[16:]


def salts_from(seed) -> Iterator[bytes]:
    for number in count():
        yield from pair(seed, number)


class Verifier:
    def __init__(self, path):
        self.db = sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)
        self.db.text_factory = lambda data: data.decode(errors="surrogateescape")
        self.prune = self.row("SELECT last_seq, remainder FROM behalf_prunes ORDER BY id DESC")
        self.horizon = self.prune[0] if self.prune else 0

    def rows(self, sql, *parameters):
        return self.db.execute(sql, parameters).fetchall()

    def row(self, sql, *parameters):
        return self.db.execute(sql, parameters).fetchone()

    def digests(self) -> Iterator[str]:
        digest, seqs, messages = "", set(), set()
        seals = "SELECT id, created_at, last_seq, last_feed_seq, last_event FROM behalf_seals"
        for seal in self.rows(seals + " ORDER BY id"):
            number, _, last_seq, last_feed_seq, _ = seal
            chained = [b"C", digest.encode(), b"\0"]
            for *item, commitment, salt in self.rows(
                """SELECT kind, subject, a, b, c, d, e, f, g, hash, commitment, salt
                   FROM behalf_sealed WHERE seal = ? ORDER BY id""",
                number,
            ):
                chained.append(enc(*item))
                kind, subject, *copies, item_hash = item
                if kind == "changes":
                    proof = io.BytesIO(salt)
                    root = self.node(subject, copies[0], None, proof)
                    require(root == item_hash and not proof.read(), f"changes {subject}")
                    seqs.update(range(subject, copies[0] + 1))
                elif salt == 0 and kind in PRUNABLE:
                    require(kind != "event" or not self.fields(kind, subject), f"event {subject}")
                elif kind in RECORDS:
                    self.record(kind, subject, copies[0], item_hash, commitment, salt)
                else:
                    require(self.copy_holds(kind, subject, copies, seal), f"{kind} {subject}")
                if kind == "message":
                    messages.add(subject)
            for table, last, known in (("log", last_seq, seqs), ("feed", last_feed_seq, messages)):
                if not last and not self.row(f"PRAGMA table_info(behalf_{table})"):
                    continue  # the file has no conversations
                present = self.rows(f"SELECT seq FROM behalf_{table} WHERE seq <= ?", last)
                require(known >= {seq for (seq,) in present}, f"added to behalf_{table}")
            digest = f"{number}-{sha(*chained, enc(*seal)).hex()}"
            yield digest

    def fields(self, kind, subject):
        return self.db.execute(RECORDS[kind][1], {"id": subject}).fetchall()

    def record(self, kind, subject, session, item_hash, commitment, salt):
        name = f"{kind} {subject}"
        blank, rows = RECORDS[kind][0], self.fields(kind, subject)
        if not rows:
            deleted = self.row("SELECT 1 FROM behalf_deleted_sessions WHERE id = ?", session)
            live = self.row("SELECT 1 FROM behalf_sessions WHERE id = ?", session)
            require(kind in ("message", "fork") and deleted and not live, name)
            return
        erasable = rows[0][: len(blank)]
        if kind == "proposal":
            erasable += tuple(value for cell in self.rows(PROPOSED, subject) for value in cell)
        if not blank:
            commitment = b""
        elif salt is None:
            sql = "SELECT 1 FROM behalf_erased WHERE kind = ? AND subject = ?"
            require(erasable == blank and self.row(sql, kind, subject), name)
        else:
            require(commitment == sha(salt, enc(*erasable)), name)
        others = (enc(*row[len(blank) :]) for row in rows)
        require(item_hash == sha(b"R", commitment, *others, self.credit(kind, subject)), name)

    def has_column(self, table, column):
        return self.row("SELECT 1 FROM pragma_table_info(?) WHERE name = ?", table, column)

    def tool_call(self, table, key, value):
        if not self.has_column(table, "tool_call"):
            return b""
        (call,) = self.row(f"SELECT tool_call FROM {table} WHERE {key} = ?", value)
        return b"" if call is None else b"2" + enc(call)

    def credit(self, kind, subject):
        if kind in CALLS:
            return self.tool_call(CALLS[kind], "id", subject)
        act, tables = CREDITS.get(kind, ("", ()))
        for table in tables:
            if self.has_column(table, f"{act}_by"):
                who = self.row(f"SELECT {act}_by, {act}_for FROM {table} WHERE id = ?", subject)
                if who not in (None, (None, None)):
                    return b"2" + enc(*who)
        return b""

    def copy_holds(self, kind, subject, copies, seal):
        _, _, last_seq, _, last_event = seal
        if kind == "usage":
            live = self.row(f"SELECT {USAGE} FROM behalf_requests WHERE id = ?", subject)
            numbers = zip(copies[2:], live[2:], strict=True)
            return copies[1] in (None, live[1]) and all(
                old is None or (new is not None and new >= old) for old, new in numbers
            )
        if kind == "hour_cache":
            live = self.row(
                "SELECT cache_write_1h_tokens FROM behalf_requests WHERE id = ?", subject
            )
            return live is not None and live[0] is not None and live[0] >= copies[0]
        if kind == "table":
            live = self.row("SELECT name, NULL, NULL FROM behalf_tables WHERE id = ?", subject)
        else:
            live = self.row(
                """SELECT name, treatment, until FROM behalf_columns
                   WHERE table_id = ? AND part = ? AND slot = ? AND since = ?""",
                *map(int, subject.split(".")),
            )
        if not live:
            return False
        name, treatment, until = live
        later_event = self.row("SELECT 1 FROM behalf_events WHERE id > ?", last_event)
        return (
            (name == copies[0] or later_event)
            and treatment == copies[1]
            and (until == copies[3] or (copies[3] is None and until >= last_seq))
        )

    def node(self, first, last, seed, proof):
        tag = proof.read(1) if seed is None else None
        if tag == b"H":
            present = self.row("SELECT 1 FROM behalf_log WHERE seq BETWEEN ? AND ?", first, last)
            require(last <= self.horizon and not present, f"pruned {first}")
            return proof.read(32)
        if tag == b"S":
            seed = proof.read(16)
        if first == last:
            return self.entry(first, seed, proof)
        middle = (first + last) // 2
        left, right = pair(seed, 0) if seed else (None, None)
        return sha(
            b"N",
            self.node(first, middle, left, proof),
            self.node(middle + 1, last, right, proof),
        )

    def entry(self, seq, seed, proof):
        columns = f"seq, unix_ms, table_id, op, part, mask, {', '.join(CELLS)}"
        row = self.row(f"SELECT {columns} FROM behalf_log WHERE seq = ?", seq)
        require(row, f"entry {seq}")
        head, values = row[:6], row[6:]
        if seed:
            present = [(cell, value) for cell, value in enumerate(values) if value is not None]
            salted = zip(present, salts_from(seed), strict=False)
            commitments = {cell: sha(salt, enc(value)) for (cell, value), salt in salted}
        else:
            commitments = dict(self.opened_cells(seq, values, proof))
        scope = self.row(
            f"""SELECT first_seq, {SCOPE}, intent FROM behalf_log_scopes
                WHERE first_seq <= ? ORDER BY first_seq DESC""",
            seq,
        )
        require(scope, f"scope of {seq}")
        cells = struct.pack(">I", sum(1 << cell for cell in commitments))
        call = self.tool_call("behalf_log_scopes", "first_seq", scope[0])
        return sha(b"E", cells, enc(*head), sha(enc(*scope[1:]), call), *commitments.values())

    def opened_cells(self, seq, values, proof):
        head = proof.read(8)
        require(len(head) == 8, f"proof of {seq}")
        salted, committed = struct.unpack(">II", head)
        lost = self.rows(
            """SELECT cells FROM behalf_erased WHERE kind = 'change' AND subject = ?
               UNION ALL SELECT cells FROM behalf_pruned WHERE seq = ?""",
            seq,
            seq,
        )
        for cell, value in enumerate(values):
            name = f"cell {cell} of {seq}"
            if salted >> cell & 1:
                yield cell, sha(proof.read(16), enc(value))
            elif committed >> cell & 1:
                commitment = proof.read(32)
                if not any(cells >> cell & 1 for (cells,) in lost):
                    sql = "SELECT salt FROM behalf_salts WHERE seq = ? AND cell = ?"
                    salt = self.row(sql, seq, cell)
                    require(salt and sha(salt[0], enc(value)) == commitment, name)
                elif CELLS[cell].endswith("key"):
                    require(re.fullmatch(r'\[null,\{"erased":\d+\}\]', str(value)), name)
                else:
                    require(value is None, name)
                yield cell, commitment
            else:
                require(value is None, name)

    def marks(self):
        lists = [
            "SELECT key, value FROM behalf_meta WHERE key GLOB 'prune *'",
            "SELECT 'item', id FROM behalf_sealed WHERE salt IS 0",
        ]
        if self.row("SELECT 1 FROM behalf_meta WHERE key = 'prune sessions'"):
            lists.append(
                """SELECT 'session', id FROM behalf_deleted_sessions WHERE id NOT IN (
                   SELECT subject FROM behalf_events WHERE kind = 'delete_session')"""
            )
        return sorted(row for sql in lists for row in self.rows(sql))

    def verify(self, claimed):
        if self.prune:
            left = self.rows(
                """SELECT seq, coalesce(cells, 0) FROM behalf_log LEFT JOIN behalf_pruned
                   USING (seq) WHERE seq <= ? ORDER BY seq""",
                self.horizon,
            )
            left += self.marks()
            require(sha(*(enc(*row) for row in left)) == self.prune[1], "remainder")
        else:
            require(not self.marks(), "remainder")
        digests = set(self.digests())
        for digest in claimed:
            require(digest in digests, f"digest {digest.partition('-')[0]}")


if __name__ == "__main__":
    try:
        Verifier(sys.argv[1]).verify(sys.argv[2:])
        print("ok")
    except TamperedError as fault:
        print(fault)

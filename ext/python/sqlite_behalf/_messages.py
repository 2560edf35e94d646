"""Reading a session's live conversation in plain SQL, since the extension may be missing."""

import sqlite3

# Its id, the id before it, its role, its content if that is JSON, its content if that is text, and
# its tool_call_id.
Message = tuple[str, str | None, str, str | None, str | None, str | None]
FIELDS = """role, iif(format = 'json', content, NULL), iif(format = 'json', NULL, content),
  tool_call_id"""

TIP = "SELECT iif(pin IS NULL, message, '') FROM behalf_heads WHERE session = ?"
# In place of the id before it, a row has '' if it may be, or lead to, one of several announcements.
NEWEST_ANNOUNCEMENTS = f"""SELECT id, iif(seq = first_seq AND after_pin IS NULL, after, ''),
  {FIELDS} FROM behalf_feed WHERE session = ? ORDER BY seq DESC"""
CONVERSATION = f"""SELECT id, NULL, {FIELDS} FROM behalf_conversations
  WHERE session = ? ORDER BY position"""


def last(db: sqlite3.Connection, session: str, count: int | None = None) -> list[Message]:
    """The whole conversation, or just its last `count` messages if those are quicker to read.

    The view follows each message's link to the one before. But where every message is the session's
    own and was announced once, reading the feed backward finds them in half the time, and can stop.
    """
    cursor = sqlite3.Cursor(db)  # A read needs no scope, and following one costs time at each row.
    try:
        (wanted,) = cursor.execute(TIP, (session,)).fetchone() or (None,)
        found: list[Message] = []
        for message in cursor.execute(NEWEST_ANNOUNCEMENTS, (session,)) if wanted else ():
            if message[1] == "":
                break
            if message[0] == wanted:
                found.append(message)
                wanted = message[1]
                if wanted is None or len(found) == count:
                    return found[::-1]
        return [] if wanted is None else cursor.execute(CONVERSATION, (session,)).fetchall()
    finally:
        cursor.close()

-- What undoing stores, and the view of what may need undoing.

-- name: undo_schema
-- An undo made the changes from `first_seq` to `last_seq`, to take back those of a `kind` and `subject`.
CREATE TABLE {{schema}}.behalf_undos (
  id INTEGER PRIMARY KEY CHECK (id > 0),
  kind TEXT NOT NULL,
  subject TEXT NOT NULL,
  session TEXT,
  first_seq BIGINT NOT NULL,
  last_seq BIGINT NOT NULL
);
{{append_only behalf_undos id}}

CREATE INDEX {{schema}}.behalf_undos_seq ON behalf_undos (last_seq);

-- The changes that abandoned turns and their sub-agents made, and that nothing has overwritten.
-- A turn is replaced if its last message has left the live conversation. If it has no message but
-- its prompt, which a retry shares, it is replaced once another turn derives from it.
CREATE VIEW {{schema}}.behalf_leftovers AS
WITH RECURSIVE abandoned(turn, session, reason) AS (
  SELECT id, session, CASE
    WHEN last NOT IN (SELECT id FROM behalf_conversations) AND session IN (SELECT id FROM behalf_sessions) THEN 'replaced'
    WHEN coalesce(last = prompt, 1) AND EXISTS (SELECT 1 FROM behalf_turns WHERE parent = t.id) THEN 'replaced'
    ELSE nullif(outcome, 'completed') END
  FROM (SELECT *, coalesce((SELECT id FROM behalf_feed WHERE session = t.session AND turn = t.id
    ORDER BY position DESC), prompt) AS last FROM behalf_turns AS t WHERE phase = 'settled') AS t
), writers(turn, reason, session, only_turn) AS (
  SELECT turn, reason, session, turn FROM abandoned WHERE reason IS NOT NULL
  UNION
  SELECT w.turn, w.reason, child.id, NULL FROM writers AS w CROSS JOIN (
    SELECT id, parent, turn FROM behalf_sessions WHERE relation = 'spawn'
    UNION ALL SELECT id, parent, turn FROM behalf_deleted_sessions WHERE relation = 'spawn') AS child
  WHERE child.parent = w.session AND (w.only_turn IS NULL OR child.turn = w.only_turn)
)
SELECT c.*, {{typed}} w.turn {{as_text}} AS left_by, {{typed}} w.reason {{as_text}} AS reason
FROM (SELECT first_seq, w.turn, w.reason, max(w.only_turn IS NOT NULL)
  FROM writers AS w CROSS JOIN behalf_scopes AS s
  WHERE s.session = w.session AND (w.only_turn IS NULL OR s.turn = w.only_turn) GROUP BY first_seq) AS w
CROSS JOIN behalf_log AS head ON head.seq BETWEEN w.first_seq AND {{end_of_run w}}
CROSS JOIN behalf_changes AS c ON c.seq = head.seq
WHERE CASE WHEN head.op < 0 THEN NOT EXISTS (SELECT 1 FROM {{later_entries head}}) AND (
    SELECT seq < w.first_seq FROM behalf_log WHERE table_id = head.table_id AND row_key = head.row_key
      AND op IN ({{INSERT}}, {{BASELINE}}) ORDER BY seq DESC) IS NOT 0
  ELSE EXISTS (
    SELECT 1 FROM behalf_log AS e CROSS JOIN behalf_columns AS c
    WHERE e.seq >= head.seq AND e.seq < {{next_change head}} AND c.table_id = e.table_id AND c.part = e.part
      AND e.mask >> c.slot & 1 AND c.until IS NULL AND NOT EXISTS (
        SELECT 1 FROM {{later_entries e}} AND (later.op < 0 OR later.part = c.part AND later.mask >> c.slot & 1))) END;

-- name: later_entries(entry)
behalf_log AS later WHERE later.table_id = {{entry}}.table_id AND later.row_key = {{entry}}.row_key AND later.seq > {{entry}}.seq

-- name: record_undo
INSERT INTO {{schema}}.behalf_undos (kind, subject, session, first_seq, last_seq) VALUES (?, ?, ?, ?, ?)

-- name: newest_seq
SELECT coalesce(max(seq), 0) FROM {{schema}}.behalf_log

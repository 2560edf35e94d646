-- What undoing stores, and the view of what may need undoing.

-- export: undo_schema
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

-- export: undone_schema
-- The changes that an undo was asked to take back, where its `kind` and `subject` cannot find them again: a
-- filter's tables may be renamed, and its times may be "now". No other change lies within one of these ranges.
CREATE TABLE {{schema}}.behalf_undone (
  undo BIGINT,
  first_seq BIGINT,
  last_seq BIGINT NOT NULL,
  PRIMARY KEY (undo, first_seq)
) WITHOUT ROWID;
{{no_delete behalf_undone}}

-- export: leftovers_schema
-- The changes that abandoned turns and their sub-agents made, and that nothing has overwritten.
-- A turn is replaced if its last message has left its session's live conversation. If it has no
-- message but its prompt, which retries share, it is replaced once another attempt has taken over.
--
-- `live` has each session's own part of its conversation, so a fork adds nothing to walk. In
-- `writers`, `only_turn` is NULL for a sub-agent, all of whose turns count, and `depth` counts the
-- steps down from the abandoned turn. A change is left by the nearest such turn.
CREATE VIEW {{schema}}.behalf_leftovers AS
WITH RECURSIVE live(id, session, turn, after) AS (
  SELECT m.id, m.session, m.turn, m.after FROM behalf_heads AS tip CROSS JOIN behalf_feed AS m INDEXED BY behalf_feed_id
  WHERE m.id = tip.message AND +m.session = tip.session
  UNION
  SELECT m.id, m.session, m.turn, m.after FROM live CROSS JOIN behalf_feed AS m INDEXED BY behalf_feed_id
  WHERE m.id = live.after AND +m.session = live.session
), abandoned(turn, session, reason) AS (
  SELECT id, session, CASE
    WHEN last IS NOT NULL AND last NOT IN (SELECT id FROM live) AND session IN (SELECT id
      FROM behalf_sessions) THEN 'replaced'
    WHEN last IS prompt AND (EXISTS (SELECT 1 FROM behalf_turns WHERE parent = t.id)
      OR parent IS NOT NULL AND id NOT IN (
        SELECT id FROM (SELECT id, max(number) FROM behalf_turns WHERE parent IS NOT NULL GROUP BY parent))
      OR prompt IN (SELECT other.prompt FROM live CROSS JOIN behalf_turns AS other
        WHERE other.id = live.turn AND +other.prompt = live.after)) THEN 'replaced'
    ELSE nullif(outcome, 'completed') END
  FROM (SELECT *, coalesce((SELECT id FROM behalf_feed INDEXED BY behalf_feed_turn WHERE session = t.session AND turn = t.id
    ORDER BY position DESC), prompt) AS last FROM behalf_turns AS t WHERE phase = 'settled') AS t
), writers(session, only_turn, turn, reason, depth) AS (
  SELECT session, turn, turn, reason, 0 FROM abandoned WHERE reason IS NOT NULL
  {{add_sub_agents writers $one_deeper}}
)
SELECT c.seq, c.created_at, c.table_name, c.row_key, c.op, c.actor, c.cause, c.session, c.turn, c.origin, c.who,
  c.old_row_key, c.created_unix, c.undoes,
  {{typed}} w.turn {{as_text}} AS left_by, {{typed}} w.reason {{as_text}} AS reason, c.tool_call, c.approved_by
FROM (SELECT first_seq, turn, reason, min(depth) FROM (
  SELECT first_seq, w.turn, reason, depth FROM writers AS w CROSS JOIN behalf_log_scopes AS s
  WHERE s.session = w.session AND s.turn = w.only_turn
  UNION ALL SELECT first_seq, w.turn, reason, depth FROM writers AS w CROSS JOIN behalf_log_scopes AS s
  WHERE s.session IS NULL AND s.turn = w.only_turn
  UNION ALL SELECT first_seq, w.turn, reason, depth FROM writers AS w CROSS JOIN behalf_log_scopes AS s
  WHERE s.session = w.session AND w.only_turn IS NULL) GROUP BY first_seq) AS w
CROSS JOIN {{by_range behalf_log}} AS head ON likelihood(head.seq BETWEEN w.first_seq AND {{end_of_run w}}, 1.0)
CROSS JOIN behalf_changes AS c ON likelihood(c.seq = head.seq, 1.0)
WHERE CASE
  WHEN {{is_folded head}} THEN 0
  -- A turn that deletes a row of its own making leaves nothing.
  WHEN head.op = {{DELETE}} THEN NOT EXISTS ({{later_entries}}) AND NOT EXISTS (
    SELECT 1 FROM behalf_changes AS made
    WHERE made.session IS c.session AND made.turn IS c.turn AND likelihood(made.seq = {{insert_of_row head}}, 1.0))
  -- This must be a WHEN: in a THEN, SQLite would search the row's history even with no old key.
  WHEN head.old_key IS NOT NULL AND NOT EXISTS ({{later_entries}} AND op < 0) THEN 1
  ELSE {{change_survives head}} END;

-- name: later_entries
SELECT 1 FROM behalf_log INDEXED BY behalf_log_row
    WHERE table_id = head.table_id AND row_key = head.row_key AND seq > head.seq

-- The depth has a ceiling so that a cycle in a damaged file ends.
-- name: one_deeper
, w.turn, w.reason, min(w.depth + 1, 1000)

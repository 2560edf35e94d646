-- The ids that Codex's reader chooses, and joining its files. See ext/import/rollouts.c.

-- name: plain_or_prefixed(row_id, session_id)
({{row_id}}, {{session_id}} || '/' || {{row_id}})

-- The row that the release stored for a first count of session ?2 under the id ?1, and whether that row
-- stands. It does if it has the counts ?4 to ?6, or cannot be changed. ?3 says that the file has copies.
-- name: former_count
SELECT id, same OR NOT {{is_movable ?2}} FROM (
  SELECT id, session, (input_tokens, output_tokens, cache_read_tokens)
    IS (nullif(?4, -1), nullif(?5, -1), nullif(?6, -1)) AS same
  FROM {{schema}}.behalf_requests WHERE id IN {{plain_or_prefixed ?1 ?2}})
WHERE session = ?2 OR same AND ?3 ORDER BY session <> ?2 LIMIT 1

-- Whether a relative of session ?2, whose root is ?4, has the id ?1 in a turn other than ?3.
-- name: is_in_other_turn(source)
SELECT 1 FROM {{schema}}.{{source}} WHERE r.id IN {{plain_or_prefixed ?1 ?2}}
  AND r.turn NOT IN {{plain_or_prefixed ?3 r.session}} AND (r.session = ?2 OR {{root_of r.session}} = ?4)

-- name: id_is_in_other_turn
{{is_in_other_turn $requests_by_id}} UNION ALL {{is_in_other_turn $feed_by_id}}

-- name: requests_by_id
behalf_requests AS r

-- name: feed_by_id
behalf_feed AS r INDEXED BY behalf_feed_id

-- name: note_early_title
INSERT OR REPLACE INTO {{schema}}.behalf_early_titles
SELECT ?1, ?2 WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_deleted_sessions WHERE id = ?1)

-- name: take_early_title
{{#has rollouts}}DELETE FROM {{schema}}.behalf_early_titles WHERE session = ?1 RETURNING title{{/}}

-- name: note_rollout
INSERT OR REPLACE INTO {{schema}}.behalf_rollouts SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, nullif(?8, 0), '{' || ?9 || '}', ?10
WHERE coalesce({{of_rollout lines}} <= ?10, 1)

-- name: has_several_rollouts(session_id)
EXISTS (SELECT 1 FROM {{schema}}.behalf_rollouts WHERE session = {{session_id}} LIMIT 1 OFFSET 1)

-- The rollouts of the sessions in the array ?1, and the movable ones that go on from those. The latest
-- come first, so that join_first_message finds a base still unjoined, and has little to search.
-- name: rollouts_to_join
{{#has rollouts}}WITH RECURSIVE later(id, start, is_new) AS (
  SELECT id, start, 1 FROM {{schema}}.behalf_rollouts WHERE session IN (SELECT value FROM json_each(?1))
  UNION SELECT r.id, r.start, 0 FROM later CROSS JOIN {{schema}}.behalf_rollouts AS r ON r.base = later.id)
SELECT DISTINCT id, start, session, created_at FROM later CROSS JOIN {{schema}}.behalf_rollouts AS r USING (id, start)
WHERE (base IS NOT NULL OR {{has_several_rollouts r.session}}) AND (is_new OR {{is_movable r.session}})
ORDER BY start DESC, created_at DESC{{/}}

-- Of a session that is not movable, only the rows that this batch added may change. It began at `clock`.
-- name: may_change(session_id, row_seq, clock)
({{row_seq}} > {{clock}} OR {{is_movable $session_id}})

-- Wherever this is used, ?1 and ?2 are a rollout's id and start.
-- name: of_rollout(field)
(SELECT {{field}} FROM {{schema}}.behalf_rollouts WHERE id = ?1 AND start = ?2)

-- The message that the rollout goes on from. If its base has none before that point, it is the one
-- that the base goes on from.
-- name: rollout_cut
WITH RECURSIVE back(base, start, session, seq) AS (
  SELECT {{of_rollout base}}, ?2, NULL, NULL
  UNION SELECT r.base, r.start, r.session, (SELECT value FROM json_each(r.messages)
    WHERE CAST(key AS INTEGER) < back.start ORDER BY CAST(key AS INTEGER) DESC LIMIT 1)
  FROM back CROSS JOIN {{schema}}.behalf_rollouts AS r ON r.id = back.base
  WHERE back.seq IS NULL AND r.start < back.start)
SELECT m.id FROM back CROSS JOIN {{schema}}.behalf_feed AS m USING (seq)
WHERE +m.session = back.session ORDER BY back.start, seq LIMIT 1

-- Puts the rollout's first message after the message ?3, unless that would close a loop.
-- name: join_first_message
UPDATE {{schema}}.behalf_feed AS m INDEXED BY behalf_feed_id SET after = ?3
WHERE id = (SELECT id FROM {{schema}}.behalf_feed WHERE seq = {{of_rollout first}} AND session = {{of_rollout session}})
  AND CASE WHEN ?3 IS NOT NULL AND after IS NOT ?3 AND {{may_change m.session m.first_seq ?4}} THEN id NOT IN (
    WITH RECURSIVE up(id) AS (SELECT ?3 UNION SELECT after FROM up
      CROSS JOIN {{schema}}.behalf_feed INDEXED BY behalf_feed_id USING (id) WHERE +after IS NOT NULL)
    SELECT id FROM up) END

-- name: join_first_turn
UPDATE {{schema}}.behalf_turns AS t SET after = ?3
WHERE id = {{of_rollout turn}} AND +session = {{of_rollout session}} AND ?3 IS NOT NULL
  AND {{may_change t.session t.prompt_seq ?4}}

-- If the thread had a prompted turn where a rollout's first turn starts, that first turn is an edit or a
-- retry of the latest such turn. ?1 is an array of sessions.
-- name: derive_first_turns
UPDATE {{schema}}.behalf_turns AS t SET (parent, relation) = (
  SELECT p.id, iif((SELECT content FROM {{schema}}.behalf_feed WHERE seq = p.prompt_seq)
    = (SELECT content FROM {{schema}}.behalf_feed WHERE seq = t.prompt_seq), 'retry', 'edit')
  FROM {{schema}}.behalf_turns AS p WHERE p.session = t.session AND p.number < t.number
    AND p.after IS t.after AND p.prompt IS NOT NULL AND p.created_at < t.created_at
  ORDER BY p.number DESC LIMIT 1)
WHERE id IN (SELECT first.id FROM {{schema}}.behalf_rollouts AS r CROSS JOIN {{schema}}.behalf_turns AS first
    WHERE r.session IN (SELECT value FROM json_each(?1)) AND first.id = r.turn AND +first.session = r.session
      AND (first.after IS NOT NULL OR r.base IS NULL))
  AND {{may_change t.session t.prompt_seq ?2}}

-- A thread stands at the end of its latest rollout, which is the message ?3 if that has none yet.
-- name: join_tip
UPDATE {{schema}}.behalf_heads SET message = {{end_of_rollout}}, pin = NULL
WHERE session = {{of_rollout session}} AND (?3 IS NOT NULL OR {{has_several_rollouts behalf_heads.session}})
  AND NOT (SELECT continued FROM {{schema}}.behalf_imported_sessions WHERE id = session)
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_rollouts
    WHERE session = {{of_rollout session}} AND created_at > {{of_rollout created_at}})

-- name: end_of_rollout
coalesce((SELECT id FROM {{schema}}.behalf_feed WHERE seq = (
  SELECT value FROM json_each({{of_rollout messages}}) ORDER BY CAST(key AS INTEGER) DESC LIMIT 1)), ?3)

-- Joins the rollout to the message ?3 in a batch that began at ?4. The last statement adds a notice.
-- name: join_rollout
{{join_first_message}}; {{join_first_turn}}; {{join_tip}}; {{clear_missing_base}}; {{note_missing_base}}

-- name: missing_base
'goes on from a file that is missing; import the thread''s other files'

-- name: clear_missing_base
DELETE FROM {{schema}}.behalf_skipped INDEXED BY behalf_skipped_path
WHERE path = {{of_rollout path}} AND reason = {{missing_base}}

-- name: note_missing_base
INSERT INTO {{schema}}.behalf_skipped SELECT path, 1, {{missing_base}} FROM {{schema}}.behalf_rollouts AS r
WHERE id = ?1 AND start = ?2 AND base IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_rollouts WHERE id = r.base AND start < r.start)

-- name: movable_descendants
WITH RECURSIVE down(heir) AS (SELECT id FROM {{schema}}.behalf_sessions WHERE parent = ?1
  UNION SELECT id FROM down CROSS JOIN {{schema}}.behalf_sessions ON parent = heir)
SELECT heir FROM down WHERE {{is_movable heir}}

-- These find each row `c` of session ?1 whose id is that session's prefix before the id of a row `o` of
-- its ancestor ?2, and which is a copy of `o`.
-- name: is_prefixed_copy
c.id > ?1 || '/' AND c.id < ?1 || '0' AND +c.session = ?1
  AND o.id = substr(c.id, length(?1) + 2) AND +o.session = ?2

-- name: copied_messages
SELECT o.id FROM {{schema}}.behalf_feed AS c INDEXED BY behalf_feed_id
CROSS JOIN {{schema}}.behalf_feed AS o INDEXED BY behalf_feed_id
WHERE {{is_prefixed_copy}} AND (c.role, c.content) = (o.role, o.content)
  AND (c.after IS NULL OR c.after = o.after)
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_sessions WHERE at = c.id)

-- name: copied_turns
SELECT o.id FROM {{schema}}.behalf_turns AS c CROSS JOIN {{schema}}.behalf_turns AS o
WHERE {{is_prefixed_copy}} AND c.prompt = o.prompt

-- name: copied_responses
SELECT o.id FROM {{schema}}.behalf_requests AS c CROSS JOIN {{schema}}.behalf_requests AS o
WHERE {{is_prefixed_copy}} AND (c.turn, c.input_tokens, c.output_tokens) IS (o.turn, o.input_tokens, o.output_tokens)

-- These drop the row ?2 of session ?1, and point all that named it to the row ?3.
-- name: drop_copied_message
{{keep_feed_clock}};
DELETE FROM {{schema}}.behalf_tool_blocks
WHERE seq IN (SELECT seq FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_id WHERE id = ?2);
DELETE FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_id WHERE id = ?2;
{{rename_message}}

-- name: drop_copied_turn
DELETE FROM {{schema}}.behalf_turns WHERE id = ?2;
{{rename_turn}}

-- name: drop_copied_usage
DELETE FROM {{schema}}.behalf_requests WHERE session = ?1 AND id = ?2 AND id <> ?3

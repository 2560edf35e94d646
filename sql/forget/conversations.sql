-- Pruning old conversations. Each leaves only its row in behalf_deleted_sessions, which leads from the
-- changes that it made to a person, and keeps its id from being used again.

-- The sessions, deleted or not, in which nothing has happened since ?1, in Unix milliseconds. A
-- session that stays keeps its parent, whose messages or turn it goes on from, and its sub-agents, whose
-- work is its own. A response is counted under its first request, so that stays while another reports it.
-- name: old_sessions
{{#has conversations}}
WITH RECURSIVE known(id, parent, relation, created_at) AS MATERIALIZED (
  SELECT id, parent, relation, created_at FROM {{schema}}.behalf_sessions
  UNION ALL SELECT id, parent, relation, created_at FROM {{schema}}.behalf_deleted_sessions
), late(session, turn, tool_call) AS (
  SELECT session, turn, tool_call FROM {{schema}}.behalf_log_scopes AS s WHERE min({{end_of_run s}}, {{newest_seq}}) >= (
    SELECT seq FROM {{schema}}.behalf_log WHERE unix_ms >= ?1 ORDER BY seq)
), needs(id, needed) AS MATERIALIZED (
  SELECT id, parent FROM known WHERE parent NOTNULL
  UNION SELECT parent, id FROM known WHERE relation = 'spawn'
  UNION SELECT again.session, r.session FROM {{schema}}.behalf_requests AS again
    CROSS JOIN {{schema}}.behalf_requests AS r INDEXED BY behalf_requests_response ON r.response = again.response WHERE again.report > 1 AND r.report = 1
), staying(id) AS (
  SELECT id FROM known WHERE created_at >= {{cutoff}}
  UNION SELECT session FROM {{schema}}.behalf_turns
    WHERE created_at >= {{cutoff}} OR settled_at >= {{cutoff}} OR id IN (SELECT turn FROM late WHERE session ISNULL)
  UNION SELECT session FROM {{schema}}.behalf_feed WHERE updated_at >= {{cutoff}}
  UNION SELECT session FROM {{schema}}.behalf_requests WHERE created_at >= {{cutoff}}
  UNION SELECT subject FROM {{schema}}.behalf_events WHERE {{is_about_session}} AND created_at >= {{cutoff}}
  UNION SELECT session FROM late
  UNION SELECT asked.session FROM (SELECT DISTINCT tool_call FROM late WHERE coalesce(session, turn) ISNULL) AS alone
    CROSS JOIN {{fitting_calls alone.tool_call NULL NULL}}
  UNION SELECT needed FROM staying JOIN needs USING (id))
SELECT json_group_array(id) FROM (
  SELECT id FROM {{schema}}.behalf_sessions
  UNION SELECT subject FROM {{schema}}.behalf_events WHERE kind = 'delete_session'
  EXCEPT SELECT id FROM staying)
{{/}}
{{^has conversations}}
SELECT '[]'
{{/}}

-- name: cutoff
strftime({{time_format}}, ?1 / 1000.0, 'unixepoch')

-- name: session_removed_unseen
{{#has conversations}}
SELECT 'session ' || quote(id) || ' was removed with no event, and pruning would hide that; see behalf_check' FROM {{falsely_deleted}}
{{/}}

-- name: is_about_session
kind IN ('retitle_session', 'delete_session')

-- The rest take those sessions as the JSON array ?1.
-- name: is_old(session_id)
{{session_id}} IN (SELECT value FROM json_each(?1))

-- A change can name a turn without its session. Such a turn stays, or a new turn with its id would be
-- taken for the cause of that change.
-- name: old_turns
SELECT id FROM {{schema}}.behalf_turns WHERE {{is_old session}}
  AND id NOT IN (SELECT turn FROM {{schema}}.behalf_log_scopes WHERE session ISNULL AND turn NOTNULL)

-- name: old_requests
SELECT id FROM {{schema}}.behalf_requests WHERE {{is_old session}}

-- name: is_old_event
{{is_about_session}} AND {{is_old subject}} OR kind = 'revise_prompt' AND subject IN ({{old_turns}})

-- name: plan_old_items
{{#has seals}}
INSERT INTO {{schema}}.behalf_erasing (kind, subject)
SELECT 'item', id FROM {{schema}}.behalf_sealed WHERE NOT {{is_pruned_item}} AND CASE
  WHEN kind IN ('message', 'fork') THEN {{is_old a}}
  WHEN kind IN ('turn', 'outcome') THEN subject IN ({{old_turns}})
  WHEN kind IN ('request', 'response', 'usage', 'hour_cache') THEN subject IN ({{old_requests}})
  WHEN kind = 'event' THEN subject IN (SELECT id FROM {{schema}}.behalf_events WHERE {{is_old_event}}) END
{{/}}

-- Deleting a session looks through its heirs and its deleted ancestors. With children first, it has neither.
-- name: old_sessions_from_leaves
WITH RECURSIVE known(id, parent) AS MATERIALIZED (
  SELECT id, parent FROM {{schema}}.behalf_sessions UNION ALL SELECT id, parent FROM {{schema}}.behalf_deleted_sessions
), tree(id, depth) AS (
  SELECT id, 0 FROM known WHERE parent ISNULL
  UNION ALL SELECT known.id, depth + 1 FROM tree JOIN known ON parent = tree.id)
SELECT value FROM json_each(?1) LEFT JOIN tree ON tree.id = value ORDER BY depth DESC, value

-- The session's own triggers remove its messages.
-- name: delete_old_session
DELETE FROM {{schema}}.behalf_sessions WHERE id = ?1

-- name: delete_old_runs
DELETE FROM {{schema}}.behalf_request_runs WHERE request IN ({{old_requests}})

-- name: delete_old_requests
DELETE FROM {{schema}}.behalf_requests WHERE {{is_old session}}

-- name: delete_old_events
DELETE FROM {{schema}}.behalf_events WHERE {{is_old_event}}

-- name: delete_old_turns
DELETE FROM {{schema}}.behalf_turns WHERE id IN ({{old_turns}})

-- name: note_pruned_sessions
INSERT OR IGNORE INTO {{schema}}.behalf_meta VALUES ({{sessions_mark}}, 1)

-- The scopes that have no entries left, of the sessions that are all folded and have no turns of ours. That
-- includes the app's own. Each keeps its last, so that an undo of the session, or of a turn that may
-- yet go on, knows that it is too late.
-- name: delete_old_scopes
DELETE FROM {{schema}}.behalf_log_scopes AS s WHERE session IN (
  SELECT session FROM {{schema}}.behalf_log_scopes WHERE session NOTNULL GROUP BY session HAVING max(first_seq) <= {{all_folded_to}}
{{#has conversations}}
  EXCEPT SELECT id FROM {{schema}}.behalf_sessions EXCEPT SELECT session FROM {{schema}}.behalf_turns
{{/}}
) AND first_seq NOT IN (SELECT max(first_seq) FROM {{schema}}.behalf_log_scopes GROUP BY session) AND {{has_no_entries}}

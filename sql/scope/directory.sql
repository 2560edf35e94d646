-- Looking up an id, which is ?1. Each gives no row if the database does not know it.

-- export: find_actor
SELECT kind FROM {{schema}}.behalf_actors WHERE id = ?1

-- name: find_both_actors
{{find_actor}} AND EXISTS (SELECT 1 FROM {{schema}}.behalf_actors WHERE id = ?2)

-- export: find_session
{{#has conversations}}
SELECT id FROM {{schema}}.behalf_sessions WHERE id = ?1
{{/}}

-- A session's agent, its cause, and the session of the turn ?2 if that is another, between tabs.
-- name: find_scope
{{#has conversations}}
SELECT printf('%s{{tab}}%s{{tab}}%s', agent, cause,
  (SELECT session FROM {{schema}}.behalf_turns WHERE id = ?2 AND session <> ?1))
FROM {{schema}}.behalf_sessions WHERE id = ?1
{{/}}

-- export: find_any_session
{{#has conversations}}
SELECT id FROM {{schema}}.behalf_sessions WHERE id = ?1
UNION ALL SELECT id FROM {{schema}}.behalf_deleted_sessions WHERE id = ?1
{{/}}

-- export: session_was_deleted
{{#has conversations}}
SELECT 1 FROM {{schema}}.behalf_deleted_sessions WHERE id = ?1
{{/}}

-- export: find_turn
{{#has conversations}}
SELECT session FROM {{schema}}.behalf_turns WHERE id = ?1
{{/}}

-- export: message_exists
{{#has conversations}}
SELECT 1 FROM {{schema}}.behalf_feed WHERE id = ?1
UNION ALL SELECT 1 FROM {{schema}}.behalf_merges WHERE id = ?1
{{/}}

-- export: merged_into
SELECT message FROM {{schema}}.behalf_merges WHERE id = ?1

-- Finding the session that owns an id, and how two sessions are related. See ext/import/claims.c.

-- These three lookups start with the row's session, its time, and the message that it depends on. The
-- last column here is false for a message that the app has announced again or erased. An import leaves
-- the content of such a message alone.
-- name: message_claimed
SELECT session, {{unix_ms_of created_at}}, after, seq, position, role, format = 'text', content,
  created_at = updated_at AND status IS NOT 'erased'
FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_id WHERE id = ?1 ORDER BY seq DESC LIMIT 1

-- name: turn_claimed
SELECT session, {{unix_ms_of created_at}}, prompt FROM {{schema}}.behalf_turns WHERE id = ?1

-- name: turn_of_prompt
SELECT t.id FROM {{schema}}.behalf_feed AS m INDEXED BY behalf_feed_id CROSS JOIN {{schema}}.behalf_turns AS t
WHERE m.id = ?1 AND t.id = m.turn AND +t.prompt = ?1

-- Whether the app has a session ?1 of its own, so that a transcript with that id is stored as ?2.
-- Format 1 read such a transcript into the app's session, and there it stays.
-- name: is_apps_session
SELECT EXISTS (SELECT 1 FROM {{schema}}.behalf_imported_sessions WHERE id = ?2 AND seals IS NOT NULL)
  OR EXISTS (SELECT 1 FROM {{schema}}.behalf_sessions WHERE id = ?1) AND NOT EXISTS (
    SELECT 1 FROM {{schema}}.behalf_imported_sessions WHERE id = ?1 AND coalesce(seals, path) IS NOT NULL)

-- name: response_claimed
SELECT session, {{unix_ms_of created_at}}, NULL FROM {{schema}}.behalf_requests WHERE id = ?1

-- name: with_ancestry(start)
WITH RECURSIVE ancestry(id) AS (
  SELECT {{start}} UNION
  SELECT parent FROM ancestry CROSS JOIN {{schema}}.behalf_sessions USING (id) WHERE +parent IS NOT NULL)

-- name: parent_of_session(session_id)
(SELECT parent FROM {{schema}}.behalf_sessions WHERE id = {{session_id}})

-- A session counts as its own ancestor. A recursive query makes two temporary tables, so the usual
-- cases are answered without one.
-- name: is_ancestor(ancestor, session_id)
CASE WHEN {{ancestor}} IN ({{session_id}}, {{parent_of_session $session_id}}) THEN 1
  WHEN {{parent_of_session $session_id}} IS NULL
    OR NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_sessions WHERE parent = {{ancestor}}) THEN 0
  ELSE {{ancestor}} IN ({{with_ancestry $session_id}} SELECT id FROM ancestry) END

-- name: root_of(session_id)
CASE WHEN {{parent_of_session $session_id}} IS NULL THEN {{session_id}} ELSE ({{with_ancestry $session_id}}
  SELECT id FROM ancestry CROSS JOIN {{schema}}.behalf_sessions USING (id) WHERE parent IS NULL) END

-- name: root_session
SELECT {{root_of ?1}}

-- name: seal_count
{{sealed_up_to id}}

-- A session is movable if an import may change its rows, and not just add to them: an import created
-- it, no seal has been made since, and the app has not continued it.
-- name: is_movable(session_id)
EXISTS (SELECT 1 FROM {{schema}}.behalf_imported_sessions JOIN {{schema}}.behalf_sessions USING (id)
  WHERE id = {{session_id}} AND seals = {{seal_count}} AND NOT continued)

-- name: session_is_movable
SELECT {{is_movable ?1}}

-- What is known of session ?1, for its file ?6, which has the version ?2 and ?3 and is the rollout ?4 and ?5.
-- The columns are those of read_stored_state() in store.c.
-- name: stored_state
SELECT coalesce(opening = ?2 AND revision > ?3, 0){{#has rollouts}}
    OR EXISTS (SELECT 1 FROM {{schema}}.behalf_rollouts WHERE id = ?4 AND start = ?5 AND lines > ?3){{/}},
  continued, {{is_movable ?1}}, {{outdated_session}}, {{outdated_until}},
  CASE {{#has rollouts}}WHEN ?4 IS NOT NULL
    AND EXISTS (SELECT 1 FROM {{schema}}.behalf_rollouts WHERE session = ?1 AND (id, start) <> (?4, ?5)) THEN 0{{/}}
  WHEN 1 THEN (SELECT count(*) FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_session WHERE session = ?1 AND seq = first_seq) END
FROM {{schema}}.behalf_imported_sessions AS s WHERE id = ?1

-- name: has_inheritors
SELECT 1 FROM {{schema}}.behalf_inherits WHERE origin = ?1

-- name: session_was_read
SELECT path IS NOT NULL FROM {{schema}}.behalf_imported_sessions WHERE id = ?1

-- How the owner ?2 is related to the current session ?1. The columns are those of owner_named() in
-- claims.c. The third says that the two may share history though neither descends from the other,
-- which can happen only if they have one root and the file of some ancestor is still unread.
-- name: relationship
SELECT {{is_ancestor ?2 ?1}}, {{is_ancestor ?1 ?2}},
  CASE WHEN {{parent_of_session ?1}} IS NOT ?2 AND {{root_of ?1}} = {{root_of ?2}}
    THEN {{has_unread_ancestor ?1}} OR {{has_unread_ancestor ?2}} END,
  {{is_movable ?1}} AND {{is_movable ?2}}, {{names_parent ?1}} - {{names_parent ?2}},
  EXISTS (SELECT 1 FROM {{schema}}.behalf_sessions WHERE id IN (?1, ?2) AND relation = 'spawn')

-- name: has_unread_ancestor(session_id)
EXISTS ({{with_ancestry $session_id}}
  SELECT 1 FROM ancestry CROSS JOIN {{schema}}.behalf_imported_sessions USING (id) WHERE path IS NULL)

-- name: names_parent(session_id)
(SELECT count(origin) FROM {{schema}}.behalf_imported_sessions WHERE id = {{session_id}})

-- name: time_of_next_message
SELECT {{unix_ms_of min(created_at)}} FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_session WHERE session = ?1 AND after = ?2

-- Giving the cause ?2 to an imported session ?1 that has none.

-- name: paths_without_cause
SELECT DISTINCT path FROM {{schema}}.behalf_imported_sessions CROSS JOIN {{schema}}.behalf_sessions USING (id)
WHERE cause IS NULL AND path IS NOT NULL

-- name: may_take_cause
SELECT cause IS NULL AND {{is_movable ?1}} FROM {{schema}}.behalf_sessions WHERE id = ?1

-- The notice for a session that fill_cause was not run on. There is no row if it has a cause.
-- name: why_causeless
SELECT 'has session "' || id || '", which cannot be given a cause, for '
  || iif(continued, 'you have continued it', 'it is sealed')
FROM {{schema}}.behalf_sessions JOIN {{schema}}.behalf_imported_sessions USING (id) WHERE id = ?1 AND cause IS NULL

-- name: fill_cause
UPDATE {{schema}}.behalf_sessions SET cause = ?2 WHERE id = ?1;
UPDATE {{schema}}.behalf_requests SET cause = ?2 WHERE session = ?1;
-- Of the user's messages with no sender, all but the tools' results were typed.
UPDATE {{schema}}.behalf_feed AS m INDEXED BY behalf_feed_session
SET sender = ?2, sender_kind = (SELECT kind FROM {{schema}}.behalf_actors WHERE id = ?2)
WHERE session = ?1 AND role = 'user' AND sender IS NULL AND status IS NOT 'erased'
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_tool_blocks WHERE seq = m.seq AND is_result)

-- Changing the id of a row of session ?1 from ?2 to ?3. No other session inherits the row.

-- name: renamed(field)
{{field}} = iif({{field}} = ?2, ?3, {{field}})

-- name: rename_message
UPDATE {{schema}}.behalf_feed INDEXED BY behalf_feed_session SET {{renamed id}}, {{renamed after}},
  provider_id = iif(id = ?2, coalesce(provider_id, ?2), provider_id)
WHERE session = ?1 AND ?2 IN (id, after);
UPDATE {{schema}}.behalf_turns SET {{renamed prompt}}, {{renamed after}}
WHERE session = ?1 AND ?2 IN (prompt, after);
UPDATE {{schema}}.behalf_heads SET message = ?3 WHERE session = ?1 AND message = ?2;
UPDATE {{schema}}.behalf_requests SET response = ?3, {{renamed id}} WHERE session = ?1 AND response = ?2

-- name: rename_turn
UPDATE {{schema}}.behalf_turns SET {{renamed id}}, {{renamed parent}}
WHERE session = ?1 AND ?2 IN (id, parent);
UPDATE {{schema}}.behalf_feed SET turn = ?3 WHERE session = ?1 AND turn = ?2;
UPDATE {{schema}}.behalf_requests SET turn = ?3 WHERE session = ?1 AND turn = ?2;
UPDATE {{schema}}.behalf_sessions SET turn = ?3 WHERE parent = ?1 AND turn = ?2;
UPDATE {{schema}}.behalf_imported_sessions SET turn = ?3 WHERE spawner = ?1 AND turn = ?2

-- name: rename_response
UPDATE {{schema}}.behalf_requests SET id = ?3 WHERE session = ?1 AND id = ?2

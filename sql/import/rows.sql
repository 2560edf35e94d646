-- Storing a transcript. The tables' triggers are lifted, so these templates must write the rows just
-- as the triggers in sql/conversation/stored would.

-- A time is NULL where the file gives none.
-- name: file_time_or_now(time)
coalesce({{time}}, {{now_text}})

-- The limit keeps the count in C from overflowing if the feed is damaged.
-- name: import_clock
SELECT min({{feed_clock}}, 1 << 62)

-- name: import_session
INSERT INTO {{schema}}.behalf_sessions (id, cause, agent, at, turn, created_at)
SELECT ?1, ?2, ?3, NULL, NULL, {{file_time_or_now ?4}}
WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_deleted_sessions WHERE id = ?1)
ON CONFLICT DO NOTHING

-- name: note_new_session
INSERT INTO {{schema}}.behalf_heads (session) VALUES (?1);
INSERT INTO {{schema}}.behalf_imported_sessions (id, seals) VALUES (?1, {{seal_count}})
ON CONFLICT DO UPDATE SET seals = excluded.seals

-- ?6 says that the file is an older copy of one that was read.
-- name: note_read_session
INSERT INTO {{schema}}.behalf_imported_sessions (id, path, origin, opening, revision) VALUES (?1, ?2, ?3, ?4, ?5)
ON CONFLICT DO UPDATE SET origin = coalesce(origin, ?3), path = iif(?6, coalesce(path, ?2), ?2),
  opening = iif(?6, opening, ?4), revision = iif(?6, revision, ?5)

-- A session whose file is unread takes the earliest time of the sessions that name it as an ancestor.
-- name: date_unread_session
UPDATE {{schema}}.behalf_sessions SET created_at = ?2
WHERE id = ?1 AND created_at > ?2 AND {{is_movable ?1}}

-- An erasure clears the title, which may quote the erased text, so a later import must not restore it.
-- ?3 says that the session is new.
-- name: title_session
UPDATE {{schema}}.behalf_sessions AS s SET title = ?2 WHERE id = ?1 AND title IS NOT ?2 AND (?3
  OR NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_session WHERE session = ?1 AND status = 'erased')
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_events
    WHERE (kind, subject) IN (VALUES ('erase_session', ?1), ('erase_actor', s.cause))))

-- A Codex thread can have several files, so a session that was read before keeps the earlier time.
-- name: date_session
UPDATE {{schema}}.behalf_sessions SET created_at = ?2 WHERE id = ?1 AND ?2 IS NOT NULL
  AND (created_at > ?2 OR NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_imported_sessions WHERE id = ?1 AND path IS NOT NULL))

-- name: set_session_parent
UPDATE {{schema}}.behalf_sessions SET parent = ?2, relation = ?3
WHERE id = ?1 AND {{is_movable ?1}} AND NOT {{is_ancestor ?1 ?2}}

-- name: note_spawn
INSERT INTO {{schema}}.behalf_imported_sessions (id, spawner, turn, tool_call) VALUES (?1, ?2, ?3, ?4)
ON CONFLICT DO UPDATE SET spawner = ?2, turn = ?3, tool_call = ?4 WHERE spawner IS NULL OR turn IS NULL AND ?3 IS NOT NULL

-- The row that says which call started a sub-agent: its own, or that of the run that it is part of. A run
-- is no session, and so has no `seals`.
-- name: link_of(child)
(SELECT link.id FROM {{schema}}.behalf_imported_sessions AS own CROSS JOIN {{schema}}.behalf_imported_sessions AS link
  WHERE own.id = {{child}} AND link.id = iif(own.spawner IS NULL, own.origin, own.id)
    AND link.spawner IS NOT NULL AND (link.id = own.id OR link.seals IS NULL))

-- name: link_spawn
UPDATE {{schema}}.behalf_sessions AS s SET parent = link.spawner, tool_call = link.tool_call, turn = (
  SELECT id FROM {{schema}}.behalf_turns WHERE +session = link.spawner AND id = coalesce(link.turn, (
    SELECT m.turn FROM {{schema}}.behalf_tool_blocks AS b INDEXED BY behalf_tool_blocks_call
    CROSS JOIN {{schema}}.behalf_feed AS m
    WHERE b.call_id = link.tool_call AND b.session = link.spawner AND b.is_result = 0 AND likelihood(m.seq = b.seq, 1.0)
    ORDER BY b.seq LIMIT 1)))
FROM {{schema}}.behalf_imported_sessions AS link
WHERE s.id = ?1 AND link.id = {{link_of ?1}} AND s.relation = 'spawn' AND {{is_movable ?1}}
  AND EXISTS (SELECT 1 FROM {{schema}}.behalf_sessions WHERE id = link.spawner) AND NOT {{is_ancestor ?1 link.spawner}}

-- Session ?1 if it is known which call started it, and its sub-agents that are not linked yet. Their ids
-- begin with the family ?2 and '/', which '0' follows.
-- name: unlinked_spawns
SELECT ?1 WHERE {{link_of ?1}} IS NOT NULL UNION ALL
SELECT id FROM {{schema}}.behalf_sessions AS s WHERE id > ?2 || '/' AND id < ?2 || '0' AND turn IS NULL
  AND (SELECT spawner FROM {{schema}}.behalf_imported_sessions WHERE id = {{link_of s.id}}) = ?1

-- name: import_message
INSERT INTO {{schema}}.behalf_feed (id, session, turn, sender, sender_kind, position, after, created_at,
  updated_at, status, tool_call_id, role, provider_id, seq, first_seq, format, content)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, {{file_time_or_now ?8}}, {{file_time_or_now ?8}},
  ?9, ?10, ?11, ?12, ?13, ?13, ?14, ?15)

-- name: place_message
UPDATE {{schema}}.behalf_feed INDEXED BY behalf_feed_id SET session = ?2, turn = ?3, position = ?6, after = ?7,
  sender = iif(status = 'erased', sender, ?4), sender_kind = iif(status = 'erased', sender_kind, ?5),
  created_at = coalesce(?8, created_at),
  updated_at = iif(updated_at = created_at, coalesce(?8, created_at), updated_at)
WHERE id = ?1 AND (session, turn, sender, position, after, created_at)
  IS NOT (?2, ?3, ?4, ?6, ?7, coalesce(?8, created_at))

-- name: move_tool_blocks
UPDATE {{schema}}.behalf_tool_blocks SET session = ?2
WHERE seq IN (SELECT seq FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_id WHERE id = ?1)

-- Announces the message at seq ?1 again, with longer content. The old row stays, because a request, a
-- fork or a seal may refer to it.
-- name: extend_message
INSERT INTO {{schema}}.behalf_feed (seq, format, content, status, {{copied_columns}})
SELECT ?2, ?3, ?4, ?5, {{copied_columns}} FROM {{schema}}.behalf_feed WHERE seq = ?1

-- name: copied_columns
id, session, turn, role, sender, sender_kind, provider_id, tool_call_id, position, after, after_pin,
  first_seq, created_at, updated_at

-- name: import_tool_block
INSERT INTO {{schema}}.behalf_tool_blocks (seq, ordinal, session, call_id, is_result, shape, name,
  is_error, path)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, nullif(?8, -1), CASE ?2 WHEN -1 THEN NULL WHEN 0 THEN '$' WHEN 1 THEN '$[0]'
  ELSE '$[' || (?2 - 1) || ']' END)

-- ?12 says that a stored turn keeps its number.
-- name: import_turn
INSERT INTO {{schema}}.behalf_turns (id, session, parent, relation, phase, outcome, after, prompt,
  prompt_seq, number, created_at, settled_at)
VALUES (?1, ?2, ?3, ?4, iif(?5 IS NULL, 'running', 'settled'), ?5, ?6, ?7, nullif(?8, 0), ?9,
  {{file_time_or_now ?10}}, iif(?5 IS NULL, NULL, {{file_time_or_now ?11}}))
ON CONFLICT DO UPDATE SET session = ?2, parent = ?3, relation = ?4, phase = excluded.phase, outcome = ?5,
  after = ?6, prompt = ?7, prompt_seq = excluded.prompt_seq, number = iif(?12, number, ?9),
  created_at = coalesce(?10, created_at), settled_at = excluded.settled_at

-- name: settle_imported_turn
UPDATE {{schema}}.behalf_turns SET phase = 'settled', outcome = ?2, settled_at = {{file_time_or_now ?3}}
WHERE id = ?1 AND phase <> 'settled' AND ?2 IS NOT NULL

-- name: last_turn_number
SELECT coalesce(max(number), 0) FROM {{schema}}.behalf_turns WHERE session = ?1

-- A transcript does not say which messages a request carried, so we write no behalf_request_runs. ?14
-- says that the response's message was already stored, so the app may have reported it too.
-- name: import_response
INSERT INTO {{schema}}.behalf_requests (id, session, turn, cause, created_at, model, input_tokens,
  output_tokens, cache_read_tokens, cache_write_tokens, cost, response, as_of, report, cache_write_1h_tokens)
VALUES (?1, ?2, ?3, ?4, {{file_time_or_now ?5}}, ?6, nullif(?7, -1), nullif(?8, -1), nullif(?9, -1),
  nullif(?10, -1), ?11, ?12, ?13, CASE
    WHEN ?14 THEN (SELECT count(*) + 1 FROM {{schema}}.behalf_requests WHERE response = ?12)
    WHEN ?12 IS NOT NULL THEN 1 END, nullif(min(?15, ?10), -1))
ON CONFLICT DO UPDATE SET model = coalesce(model, ?6),
  {{raised input_tokens}}, {{raised output_tokens}},
  {{raised cache_read_tokens}}, {{raised cache_write_tokens}}, {{raised cache_write_1h_tokens}}, {{raised cost}}

-- name: raised(field)
{{field}} = coalesce(max({{field}}, excluded.{{field}}), {{field}}, excluded.{{field}})

-- name: withdraw_response
DELETE FROM {{schema}}.behalf_requests WHERE id = ?1

-- name: place_response
UPDATE {{schema}}.behalf_requests SET session = ?2, turn = ?3, cause = ?4,
  created_at = coalesce(?5, created_at), model = coalesce(?6, model)
WHERE id = ?1

-- Moves the tip to the message ?2, and holds the session's rows up to the seq ?6. The tip of a continued
-- session (?5) stays. Unless ?4 is set, so does a tip that is later than the time ?3.
-- name: import_head_at
UPDATE {{schema}}.behalf_heads SET message = iif({{tip_moves}}, ?2, message), pin = iif({{tip_moves}}, NULL, pin),
  held = ?6, {{rewinding}}
WHERE session = ?1

-- name: tip_moves
NOT ?5 AND (?4 OR coalesce((SELECT created_at FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_id WHERE id = message) <= ?3, 1))

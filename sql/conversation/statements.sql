-- What the functions run. Any client can run the same SQL; the triggers in stored/ hold the rules.

-- name: create_session
INSERT INTO {{schema}}.behalf_sessions (id, cause, agent, parent, relation, title, at, turn, tool_call)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)

-- name: delete_session
DELETE FROM {{schema}}.behalf_sessions WHERE id = ?1

-- name: announce
INSERT INTO {{schema}}.behalf_announce (id, session, role, content, turn, sender, after, merge,
  {{described}}, created_at)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)

-- Whether the content ?1, with the role ?2 and the format ?3 or NULL, is taken for JSON and is none.
-- name: content_is_malformed
SELECT coalesce(?3 = 'json', (SELECT {{has_marks m}} FROM {{evidence m NULL}})) AND json_valid(?1) IS NOT 1
FROM (SELECT CAST(?1 AS TEXT) AS content, ?2 AS role) AS m

-- name: tip
SELECT message FROM {{schema}}.behalf_tips WHERE session = ?1

-- name: rewind
UPDATE {{schema}}.behalf_tips SET message = ?2 WHERE session = ?1

-- name: record_request
INSERT INTO {{schema}}.behalf_requests (id, session, turn, model, response, messages, created_at,
  input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost, cache_write_1h_tokens)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)

-- name: find_request
{{#has conversations}}
SELECT session FROM {{schema}}.behalf_requests WHERE id = ?1
{{/}}

-- name: note_first_open_call
UPDATE {{schema}}.behalf_heads SET {{first_open_call ?1}} WHERE session = ?1 AND open_from

-- name: count_open_calls
SELECT count(*) FROM {{schema}}.behalf_open_calls WHERE session = ?1 AND id = coalesce(?2, id)

-- In the order of asking, which an UPDATE of the view cannot give. But the assistant's own results
-- come first, so that none parts the user's from their calls.
-- name: close_calls
{{announce_interruption pending}}
FROM {{schema}}.behalf_open_calls AS pending WHERE session = ?1 AND id = coalesce(?2, id)
ORDER BY {{role_of_result pending}} <> 'assistant', position, (
  SELECT b.ordinal FROM {{schema}}.behalf_feed AS m INDEXED BY behalf_feed_id CROSS JOIN {{schema}}.behalf_tool_blocks AS b
  WHERE m.id = pending.message AND b.seq = m.seq AND +b.call_id = pending.id ORDER BY m.seq DESC, b.ordinal)

-- name: start_turn
INSERT INTO {{schema}}.behalf_turns (id, session, parent, relation, submit, after, created_at)
  VALUES (?, ?, ?, ?, ?, ?, ?)

-- name: started_turn
SELECT id FROM {{schema}}.behalf_turns WHERE id = ?1 OR submit = ?3 AND session = ?2 ORDER BY id = ?1 DESC

-- A sub-agent of the turn ?2 in session ?1, at any depth, with its live turn.
-- name: live_sub_agent
WITH RECURSIVE family(session, only_turn) AS (
  SELECT ?1, ?2
  {{add_sub_agents family $nothing}}
)
SELECT t.session, t.id FROM family CROSS JOIN {{schema}}.behalf_turns AS t
WHERE only_turn IS NULL AND t.session = family.session AND t.phase <> 'settled'
ORDER BY t.session LIMIT 1

-- A report that comes after the end is late, not an attempt to reopen the turn. But a phase that is
-- none is let through, to be refused.
-- name: report_phase
UPDATE {{schema}}.behalf_turns SET phase = ?2
WHERE id = ?1 AND (phase <> 'settled' OR NOT instr(' ' || {{phases}} || ' ', ' ' || ?2 || ' '))

-- name: settle_turn
UPDATE {{schema}}.behalf_turns SET outcome = ?2 WHERE id = ?1

-- name: turn_phase
SELECT phase FROM {{schema}}.behalf_turns WHERE id = ?1

-- name: turn_outcome
SELECT outcome FROM {{schema}}.behalf_turns WHERE id = ?1

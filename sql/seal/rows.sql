-- The fields that a seal hashes for each kind of row, whose id or seq is ?1. None ever changes,
-- except that the first few of a message, an event, a kept value and a proposal can be erased.

-- name: fields_of_message
SELECT content, format, status, id, session, turn, role, sender, sender_kind, provider_id, tool_call_id,
  position, after, after_pin, first_seq, created_at, updated_at
FROM {{schema}}.behalf_feed WHERE seq = ?1

-- name: fields_of_event
SELECT detail, created_at, after_seq, kind, subject, actor, cause, session, turn, origin
FROM {{schema}}.behalf_events WHERE id = ?1

-- name: fields_of_kept
SELECT row_key, value, stored_value, created_at, after_seq, table_id, column_name,
  actor, cause, session, turn, origin
FROM {{schema}}.behalf_held_back WHERE id = ?1

-- name: fields_of_turn
SELECT session, parent, relation, submit, after, number, created_at FROM {{schema}}.behalf_turns WHERE id = ?1

-- name: fields_of_outcome
SELECT phase, outcome, prompt, prompt_seq, settled_at FROM {{schema}}.behalf_turns WHERE id = ?1

-- A row for each run of messages that it carried.
-- name: fields_of_request
SELECT session, turn, cause, as_of, created_at, position, length, message, pin
FROM {{schema}}.behalf_requests LEFT JOIN {{schema}}.behalf_request_runs ON request = id
WHERE id = ?1 ORDER BY position

-- name: fields_of_response
SELECT response, report FROM {{schema}}.behalf_requests WHERE id = ?1

-- name: fields_of_session
SELECT cause, agent, parent, relation, turn, tool_call, created_at FROM {{schema}}.behalf_sessions WHERE id = ?1
UNION ALL
SELECT cause, agent, parent, relation, turn, tool_call, created_at FROM {{schema}}.behalf_deleted_sessions WHERE id = ?1

-- name: fields_of_fork
SELECT at FROM {{schema}}.behalf_sessions WHERE id = ?1

-- Who made a session, or started or settled a turn. Format 1 lacks the columns, and there their names
-- find the NULLs of the outer query.
-- name: credit_of_session
{{credit behalf_sessions created}} UNION ALL {{credit behalf_deleted_sessions created}}

-- name: credit_of_turn
{{credit behalf_turns started}}

-- name: credit_of_outcome
{{credit behalf_turns settled}}

-- name: credit(table, act)
SELECT * FROM (
  SELECT (SELECT {{act}}_by FROM {{schema}}.{{table}} WHERE id = ?1) AS actor,
    (SELECT {{act}}_for FROM {{schema}}.{{table}} WHERE id = ?1) AS cause
  FROM (SELECT NULL AS {{act}}_by, NULL AS {{act}}_for))
WHERE coalesce(actor, cause) IS NOT NULL

-- The tool call in whose scope a row was written, if there was one.
-- name: call_of_event
{{call_of behalf_events}}

-- name: call_of_kept
{{call_of behalf_held_back}}

-- name: call_of_status
{{call_of behalf_status_events}}

-- name: call_of(table)
SELECT tool_call FROM (SELECT * FROM {{schema}}.{{table}} WHERE id = ?1 LIMIT 1) {{with_tool_call}} WHERE tool_call NOTNULL

-- name: fields_of_status
SELECT created_at, table_name, op, name, label, color, position, protected, names,
  actor, cause, session, turn, origin
FROM {{schema}}.behalf_status_events WHERE id = ?1

-- name: fields_of_undo
SELECT kind, subject, session, first_seq, last_seq FROM {{schema}}.behalf_undos WHERE id = ?1

-- name: fields_of_proposal
SELECT sql, created_at, required, changes, after_seq, actor, cause, session, turn, origin, tool_call
FROM {{schema}}.behalf_proposals WHERE id = ?1

-- These are erased with its SQL. A column's name is left out, because it follows a rename.
-- name: cells_of_proposal
SELECT step, place, table_id, row_key, op, old_key, automatic, old_value, new_value, masked
FROM {{schema}}.behalf_proposed WHERE likelihood(proposal = ?1, 0.0) ORDER BY step, place

-- name: fields_of_erased
SELECT event, kind, subject, cells FROM {{schema}}.behalf_erased WHERE id = ?1

-- name: fields_of_prune
SELECT pruned_before, last_seq, remainder FROM {{schema}}.behalf_prunes WHERE id = ?1

-- name: store_hash
UPDATE {{schema}}.behalf_sealed SET hash = ?2, commitment = ?3, salt = ?4 WHERE id = ?1

-- Whether the row of kind ?1 and subject ?2 is listed as erased, and is blank.
-- name: is_erased
SELECT 1 FROM {{schema}}.behalf_erased WHERE kind = ?1 AND subject = ?2 AND CASE ?1
  WHEN 'event' THEN (SELECT detail IS NULL FROM {{schema}}.behalf_events WHERE id = ?2)
{{#has conversations}}
  WHEN 'message' THEN (SELECT content = '' AND format = 'text' AND status = 'erased'
    FROM {{schema}}.behalf_feed WHERE seq = ?2)
{{/}}
{{#has rules}}
  WHEN 'kept' THEN (SELECT coalesce(row_key, value, stored_value) IS NULL FROM {{schema}}.behalf_held_back WHERE id = ?2)
{{/}}
{{#has grants}}
  WHEN 'proposal' THEN (SELECT sql ISNULL FROM {{schema}}.behalf_proposals WHERE id = ?2)
    AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_proposed WHERE proposal = ?2)
{{/}}
  END

-- name: session_is_gone
{{session_was_deleted}} AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_sessions WHERE id = ?1)

-- Recording an undo, taking a failed attempt back, and what behalf_undo returns.

-- name: record_undo
INSERT INTO {{schema}}.behalf_undos (kind, subject, session, first_seq, last_seq) VALUES (?, ?, ?, ?, ?)

-- It is released with the call's own savepoint.
-- name: savepoint_attempt
SAVEPOINT behalf_attempt

-- name: rollback_attempt
ROLLBACK TO behalf_attempt

-- name: plan_step_json
SELECT json_object('seq', ?1, 'table', ?2, 'key', {{json_key ?3}}, 'action', ?4, 'columns', json(?5))

-- name: conflict_json
SELECT json_object('table', ?1, 'key', {{json_key ?2}}, 'problem', ?3)

-- name: undo_summary
SELECT json_object('undo', nullif(?1, 0), 'changes', ?2, 'conflicts', json(?3))

-- name: undo_preview
SELECT json_object('plan', json(?1), 'conflicts', json(?2), 'dry_run', json('true'))

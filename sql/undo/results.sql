-- Recording an undo, taking a failed attempt back, and what behalf_undo returns.

-- name: record_undo
INSERT INTO {{schema}}.behalf_undos (kind, subject, session, first_seq, last_seq) VALUES (?, ?, ?, ?, ?)

-- name: record_undone
INSERT INTO {{schema}}.behalf_undone VALUES (?, ?, ?)

-- Whether there is a change between the seqs ?1 and ?2.
-- name: has_change_between
SELECT 1 FROM {{by_range behalf_log}} AS e WHERE likelihood(seq BETWEEN ?1 + 1 AND ?2 - 1, 1.0) AND {{is_change e}}

-- A key may have to be erased, and the record of an undo cannot be.
-- name: subject_of_filter
SELECT json_replace(?1, '$.key', '?')

-- It is released with the call's own savepoint.
-- export: savepoint_attempt
SAVEPOINT behalf_attempt

-- export: rollback_attempt
ROLLBACK TO behalf_attempt

-- name: plan_step_json
SELECT json_object('seq', ?1, 'table', ?2, 'key', {{json_key ?3}}, 'action', ?4, 'columns', json(?5))

-- name: conflict_json
SELECT json_object('table', ?1, 'key', {{json_key ?2}}, 'problem', ?3)

-- name: undo_summary
SELECT json_object('undo', nullif(?1, 0), 'changes', ?2, 'conflicts', json(?3))

-- name: undo_preview
SELECT json_object('plan', json(?1), 'conflicts', json(?2), 'dry_run', json('true'))

-- name: result_with_list
SELECT iif(?3 = '[]', ?1, json_insert(?1, '$.' || ?2, json(?3)))

-- The spared tables, which are the JSON array ?1, and the app's tables that have no history. Ours are ?2.
-- name: uncovered_tables
SELECT value, 'undo is false' FROM json_each(?1)
UNION ALL
SELECT name, coalesce(reason, 'untracked') FROM ({{all_tables}}) AS listed
WHERE coalesce(reason = 'virtual table', 1) AND name NOT IN (SELECT value FROM json_each(?1) UNION ALL SELECT value FROM json_each(?2))
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_tables WHERE tracked AND name = listed.name)
  AND name NOT IN (SELECT new_name FROM ({{renames}}))
ORDER BY 1

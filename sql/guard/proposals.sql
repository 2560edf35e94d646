-- Making and deciding proposals.

-- name: changes_since
SELECT seq, table_id, op, row_key, old_key FROM {{by_range behalf_log}} AS e
WHERE likelihood(seq > ?1, 1.0) AND {{is_change e}} ORDER BY seq

-- The first hidden column of the row ?1 that has not its default. A default that is no constant never matches.
-- name: first_hidden_value
SELECT CASE{{#hidden_cells}} WHEN {{#initial}}live.{{name}} IS NOT ({{initial}}){{/}}{{^initial}}1{{/}} THEN '{{name_in_text}}'{{/}} END
FROM {{schema}}.{{live_table}} WHERE {{has_given_key}}

-- name: store_proposal
INSERT INTO {{schema}}.behalf_proposals (sql, required, changes, actor, cause, session, turn, origin, tool_call, created_at, after_seq)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, {{now_text}}, {{newest_seq}})

-- name: store_proposed_cell
INSERT INTO {{schema}}.behalf_proposed VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)

-- name: proposed_cells
SELECT step, table_id, op, row_key, old_key, automatic, name, old_value, new_value, masked
FROM {{schema}}.behalf_proposed WHERE likelihood(proposal = ?1, 0.0) ORDER BY step, place

-- The scope's fields come first, in their order.
-- name: find_proposal
{{#has grants}}
SELECT actor, cause, session, turn, origin, tool_call, state, decided_by, required, after_seq, changes, id
FROM {{schema}}.behalf_proposals WHERE id = ?1
{{/}}

-- ?5 is the newest seq before an approval.
-- name: decide_proposal
UPDATE {{schema}}.behalf_proposals SET state = ?2, decided_by = ?3, reason = ?4, decided_at = {{now_text}},
  first_seq = iif(?2 = 'approved', ?5 + 1, NULL), last_seq = iif(?2 = 'approved', {{newest_seq}}, NULL)
WHERE id = ?1

-- name: intent_of_approval
SELECT '{{approval_intent}} ' || ?1

-- Whether anything happened under the key ?2 of table ?1, after the seq ?3 and up to ?4; 2 if a row left it.
-- name: fate_of_key
SELECT 1 + max(op < 0) FROM {{schema}}.behalf_log INDEXED BY behalf_log_row
WHERE table_id = ?1 AND row_key = ?2 AND seq > ?3 AND seq <= ?4

-- The key of the row that the first write after the seq ?1 put into table ?2.
-- name: key_just_written
SELECT row_key FROM {{by_range behalf_log}} WHERE likelihood(seq > ?1, 1.0) AND +table_id = ?2 AND +op > 0 ORDER BY seq LIMIT 1

-- The columns of table ?1 that refer to another table's whole primary key, each with that table's id, or else -1.
-- name: references_to_keys
SELECT "from", ifnull((SELECT id FROM {{schema}}.behalf_tables WHERE name = fk."table"), -1)
FROM pragma_foreign_key_list(?1, {{schema_text}}) AS fk GROUP BY fk.id
HAVING count(*) = 1 AND ("to" ISNULL OR (
  SELECT count(*) = 1 AND min(name = fk."to" COLLATE NOCASE) FROM pragma_table_info(fk."table", {{schema_text}}) WHERE pk))

-- name: approval_summary
SELECT json_object('proposal', ?1, 'changes', ?2, 'new_keys', json(?3))

-- name: new_key_json
SELECT json_object('table', ?1, 'proposed', ?2, 'key', ?3)

-- Each tracked table, with each of its excluded columns or with NULL.
-- name: tracked_with_excluded
SELECT object.name, c.name FROM {{schema}}.behalf_tables AS t
LEFT JOIN {{schema}}.behalf_columns AS c ON c.table_id = t.id AND treatment = 'exclude' AND until ISNULL
CROSS JOIN {{objects_called t.name}} AND type = 'table' AND tracked

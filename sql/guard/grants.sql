-- Reading and writing behalf_granted.

-- Those of the actor ?1, or of all if that is NULL. Each actor's grant for all other tables comes last.
-- name: list_grants
SELECT g.id, actor, table_id, t.name, ops, columns, condition, max_rows, approval
FROM {{schema}}.behalf_granted AS g LEFT JOIN {{schema}}.behalf_tables AS t ON t.id = table_id
WHERE actor = ifnull(?1, actor) ORDER BY actor, table_id = 0, t.name

-- name: count_of_grants
SELECT count(*) FROM {{schema}}.behalf_granted

-- Whether the actor ?1 may write table ?2 at all.
-- name: is_granted_table
{{#has grants}}
SELECT ops <> '' FROM {{schema}}.behalf_granted WHERE actor = ?1 AND table_id IN (0, ?2) ORDER BY table_id DESC LIMIT 1
{{/}}

-- name: put_under_grants
INSERT INTO {{schema}}.behalf_granted (actor, table_id, ops) VALUES (?1, 0, '') ON CONFLICT DO NOTHING

-- name: store_grant
INSERT INTO {{schema}}.behalf_granted (actor, table_id, ops, columns, condition, max_rows, approval) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
ON CONFLICT DO UPDATE SET (ops, columns, condition, max_rows, approval) = (?3, ?4, ?5, ?6, ?7)
WHERE (ops, columns, condition, max_rows, approval) IS NOT (?3, ?4, ?5, ?6, ?7)

-- name: remove_grant
DELETE FROM {{schema}}.behalf_granted WHERE id = ?1

-- A budget that stays is counted again against its new limit.
-- name: review_budgets
DELETE FROM {{schema}}.behalf_budgets WHERE grant_id NOT IN (SELECT id FROM {{schema}}.behalf_granted WHERE max_rows NOTNULL);
DELETE FROM {{schema}}.behalf_leeway WHERE true;

-- name: reword_grant
UPDATE {{schema}}.behalf_granted SET (columns, condition) = (?2, ?3) WHERE id = ?1

-- name: rename_proposed_column
UPDATE {{schema}}.behalf_proposed SET name = ?3 WHERE name = ?2 AND table_id = ?1

-- name: grant_event_detail
SELECT {{grant_detail}} FROM {{schema}}.behalf_granted WHERE actor = ?1 AND table_id = ?2

-- name: revoke_event_detail
SELECT json_object('table', ?1)

-- export: grant_detail
json_patch('{}', json_object('table', ifnull((SELECT name FROM {{schema}}.behalf_tables WHERE id = table_id), '*'), 'ops', ops,
  'columns', json(columns), 'where', condition, 'max_rows', max_rows, 'approval', CASE WHEN approval THEN json('true') END))

-- Whether table ?1 has the trigger that records its inserts, as it has not after a rebuild or while suspended.
-- name: is_being_recorded
SELECT 1 FROM {{objects_called 'behalf_'||?1||'_insert'}} AND type = 'trigger'

-- name: grant_trigger_names
SELECT name FROM {{objects_numbered behalf_ ?1}} AND type = 'trigger' AND {{name_ending behalf_}} IN ({{grant_endings}})

-- name: id_of_registered
SELECT id FROM {{schema}}.behalf_tables WHERE name = ?1

-- name: table_has_column
SELECT 1 FROM pragma_table_xinfo(?1, {{schema_text}}) WHERE name = ?2 COLLATE NOCASE
UNION ALL SELECT 1 FROM {{schema}}.behalf_columns WHERE name = ?2 AND until ISNULL
  AND table_id = (SELECT id FROM {{schema}}.behalf_tables WHERE name = ?1)

-- Whether ?1 names a function that not every client has, or that a trigger may not call. The long
-- list has the allowed functions, which are in every build of SQLite 3.37. The last line refuses JSON's
-- table-valued functions by name, because pragma_function_list leaves them out.
-- name: is_unstorable_function
SELECT 1 FROM pragma_function_list WHERE name = lower(?1) GROUP BY name
HAVING max(flags & {{DIRECT_ONLY}}) OR name NOT IN ('abs', 'avg', 'char', 'coalesce', 'count', 'cume_dist',
  'date', 'datetime', 'dense_rank', 'first_value', 'glob', 'group_concat', 'hex', 'ifnull', 'iif', 'instr',
  'julianday', 'lag', 'last_value', 'lead', 'length', 'like', 'likelihood', 'likely', 'lower', 'ltrim', 'max',
  'min', 'nth_value', 'ntile', 'nullif', 'percent_rank', 'printf', 'quote', 'random', 'rank', 'replace', 'round',
  'row_number', 'rtrim', 'sign', 'strftime', 'substr', 'substring', 'sum', 'time', 'total', 'trim', 'typeof',
  'unicode', 'unlikely', 'upper', 'zeroblob')
UNION ALL SELECT 1 WHERE lower(?1) IN ('json_each', 'json_tree', 'jsonb_each', 'jsonb_tree')

-- SQLITE_DIRECTONLY, among the flags of pragma_function_list.
-- name: DIRECT_ONLY
524288

-- SQLITE_DETERMINISTIC and SQLITE_INNOCUOUS.
-- name: HARMLESS
2099200

-- The tables whose triggers can change with a grant of the table ?1, which is 0 for '*'.
-- name: tables_borne_on
SELECT name FROM {{schema}}.behalf_tables WHERE tracked AND (?1 IN (0, id)
  OR id IN (SELECT table_id FROM {{schema}}.behalf_columns WHERE treatment = 'exclude')) ORDER BY name

-- name: condition_trial
SELECT 1 FROM {{schema}}.{{table}} WHERE ({{condition}})

-- Compiles a trigger that has each condition.
-- name: delete_trial
DELETE FROM {{schema}}.{{table}} WHERE 0

-- The cause, in a trigger that knows the actor and so knows where that field starts.
-- name: present_cause
nullif(substr({{current_scope_line}}, {{cause_start}}, instr({{current_scope_line}}, '{{tab}}o') - {{cause_start}}), '')

-- behalf_run.

-- name: schema_probe
SELECT max(rowid) FROM main.sqlite_master

-- name: table_or_view
SELECT name, type FROM {{objects_called ?1}} AND type IN ('table', 'view')

-- name: virtual_table_definition
SELECT sql FROM {{objects_called ?1}} AND type = 'table' AND rootpage = 0

-- name: has_trigger
SELECT 1 FROM {{objects_called ?1}} AND type = 'trigger'

-- name: is_named_by_app_view
SELECT 1 FROM main.sqlite_master WHERE type = 'view' AND name NOT GLOB 'behalf_*' AND instr(lower(sql), lower(?1))

-- 0 if the function is refused, 1 if it is allowed, and 2 if it is also built in. A host may have given a
-- built-in name another meaning, and then both rows count.
-- name: function_verdict
SELECT min(NOT flags & {{DIRECT_ONLY}} AND (builtin OR flags & {{HARMLESS}})) * (1 + max(builtin))
FROM pragma_function_list WHERE name = lower(?1)

-- name: savepoint_trial
SAVEPOINT behalf_trial

-- name: rollback_trial
ROLLBACK TO behalf_trial

-- name: count_changes_since
SELECT count(*) FROM {{by_range behalf_log}} AS e WHERE likelihood(seq > ?1, 1.0) AND {{is_change e}}

-- These two give the start of a refusal of the actor ?1.
-- name: words_for_approval
SELECT printf('{{refusal_start %s $needs_approval}}', ?1)

-- name: words_for_table
SELECT printf('{{refusal_start %s $table_refused}}', ?1)

-- ?2 says whether text is UTF-8. json_quote() would round a float, and quote() does not.
-- name: value_as_json
SELECT CASE typeof(?1) WHEN 'blob' THEN '{"blob":"' || lower(hex(?1)) || '"}'
  WHEN 'real' THEN replace(quote(?1), 'Inf', '9.0e+999')
  ELSE iif(?2, json_quote(?1), '{"text":"' || lower(hex(?1)) || '"}') END

-- name: parameter_values
SELECT key, value FROM json_each(?1) ORDER BY id

-- name: submitted_result
{{#has grants}}
SELECT ifnull((SELECT result FROM main.behalf_submitted_rows WHERE id = s.id), summary)
FROM main.behalf_submitted AS s WHERE actor = ifnull(?1, '') AND cause = ifnull(?2, '') AND submit = ?3
{{/}}

-- name: store_summary
INSERT INTO main.behalf_submitted VALUES (NULL, ifnull(?1, ''), ifnull(?2, ''), ?3, {{now_text}}, ?4)

-- name: store_result
INSERT INTO main.behalf_submitted_rows VALUES (last_insert_rowid(), ?1)

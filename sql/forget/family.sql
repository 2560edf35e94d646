-- Reading live rows, for an erasure that follows foreign keys and looks for what remains. The fields are
-- those of describe_rows(), and the list of `wanted` columns.

-- name: values_of_rows
SELECT {{key live}}{{#wanted}}, live.{{name}}{{/}} FROM {{schema}}.{{live_table}}

-- name: values_of_row
{{values_of_rows}} WHERE {{has_given_key}}

-- name: values_in_order
{{values_of_rows}} ORDER BY {{#rowid}}live.{{rowid}}{{/}}{{^rowid}}{{#keys|, }}live.{{name}}{{key_collation}}{{/}}{{/}}

-- All but SQLite's own, and ours, which are the JSON array ?1.
-- name: tables_to_search
SELECT name FROM {{schema}}.sqlite_master
WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite\_%' ESCAPE '\' AND name NOT IN (SELECT value FROM json_each(?1))
ORDER BY name

-- What people have written into our tables, under the names by which a user finds it.
-- name: texts_of_ours
SELECT 'behalf_actors', 'name', id, name FROM {{schema}}.behalf_actors
UNION ALL SELECT 'behalf_actors', 'id', id, id FROM {{schema}}.behalf_actors
UNION ALL SELECT 'behalf_events', 'detail', id, detail FROM {{schema}}.behalf_events
{{#has conversations}}
UNION ALL SELECT 'behalf_messages', 'content', id, content FROM {{schema}}.behalf_feed
UNION ALL SELECT 'behalf_messages', 'content', message, content FROM {{schema}}.behalf_merges
UNION ALL SELECT 'behalf_sessions', 'title', id, title FROM {{schema}}.behalf_sessions
{{/}}
{{#has rules}}
UNION ALL SELECT 'behalf_kept', 'value', id, value FROM {{schema}}.behalf_held_back
UNION ALL SELECT 'behalf_kept', 'stored_value', id, stored_value FROM {{schema}}.behalf_held_back
{{/}}
{{#has grants}}
UNION ALL SELECT 'behalf_proposals', 'sql', id, sql FROM {{schema}}.behalf_proposals
UNION ALL SELECT 'behalf_proposals', 'reason', id, reason FROM {{schema}}.behalf_proposals
UNION ALL SELECT 'behalf_proposed_cells', 'old_value', proposal, old_value FROM {{schema}}.behalf_proposed
UNION ALL SELECT 'behalf_proposed_cells', 'new_value', proposal, new_value FROM {{schema}}.behalf_proposed
{{/}}

-- The label and the value of all that the plan takes, those of table ?1 first. An ORDER BY could write
-- them to a temporary file.
-- name: planned_values
{{cells_to_erase}} AND +e.table_id = ?1
UNION ALL {{cells_to_erase}} AND +e.table_id <> ?1
{{#has rules}}
UNION ALL SELECT table_name || '.' || column_name, value FROM {{schema}}.behalf_kept WHERE id IN {{planned kept}}
{{/}}

-- name: key_json
SELECT CASE WHEN ?1 GLOB '[[]*{"blob":"*' OR ?1 GLOB '[[]*{"text":"*' THEN 'null' ELSE json_quote({{json_key ?1}}) END

-- name: finding_json
SELECT json_object('table', ?1, 'column', ?2, 'of', ?3, 'in', iif(?4, 'history', 'table'), 'count', ?5, 'keys', json('[' || ?6 || ']'))

-- name: children_json
SELECT json_object('table', ?1, 'rows', ?2)

-- The summary ?1 with the other members of the result. Patching a member with NULL leaves it out.
-- name: erasure_report
SELECT json_patch(?1, json_object('children', json(?2), 'remaining', json(?3), 'skipped', json(nullif(?4, '[]')),
  'dry_run', json(iif(?5, 'true', NULL))))

-- name: without_event
SELECT json_set(?1, '$.event', NULL)

-- Copying and reordering the definitions of statuses.

-- For the extension, which makes the first copy and mends one. What changed while the triggers were
-- missing becomes events with no actor; the first copy makes none.
-- name: copy_definitions
INSERT INTO {{schema}}.behalf_status_events (table_name, op, {{definition_names}})
SELECT '{{table_in_text}}', 'delete', {{definition_names}} FROM {{schema}}.behalf_status_definitions
  WHERE {{is_undefined}}
UNION ALL
SELECT '{{table_in_text}}', 'update', live.{{status_name}}{{#attributes}}, {{defined_value}}{{/}}
FROM {{schema}}.behalf_status_definitions CROSS JOIN {{definition_of_copy}}
  AND {{is_redefined}}
UNION ALL
SELECT '{{table_in_text}}', 'create', live.{{status_name}}{{#attributes}}, {{defined_value}}{{/}}
  FROM {{schema}}.{{live_table}}
WHERE {{is_uncopied}} AND EXISTS (SELECT 1 FROM {{schema}}.behalf_status_definitions
  WHERE rule = {{rule_id}});
{{follow_definitions}}

-- name: forget_definitions
DELETE FROM {{schema}}.behalf_status_definitions WHERE rule = ?1

-- name: user_of_statuses
SELECT table_name FROM {{schema}}.behalf_status_columns WHERE statuses = ?1 ORDER BY table_name

-- name: statuses_in_order
SELECT name FROM {{schema}}.behalf_status_definitions WHERE rule = ?1
  ORDER BY position IS NULL, position, name

-- name: past_last_position
SELECT max(count(*), coalesce(max(position), 0)) + 1 FROM {{schema}}.behalf_status_definitions WHERE rule = ?1

-- name: place_status
UPDATE {{schema}}.{{table}} SET {{order_column}} = ?2
  WHERE CAST({{status_name}} AS TEXT) = ?1 AND {{order_column}} IS NOT ?2

-- name: record_reorder
INSERT INTO {{schema}}.behalf_status_events (table_name, op, names, actor, cause, session, turn, origin, tool_call)
SELECT ?1, 'reorder', ?2, actor, cause, session, turn, origin, tool_call FROM {{schema}}.behalf_scope

-- name: rename_table_of_statuses
{{#has rules}}
UPDATE {{schema}}.behalf_rules SET options = json_set(options, '$.statuses', ?2)
WHERE kind = 'keep'
  AND CASE WHEN json_valid(options) THEN json_extract(options, '$.statuses') = ?1 COLLATE NOCASE END
{{/}}

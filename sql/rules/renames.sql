-- Giving a table or a column another name in the registry and in the rules. Only the name changes.

-- name: record_rename
{{add_event ?1 ?2 json_object('from',?3,'to',?4)}}

-- name: data_version
PRAGMA {{schema}}.data_version

-- name: schema_version
PRAGMA {{schema}}.schema_version

-- export: is_known_table
SELECT 1 FROM {{schema}}.behalf_tables WHERE name = ?1
UNION ALL SELECT 1 FROM {{declared_rules}} WHERE table_name = ?1

-- name: rename_ruled_table
{{#has rules}}
UPDATE {{schema}}.behalf_rules SET table_name = ?2 WHERE table_name = ?1
{{/}}

-- name: reword_rule
UPDATE {{schema}}.behalf_rules SET subject = ?2, columns = ?3, argument = ?4, options = ?5 WHERE id = ?1

-- name: rename_rule_column
UPDATE OR REPLACE {{schema}}.behalf_rule_columns SET name = ?3 WHERE rule = ?1 AND name = ?2

-- name: rule_has_column
SELECT 1 FROM {{schema}}.behalf_rule_columns WHERE rule = ?1 AND name = ?2

-- Option ?2 of the object ?1: its type, and its value.
-- name: option_type
SELECT json_type(?1, '$.' || ?2)

-- name: option_value
SELECT json_extract(?1, '$.' || ?2)

-- The object ?1 with the JSON ?3 for its option ?2.
-- name: with_option
SELECT json_set(coalesce(?1, '{}'), '$.' || ?2, json(?3))

-- name: values_for_column
SELECT json_object('column', ?1, 'values', CASE
  WHEN typeof(?2) = 'text' AND json_valid(?2) AND json_type(?2) = 'array' THEN json(?2) ELSE ?2 END)

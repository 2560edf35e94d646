-- Giving a table or a column another name in the registry and in the rules. Only the name changes.

-- The tables that are tracked or have rules.
-- name: tables_in_care
SELECT name FROM {{schema}}.behalf_tables WHERE tracked
UNION SELECT table_name FROM {{schema}}.behalf_rules ORDER BY 1

-- name: record_rename
INSERT INTO {{schema}}.behalf_new_event VALUES (?1, ?2, json_object('from', ?3, 'to', ?4))

-- name: is_known_table
SELECT 1 FROM {{schema}}.behalf_tables WHERE name = ?1
UNION ALL SELECT 1 FROM {{schema}}.behalf_rules WHERE table_name = ?1

-- name: rename_registered_table
UPDATE {{schema}}.behalf_tables SET name = ?2 WHERE name = ?1

-- name: rename_ruled_table
UPDATE {{schema}}.behalf_rules SET table_name = ?2 WHERE table_name = ?1

-- name: rename_table_of_statuses
UPDATE {{schema}}.behalf_rules SET options = json_set(options, '$.statuses', ?2)
WHERE kind = 'keep'
  AND CASE WHEN json_valid(options) THEN json_extract(options, '$.statuses') = ?1 COLLATE NOCASE END

-- The places of column ?2 in table ?1. It has several if its treatment has changed.
-- name: is_place_of_column
table_id = (SELECT id FROM {{schema}}.behalf_tables WHERE name = ?1) AND name = ?2

-- name: is_known_column
SELECT 1 FROM {{schema}}.behalf_columns WHERE {{is_place_of_column}}

-- name: is_open_column
SELECT 1 FROM {{schema}}.behalf_columns WHERE {{is_place_of_column}} AND until IS NULL

-- name: close_named_column
UPDATE {{schema}}.behalf_columns SET until = (SELECT coalesce(max(seq), 0) FROM {{schema}}.behalf_log)
WHERE {{is_place_of_column}} AND until IS NULL

-- name: rename_registered_column
UPDATE {{schema}}.behalf_columns SET name = ?3 WHERE {{is_place_of_column}}

-- How the column of table ?1 that was once called ?2 is hidden, if it is.
-- name: treatment_of_former_name
SELECT c.treatment FROM {{schema}}.behalf_events AS e
JOIN {{schema}}.behalf_tables AS t ON t.id = ?1 AND t.name = e.subject
JOIN {{schema}}.behalf_columns AS c ON c.table_id = t.id AND c.treatment <> 'record'
WHERE e.kind = 'rename_column' AND CASE WHEN json_valid(e.detail) THEN
  json_extract(e.detail, '$.from') = ?2 COLLATE NOCASE AND c.name = json_extract(e.detail, '$.to') END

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

-- name: json_members
SELECT key, value, type FROM json_each(?1)

-- name: spelling_of_table
SELECT coalesce((SELECT name FROM {{schema}}.sqlite_master
  WHERE type = 'table' AND name = ?1 COLLATE NOCASE), ?1)

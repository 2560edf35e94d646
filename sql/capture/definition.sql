-- See ext/capture/definition.h. A table's definition is a JSON array of statements.

-- name: keep_definition
INSERT INTO {{schema}}.behalf_meta
SELECT 'definition ' || id, statements FROM {{schema}}.behalf_tables, (
  SELECT json_group_array(sql) AS statements FROM (
    SELECT sql FROM {{objects_on ?1}} AND type IN ('table', 'index') AND sql NOTNULL
      AND object.name NOT GLOB 'behalf_[0-9]*_rowids' AND NOT {{is_attachment}} ORDER BY found))
WHERE name = ?1 AND tracked AND statements <> '[]'
ON CONFLICT (key) DO UPDATE SET value = excluded.value WHERE value IS NOT excluded.value

-- The table's own statement comes first.
-- name: kept_definition
SELECT value FROM json_each((SELECT value FROM {{schema}}.behalf_meta WHERE key = 'definition ' || ?1))
WHERE type = 'text' ORDER BY value NOT LIKE 'CREATE TABLE%', key

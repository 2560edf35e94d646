-- See ext/capture/definition.h. A table's definition is a JSON array of statements.

-- name: keep_definition
INSERT INTO {{schema}}.behalf_meta
SELECT 'definition ' || id, statements FROM {{schema}}.behalf_tables, (
  SELECT json_group_array(sql) AS statements FROM (
    SELECT sql FROM {{objects_on ?1}} AND type <> 'view' AND sql NOTNULL AND NOT {{is_ours_on_app_table}} ORDER BY found))
WHERE name = ?1 AND tracked AND statements <> '[]' AND NOT {{hides_columns behalf_tables.id}}
ON CONFLICT (key) DO UPDATE SET value = excluded.value WHERE value IS NOT excluded.value

-- name: forget_definition
DELETE FROM {{schema}}.behalf_meta WHERE key = (
  SELECT 'definition ' || id FROM {{schema}}.behalf_tables WHERE name = ?1 AND {{hides_columns behalf_tables.id}})

-- name: hides_columns(id)
EXISTS (SELECT 1 FROM {{schema}}.behalf_columns WHERE table_id = {{id}} AND until ISNULL AND treatment <> 'record')

-- Why history cannot give the rows of table ?1 back, if it cannot.
-- name: why_rows_are_lost
SELECT CASE WHEN erase_deleted THEN '"erase_deleted"' WHEN {{hides_columns ?1}} THEN 'a masked or excluded column' END
FROM {{schema}}.behalf_tables WHERE id = ?1

-- The table's own statement comes first.
-- name: kept_definition
SELECT value FROM json_each((SELECT value FROM {{schema}}.behalf_meta WHERE key = 'definition ' || ?1))
WHERE value GLOB 'CREATE *' ORDER BY value NOT LIKE 'CREATE TABLE%', key

-- DROP TABLE forgets how far AUTOINCREMENT had come. Every number is below any text.
-- name: resume_sequence
INSERT INTO {{schema}}.sqlite_sequence (name, seq)
SELECT ?2, row_key FROM {{schema}}.behalf_log INDEXED BY behalf_log_row
WHERE table_id = ?1 AND row_key > 0 AND row_key < '' ORDER BY row_key DESC LIMIT 1

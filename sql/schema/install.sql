-- Reading the format, and finding our objects in a file.

-- name: write_meta
INSERT INTO {{schema}}.behalf_meta VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = ?2 WHERE value IS NOT ?2

-- name: read_revision
SELECT coalesce((SELECT value FROM {{schema}}.behalf_meta WHERE key = 'revision'), 1)

-- export: stored_format
SELECT value FROM {{schema}}.behalf_meta WHERE key = 'format' AND typeof(value) = 'integer' AND value > 0

-- Where that is lost, the objects tell: each format has one that the formats before it lack.
-- name: evident_format
SELECT CASE WHEN EXISTS (SELECT 1 FROM {{schema}}.sqlite_master WHERE name = 'behalf_rowids') THEN 2 ELSE 1 END
FROM {{schema}}.sqlite_master WHERE name = 'behalf_log_row' AND tbl_name = 'behalf_log'

-- export: read_format
SELECT coalesce(({{stored_format}}), ({{evident_format}}))

-- name: read_meta
SELECT ({{read_format}}), ({{stored_parts}})

-- export: stored_parts
SELECT value FROM {{schema}}.behalf_meta WHERE key = 'parts'

-- Changes nothing, but waits for the write lock. A transaction that has read first cannot wait. With
-- no key to look for, SQLite would open a temporary table for the rows.
-- name: take_write_lock
DELETE FROM {{schema}}.behalf_meta WHERE key = NULL

-- Those whose names have the stem of ?1, and maybe a few others.
-- name: stored_objects
SELECT name, sql, type = 'trigger' FROM {{found_by 1 ?1}}

-- name: has_table
SELECT 1 FROM {{objects_called ?1}} AND type = 'table'

-- name: triggers_on_tables
SELECT name FROM {{schema}}.sqlite_master
WHERE type = 'trigger' AND tbl_name IN (SELECT value FROM json_each(?1)) ORDER BY rowid

-- Reading the format, and finding our objects in a file.

-- name: write_meta
INSERT INTO {{schema}}.behalf_meta VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = ?2 WHERE value IS NOT ?2

-- name: read_revision
SELECT coalesce((SELECT value FROM {{schema}}.behalf_meta WHERE key = 'revision'), 1)

-- export: read_format
SELECT value FROM {{schema}}.behalf_meta WHERE key = 'format'

-- Changes nothing, but waits for the write lock. A transaction that has read first cannot wait.
-- name: take_write_lock
DELETE FROM {{schema}}.behalf_meta WHERE 0

-- name: stored_objects
SELECT name, sql, type = 'trigger' FROM {{schema}}.sqlite_master WHERE lower(name) GLOB 'behalf_*'

-- name: has_table
SELECT 1 FROM {{schema}}.sqlite_master WHERE type = 'table' AND name = ?1 COLLATE NOCASE

-- name: triggers_on_tables
SELECT name FROM {{schema}}.sqlite_master
WHERE type = 'trigger' AND tbl_name IN (SELECT value FROM json_each(?1)) ORDER BY rowid

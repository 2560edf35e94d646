-- Everything that the extension stores, apart from the triggers on tracked tables (sql/capture).
-- All of it is plain SQL. behalf_check compares a file's objects with this text, so a change to it
-- is a change of format: see FORMAT_VERSION in ext/schema/install.c.

-- name: core_schema
{{meta_table}}
-- Never has a row. Views borrow its declared types, and behalf_acting points at it.
CREATE TABLE {{schema}}.behalf_nothing (
  a_bigint BIGINT PRIMARY KEY CHECK (0),
  a_real REAL,
  a_value {{any_type}},
  a_text TEXT,
  a_timestamp TIMESTAMP
) WITHOUT ROWID;
{{actors_schema}}
{{scope_schema}}
{{events_schema}}
{{sessions_schema}}
{{registry_schema}}
{{log_schema}}
{{settle_schema}}
{{replace_schema}}
{{history_views}}
{{messages_schema}}
{{announce_schema}}
{{path_schema}}
{{turns_schema}}
{{tools_schema}}
{{requests_schema}}
{{lifecycle_schema}}
{{rules_schema}}
{{kept_schema}}
{{statuses_schema}}
{{undo_schema}}
{{imports_schema}}
{{seals_schema}}
{{erasures_schema}}
{{reports_schema}}

-- The file's format version is here, because PRAGMA user_version belongs to the app. No later
-- format may change this table.
-- name: meta_table
CREATE TABLE {{schema}}.behalf_meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- name: write_format
INSERT INTO {{schema}}.behalf_meta VALUES ('format', ?1)

-- name: read_format
SELECT value FROM {{schema}}.behalf_meta WHERE key = 'format'

-- Changes nothing, but waits for the write lock. A transaction that has read first cannot wait.
-- name: take_write_lock
DELETE FROM {{schema}}.behalf_meta WHERE 0

-- name: core_rows
INSERT INTO {{schema}}.behalf_actors
SELECT 'system', 'system', 'System'
WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_actors WHERE kind = 'system');
INSERT INTO {{schema}}.behalf_probe SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_probe);

-- name: stored_objects
SELECT name, sql FROM {{schema}}.sqlite_master WHERE name GLOB 'behalf_*'

-- name: has_table
SELECT 1 FROM {{schema}}.sqlite_master WHERE type = 'table' AND name = ?1 COLLATE NOCASE

-- name: triggers_on_tables
SELECT name FROM {{schema}}.sqlite_master
WHERE type = 'trigger' AND tbl_name IN (SELECT value FROM json_each(?1))

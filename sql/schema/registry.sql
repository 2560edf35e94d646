-- The registry: which tables and columns the log's numbers stand for.

-- name: registry_schema
CREATE TABLE {{schema}}.behalf_tables (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  tracked BIGINT NOT NULL,
  require_actor BIGINT NOT NULL,
  erase_deleted BIGINT NOT NULL
);
{{written_only_in_upkeep behalf_tables}}

-- A column's values are in slot `slot` of the log entries of part `part`, after seq `since` and up
-- to seq `until`. Only slot 0, the key, is given out twice, so old entries keep their meaning. An
-- excluded column has a row here too, in part -1, to remember that it is excluded.
CREATE TABLE {{schema}}.behalf_columns (
  table_id BIGINT NOT NULL,
  part BIGINT NOT NULL,
  slot BIGINT NOT NULL,
  name TEXT NOT NULL COLLATE NOCASE,
  treatment TEXT NOT NULL CHECK (treatment IN ('record', 'mask', 'exclude')),
  since BIGINT NOT NULL,
  until BIGINT,
  PRIMARY KEY (table_id, part, slot, since)
) WITHOUT ROWID;
{{written_only_in_upkeep behalf_columns}}

-- name: written_only_in_upkeep(table)
{{upkeep_guard $table insert}}
{{upkeep_guard $table update}}
{{upkeep_guard $table delete}}

-- name: upkeep_guard(table, event)
CREATE TRIGGER {{schema}}.{{table}}_{{event}} BEFORE {{event}} ON {{table}} WHEN {{outside_upkeep}}
BEGIN
  SELECT RAISE(ABORT, 'behalf: {{table}} gives history its meaning and cannot be edited; use behalf_track');
END;

-- name: registered_table
SELECT id, tracked, require_actor, erase_deleted, name FROM {{schema}}.behalf_tables WHERE name = ?1

-- name: name_of_table
SELECT name FROM {{schema}}.behalf_tables WHERE id = ?1

-- name: tracked_tables
SELECT name FROM {{schema}}.behalf_tables WHERE tracked ORDER BY name

-- ALTER TABLE RENAME takes our triggers along, and their names hold the table's id.
-- name: renames
SELECT t.id, t.name AS old_name, moved.tbl_name AS new_name
FROM {{schema}}.behalf_tables AS t
JOIN {{schema}}.sqlite_master AS moved
  ON moved.type = 'trigger' AND moved.name = 'behalf_' || t.id || '_names'
WHERE t.tracked
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.sqlite_master WHERE type = 'table' AND t.name = name)
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_tables WHERE name = moved.tbl_name)

-- name: capture_triggers_on
SELECT stored.name FROM {{schema}}.sqlite_master AS stored
JOIN {{schema}}.behalf_tables AS t ON stored.name GLOB 'behalf_' || t.id || '_*'
WHERE stored.type = 'trigger' AND stored.tbl_name = ?1 COLLATE NOCASE

-- name: former_name
SELECT old_name FROM ({{renames}}) WHERE new_name = ?1 COLLATE NOCASE

-- name: live_name
SELECT name FROM {{schema}}.sqlite_master
WHERE type = 'table' AND name = ?1 COLLATE NOCASE AND sql NOT LIKE 'CREATE VIRTUAL%'
UNION ALL
SELECT new_name FROM ({{renames}}) WHERE old_name = ?1

-- name: register_table
INSERT INTO {{schema}}.behalf_tables (id, name, tracked, require_actor, erase_deleted)
VALUES (nullif(?1, 0), ?2, 1, ?3, ?4)
ON CONFLICT (id) DO UPDATE SET name = ?2, tracked = 1, require_actor = ?3, erase_deleted = ?4

-- name: mark_untracked
UPDATE {{schema}}.behalf_tables SET tracked = 0 WHERE id = ?1

-- name: registered_columns
SELECT name, part, slot, treatment, until IS NULL FROM {{schema}}.behalf_columns
WHERE table_id = ?1 ORDER BY part, slot

-- What this can replace is a key column under which nothing was ever logged.
-- name: open_column
INSERT OR REPLACE INTO {{schema}}.behalf_columns (table_id, part, slot, name, treatment, since)
SELECT ?1, ?2, ?3, ?4, ?5, coalesce(max(seq), 0) FROM {{schema}}.behalf_log

-- name: close_column
UPDATE {{schema}}.behalf_columns SET until = (SELECT coalesce(max(seq), 0) FROM {{schema}}.behalf_log)
WHERE table_id = ?1 AND part = ?2 AND slot = ?3 AND until IS NULL

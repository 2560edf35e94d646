-- Reading and writing the registry of tracked tables.

-- export: registered_table
SELECT id, tracked, require_actor, erase_deleted, name FROM {{schema}}.behalf_tables WHERE name = ?1

-- export: name_of_table
SELECT name FROM {{schema}}.behalf_tables WHERE id = ?1

-- export: tracked_tables
SELECT name FROM {{schema}}.behalf_tables WHERE tracked ORDER BY name

-- ALTER TABLE RENAME takes our triggers along, and their names hold the table's id.
-- export: renames
SELECT t.id, t.name AS old_name, (
  SELECT tbl_name FROM {{objects_numbered behalf_ t.id}} AND {{is_witness}}) AS new_name
FROM {{schema}}.behalf_tables AS t
WHERE t.tracked AND NOT EXISTS (SELECT 1 FROM {{objects_called t.name}} AND type = 'table')
  AND new_name IS NOT NULL AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_tables WHERE name = new_name)

-- export: capture_triggers_on
SELECT name FROM {{objects_on ?1}} AND {{has_capture_name}} AND {{is_attachment}}

-- name: former_name
SELECT old_name FROM ({{renames}}) WHERE new_name = ?1 COLLATE NOCASE
  AND id IN (SELECT CAST(substr(name, 8) AS INTEGER) FROM {{objects_on ?1}})

-- name: live_name
SELECT name FROM {{objects_called ?1}} AND type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL%'
UNION ALL
SELECT new_name FROM ({{renames}}) WHERE old_name = ?1

-- name: register_table
INSERT INTO {{schema}}.behalf_tables (id, name, tracked, require_actor, erase_deleted)
VALUES (nullif(?1, 0), ?2, 1, ?3, ?4)
ON CONFLICT (id) DO UPDATE SET name = ?2, tracked = 1, require_actor = ?3, erase_deleted = ?4

-- name: allow_undo
UPDATE {{schema}}.behalf_tables SET undo = ?2 WHERE id = ?1 AND undo IS NOT ?2

-- name: mark_untracked
UPDATE {{schema}}.behalf_tables SET tracked = 0 WHERE id = ?1

-- Format 1 lacks the last column.
-- name: registered_columns
SELECT * FROM {{schema}}.behalf_columns WHERE table_id = ?1 ORDER BY part, slot

-- What this can replace is a key column under which nothing was ever logged.
-- name: open_column
INSERT OR REPLACE INTO {{schema}}.behalf_columns (table_id, part, slot, name, treatment, since, streamed)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, nullif(?7, 0))

-- name: set_streamed
UPDATE {{schema}}.behalf_columns SET streamed = nullif(?4, 0)
WHERE table_id = ?1 AND part = ?2 AND slot = ?3 AND until IS NULL

-- name: close_column
UPDATE {{schema}}.behalf_columns SET until = {{newest_seq}}
WHERE table_id = ?1 AND part = ?2 AND slot = ?3 AND until IS NULL

-- name: capture_trigger_names
SELECT name FROM {{objects_numbered behalf_ ?1}} AND {{has_capture_name}}

-- export: forget_notes
DELETE FROM {{schema}}.behalf_notes WHERE table_id = ?1

-- behalf_rules, or a table like it with no rows.
-- export: declared_rules
{{#has rules}}{{schema}}.behalf_rules{{/}}{{^has rules}}(SELECT NULL AS id, NULL AS table_name, NULL AS kind,
  NULL AS subject, NULL AS columns, NULL AS argument, NULL AS options WHERE 0){{/}}

-- ALTER TABLE RENAME takes a rule's triggers along.
-- export: placed_rules
(SELECT r.*, coalesce(
    (SELECT name FROM {{objects_called r.table_name}} AND type = 'table'),
    (SELECT tbl_name FROM {{objects_numbered behalf_rule_ r.id}} AND type = 'trigger' AND {{is_rule_object}})
  ) COLLATE NOCASE AS live_name FROM {{declared_rules}} AS r)

-- Spares working out where each of the other tables' rules is.
-- export: may_be_placed_on(table_given)
(table_name = {{table_given}} OR id IN (SELECT CAST(substr(name, 13) AS INTEGER) FROM {{objects_on $table_given}}))

-- name: may_have_rules
{{#has rules}}
SELECT 1 FROM {{schema}}.behalf_rules WHERE table_name = ?1
UNION ALL SELECT 1 FROM (SELECT 1 FROM {{schema}}.behalf_rules LIMIT 1) CROSS JOIN {{objects_on ?1}}
  AND name BETWEEN 'behalf_rule_0' AND 'behalf_rule_:'
{{/}}

-- name: written_columns
{{#has rules}}
SELECT c.name, c.role = 'filled' FROM {{placed_rules}} AS r JOIN {{schema}}.behalf_rule_columns AS c
  ON c.rule = r.id
WHERE {{may_be_placed_on ?1}} AND r.live_name = ?1 AND c.role IN ('restored', 'filled')
{{/}}

-- The places of column ?2 in table ?1. It has several if its treatment has changed.
-- name: is_place_of_column
table_id = (SELECT id FROM {{schema}}.behalf_tables WHERE name = ?1) AND name = ?2

-- export: is_known_column
SELECT 1 FROM {{schema}}.behalf_columns WHERE {{is_place_of_column}}

-- export: is_open_column
SELECT 1 FROM {{schema}}.behalf_columns WHERE {{is_place_of_column}} AND until IS NULL

-- export: close_named_column
UPDATE {{schema}}.behalf_columns SET until = {{newest_seq}}
WHERE {{is_place_of_column}} AND until IS NULL

-- export: rename_registered_table
UPDATE {{schema}}.behalf_tables SET name = ?2 WHERE name = ?1

-- export: rename_registered_column
UPDATE {{schema}}.behalf_columns SET name = ?3 WHERE {{is_place_of_column}}

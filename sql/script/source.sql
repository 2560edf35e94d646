-- Reading the file that a script is made from.

-- name: is_present_revision
SELECT value = ?1 FROM {{schema}}.behalf_meta WHERE key = 'revision'

-- name: first_problem
SELECT object || ': ' || problem || '; ' || remedy FROM behalf_check WHERE instr(object, '.') = 0 OR object IN (
  SELECT name FROM {{schema}}.sqlite_master)

-- name: source_tables
SELECT * FROM {{schema}}.behalf_tables WHERE tracked ORDER BY id

-- name: source_columns
SELECT * FROM {{schema}}.behalf_columns WHERE until IS NULL
  AND table_id IN (SELECT id FROM {{schema}}.behalf_tables WHERE tracked) ORDER BY table_id, part, slot

-- name: source_untracked
SELECT name FROM {{schema}}.behalf_tables WHERE NOT tracked ORDER BY id

-- name: source_once_hidden
SELECT DISTINCT table_id, name FROM {{schema}}.behalf_columns WHERE treatment <> 'record' AND until NOTNULL ORDER BY 1, 2

-- name: source_rules
SELECT * FROM {{declared_rules}} ORDER BY id

-- name: source_rule_columns
{{#has rules}}
SELECT * FROM {{schema}}.behalf_rule_columns ORDER BY rule, name, role
{{/}}

-- name: source_statuses
SELECT * FROM {{schema}}.behalf_statuses ORDER BY name

-- People are the app's data, and no part of its set-up.
-- name: source_actors
SELECT * FROM {{schema}}.behalf_actors WHERE kind NOT IN ('human', 'system') ORDER BY id

-- name: source_system
SELECT quote(id) FROM {{schema}}.behalf_actors WHERE kind = 'system'

-- name: source_settings
SELECT * FROM {{schema}}.behalf_meta WHERE {{is_copied_setting}}

-- A table's definition is kept under its number, which the script makes the source's.
-- name: is_copied_setting
(+key = {{star_key}} OR +key GLOB 'definition *')

-- The options "renamed_tables", ?1, and "renamed_columns", ?2, as rows. The first row renames nothing.
-- name: source_renames
SELECT NULL, NULL, NULL UNION ALL SELECT NULL, key, value FROM json_each(?1)
UNION ALL SELECT t.key, c.key, c.value FROM json_each(?2) AS t, json_each(t.value) AS c

-- These three give objects, oldest first: the type, the name, the SQL, and whether it is the app's.
-- name: source_ready_objects
SELECT type, name, sql, 0 FROM {{schema}}.sqlite_master
WHERE name IN ('behalf_statuses', 'behalf_tasks', 'behalf_tasks_session') AND type <> 'trigger' ORDER BY rowid

-- What the app has put on our tables, whose names are in the JSON array ?1.
-- name: source_foreign_objects
SELECT type, name, sql, 1 FROM {{schema}}.sqlite_master
WHERE tbl_name IN (SELECT value FROM json_each(?1)) AND name NOT GLOB 'behalf_*' AND sql NOTNULL ORDER BY rowid

-- What we have put on the table ?1. With ?2, the app's triggers too, which must be newer than ours.
-- name: source_attachments
SELECT type, name, sql, NOT {{is_ours_on_app_table}} FROM {{objects_on ?1}}
  AND ({{is_attachment}} OR {{is_rowid_index}} OR ?2 AND type = 'trigger' AND NOT {{is_ours_on_app_table}}) ORDER BY found

-- name: count_attachments
SELECT count(*) FROM {{schema}}.sqlite_master WHERE {{is_attachment}}

-- The type and the name of all that a file with this one's past may have on its tables. A suspended table
-- has only one trigger, so for those the script can afford the numbers of a file with a longer past.
-- name: possible_attachments
WITH RECURSIVE family(prefix, last, endings) AS (
  VALUES ('behalf_', (SELECT coalesce(max(id), 0) FROM {{schema}}.behalf_tables), json_array({{capture_endings}}, {{rowid_index_ending}})),
    ('behalf_rule_', max((SELECT coalesce(max(id), 0) FROM {{declared_rules}}),
      (SELECT count(DISTINCT subject || detail) FROM {{schema}}.behalf_events WHERE kind = 'add_rule')),
      json_array({{rule_endings}}, {{rule_index_endings}}))
), number(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM number WHERE n < (SELECT 2 * max(last) + 32 FROM family))
SELECT iif(value IN ({{rowid_index_ending}}, {{rule_index_endings}}), 'index', 'trigger'), prefix || n || value
FROM family, number, json_each(endings) WHERE n <= last OR value = '_suspended' ORDER BY prefix, n, value

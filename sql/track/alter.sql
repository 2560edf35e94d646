-- behalf_alter and behalf_uninstall.

-- The table that an object belongs to, or is. A trigger may share its name with another object.
-- name: table_of_object
SELECT tbl_name FROM {{schema}}.sqlite_master
WHERE name = ?1 COLLATE NOCASE AND (type = 'trigger') = ?2

-- Those of type ?2 that would keep the column ?3 of table ?1, in database ?4, from being dropped.
-- name: attachments_in_the_way
SELECT name FROM {{schema}}.sqlite_master AS stored
WHERE tbl_name = ?1 COLLATE NOCASE AND type = ?2 AND ({{is_attachment}} AND ({{is_witness}}) IS NOT 1
  OR {{is_rowid_index}} AND ?3 COLLATE NOCASE IN (SELECT name FROM pragma_index_info(stored.name, ?4)))

-- The grants' triggers on other tables whose text mentions the table ?1. A table named a"b is written
-- "a""b" there, so both texts are compared with their quotes taken out.
-- name: grant_triggers_naming
{{#has grants}}
SELECT name FROM {{schema}}.sqlite_master WHERE type = 'trigger' AND {{name_ending behalf_}} IN ({{grant_endings}})
  AND tbl_name <> ?1 COLLATE NOCASE AND instr({{without_quotes sql}}, {{without_quotes ?1}})
{{/}}

-- name: without_quotes(text)
replace(replace(replace(lower({{text}}), '"', ''), '`', ''), char(39), '')

-- name: all_attachments
SELECT name FROM {{schema}}.sqlite_master WHERE type = ?1 AND {{is_ours_on_app_table}}

-- All that a table's triggers are made from, to be compared before and after; NULL if it is gone.
-- name: table_fingerprint
SELECT group_concat(sql, ';') || coalesce(
  (SELECT group_concat(options) FROM {{declared_rules}} WHERE table_name = ?1), '')
FROM {{schema}}.sqlite_master
WHERE tbl_name = ?1 COLLATE NOCASE AND EXISTS (
  SELECT 1 FROM {{schema}}.sqlite_master WHERE type = 'table' AND name = ?1 COLLATE NOCASE)

-- How many rows of database ?1 point to no row of its table ?2, and one of their tables.
-- name: orphans_of
WITH child AS MATERIALIZED (
  SELECT name FROM {{schema}}.sqlite_master AS t WHERE type = 'table' AND EXISTS (
    SELECT 1 FROM pragma_foreign_key_list(t.name, ?1) WHERE "table" = ?2 COLLATE NOCASE))
SELECT count(*), min(child.name) FROM child CROSS JOIN pragma_foreign_key_check(child.name, ?1) AS orphan
WHERE orphan.parent = ?2 COLLATE NOCASE

-- The app's objects that may name one of ours, and some of ours with them.
-- name: possible_dependents
SELECT type, name, sql FROM {{schema}}.sqlite_master
WHERE sql LIKE '%behalf\_%' ESCAPE '\' AND NOT ({{is_attachment}}) ORDER BY rowid

-- name: alter_summary
SELECT json_object('altered', json(?1), 'dropped', json(?2), 'rows', ?3)

-- name: uninstall_summary
SELECT json_object('objects', ?1, 'kept', json(coalesce((
  SELECT json_group_array(name) OVER (ORDER BY name {{whole_window}}) FROM {{schema}}.sqlite_master
  WHERE type = 'table' AND name IN ('behalf_statuses', 'behalf_tasks')), '[]')))

-- behalf_suspend and behalf_resume.

-- Our triggers and indexes on the app's tables, each with the statement that replaces it, if any. A
-- table that is suspended already keeps its witness, which may show a rename by now.
-- name: objects_to_suspend
SELECT type, name, iif({{is_witness}}, {{suspended_witness}}, NULL) AS replacement, tbl_name
FROM {{schema}}.sqlite_master WHERE ({{is_attachment}} OR {{is_rowid_index}}) AND ({{is_suspended_witness}}) IS NOT 1

-- The same as one text of SQL, for a client without the extension. It works on any file.
-- export: suspension
SELECT 'SAVEPOINT behalf_suspend;' || coalesce(group_concat(printf('DROP %s IF EXISTS {{schema}}.%s;%s', type, name, replacement), ''), '')
  || 'RELEASE behalf_suspend;'
FROM ({{objects_to_suspend}})

-- name: table_has_rows
SELECT 1 FROM {{schema}}.{{table}}

-- name: is_suspension_open
SELECT kind = 'suspend' FROM {{schema}}.behalf_events WHERE kind IN ('suspend', 'resume') ORDER BY id DESC LIMIT 1

-- Whether the file has renamed ?2 to ?3: a column of the table ?1, or with NULL a table.
-- name: has_had_rename
SELECT 1 FROM {{schema}}.behalf_events WHERE kind = iif(?1 IS NULL, 'rename_table', 'rename_column')
  AND subject = coalesce(?1, ?3) COLLATE NOCASE AND detail = json_object('from', ?2, 'to', ?3) COLLATE NOCASE

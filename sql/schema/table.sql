-- Reading the shape of the app's tables.  Those that read a pragma take the database as ?1, and the
-- table or the index as ?2.

-- To answer, SQLite compiles every view of the connection. So try ordinary_table first.
-- name: table_kind
SELECT name, type, wr, strict FROM pragma_table_list(?2) WHERE schema = ?1 COLLATE NOCASE

-- name: ordinary_table
SELECT name, sql FROM {{objects_called ?1}} AND type = 'table' AND rootpage > 0

-- name: is_virtual_table
SELECT 1 FROM {{objects_called ?1}} AND type = 'table' AND rootpage = 0

-- export: table_columns
SELECT name FROM pragma_table_xinfo(?2, ?1)

-- name: unique_indexes
SELECT list.name, list.origin = 'pk', CASE list.origin WHEN 'c' THEN (
  SELECT sql FROM {{objects_called list.name}} AND type = 'index') END
FROM pragma_index_list(?2, ?1) AS list WHERE list."unique" ORDER BY list.name

-- export: table_definition
SELECT sql FROM {{objects_called ?1}} AND type = 'table' AND name = ?1

-- export: triggers_of_table
SELECT name, sql FROM {{objects_on ?1}} AND type = 'trigger' ORDER BY found

-- export: spelling_of_table
SELECT coalesce((SELECT name FROM {{objects_called ?1}} AND type = 'table'), ?1)

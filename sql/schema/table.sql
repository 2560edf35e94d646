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

-- Every table but SQLite's own, with the reason not to track it if there is one. SQLite knows a shadow
-- table only if its module is loaded and says so. Its own modules do; for the rest, go by the name.
-- export: all_tables
WITH virtual_table AS MATERIALIZED (SELECT name, sql FROM {{schema}}.sqlite_master WHERE type = 'table' AND rootpage = 0)
SELECT t.name, max(CASE
  WHEN t.rootpage = 0 THEN 'virtual table'
  WHEN v.name IS NOT NULL AND ({{is_known_shadow}} OR NOT {{knows_its_shadows}}) THEN 'shadow table'
  WHEN t.name GLOB '_litestream_*' THEN 'table of Litestream''s' END) AS reason
FROM {{schema}}.sqlite_master AS t
LEFT JOIN virtual_table AS v ON substr(t.name, 1, length(v.name) + 1) = v.name || '_' COLLATE NOCASE
WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite\_%' ESCAPE '\'
GROUP BY t.name ORDER BY t.name

-- name: is_known_shadow
EXISTS (SELECT 1 FROM pragma_table_list(t.name) WHERE schema = {{schema_text}} COLLATE NOCASE AND type = 'shadow')

-- name: knows_its_shadows
EXISTS (SELECT 1 FROM pragma_module_list AS m
    WHERE (m.name GLOB 'fts*' OR m.name GLOB 'rtree*') AND v.sql LIKE '%USING%' || m.name || '%')

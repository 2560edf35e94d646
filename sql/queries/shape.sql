-- Reading the shape of the app's tables. ?1 is the database and ?2 the table or index.

-- name: table_kind
SELECT name, type, wr, strict FROM pragma_table_list(?2) WHERE schema = ?1 COLLATE NOCASE

-- name: table_columns
SELECT name, type, "notnull", dflt_value, pk, hidden FROM pragma_table_xinfo(?2, ?1)

-- name: unique_indexes
SELECT list.name, list.origin = 'pk', stored.sql
FROM pragma_index_list(?2, ?1) AS list
LEFT JOIN {{schema}}.sqlite_master AS stored ON stored.type = 'index' AND stored.name = list.name
WHERE list."unique" ORDER BY list.name

-- name: index_terms
SELECT cid, coll FROM pragma_index_xinfo(?2, ?1) WHERE key ORDER BY seqno

-- Every table but SQLite's own, with the reason to skip it if there is one. SQLite knows a shadow
-- table only if its module is loaded and says so. Its own modules do; for the rest, go by the name.
-- name: all_tables
SELECT t.name, CASE
  WHEN t.type = 'virtual' THEN 'virtual table'
  WHEN t.type = 'shadow' OR EXISTS (
    SELECT 1 FROM {{schema}}.sqlite_master AS v
    WHERE v.type = 'table' AND v.sql LIKE 'CREATE VIRTUAL TABLE%'
      AND substr(t.name, 1, length(v.name) + 1) = v.name || '_' COLLATE NOCASE
      AND NOT EXISTS (
        SELECT 1 FROM pragma_module_list AS m
        WHERE (m.name GLOB 'fts*' OR m.name GLOB 'rtree*') AND v.sql LIKE '%USING%' || m.name || '%'))
  THEN 'shadow table'
  WHEN t.name GLOB '_litestream_*' THEN 'table of Litestream''s' END
FROM pragma_table_list AS t
WHERE t.schema = ?1 COLLATE NOCASE AND t.type <> 'view' AND t.name NOT LIKE 'sqlite\_%' ESCAPE '\'
ORDER BY t.name

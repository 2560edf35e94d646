-- Reading the shape of the app's tables.  Those that read a pragma take the database as ?1, and the
-- table or the index as ?2.

-- name: table_kind
SELECT name, type, wr, strict FROM pragma_table_list(?2) WHERE schema = ?1 COLLATE NOCASE

-- export: table_columns
SELECT name, type, "notnull", dflt_value, pk, hidden FROM pragma_table_xinfo(?2, ?1) ORDER BY cid

-- name: unique_indexes
SELECT list.name, list.origin = 'pk', stored.sql
FROM pragma_index_list(?2, ?1) AS list
LEFT JOIN {{schema}}.sqlite_master AS stored ON stored.type = 'index' AND stored.name = list.name
WHERE list."unique" ORDER BY list.name

-- name: index_terms
SELECT cid, coll FROM pragma_index_xinfo(?2, ?1) WHERE key ORDER BY seqno

-- export: table_definition
SELECT sql FROM {{schema}}.sqlite_master WHERE type = 'table' AND name = ?1

-- export: triggers_of_table
SELECT name, sql FROM {{schema}}.sqlite_master
  WHERE type = 'trigger' AND tbl_name = ?1 COLLATE NOCASE ORDER BY rowid

-- export: spelling_of_table
SELECT coalesce((SELECT name FROM {{schema}}.sqlite_master
  WHERE type = 'table' AND name = ?1 COLLATE NOCASE), ?1)

-- Reading and writing the stored rules, and planning one.

-- name: rules_of_table
{{#has rules}}
SELECT id, kind, subject, columns, argument, options FROM {{placed_rules}}
WHERE {{may_be_placed_on ?1}} AND coalesce(live_name, table_name) = ?1 COLLATE NOCASE ORDER BY id
{{/}}

-- name: rules_declared_on
{{#has rules}}
SELECT id, kind, subject, columns, argument, options FROM {{schema}}.behalf_rules
WHERE table_name = ?1 ORDER BY id
{{/}}

-- export: ruled_tables
SELECT DISTINCT coalesce(live_name, table_name) COLLATE NOCASE FROM {{placed_rules}} ORDER BY 1

-- name: store_rule
INSERT INTO {{schema}}.behalf_rules VALUES (nullif(?1, 0), ?2, ?3, ?4, ?5, ?6, ?7)
ON CONFLICT (id) DO UPDATE SET table_name = ?2, subject = ?4, columns = ?5, argument = ?6, options = ?7
WHERE table_name <> ?2 COLLATE BINARY OR subject <> ?4 COLLATE BINARY
  OR columns IS NOT ?5 OR argument IS NOT ?6 OR options IS NOT ?7

-- name: store_rule_column
INSERT OR IGNORE INTO {{schema}}.behalf_rule_columns VALUES (?1, ?2, ?3, nullif(?4, 0))

-- name: clear_rule_columns
DELETE FROM {{schema}}.behalf_rule_columns WHERE rule = ?1

-- name: delete_rule
DELETE FROM {{schema}}.behalf_rules WHERE id = ?1

-- name: rule_object_names
SELECT name FROM {{objects_numbered behalf_rule_ ?1}} AND type = ?2 AND {{is_rule_object}}

-- name: has_format_one_index
SELECT 1 FROM {{objects_numbered behalf_rule_ ?1}} AND type = 'index' AND name = 'behalf_rule_' || ?1 || '_index'

-- name: our_triggers_on
SELECT name FROM {{objects_on ?1}} AND type = 'trigger' AND {{is_attachment}}

-- Whether an index of the app's own starts with the columns in the JSON array ?3, in any
-- order. If ?4 is set, it must be UNIQUE on just those. A partial index cannot find every row.
-- name: has_index
SELECT 1 FROM (SELECT *, 'index' AS type FROM pragma_index_list(?2, ?1)) AS list
WHERE {{is_rule_object}} IS NOT 1 AND NOT list.partial AND (list."unique" OR NOT ?4)
  AND json_array_length(?3) = (
    SELECT count(*) FROM pragma_index_info(list.name, ?1) AS term
    WHERE term.seqno < json_array_length(?3) AND term.name IN (SELECT value FROM json_each(?3)))
  AND (NOT ?4 OR json_array_length(?3) = (SELECT count(*) FROM pragma_index_info(list.name, ?1)))

-- An option that names a column and its values: {"phase":["settled"]}, or with the members "column"
-- and "values", or the values alone. Gives the column or NULL, and the values.
-- name: column_and_values
SELECT NULL, ?1 WHERE CASE WHEN json_valid(?1) THEN json_type(?1) <> 'object' ELSE 1 END
UNION ALL
SELECT coalesce(json_extract(object, '$.column'), (SELECT key FROM json_each(object))),
  coalesce(json_extract(object, '$.values'), (SELECT value FROM json_each(object)))
FROM (SELECT CASE WHEN json_valid(?1) THEN ?1 END AS object)
WHERE json_type(object) = 'object' AND (SELECT count(*) FROM json_each(object))
  = CASE WHEN json_type(object, '$.column') = 'text' AND json_type(object, '$.values') IS NOT NULL
    THEN 2 ELSE 1 END

-- The values of the JSON array ?1 as a column would store them, since OLD and NEW have no affinity.
-- name: quoted_values
SELECT group_concat(quote({{converted atom}}), ', ') FROM json_each(?1) WHERE atom IS NOT NULL

-- The table, and its column, that a foreign key on column ?3 points to.
-- name: foreign_target
SELECT "table", "to" FROM pragma_foreign_key_list(?2, ?1) WHERE "from" = ?3 COLLATE NOCASE ORDER BY id

-- The tables that are tracked or have rules.
-- export: tables_in_care
SELECT name FROM {{schema}}.behalf_tables WHERE tracked
UNION SELECT table_name FROM {{declared_rules}} ORDER BY 1

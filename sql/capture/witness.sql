-- Reading the triggers of stored/witness.sql, to learn what was renamed.

-- name: witnesses_on
SELECT name, sql, tbl_name, {{stem_of_name}}, iif(name GLOB '*_suspended', {{suspended_witness}}, NULL)
FROM {{objects_on ?1}} AND {{is_witness}}

-- name: is_live_column
SELECT 1 FROM pragma_table_xinfo(?1, {{schema_text}}) WHERE name = ?2 COLLATE NOCASE

-- The tables that have a witness: the name that we know each by, and the one that it has.
-- name: witnessed_tables
{{witnessed_among $likely_witnesses}}

-- `objects` is the FROM of a query of sqlite_master, as `object`.
-- name: witnessed_among(objects)
(SELECT DISTINCT known, present FROM {{known_tables_of $objects}} WHERE known IS NOT NULL AND {{is_witness}})

-- name: known_tables_of(objects)
(SELECT tbl_name AS present, CASE WHEN object.name >= 'behalf_rule_'
    THEN (SELECT table_name FROM {{declared_rules}} WHERE id = substr(object.name, 13) + 0)
    ELSE (SELECT name FROM {{schema}}.behalf_tables WHERE id = substr(object.name, 8) + 0)
    END AS known, type, name
  FROM {{objects}})

-- name: likely_witnesses
(SELECT value AS ending FROM json_each(json_array({{witness_endings}}))) CROSS JOIN {{objects_ending ending}}

-- export: any_witness_moved
SELECT 1 FROM {{known_tables_of $likely_witnesses}} WHERE known <> present COLLATE BINARY

-- export: known_name
SELECT known FROM {{witnessed_tables}} WHERE present = ?1 COLLATE NOCASE

-- How the name of a witness of table ?1 would start, if it is in our care and that one is missing.
-- name: missing_witness
SELECT stem FROM (
  SELECT 'behalf_' || id AS stem FROM {{schema}}.behalf_tables WHERE name = ?1 AND tracked
  UNION ALL SELECT 'behalf_rule_' || id FROM {{declared_rules}} WHERE table_name = ?1)
WHERE stem NOT IN (SELECT {{stem_of_name}} FROM {{schema}}.sqlite_master WHERE {{is_witness}})

-- export: is_suspended
SELECT 1 FROM {{objects_on ?1}} AND {{is_suspended_witness}}

-- export: moved_tables
{{moved_among $likely_witnesses}}

-- A table is not followed if a new one has taken its name: it was set aside for that successor.
-- export: moved_among(objects)
WITH witnessed AS MATERIALIZED {{witnessed_among $objects}}
SELECT known, min(present) FROM witnessed AS moved
WHERE known <> present COLLATE BINARY AND (
  NOT EXISTS (SELECT 1 FROM {{schema}}.sqlite_master
    WHERE type = 'table' AND name = moved.known COLLATE NOCASE)
  OR EXISTS (SELECT 1 FROM witnessed WHERE present = moved.known COLLATE NOCASE))
GROUP BY known

-- name: witnessed_table_id
SELECT CAST(substr(name, 8) AS INTEGER) FROM {{objects_on ?1}}
  AND type = 'trigger' AND {{name_ending behalf_}} IN ({{witness_endings}})

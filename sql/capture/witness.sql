-- A witness is a trigger that never fires, and shows what ALTER TABLE has renamed. It spells each
-- column twice: as a string, which SQLite leaves alone, and as a name, which SQLite rewrites. And it
-- moves with its table. A tracked table has one, behalf_<id>_names, and so has each rule.

-- SQLite lets UPDATE OF name a column that does not exist, and compiles the trigger into nothing.
-- name: witness_head
AFTER UPDATE OF behalf_never ON {{table}}
BEGIN
  SELECT 'behalf follows renamed columns by this trigger';

-- name: witness_line
SELECT '{{name_in_text}}', NEW.{{name}};

-- name: restated_witness
CREATE TRIGGER {{schema}}.{{witness}} {{witness_head}}
{{#named_columns}}
  {{witness_line}}
{{/}}
END

-- name: is_witness
type = 'trigger' AND (name GLOB 'behalf_[0-9]*_names' OR name GLOB 'behalf_rule_[0-9]*_names')

-- name: witnesses_on
SELECT name, sql, tbl_name FROM {{schema}}.sqlite_master
WHERE {{is_witness}} AND tbl_name = ?1 COLLATE NOCASE

-- The tables that have a witness: the name that we know each by, and the one that it has.
-- name: witnessed_tables
(SELECT DISTINCT known, tbl_name AS present FROM (
  SELECT tbl_name, CASE WHEN w.name GLOB 'behalf_rule_*'
    THEN (SELECT table_name FROM {{schema}}.behalf_rules WHERE id = CAST(substr(w.name, 13) AS INTEGER))
    ELSE (SELECT name FROM {{schema}}.behalf_tables WHERE id = CAST(substr(w.name, 8) AS INTEGER))
    END AS known
  FROM {{schema}}.sqlite_master AS w WHERE {{is_witness}})
WHERE known IS NOT NULL)

-- name: known_name
SELECT known FROM {{witnessed_tables}} WHERE present = ?1 COLLATE NOCASE

-- The name that a witness of table ?1 would have, if it is in our care and that one is missing.
-- name: missing_witness
SELECT witness FROM (
  SELECT 'behalf_' || id || '_names' AS witness FROM {{schema}}.behalf_tables WHERE name = ?1 AND tracked
  UNION ALL SELECT 'behalf_rule_' || id || '_names' FROM {{schema}}.behalf_rules WHERE table_name = ?1)
WHERE witness NOT IN (SELECT name FROM {{schema}}.sqlite_master)

-- A table is not followed if a new one has taken its name: it was set aside for that successor.
-- name: moved_tables
WITH witnessed AS MATERIALIZED {{witnessed_tables}}
SELECT known, min(present) FROM witnessed AS moved
WHERE known <> present COLLATE BINARY AND (
  NOT EXISTS (SELECT 1 FROM {{schema}}.sqlite_master
    WHERE type = 'table' AND name = moved.known COLLATE NOCASE)
  OR EXISTS (SELECT 1 FROM witnessed WHERE present = moved.known COLLATE NOCASE))
GROUP BY known

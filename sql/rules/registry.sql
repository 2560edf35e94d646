-- Rules on the app's own tables. Each is stored as it was declared, so that its triggers can be made
-- again for the table's present shape. ext/rules has a file for each kind, which gives the fields.

-- name: rules_schema
-- A table has one rule of a kind for each `subject`.
CREATE TABLE {{schema}}.behalf_rules (
  id INTEGER PRIMARY KEY,
  table_name TEXT NOT NULL COLLATE NOCASE,
  kind TEXT NOT NULL,
  subject TEXT NOT NULL COLLATE NOCASE,
  columns TEXT,
  argument TEXT,
  options TEXT
);
{{written_only_in_upkeep behalf_rules}}

-- What others need to know of a rule's columns. The rule may write a `restored` column again after
-- the app has, and a `filled` one after an insert. A `status` has transitions, and its definitions
-- come from the rule `statuses`.
CREATE TABLE {{schema}}.behalf_rule_columns (
  rule BIGINT,
  name TEXT COLLATE NOCASE,
  role TEXT,
  statuses BIGINT,
  PRIMARY KEY (rule, name, role)
) WITHOUT ROWID;
{{written_only_in_upkeep behalf_rule_columns}}

-- At most one row, with which behalf_one_id's triggers collide; see sql/rules/one_id.sql.
CREATE TABLE {{schema}}.behalf_known (id BIGINT PRIMARY KEY) WITHOUT ROWID;

-- ALTER TABLE RENAME takes a rule's triggers along.
-- name: placed_rules
(SELECT r.*, coalesce(
    (SELECT name FROM {{schema}}.sqlite_master WHERE type = 'table' AND r.table_name = name),
    (SELECT tbl_name FROM {{schema}}.sqlite_master
      WHERE type = 'trigger' AND name GLOB 'behalf_rule_' || r.id || '_*')
  ) COLLATE NOCASE AS live_name FROM {{schema}}.behalf_rules AS r)

-- name: rules_of_table
SELECT id, kind, subject, columns, argument, options FROM {{placed_rules}}
WHERE coalesce(live_name, table_name) = ?1 COLLATE NOCASE ORDER BY id

-- name: rules_declared_on
SELECT id, kind, subject, columns, argument, options FROM {{schema}}.behalf_rules
WHERE table_name = ?1 ORDER BY id

-- name: ruled_tables
SELECT DISTINCT coalesce(live_name, table_name) COLLATE NOCASE FROM {{placed_rules}} ORDER BY 1

-- name: written_columns
SELECT c.name, c.role = 'filled' FROM {{placed_rules}} AS r JOIN {{schema}}.behalf_rule_columns AS c
  ON c.rule = r.id
WHERE r.live_name = ?1 AND c.role IN ('restored', 'filled')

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
SELECT name FROM {{schema}}.sqlite_master WHERE type = ?2 AND name GLOB 'behalf_rule_' || ?1 || '_*'

-- Whether an index of the app's own starts with the columns in the JSON array ?3, in any
-- order. If ?4 is set, it must be UNIQUE on just those. A partial index cannot find every row.
-- name: has_index
SELECT 1 FROM pragma_index_list(?2, ?1) AS list
WHERE list.name NOT GLOB 'behalf_rule_*' AND NOT list.partial AND (list."unique" OR NOT ?4)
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

-- name: triggers_of_table
SELECT name, sql FROM {{schema}}.sqlite_master
  WHERE type = 'trigger' AND tbl_name = ?1 COLLATE NOCASE ORDER BY rowid

-- name: table_definition
SELECT sql FROM {{schema}}.sqlite_master WHERE type = 'table' AND name = ?1

-- name: violation_json
SELECT json_object('key', CASE typeof(?1) WHEN 'blob' THEN hex(?1) ELSE ?1 END, 'problem', ?2)

-- name: rule_needing_history
SELECT kind FROM {{schema}}.behalf_rules WHERE table_name = ?1 AND kind IN ('keep', 'define_statuses')

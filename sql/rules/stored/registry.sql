-- Rules on the app's own tables. Each is stored as it was declared, so that its triggers can be made
-- again for the table's present shape. ext/rules has a file for each kind, which gives the fields.

-- export: rules_schema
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

-- At most one row, with which behalf_one_id's triggers collide; see one_id.sql.
CREATE TABLE {{schema}}.behalf_known (id BIGINT PRIMARY KEY) WITHOUT ROWID;

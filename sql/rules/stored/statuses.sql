-- Status definitions. They live in an ordinary table, ours or the app's, and its triggers keep a copy
-- in behalf_status_definitions. The kept tables look statuses up in the copy, and the copy asks the
-- log which are in use. So neither table names the other, and either can be rebuilt.

-- export: statuses_schema
CREATE TABLE {{schema}}.behalf_status_definitions (
  rule BIGINT,
  name,
  label TEXT,
  color TEXT,
  position BIGINT,
  protected BIGINT,
  PRIMARY KEY (rule, name)
) WITHOUT ROWID;

-- `op` is create, update, delete or reorder. A reorder has no `name`, but all the `names` in order.
CREATE TABLE {{schema}}.behalf_status_events (
  id INTEGER PRIMARY KEY CHECK (id > 0),
  created_at TIMESTAMP NOT NULL DEFAULT ({{now_text}}),
  table_name TEXT COLLATE NOCASE,
  op TEXT NOT NULL,
  name TEXT,
  label TEXT,
  color TEXT,
  position BIGINT,
  protected BIGINT,
  names TEXT,
  actor TEXT,
  cause TEXT,
  session TEXT,
  turn TEXT,
  origin TEXT,
  tool_call TEXT
);
{{append_only behalf_status_events id}}

CREATE TRIGGER {{schema}}.behalf_status_definitions_insert AFTER INSERT ON behalf_status_definitions
BEGIN
  {{status_event create NEW}}
END;

CREATE TRIGGER {{schema}}.behalf_status_definitions_update AFTER UPDATE ON behalf_status_definitions
BEGIN
  {{status_event update NEW}}
END;

CREATE TRIGGER {{schema}}.behalf_status_definitions_delete AFTER DELETE ON behalf_status_definitions
WHEN {{outside_upkeep}}
BEGIN
  SELECT RAISE(ABORT, 'behalf: this status is protected, and cannot be deleted or renamed; change its label')
  WHERE OLD.protected;
  SELECT RAISE(ABORT, 'behalf: this status is in use, and cannot be deleted or renamed; move its rows first')
  FROM behalf_status_columns AS c CROSS JOIN behalf_log AS e
  WHERE c.statuses = OLD.rule AND c.until IS NULL AND e.table_id = c.table_id AND e.op >= 0 AND {{tells_cell e}}
    AND CAST({{logged_cell}} AS TEXT) = CAST(OLD.name AS TEXT) AND {{is_latest_cell}};
  {{status_event delete OLD}}
END;

-- name: status_event(op, row)
INSERT INTO behalf_status_events (table_name, op, {{definition_names}}, actor, cause, session, turn, origin, tool_call)
  SELECT (SELECT table_name FROM behalf_rules WHERE id = {{row}}.rule), '{{op}}',
  {{row}}.name, {{row}}.label, {{row}}.color, {{row}}.position, {{row}}.protected, actor, cause, session, turn, origin, tool_call
  FROM behalf_scope WHERE coalesce(intent, '') NOT IN ('upkeep', 'reorder');

-- name: definition_names
name, label, color, position, protected

-- With recursive_triggers, a REPLACE deletes before it inserts; see behalf_probe.
-- name: statuses_triggers
{{rule_witness}}
{{rule_trigger insert}} AFTER INSERT ON {{table}}
BEGIN
  {{follow_definitions}}
END;
{{rule_trigger update}} AFTER UPDATE ON {{table}}
BEGIN
  {{follow_definitions}}
END;
{{rule_trigger delete}} AFTER DELETE ON {{table}}
BEGIN
  UPDATE OR IGNORE behalf_probe SET replacing = NULL;
  DELETE FROM behalf_status_definitions WHERE changes() = 0 AND {{is_undefined}};
END;

-- The comparison is exact and needs no collation of the app's, so this reads the whole table. Use it
-- only for a copy that is known to have changed.
-- name: definition_of_copy
{{db}}{{live_table}} WHERE +live.{{status_name}} COLLATE BINARY = behalf_status_definitions.name

-- name: is_undefined
rule = {{rule_id}} AND name NOT IN (
    SELECT +live.{{status_name}} COLLATE BINARY FROM {{db}}{{live_table}} WHERE live.{{status_name}} IS NOT NULL)

-- name: defined_value
{{#source}}live.{{source}}{{/}}{{^source}}NULL{{/}}

-- name: is_redefined
behalf_status_definitions.rule = {{rule_id}} AND behalf_status_definitions.name IN (
    SELECT known.name FROM {{db}}{{live_table}} CROSS JOIN {{db}}behalf_status_definitions AS known
    WHERE known.rule = {{rule_id}} AND likelihood(known.name = +live.{{status_name}} COLLATE BINARY, 0.0)
      AND ({{#attributes| OR }}known.{{attribute}} IS NOT +{{defined_value}} COLLATE BINARY{{/}}))

-- name: is_uncopied
live.{{status_name}} IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM {{db}}behalf_status_definitions AS known
      WHERE known.rule = {{rule_id}} AND known.name = +live.{{status_name}})

-- name: follow_definitions
DELETE FROM {{db}}behalf_status_definitions WHERE {{is_undefined}};
  UPDATE {{db}}behalf_status_definitions SET {{#attributes|, }}
    {{attribute}} = (SELECT {{defined_value}} FROM {{definition_of_copy}}){{/}}
  WHERE {{is_redefined}};
  INSERT INTO {{db}}behalf_status_definitions
  SELECT {{rule_id}}, live.{{status_name}}{{#attributes}}, {{defined_value}}{{/}} FROM {{db}}{{live_table}}
  WHERE {{is_uncopied}};

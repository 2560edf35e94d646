-- What keep-status leaves to be read: the values that it held back, and the transitions.

-- export: kept_schema
CREATE TABLE {{schema}}.behalf_held_back (
  id INTEGER PRIMARY KEY CHECK (id > 0),
  created_at TIMESTAMP NOT NULL,
  after_seq BIGINT NOT NULL,
  table_id BIGINT NOT NULL,
  row_key {{any_type}},
  column_name TEXT NOT NULL COLLATE NOCASE,
  value {{any_type}},
  stored_value {{any_type}},
  actor TEXT,
  cause TEXT,
  session TEXT,
  turn TEXT,
  origin TEXT,
  tool_call TEXT
);
{{erasable behalf_held_back id}}

CREATE VIEW {{schema}}.behalf_new_kept AS
SELECT table_id, row_key, column_name, value, stored_value FROM behalf_held_back WHERE 0;

CREATE TRIGGER {{schema}}.behalf_new_kept_insert INSTEAD OF INSERT ON behalf_new_kept
BEGIN
  INSERT INTO behalf_held_back SELECT NULL, {{now_text}}, {{newest_seq}}, NEW.table_id, NEW.row_key,
    NEW.column_name,
    NEW.value, NEW.stored_value, actor, cause, session, turn, origin, tool_call
  FROM behalf_scope;
END;

-- An app asks for the newest id around each save. The CROSS JOIN keeps that to one row's work.
CREATE VIEW {{schema}}.behalf_kept AS
SELECT k.id, created_at, t.name AS table_name, row_key, column_name, value, stored_value,
  actor, cause, session, turn, origin, {{who k.actor k.cause}} AS who, after_seq, tool_call
FROM behalf_held_back AS k CROSS JOIN behalf_tables AS t ON t.id = k.table_id;

-- Where the log has the status of each kept table.
CREATE VIEW {{schema}}.behalf_status_columns AS
SELECT t.name AS table_name, c.*, role.statuses
FROM behalf_rule_columns AS role
JOIN behalf_rules AS r ON r.id = role.rule
JOIN behalf_tables AS t ON t.name = r.table_name
JOIN behalf_columns AS c ON c.table_id = t.id AND c.name = role.name
WHERE role.role = 'status';

-- A row's creation is its first transition, from NULL. The + leaves the choice of a plan to
-- behalf_changes, and the first test passes over the changes of other tables before their cells.
CREATE VIEW {{schema}}.behalf_transitions AS
SELECT seq, created_at, table_name, row_key,
  {{typed}} old_value {{as_text}} AS from_status,
  {{typed}} new_value {{as_text}} AS to_status,
  actor, cause, session, turn, origin, who, created_unix, tool_call
FROM behalf_cells WHERE +table_name IN (SELECT table_name FROM behalf_status_columns)
  AND (+table_name, +column_name) IN (SELECT table_name, name FROM behalf_status_columns)
  AND (op = 'update' OR new_value IS NOT NULL){{#has erasures}} AND {{is_whole_transition}}{{/}};

-- One row for each stay in a status. It ends with the next transition, or when the row is deleted or
-- changes its key; until then `left_at` is NULL, and `seconds` grows.
CREATE VIEW {{schema}}.behalf_time_in_status AS
SELECT table_name, e.row_key,
  {{typed}} {{slot_value e}} {{as_text}} AS status,
  {{time_of e}} AS entered_at,
  {{time_of next}} AS left_at,
  {{typed}} (coalesce(next.unix_ms, {{now}}) - e.unix_ms) / 1000.0 {{as_real}} AS seconds
FROM behalf_status_columns AS c
CROSS JOIN behalf_log AS e ON e.table_id = c.table_id AND {{starts_cell}} AND {{is_recorded_cell}}
{{#has erasures}}
  AND NOT {{is_pruned_cell}}
{{/}}
LEFT JOIN behalf_log AS next ON likelihood(next.seq = {{end_of_cell}}, 1.0);

-- A prune can take the status that a transition came from. The rest is then left out, since it would read
-- as a creation: it is an update that shows as a baseline, or one that has lost a value to its column's prune.
-- name: is_whole_transition
CASE op WHEN 'baseline' THEN (SELECT e.op IN ({{INSERT}}, {{BASELINE}}) FROM behalf_log AS e WHERE e.seq = behalf_cells.seq)
    ELSE NOT erased OR seq > (SELECT {{exact_from id}} FROM behalf_tables WHERE name = table_name) END

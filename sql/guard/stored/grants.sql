-- Grants: what an actor may write. The triggers that hold it to them are made from these rows, and are
-- in log.sql and table.sql.

-- An actor has a row for table 0 from its first grant on. That row stands for every table that has none
-- of its own, and has no `ops` unless '*' was granted.
-- export: grants_schema
CREATE TABLE {{schema}}.behalf_granted (
  id INTEGER PRIMARY KEY,
  actor TEXT NOT NULL,
  table_id BIGINT NOT NULL,
  ops TEXT NOT NULL,
  columns TEXT,
  condition TEXT,
  max_rows BIGINT,
  approval BIGINT NOT NULL DEFAULT 0,
  UNIQUE (actor, table_id)
);
{{no_write_while behalf_granted $outside_upkeep $nothing}}

CREATE VIEW {{schema}}.behalf_grants AS
SELECT actor, {{typed}} ifnull(name, '*') {{as_text}} AS table_name, ops, columns, condition, max_rows, approval
FROM behalf_granted LEFT JOIN behalf_tables ON behalf_tables.id = table_id WHERE ops <> '';

-- export: is_named_by_grants
EXISTS (SELECT 1 FROM behalf_granted WHERE actor = OLD.id
  UNION ALL SELECT 1 FROM behalf_proposals WHERE OLD.id IN (actor, cause, decided_by))

-- These two start a CASE and one of its arms. Cutting the actor out of the scope's line costs as much as
-- comparing the line with five actors.
-- name: case_of_actor
CASE{{^few_actors}} substr({{current_scope_line}}, 3, instr({{current_scope_line}}, '{{tab}}c') - 3){{/}}

-- name: when_actor
WHEN {{#few_actors}}{{current_scope_line}} BETWEEN '{{tab}}a{{actor_in_text}}{{tab}}c' AND '{{tab}}a{{actor_in_text}}{{tab}}d'{{/}}{{^few_actors}}'{{actor_in_text}}'{{/}}

-- `refused` is the start of a sentence about the grant in hand.
-- name: refusal(refused)
RAISE(ABORT, '{{refusal_start $actor_in_text $refused}}; {{allowance}}')

-- name: refusal_start(refused_actor, words)
behalf: "{{refused_actor}}" {{words}}

-- behalf_run knows by these words that a write can be proposed.
-- name: needs_approval
needs a person''s approval to write

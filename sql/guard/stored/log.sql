-- The triggers that hold each entry of the log to its writer's grant. The log has the exact effect of a
-- write, so a cascade, a trigger's write or an eviction is judged like any other change. The fields come
-- from ext/guard/triggers.c.

-- How much of its `max_rows` a grant has used in one `unit`, which is a turn or what stands for one.
-- Rows are not counted as they are written. An entry adds at most one row, so the budget cannot be
-- overdrawn before the log passes `until`. Only then are the entries after `counted_to` looked at.
-- export: budgets_schema
CREATE TABLE {{schema}}.behalf_budgets (
  unit TEXT,
  grant_id BIGINT,
  opening TEXT,
  first_seq BIGINT,
  counted_to BIGINT,
  spent BIGINT,
  until BIGINT,
  PRIMARY KEY (unit, grant_id)
) WITHOUT ROWID;

-- A procedure; see behalf_new_scope for why it is one.
CREATE VIEW {{schema}}.behalf_count_rows (grant_id, max_rows, seq, actor, unit, opening) AS SELECT 0, 0, 0, 0, 0, 0 WHERE 0;

CREATE TRIGGER {{schema}}.behalf_count_rows_insert INSTEAD OF INSERT ON behalf_count_rows
BEGIN
  DELETE FROM behalf_budgets WHERE {{is_given_budget}} AND opening IS NOT NEW.opening;
  INSERT INTO behalf_budgets SELECT NEW.unit, NEW.grant_id, NEW.opening, NEW.seq, NEW.seq - 1, 0, 0
  WHERE NOT EXISTS (SELECT 1 FROM behalf_budgets WHERE {{is_given_budget}});
  UPDATE behalf_budgets SET counted_to = NEW.seq, spent = spent + ({{count_of_new_rows}}) WHERE {{is_given_budget}};
  UPDATE behalf_budgets SET until = NEW.seq + NEW.max_rows - spent WHERE {{is_given_budget}};
{{#has_budgets}}
  SELECT CASE NEW.grant_id{{#actors}}{{#grants}}{{#max_rows}}
    WHEN {{grant_id}} THEN {{refusal $over_budget}}{{/}}{{/}}{{/}} END
  FROM behalf_budgets WHERE {{is_given_budget}} AND spent > NEW.max_rows;
{{/}}
END;

-- A client without the extension has no char() to tell its scopes apart.
CREATE TRIGGER {{schema}}.behalf_acting_budgets AFTER INSERT ON behalf_acting
BEGIN
  DELETE FROM behalf_budgets WHERE likelihood(unit >= 's', 0.0) AND likelihood(unit < 't', 0.0) AND opening = '';
END;

-- The WHEN refuses what is not granted, and is true if a budget must be counted.
CREATE TRIGGER {{schema}}.behalf_log_granted AFTER INSERT ON behalf_log
WHEN {{#has_grantees}}CASE {{present_actor_id}}{{#actors}}
WHEN '{{actor_in_text}}' THEN CASE{{#grants}} WHEN {{covers_entry}} THEN {{verdict}}{{/}} END{{/}} END{{/}}{{^has_grantees}}0{{/}}
BEGIN
{{#has_budgets}}
  INSERT INTO behalf_count_rows SELECT g.id, g.max_rows, NEW.seq, s.actor, {{unit_of s}}, {{opening_of s}}
  FROM {{newest_run}} CROSS JOIN behalf_granted AS g
  WHERE likelihood(g.id = {{grant_for s.actor NEW.table_id}}, 0.0);
{{/}}
{{^has_budgets}}
  SELECT NULL;
{{/}}
END;

-- name: covers_entry
{{#table_id}}NEW.table_id = {{table_id}}{{/}}{{^table_id}}1{{/}}

-- name: verdict
{{^ops}}
{{refusal $table_refused}}
{{/}}
{{#ops}}
CASE{{#withheld}}
  WHEN NEW.op IN ({{withheld_entries}}) THEN {{refusal $op_refused}}{{/}}{{#limits_columns}}
  WHEN {{changes_other_cells}} THEN {{refusal $column_refused}}{{/}}{{#approval}}
  WHEN NOT {{goes_before_a_person}} THEN {{refusal $approval_needed}}{{/}}
  WHEN {{#max_rows}}{{budget_is_due}} THEN NOT {{goes_before_a_person}}{{/}}{{^max_rows}}0 THEN 0{{/}} END
{{/}}

-- name: budget_is_due
NOT EXISTS (SELECT 1 FROM {{newest_run}} CROSS JOIN behalf_budgets WHERE likelihood(unit = {{unit_of s}}, 0.0)
    AND likelihood(grant_id = {{grant_id}}, 0.0) AND until >= NEW.seq AND (opening ISNULL OR opening = {{scope_opening}}))

-- name: table_refused
may not write this table

-- name: op_refused
may not {{withheld}} rows of {{tables_in_text}}

-- name: column_refused
may not change that column of {{tables_in_text}}

-- name: approval_needed
{{needs_approval}} {{tables_in_text}}

-- name: over_budget
{{needs_approval}} so many rows of {{tables_in_text}}

-- name: newest_run
(SELECT actor, cause, session, turn, tool_call FROM behalf_log_scopes ORDER BY first_seq DESC LIMIT 1) AS s

-- A turn, or else a tool call, or else one scope from its opening to its end.
-- name: unit_of(run)
coalesce('t' || {{run}}.turn, 'k' || {{run}}.tool_call, 's' || {{run}}.cause, 's') || '{{tab}}' || ifnull({{run}}.session, '')

-- name: opening_of(run)
CASE WHEN ifnull({{run}}.turn, {{run}}.tool_call) ISNULL THEN {{scope_opening}} END

-- name: grant_for(actor_id, id)
(SELECT id FROM behalf_granted WHERE likelihood(actor = {{actor_id}}, 0.0) AND +table_id IN (0, {{id}}) ORDER BY table_id DESC)

-- name: is_given_budget
likelihood(unit = NEW.unit, 0.0) AND likelihood(grant_id = NEW.grant_id, 0.0)

-- The changes since `counted_to` that are the unit's first to their row.
-- name: count_of_new_rows
SELECT count(*) FROM {{by_range behalf_log_scopes}} AS run CROSS JOIN behalf_log AS e
    WHERE likelihood(run.first_seq >= (SELECT max(first_seq) FROM behalf_log_scopes WHERE first_seq <= counted_to + 1), 1.0)
      AND {{spends run}} AND likelihood(e.seq BETWEEN max(run.first_seq, counted_to + 1) AND {{end_of_run run}}, 1.0)
      AND {{is_change e}} AND {{grant_for NEW.actor e.table_id}} = NEW.grant_id
      AND NOT EXISTS (SELECT 1 FROM behalf_log AS earlier
        WHERE earlier.table_id = e.table_id AND likelihood(earlier.row_key = ifnull(e.old_key, e.row_key), 0.0)
          AND earlier.seq BETWEEN behalf_budgets.first_seq AND e.seq - 1
          AND (SELECT {{spends its}} FROM behalf_log_scopes AS its WHERE its.first_seq <= earlier.seq ORDER BY its.first_seq DESC))

-- What a person has approved spends nothing.
-- name: spends(run)
{{run}}.actor = NEW.actor AND {{unit_of $run}} = NEW.unit AND {{approver $run.intent}} ISNULL

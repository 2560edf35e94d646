-- The triggers that hold each entry of the log to its writer's grant. The log has the exact effect of a
-- write, so a cascade, a trigger's write or an eviction is judged like any other change. The fields come
-- from ext/guard/triggers.c.

-- A grant's `max_rows` is the budget of one "unit", which is a turn or what stands for one. Rows are not counted
-- as they are written. An entry adds at most one row, so with n rows left, the next n entries of the log are safe.
-- That is the writer's "leeway". Say that a turn may write 20 rows and starts at seq 101. Nothing is counted up to
-- seq 120. At 121 the count finds 5 rows, since the other entries were repeats or other writers', so the leeway now
-- ends at 136.
-- export: budgets_schema
-- For each grant, the scope that last wrote under it, and the last seq that is known to be safe for that scope.
-- The columns after `until` describe the unit, so that setting `seq` can have the trigger behalf_leeway_count
-- count its rows up to that entry.
CREATE TABLE {{schema}}.behalf_leeway (
  grant_id INTEGER PRIMARY KEY,
  line TEXT,
  opening TEXT,
  until BIGINT,
  actor TEXT,
  unit TEXT,
  max_rows BIGINT,
  first_seq BIGINT,
  seq BIGINT
);

-- A unit whose log has gone past its leeway has `spent` so many rows, from `first_seq` up to `counted_to`.
CREATE TABLE {{schema}}.behalf_budgets (
  unit TEXT,
  grant_id BIGINT,
  opening TEXT,
  first_seq BIGINT,
  counted_to BIGINT,
  spent BIGINT,
  PRIMARY KEY (unit, grant_id)
) WITHOUT ROWID;

-- A procedure that finds the leeway of the log's new entry, and has the rows counted if it is too small. See
-- behalf_new_scope for why it is a procedure.
CREATE VIEW {{schema}}.behalf_new_leeway (seq, table_id) AS SELECT 0, 0 WHERE 0;

CREATE TRIGGER {{schema}}.behalf_new_leeway_insert INSTEAD OF INSERT ON behalf_new_leeway
BEGIN
  INSERT INTO behalf_leeway SELECT id, line, s.opening, max_rows + coalesce((
    SELECT counted_to - spent FROM behalf_budgets AS b
    WHERE likelihood(b.unit = s.unit, 0.0) AND likelihood(grant_id = id, 0.0) AND b.opening IS s.opening), start - 1, -max_rows),
    s.actor, s.unit, max_rows, ifnull(start, NEW.seq), NULL
  FROM (SELECT line, actor, {{unit_of s}} AS unit, {{opening_of s}} AS opening, {{start_of_unit}} AS start {{newest_run}}) AS s
  CROSS JOIN behalf_granted WHERE likelihood(id = {{grant_for s.actor NEW.table_id}}, 0.0)
  ON CONFLICT DO UPDATE SET (line, opening, until, actor, unit, max_rows, first_seq) =
    (excluded.line, excluded.opening, excluded.until, excluded.actor, excluded.unit, excluded.max_rows, excluded.first_seq);
  UPDATE behalf_leeway SET seq = NEW.seq WHERE grant_id = (SELECT {{grant_for s.actor NEW.table_id}} {{newest_run}}) AND until < NEW.seq;
END;

CREATE TRIGGER {{schema}}.behalf_leeway_count AFTER UPDATE OF seq ON behalf_leeway
BEGIN
  INSERT INTO behalf_budgets VALUES (NEW.unit, NEW.grant_id, NEW.opening, NEW.first_seq, NEW.first_seq - 1, 0)
  ON CONFLICT DO UPDATE SET (opening, first_seq, counted_to, spent) = (NEW.opening, NEW.seq, NEW.seq - 1, 0) WHERE opening IS NOT NEW.opening;
  UPDATE behalf_budgets SET counted_to = NEW.seq, spent = spent + ({{count_of_new_rows}}) WHERE {{is_given_budget}};
  UPDATE behalf_leeway SET until = (SELECT NEW.seq + NEW.max_rows - spent FROM behalf_budgets WHERE {{is_given_budget}})
  WHERE grant_id = NEW.grant_id;
{{#has_budgets}}
  SELECT CASE NEW.grant_id{{#actors}}{{#grants}}{{#max_rows}}
    WHEN {{grant_id}} THEN {{refusal $over_budget}}{{/}}{{/}}{{/}} END
  FROM behalf_leeway WHERE grant_id = NEW.grant_id AND until < NEW.seq;
{{/}}
END;

-- A scope with no turn and no tool call has a budget of its own. A client without the extension gives all such
-- scopes the `opening` '', so their budget starts again whenever it inserts into behalf_acting.
CREATE TRIGGER {{schema}}.behalf_acting_budgets AFTER INSERT ON behalf_acting
BEGIN
  DELETE FROM behalf_leeway WHERE opening = '';
  DELETE FROM behalf_budgets WHERE likelihood(unit >= 's', 0.0) AND likelihood(unit < 't', 0.0) AND opening = '';
END;

-- The WHEN refuses what is not granted, and is true if the writer has no leeway.
CREATE TRIGGER {{schema}}.behalf_log_granted AFTER INSERT ON behalf_log
WHEN {{#has_grantees}}{{case_of_actor}}{{#actors}}
{{when_actor}} THEN CASE{{#grants}} WHEN {{covers_entry}} THEN {{verdict}}{{/}} END{{/}} END{{/}}{{^has_grantees}}0{{/}}
BEGIN
  INSERT INTO behalf_new_leeway VALUES (NEW.seq, NEW.table_id);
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
  WHEN {{#max_rows}}{{lacks_leeway}} THEN NOT {{goes_before_a_person}}{{/}}{{^max_rows}}0 THEN 0{{/}} END
{{/}}

-- name: lacks_leeway
NOT EXISTS (SELECT 1 FROM behalf_leeway WHERE grant_id = {{grant_id}} AND line = {{whole_scope_line}}
    AND (opening ISNULL OR opening = {{scope_opening}}) AND (until >= NEW.seq OR {{repeats_row}}))

-- A row spends nothing more if the writer has written it already, in the log's newest run of entries with one scope.
-- name: repeats_row
EXISTS (SELECT 1 FROM behalf_log WHERE table_id = NEW.table_id AND likelihood(row_key = ifnull(NEW.old_key, NEW.row_key), 0.0)
      AND seq BETWEEN max(first_seq, (SELECT max(first_seq) FROM behalf_log_scopes)) AND NEW.seq - 1)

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
FROM behalf_log_scopes AS s ORDER BY first_seq DESC LIMIT 1

-- The log knows where a turn or a call began, but not where a scope was opened.
-- name: start_of_unit
CASE WHEN s.turn NOTNULL THEN (SELECT first_seq FROM behalf_log_scopes
      WHERE likelihood(session IS s.session, 0.0) AND likelihood(turn = s.turn, 0.0) ORDER BY first_seq)
    ELSE (SELECT first_seq FROM behalf_log_scopes WHERE likelihood(tool_call = s.tool_call, 0.0) AND likelihood(turn ISNULL, 0.0) ORDER BY first_seq) END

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
      AND likelihood(({{spends run}}) IS TRUE, 1.0) AND likelihood(e.seq BETWEEN max(run.first_seq, counted_to + 1) AND {{end_of_run run}}, 1.0)
      AND {{is_change e}} AND {{grant_for NEW.actor e.table_id}} = NEW.grant_id
      AND NOT EXISTS (SELECT 1 FROM behalf_log AS earlier
        WHERE earlier.table_id = e.table_id AND likelihood(earlier.row_key = ifnull(e.old_key, e.row_key), 0.0)
          AND earlier.seq BETWEEN behalf_budgets.first_seq AND e.seq - 1
          AND (SELECT {{spends its}} FROM behalf_log_scopes AS its WHERE its.first_seq <= earlier.seq ORDER BY its.first_seq DESC))

-- What a person has approved spends nothing.
-- name: spends(run)
{{run}}.actor = NEW.actor AND {{unit_of $run}} = NEW.unit AND {{approver $run.intent}} ISNULL

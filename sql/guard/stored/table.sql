-- The triggers that a grant needs on a tracked table, for what the log cannot show. They join the
-- table's capture triggers, and have the same fields, and those of ext/guard/triggers.c.
--
-- A condition is read from the live row, where its columns have their affinities and collations. A write
-- that collides with a row outside the condition is refused whatever its conflict clause, because a BEFORE
-- trigger cannot tell whether that row would be replaced.

-- name: table_grant_triggers
{{#has_conditions}}
{{grant_trigger old_row}} BEFORE UPDATE ON {{table}}{{#filled}} WHEN {{is_in_history OLD}}{{/}}
{{by_actor}}{{#conditions}}{{row_arm $starts_outside}}{{/}} END; END;
{{grant_trigger new_row}} AFTER UPDATE{{^reads_all}} OF {{#condition_inputs}}{{name}}, {{/}}rowid, oid, _rowid_{{/}} ON {{table}}
{{by_actor}}{{#conditions}}{{row_arm $new_is_outside}}{{/}} END; END;
{{grant_trigger collision}} BEFORE UPDATE{{#rowid_alone}} OF {{key_names}}{{/}}{{#for_update}}{{unique_columns}}{{/}} ON {{table}}
{{by_actor}}{{#conditions}}{{row_arm $update_collides}}{{/}} END; END;
{{grant_trigger replace}} BEFORE INSERT ON {{table}}
{{by_actor}}{{#conditions}}{{row_arm $insert_collides}}{{/}} END; END;
{{grant_trigger insert}} AFTER INSERT ON {{table}}
{{by_actor}}{{#conditions}}{{row_arm $new_is_outside}}{{/}} END; END;
{{grant_trigger delete}} BEFORE DELETE ON {{table}}
{{by_actor}}{{#conditions}}{{row_arm $old_is_outside}}{{/}} END; END;
{{/}}
{{#withholds_excluded}}
{{grant_trigger excluded}} BEFORE UPDATE OF {{#excluded_columns|, }}{{name}}{{/}} ON {{table}}
{{by_actor}}{{#withholders}}
  {{when_actor}} THEN CASE{{#withheld_columns}}{{column_arm $update_differs}}{{/}} END{{/}} END; END;
{{grant_trigger excluded_replace}} BEFORE INSERT ON {{table}}
{{by_actor}}{{#withholders}}
  {{when_actor}} THEN CASE{{#withheld_columns}}{{column_arm $insert_differs}}{{/}} END{{/}} END; END;
{{/}}
{{#notes_keys}}
{{grant_trigger key}} BEFORE INSERT ON {{table}} WHEN NEW.{{rowid}} <> -1 AND {{is_proposing}}
BEGIN
  {{note_given_key}};
END;
{{/}}

-- name: grant_trigger(job)
CREATE TRIGGER {{schema}}.behalf_{{table_id}}_grant_{{job}}

-- name: by_actor
BEGIN SELECT {{case_of_actor}}

-- name: row_arm(fault)
 {{when_actor}} THEN {{#condition}}CASE WHEN {{fault}}
  THEN {{refusal $row_refused}} END{{/}}{{^condition}}RAISE(ABORT, '{{misfit}}'){{/}}

-- name: row_refused
may not write that row of {{tables_in_text}}

-- name: misfit
behalf: the grant of "{{actor_in_text}}" {{misfit_words}}

-- name: misfit_words
has a condition that no longer fits the table, and so allows nothing

-- A save can leave a row outside the condition for a moment, until a rule puts a stamp or a kept value back.
-- That save was checked when it began, and is checked again when the rules are done.
-- name: starts_outside
{{old_is_outside}}{{#parts}}{{#cells}}{{#rewritten}}{{#stored}} AND NOT {{awaits_put_back}}{{/}}{{/}}{{/}}{{/}}

-- name: old_is_outside
{{is_outside OLD}}

-- name: new_is_outside
{{is_outside NEW}}

-- The table has no alias, so that a subquery in the condition can name it.
-- name: is_outside(row)
EXISTS (SELECT 1 FROM {{table}} WHERE {{#rowid}}{{rowid}} = {{row}}.{{rowid}}{{/}}{{^rowid}}{{#keys| AND }}{{name}} = {{row}}.{{name}}{{key_collation}}{{/}}{{/}}
      AND NOT ifnull(({{condition}}), 0))

-- name: update_collides
{{#rowid_alone}}{{new_is_outside}}{{/}}{{#for_update}}{{#uniques| OR }}EXISTS (SELECT 1 {{rivals OLD}} AND {{is_outside live}}){{/}}{{/}}

-- name: insert_collides
{{#rowid_key}}{{new_is_outside}}{{/}}{{^rowid_key}}EXISTS (SELECT 1 FROM {{live_table}} WHERE {{has_intended_key}} AND {{is_outside live}}){{/}}{{#for_insert}}{{#uniques}}
      OR EXISTS (SELECT 1 {{rivals NEW}} AND {{is_outside live}}){{/}}{{/}}

-- name: column_arm(fault)
 WHEN {{fault}}{{#awaits_approval}} AND NOT {{goes_before_a_person}}{{/}} THEN {{refusal $excluded_refused}}

-- name: excluded_refused
{{#awaits_approval}}{{approval_needed}}{{/}}{{^awaits_approval}}may not change "{{name_in_text}}" of "{{table_in_text}}"{{/}}

-- name: update_differs
{{differs OLD NEW}}

-- name: insert_differs
EXISTS (SELECT 1 FROM {{live_table}} WHERE {{has_intended_key}} AND {{will_differ}})

-- export: misfit_problems
SELECT 'a grant {{misfit_words}}', tbl_name, 'grant it again with another "where", or revoke it' FROM {{schema}}.sqlite_master
WHERE type = 'trigger' AND name GLOB 'behalf_[0-9]*_grant_delete' AND instr(sql, '{{misfit_words}}')

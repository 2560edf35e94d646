-- behalf_keep: saving a row's content never moves its status.
--
-- UPDATE OF fires on the columns that a statement names, whatever their values. A statement that
-- names a content column is a save, and so is a REPLACE. The stale value is really written, and then
-- put back. That leaves changes() at 1, which ORMs check; dropping the write for another would not.

-- The check of a status comes first, and so fires last: after a stale one has been put back.
-- name: keep_triggers
{{rule_witness}}
{{#statuses}}
{{check_status insert INSERT}}
{{#over_update}}
{{check_status update $status_update}}
{{/}}
{{/}}
{{note_displaced $noted_columns $kept_values $would_overwrite}}
{{#refusing}}
{{rule_trigger save}} BEFORE UPDATE OF {{content_names}} ON {{table}}
WHEN {{is_stale_save}}
BEGIN
  SELECT CASE{{#kept}} WHEN {{differs OLD NEW}} THEN {{refuse_save}}{{/}} END;
END;
{{after_displacing}}
BEGIN
  SELECT CASE{{#kept}} WHEN {{overwrites $stored_value}} THEN {{refuse_save}}{{/}} END;
END;
{{/}}
{{^refusing}}
{{#has_checks}}
-- Under OR FAIL, a CHECK that stopped the restore would leave the stale value in place. The kept
-- values come from the table, since OLD lacks the affinity with which a CHECK compares them.
{{rule_trigger checks}} BEFORE UPDATE OF {{content_names}} ON {{table}}
WHEN {{is_stale_save}}
BEGIN
  SELECT {{refuse_unrestorable}}
  FROM (SELECT {{#restored_row|, }}{{#is_kept}}live{{/}}{{^is_kept}}NEW{{/}}.{{name}} AS {{name}}{{/}}
    FROM {{live_table}} WHERE {{has_key_of OLD}})
  WHERE {{#checks| OR }}NOT ({{expression}}){{/}};
END;
{{/}}
{{rule_trigger save}} AFTER UPDATE OF {{content_names}} ON {{table}}
WHEN {{is_stale_save}}
BEGIN
  {{#kept}}{{vouch_for_old}}{{/}}
  {{#over_update}}{{restore}}{{/}}
  {{drop_vouchers}}
END;
{{after_displacing}}
BEGIN
  {{restore}}
  DELETE FROM {{own_note}};
END;
{{/}}

-- name: content_names
{{#content_columns|, }}{{name}}{{/}}

-- Neither a move nor an undo.
-- name: is_saving
{{current_scope_line}} NOT GLOB '*{{tab}}i[mu]*'

-- name: is_stale_save
({{#kept| OR }}{{differs OLD NEW}}{{/}}) AND {{is_saving}}

-- name: would_overwrite
({{#kept| OR }}{{will_differ}}{{/}}) AND {{is_saving}}

-- name: noted_columns
{{#kept|, }}v{{ordinal}}{{/}}

-- name: kept_values
{{#kept|, }}live.{{name}}{{/}}

-- name: replaced_value
{{displaced v$ordinal}}

-- name: stored_value
{{#by_update}}OLD.{{name}}{{/}}{{^by_update}}{{replaced_value}}{{/}}

-- Whether the save has another value than the one that was `stored`.
-- name: overwrites(stored)
({{stored}} IS NOT NEW.{{name}} COLLATE BINARY{{#untyped}} OR typeof({{stored}}) <> typeof(NEW.{{name}}){{/}})

-- Whether that value stands in `row`. If it does not, a trigger of the app's has moved it on.
-- name: is_stale(row, stored)
{{overwrites $stored}} AND NOT {{differs $row NEW}}

-- The statement's OR IGNORE would let the restore fail in silence, so it is verified.
-- name: restore
{{#kept}}
INSERT INTO behalf_new_kept
  SELECT {{table_id}}, {{key live}}, '{{name_in_text}}', NEW.{{name}}, {{stored_value}} AS behalf_stored
  FROM {{live_table}} WHERE {{is_new_row}} AND {{is_stale live behalf_stored}};
{{/}}
  UPDATE {{table}} SET {{#kept|, }}{{name}} = iif({{differs $table NEW}}, {{name}}, {{stored_value}}){{/}}
  WHERE {{is_written_row}};
  SELECT {{refuse_unrestorable}} FROM {{live_table}}
  WHERE {{is_new_row}} AND ({{#kept| OR }}{{is_stale live $stored_value}}{{/}});

-- name: refuse_save
RAISE(ABORT, 'behalf: a save of "{{table_in_text}}" would also change its kept column "{{name_in_text}}"; read the row again, or move it in a statement of its own')

-- name: refuse_unrestorable
RAISE(ABORT, 'behalf: a constraint of "{{table_in_text}}" does not let this save keep ({{subject_in_text}}); read the row again, and keep together the columns that a CHECK ties')

-- name: status_update
UPDATE OF {{name}}

-- The second search, which is slower, finds the definition 2 for the '2' of a TEXT column.
-- name: is_unknown_status
live.{{name}} IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM {{db}}behalf_status_definitions AS known
      WHERE known.rule = {{statuses_rule}} AND known.name = live.{{name}})
  AND NOT EXISTS (SELECT 1 FROM {{db}}behalf_status_definitions AS known
    WHERE known.rule = {{statuses_rule}} AND CAST(known.name AS TEXT) = CAST(live.{{name}} AS TEXT))

-- name: check_status(job, event)
{{rule_trigger status_$job}} AFTER {{event}} ON {{table}}
{{#by_update}}
WHEN {{differs OLD NEW}}
{{/}}
BEGIN
  SELECT RAISE(ABORT, 'behalf: "{{name_in_text}}" of "{{table_in_text}}" is given an unknown status; define it in "{{statuses_in_text}}" first')
  FROM {{live_table}} WHERE {{is_new_row}} AND {{is_unknown_status}}{{#by_update}}
    AND {{differs OLD live}}{{/}};
END;

-- What ext/capture/reconcile.c does, in plain SQL for behalf_script: bringing history level with a table
-- that was not being recorded. `limit` is -1 if the table needs that, and otherwise 0.

-- `was_keyed` says whether history knew the rows by a key of one column.
-- export: mend_vanished_rows(limit, was_keyed)
{{log_vanished $first_doubtful_rowid}}
LIMIT {{limit}};

-- name: first_doubtful_rowid
{{#composite_key}}NULL{{/}}{{^composite_key}}(SELECT ({{first_moved_rowid}}){{#keys}} WHERE NOT {{was_keyed}}{{/}}){{/}}

-- A row that history lacks gets a baseline, and any other is compared as after a REPLACE. `told` is a
-- query of the `part` and `slot` of each cell that is to be logged whatever its value.
-- export: mend_live_rows(limit, told)
CREATE TEMP VIEW behalf_live_row AS SELECT {{row_finders}} FROM {{schema}}.{{live_table}} WHERE 0;
CREATE TEMP TRIGGER behalf_mend_row INSTEAD OF INSERT ON behalf_live_row BEGIN
{{#parts}}
  INSERT INTO behalf_log (table_id, row_key, op{{part_column}}{{part_slots}})
  SELECT {{table_id}}, {{live_key}}, {{BASELINE}}{{part_number}}{{part_values}} {{from_key_of NEW}}
  {{#first_part}}AND {{is_unknown_row}}{{/}}{{^first_part}}LIMIT changes(){{/}};
{{/}}
{{#parts}}
  INSERT INTO behalf_staged (row_key, part, mask{{part_slots}})
  SELECT {{live_key}}, {{part}}, (SELECT total(1 << slot) FROM ({{told}}) WHERE part = {{part}}){{part_values}}
  {{from_key_of NEW}} LIMIT {{#first_part}}NOT {{/}}changes();
{{/}}
  INSERT INTO behalf_settle_insert VALUES ({{table_id}}, CASE WHEN changes() THEN {{key NEW}} END);
END;
INSERT INTO behalf_live_row SELECT {{row_finders}} FROM {{schema}}.{{live_table}}{{#rowid}} ORDER BY live.{{rowid}}{{/}} LIMIT {{limit}};
DROP VIEW behalf_live_row;
{{^keys}}
{{note_rowids $table_id}};
{{/}}

-- name: row_finders
{{#keys}}live.{{name}} AS {{name}}, {{/}}{{#rowid}}live.{{rowid}} AS {{rowid}}, {{/}}0

-- name: is_unknown_row
(SELECT op < 0 FROM behalf_log WHERE table_id = {{table_id}} AND likelihood(row_key = {{key NEW}}, 0.0) ORDER BY seq DESC) IS NOT 0

-- export: mend_erased_rows(since_seq)
{{#erase_deleted}}
{{erase_deleted_since $table_id $since_seq}};
{{/}}

-- Gives the entries of some tables another table id and other slots. `plan` is a table of `was`, the
-- old table id, `table_id`, `part`, `slot` and `new_slot`, with a row for each column of those tables.
-- It edits a copy and writes that back by REPLACE. An UPDATE would need the log's guard against updates
-- dropped, and the script cannot make that trigger again, because its text depends on the file's parts.
-- export: renumber_entries(plan)
CREATE TEMP TABLE behalf_entries AS SELECT * FROM {{schema}}.behalf_log WHERE table_id IN (SELECT was FROM {{plan}})
LIMIT -EXISTS (SELECT 1 FROM {{plan}});
UPDATE behalf_entries AS e SET table_id = (SELECT table_id FROM {{plan}} WHERE was = e.table_id), (mask, {{slots}}) = (
  SELECT iif(mask < 0, mask, mask & {{BY_REPLACE}} | coalesce(sum(DISTINCT (mask >> slot & 1) << new_slot), 0)),
    {{moved_value 1}}, {{moved_value 2}}, {{moved_value 3}}, {{moved_value 4}}, {{moved_value 5}}, {{moved_value 6}},
    {{moved_value 7}}, {{moved_value 8}}, {{moved_value 9}}, {{moved_value 10}}, {{moved_value 11}}, {{moved_value 12}},
    {{moved_value 13}}, {{moved_value 14}}, {{moved_value 15}}, {{moved_value 16}}
  FROM (SELECT slot, new_slot, {{in_slot slot}} AS value FROM {{plan}} WHERE was = e.table_id AND part = e.part));
REPLACE INTO {{schema}}.behalf_log SELECT * FROM behalf_entries;
DROP TABLE behalf_entries;

-- name: moved_value(number)
max(iif(new_slot = {{number}}, value, NULL))

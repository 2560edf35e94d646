-- The triggers that record a tracked table. Each is right whichever of them fires first, and
-- whatever the app's own triggers did to the row before they fire.

-- An upgrade leaves a table's old triggers in place if the table waits for a repair. So the tables and
-- views that these triggers write to, in log.sql, compare.sql and notes.sql, must keep the columns that
-- every release's triggers use.

-- In the order of their creation. SQLite fires the newest first, so the rows that a write evicts
-- are logged before the write, and a missing actor is refused before anything is noted.
-- export: capture_triggers
{{trigger $witness_job}} {{#table_witness}}{{witness_definition}}{{/}};
{{insert_trigger}}
{{#updatable}}
{{update_trigger}}
{{/}}
{{#has_streams}}
{{stream_trigger}}
{{/}}
{{rekey_trigger}}
{{delete_trigger}}
{{replace_triggers}}
{{#grant_triggers}}
{{grant_triggers}}
{{/}}
{{#require_actor}}
{{actor_trigger insert}}
{{actor_trigger update}}
{{actor_trigger delete}}
{{/}}

-- name: trigger(job)
CREATE TRIGGER {{schema}}.behalf_{{table_id}}_{{job}}

-- Whether NEW's key is free in history, and nothing has touched it in this statement.
-- name: key_is_fresh
(SELECT op >= 0 OR unix_ms = {{now}} FROM behalf_log WHERE table_id = {{table_id}} AND row_key = {{key NEW}} ORDER BY seq DESC) IS NOT 1

-- An insert under a fresh key is logged straight from NEW. Under any other key `op` is NULL, so the
-- log drops those entries, and the row is compared with its history instead (compare.sql). A table
-- with erase_deleted always compares, because an erasure may have just taken the key out of history.
-- changes() tells each statement whether the one before wrote a row, and a LIMIT of 0 opens no cursor.
-- name: insert_trigger
{{trigger insert}} AFTER INSERT ON {{table}}
BEGIN
{{^erase_deleted}}
{{#parts}}
  INSERT INTO behalf_log (table_id, row_key, op{{part_column}}{{part_slots}})
  VALUES ({{table_id}}, {{key NEW}}, CASE WHEN {{#first_part}}{{key_is_fresh}}{{/}}{{^first_part}}changes(){{/}} THEN {{INSERT}} END{{part_number}}{{#cells}}{{#stored}}, {{inserted_value}}{{/}}{{/}});
{{/}}
{{/}}
{{#parts}}
  INSERT INTO behalf_staged (row_key, part, mask{{part_slots}})
  SELECT {{live_key}}, {{part}}, {{#masks}}{{noted_mask}}{{/}}{{^masks}}0{{/}}{{part_values}} {{from_key_of NEW}}{{^erase_deleted}} LIMIT {{#first_part}}NOT {{/}}changes(){{/}};
{{/}}
  INSERT INTO behalf_settle_insert VALUES ({{table_id}}, CASE WHEN changes() THEN {{key NEW}} END);
END;

-- The log's default is the first part.
-- name: part_column
{{^first_part}}, part{{/}}

-- name: part_number
{{^first_part}}, {{part}}{{/}}

-- Values come from the live row and not from NEW, in case a trigger that fired earlier changed them
-- again. If that trigger deleted the row, the log has the delete already, and this logs nothing. A
-- stamp fills a new row by an update, before the insert is logged. Such an update is left out here,
-- and its values are logged as part of the insert.
--
-- A part in which nothing changed is dropped, but the head of a wide row stays if any part changed.
-- name: update_trigger
{{trigger update}} AFTER UPDATE ON {{table}}
WHEN {{stays_in_place}}
{{#wide}}
  AND ({{#parts| OR }}(0{{#cells}}{{#mutable}} OR {{changed}}{{/}}{{/}}){{/}})
{{/}}
  AND {{is_still_there}}
{{#filled}}
  AND {{is_in_history NEW}}
{{/}}
BEGIN
{{#parts}}
  INSERT INTO behalf_log (table_id, row_key, op{{part_column}}, mask{{#cells}}{{#stored}}{{#mutable}}, v{{slot}}{{/}}{{/}}{{/}})
  VALUES ({{table_id}}, {{updated_key}}, {{UPDATE}}{{part_number}}, {{#wide_head}}{{update_mask}}{{/}}{{^wide_head}}nullif({{update_mask}}, 0){{/}}{{#cells}}{{#stored}}{{#mutable}},
    iif({{changed}}, {{live_value}}, NULL){{/}}{{/}}{{/}});
{{/}}
END;

-- export: is_in_history(row)
(SELECT op >= 0 FROM behalf_log WHERE table_id = {{table_id}} AND row_key = {{key $row}} ORDER BY seq DESC LIMIT 1)

-- name: is_still_there
EXISTS (SELECT 1 {{from_new_row}}{{#rowid_apart}} AND {{same_key live NEW}}{{/}})

-- name: update_mask
0{{#cells}}{{#mutable}} | iif({{changed}}, {{bit}}, 0){{/}}{{/}}

-- name: inserted_value
{{#read_live}}{{live_value}}{{/}}{{^read_live}}{{cell_of NEW}}{{/}}

-- name: live_value
(SELECT {{name}} {{from_new_row}})

-- name: changed
{{^rewritten}}
{{bare_differs OLD NEW}}
{{/}}
{{#rewritten}}
CASE WHEN {{bare_differs OLD NEW}} THEN {{stands_changed}} ELSE 0 END
{{/}}

-- A new rowid under the same key is compared with history too: the trigger of an earlier update, if
-- it has yet to fire, will no longer find the row.
-- name: stays_in_place
{{same_key OLD NEW}}{{#rowid_apart}} AND OLD.{{rowid}} = NEW.{{rowid}}{{/}}

-- name: updated_key
{{#mutable_key}}(SELECT {{key live}} FROM {{live_table}} WHERE {{is_new_row}}){{/}}{{^mutable_key}}{{key NEW}}{{/}}

-- export: key_names
{{#keys}}{{name}}, {{/}}rowid, oid, _rowid_

-- The row is compared with history under its new key, and its old key is closed, unless an earlier
-- trigger put another row there.
-- name: rekey_trigger
{{trigger rekey}} AFTER UPDATE OF {{key_names}} ON {{table}}
WHEN NOT ({{stays_in_place}})
BEGIN
{{#parts}}
  INSERT INTO behalf_staged (row_key, part, mask{{part_slots}})
  SELECT {{live_key}}, {{part}}, 0{{#cells}}{{#masked}} + {{differs OLD live}} * {{bit}}{{/}}{{/}}{{part_values}} {{from_key_of NEW}};
{{/}}
  INSERT INTO behalf_settle_move VALUES ({{table_id}}, {{key NEW}}, iif({{is_live OLD}}, NULL, {{key OLD}}));
{{#erase_deleted}}
  {{erase_if_deleted $old_and_new_key}}
{{/}}
END;

-- A delete on the way to a REPLACE is left for the triggers of the write that follows, so that
-- history is the same with recursive_triggers on and off. See behalf_probe.
-- name: delete_trigger
{{trigger delete}} AFTER DELETE ON {{table}}
BEGIN
{{#rowid_alone}}
  {{evict_rowid_rival}}
{{/}}
  UPDATE OR IGNORE behalf_probe SET replacing = NULL;
{{#for_insert}}
  {{note_replaced_row}}
{{/}}
  INSERT INTO behalf_log (table_id, row_key, op)
  VALUES ({{table_id}}, {{key OLD}}, iif(changes() OR {{is_live OLD}}, NULL, {{DELETE}}));
{{#erase_deleted}}
  {{erase_notes}}
  {{erase_if_deleted $old_key_only}}
{{/}}
END;

-- name: actor_trigger(event)
{{trigger actor}}_{{event}} BEFORE {{event}} ON {{table}}
WHEN {{has_no_actor}}
BEGIN
  SELECT RAISE(ABORT, 'behalf: table "{{table_in_text}}" requires an actor; call behalf_as() or behalf_in(), or insert a row into behalf_acting');
END;

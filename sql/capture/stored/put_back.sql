-- Columns that a rule may write again, after the app has.
--
-- When a rule puts a value back, neither the app's write nor its undoing is a change. The trigger for
-- the app's write sees that the row has its old value. The trigger for the rule's write has only history
-- to go by, and the cell's last entry may be any number of updates back. So where a row has a long
-- history, the rule first vouches for the value, in a note.

-- export: vouch_schema
CREATE VIEW {{schema}}.behalf_vouch (table_id, row_key, name, value) AS SELECT 0, 0, 0, 0 WHERE 0;

-- For a row with over 32 entries, this notes that the cell had the value at the row's last entry before
-- this statement, whose seq goes in `mask`. Only later entries then need reading. It cannot vouch for a
-- later moment, because a trigger of the app's may have changed the cell within this statement.
CREATE TRIGGER {{schema}}.behalf_vouch_insert INSTEAD OF INSERT ON behalf_vouch
WHEN (SELECT 1 FROM {{entries_of_vouched}} LIMIT 1 OFFSET 32) BEGIN
  INSERT INTO behalf_notes (table_id, row_key, part, writer, v1, mask) VALUES (NEW.table_id, NEW.row_key, {{VOUCHED}}, NEW.name, NEW.value,
  (SELECT seq FROM {{entries_of_vouched}} AND unix_ms <> {{now}} ORDER BY seq DESC));
END;

-- name: entries_of_vouched
behalf_log WHERE table_id = NEW.table_id AND row_key = NEW.row_key

-- In the place of a note's `part`.
-- name: VOUCHED
-1

-- For an AFTER UPDATE trigger of a rule, before it puts OLD back into the column in hand.
-- export: vouch_for_old
{{#recorded}}INSERT INTO behalf_vouch VALUES ({{table_id}}, iif({{bare_differs OLD NEW}}, {{key NEW}}, NULL), '{{name_in_text}}', {{cell_of OLD}});{{/}}

-- For the same trigger, once it has put the values back.
-- export: drop_vouchers
DELETE FROM behalf_notes WHERE table_id = {{table_id}} AND part = {{VOUCHED}};

-- Whether the column in hand now has a value that is neither OLD's nor the one in history.
-- name: stands_changed
EXISTS (SELECT 1 FROM {{live_table}} WHERE {{is_new_row}} AND {{differs OLD live}} AND {{differs_from_history}})

-- For a BEFORE UPDATE trigger: whether the row is between the app's write and a rule's, as the column in hand shows.
-- export: awaits_put_back
EXISTS (SELECT 1 FROM {{live_table}} WHERE {{is_new_row}} AND {{differs_from_history}})

-- A whole row that was logged before the table had the column's part has only its head to say that the cell is NULL.
-- A voucher does not hold for a streamed cell, whose earlier entry may since have been given another value.
-- name: differs_from_history
(
  SELECT op >= 0 AND NOT {{is_live_value $logged_value}} FROM behalf_log
  WHERE table_id = {{table_id}} AND likelihood(row_key = {{key NEW}}, 0.0) AND (op < 0 OR part = {{part}} AND (op OR mask & {{bit}}){{^first_part}} OR op AND NOT part{{/}}){{^streamed}} AND seq > coalesce((
    SELECT mask FROM behalf_notes WHERE table_id = {{table_id}} AND row_key = {{key NEW}} AND writer = '{{name_in_text}}' AND part = {{VOUCHED}}
    AND {{is_live_value v1}}), 0){{/}} ORDER BY seq DESC)

-- name: logged_value
{{#first_part}}v{{slot}}{{/}}{{^first_part}}iif(part, v{{slot}}, NULL){{/}}

-- name: is_live_value(value)
({{value}} IS +live.{{name}} COLLATE BINARY{{#untyped}} AND typeof({{value}}) = typeof(live.{{name}}){{/}})

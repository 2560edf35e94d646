-- A table with the option "erase_deleted" erases a row's history as it logs the row's deletion. It
-- is plain SQL, so it holds for every client. Sealing leaves that table's salts in behalf_salts.

-- Made when the first table asks, so that other files do not carry it. A proposal must show what it
-- deletes, and its approval must compare that, so the approval erases its rows afterwards.
-- export: erase_deleted_schema
CREATE TRIGGER {{schema}}.behalf_deleted_row_insert INSTEAD OF INSERT ON behalf_deleted_row{{#has grants}}
WHEN NOT {{goes_before_a_person}}{{/}}
BEGIN
  {{plan_row_erasure $deleted_row $nothing}};
  {{add_event 'erase_row' name NULL}}, behalf_tables
  WHERE id = NEW.table_id AND EXISTS (SELECT 1 FROM behalf_erasing);
  {{erase_planned_values}}
END;

-- The ids under which a table and its rules keep notes. The table's own triggers read this, so that
-- they stay the same when the file gets its first rule.
CREATE VIEW {{schema}}.behalf_note_owners (table_id, owner) AS SELECT id, id FROM behalf_tables{{#has rules}}
UNION ALL SELECT t.id, -r.id FROM behalf_tables AS t JOIN behalf_rules AS r ON r.table_name = t.name{{/}};

-- name: deleted_row
SELECT NEW.table_id, NEW.row_key, {{start_of_stay NEW.table_id NEW.row_key NEW.seq}}, NEW.seq, 0, NULL

-- For a tracked table's triggers: erases the row, if one was just deleted under one of those keys.
-- name: erase_if_deleted(keys)
INSERT INTO behalf_deleted_row SELECT seq, table_id, row_key FROM behalf_log
  WHERE table_id = {{table_id}} AND row_key IN ({{keys}}) AND op = {{DELETE}} AND unix_ms = {{now}};

-- name: old_key_only
{{key OLD}}

-- name: old_and_new_key
{{key OLD}}, {{key NEW}}

-- name: keys_of_rivals
SELECT row_key FROM {{rival_notes $whose}}

-- What ignored writes have left behind. The present statement's other notes stay, because a write
-- that caused this delete may still need them.
-- name: erase_notes
DELETE FROM behalf_notes WHERE (unix_ms <> {{now}} OR row_key = {{key OLD}} AND {{just_deleted}})
    AND table_id IN (SELECT owner FROM behalf_note_owners AS o WHERE o.table_id = {{table_id}});

-- name: just_deleted
{{just_closed $table_id $old_key_only}}

-- The triggers that see what a REPLACE is about to destroy.
--
-- A REPLACE deletes the rows that it collides with, and fires no DELETE trigger for them unless
-- recursive_triggers is on. A BEFORE trigger can see those rows, but cannot know whether the write
-- will replace them or be ignored. So the BEFORE trigger leaves a note, and an AFTER trigger, which
-- fires only if the write happened, acts on it. Take a table with `email` UNIQUE and the rows
-- (1, 'a@x') and (2, 'b@x'):
--
--   REPLACE INTO users (id, email) VALUES (1, 'b@x');
--
--   1. note_insert finds that row 2 has this email, and notes it in behalf_notes as a "rival". Row 1
--      needs no note, because history knows what is under the new row's own key.
--   2. SQLite deletes both rows and inserts the new one. If the table's delete trigger fires, it
--      learns from behalf_probe that a REPLACE fired it, and logs nothing.
--   3. evict_insert finds the rival gone, and logs the delete of row 2.
--   4. The insert trigger finds that key 1 has history, and has compare.sql compare the live row with
--      it. That logs one update, of `email`.
--
-- With INSERT OR IGNORE, only step 1 happens. Its note does no harm: a later write logs a delete
-- only for a rival that is really gone, and whose going is not in the log yet.
--
-- History has no values for masked cells to be compared with, so note_masks notes which of those a
-- REPLACE would change.
--
-- An UPDATE OR REPLACE evicts rivals in the same way. An eviction can then cascade to the very row
-- that is being updated. SQLite drops the update, and that row's DELETE trigger is the only one to
-- fire, which is why there is evict_delete.

-- name: replace_triggers
{{#has_masks}}
{{trigger note_masks}} BEFORE INSERT ON {{table}}
WHEN EXISTS (SELECT 1 FROM {{live_table}} WHERE {{has_intended_key}})
BEGIN
{{#parts}}
{{#masks}}
  INSERT INTO behalf_notes (table_id, row_key, part, mask)
  SELECT {{table_id}}, {{key live}}, {{part}}, 0{{#cells}}{{#masked}} + {{will_differ}} * {{bit}}{{/}}{{/}}
  FROM {{live_table}} WHERE {{has_intended_key}};
{{/}}
{{/}}
  {{forget_old_notes}}
END;
{{/}}
{{#for_insert}}
{{trigger note_insert}} BEFORE INSERT ON {{table}}
{{note_rivals NEW}}
{{trigger evict_insert}} AFTER INSERT ON {{table}}
{{evict_rivals $of_an_insert}}
{{/}}
{{#rowid_alone}}
{{note_rowid_rival}}
{{/}}
{{#for_update}}
{{trigger note_update}} BEFORE UPDATE{{unique_columns}} ON {{table}}
{{note_rivals OLD}}
{{trigger evict_update}} AFTER UPDATE{{unique_columns}} ON {{table}}
{{evict_rivals $of_any_write}}
{{trigger evict_delete}} AFTER DELETE ON {{table}}
{{evict_rivals $of_this_update}}
{{/}}

-- Most tables have a rowid for their key, and no other UNIQUE index. There an update can evict only
-- the row whose key it takes, and the rekey trigger logs that and drops the note. So the DELETE trigger
-- alone has to act on it, which takes far less SQL.
-- name: note_rowid_rival
{{trigger note_update}} BEFORE UPDATE OF {{key_names}} ON {{table}}
WHEN OLD.{{rowid}} <> NEW.{{rowid}}
BEGIN
  INSERT INTO behalf_notes (table_id, row_key, mask, writer)
  SELECT {{table_id}}, {{rowid}}, {{newest_seq}}, OLD.{{rowid}} {{from_new_row}};
  {{forget_old_notes}}
END;

-- name: evict_rowid_rival
UPDATE behalf_notes SET gone = 1
  WHERE id = (SELECT max(id) FROM behalf_notes WHERE table_id = {{table_id}} AND writer = OLD.{{rowid}})
    AND row_key NOT IN (SELECT {{rowid}} FROM {{table}});

-- What the column in hand will hold. REPLACE turns a NULL into the default of a NOT NULL column
-- only after the BEFORE triggers.
-- export: intended
{{#fallback}}coalesce(NEW.{{name}}, {{stored_fallback}}){{/}}{{^fallback}}NEW.{{name}}{{/}}

-- The default, as the column's affinity will leave it.
-- name: stored_fallback
{{#numeric}}
CASE WHEN CAST({{fallback}} AS INTEGER) = {{fallback}} THEN CAST({{fallback}} AS INTEGER)
    ELSE {{converted $fallback}} END
{{/}}
{{^numeric}}
{{converted $fallback}}
{{/}}

-- export: has_intended_key
{{^keys}}
live.{{rowid}} = NEW.{{rowid}}
{{/}}
{{#keys| AND }}
live.{{name}} IS {{intended}}{{key_collation}}
{{/}}
{{#nullable_key}}
 AND (live.{{rowid}} = NEW.{{rowid}} OR NOT {{has_null_key live}})
{{/}}

-- export: will_differ
(live.{{name}} IS NOT {{intended}} COLLATE BINARY{{#untyped}} OR typeof(live.{{name}}) <> typeof({{intended}}){{/}})

-- name: noted_mask
coalesce((SELECT mask FROM behalf_notes
    WHERE table_id = {{table_id}} AND row_key = {{key NEW}} AND part = {{part}} ORDER BY id DESC LIMIT 1), 0)

-- Ignored writes leave their notes behind, so only a table's newest notes are kept. One write makes
-- far fewer notes than that.
-- name: forget_old_notes
DELETE FROM behalf_notes WHERE table_id = {{table_id}} AND id < last_insert_rowid() - {{notes_kept}};

-- export: unique_columns
{{^opaque_uniques}} OF {{#unique_inputs}}{{name}}, {{/}}rowid, oid, _rowid_{{/}}

-- name: writer
{{#updating}}{{key OLD}}{{/}}{{^updating}}NULL{{/}}

-- The intended row, under the table's column names, for an index's expressions to be read from.
-- Naming every column also makes SQLite compute NEW's generated columns in a BEFORE UPDATE trigger.
-- It computes them before an automatic rowid or a NOT NULL default is in place, so an eviction
-- through a column that is generated from one of those is missed, and left to behalf_check.
-- name: intended_row
(SELECT {{#columns|, }}{{#is_rowid}}{{intended_rowid}}{{/}}{{^is_rowid}}{{intended}}{{/}} AS {{name}}{{/}})

-- An index whose expressions read the rowid is listed twice: for a true -1, and for an automatic one.
-- name: intended_rowid
{{^automatic}}NEW.{{name}}{{/}}{{#automatic}}CASE NEW.{{name}} WHEN -1 THEN (SELECT max({{name}}) + 1 FROM {{table}}) END{{/}}

-- The rows that collide with the new row in the index in hand. Finding too many does no harm,
-- because only those that turn out to be gone are logged. The row with the write's own key is left
-- out, unless its rowid is -1: a rowid that SQLite has yet to choose also reads -1 here.
-- export: rivals(self)
FROM {{live_table}} WHERE {{#terms| AND }}{{collides}}{{/}}{{#where}} AND ({{where}}){{/}}
    AND (({{same_key live $self}}) IS NOT 1{{#rowid}}{{^updating}} OR live.{{rowid}} = -1{{/}}{{/}})

-- name: collides
{{#expression}}
({{expression}}){{collation}} = (SELECT {{expression}} FROM {{intended_row}})
{{/}}
{{^expression}}
live.{{name}} = {{intended}}{{collation}}
{{/}}

-- name: note_rivals(self)
WHEN {{#uniques| OR }}
  EXISTS (SELECT 1 {{rivals $self}}){{/}}
BEGIN
{{#uniques}}
  INSERT INTO behalf_notes (table_id, row_key, mask, writer{{#keys}}, v{{key_number}}{{/}})
  SELECT {{table_id}}, {{key live}}, {{newest_seq}}, {{writer}}{{#keys}}, live.{{name}}{{/}}
  {{rivals $self}};
{{/}}
  {{forget_old_notes}}
END;

-- With recursive_triggers on, the DELETE trigger notes each row that a REPLACE removes. It cannot
-- tell which write removed the row, so the note names no writer.
-- name: note_replaced_row
INSERT INTO behalf_notes (table_id, row_key, mask{{#keys}}, v{{key_number}}{{/}})
  SELECT {{table_id}}, {{key OLD}}, {{newest_seq}}{{#keys}}, OLD.{{name}}{{/}} WHERE changes() > 0;

-- These three choose the notes that an AFTER trigger acts on, by the notes' `writer`.
-- name: of_an_insert
writer IS NULL

-- name: of_this_update
writer = {{key OLD}}

-- A row that has left its key for another is gone from there, but was not evicted.
-- name: of_any_write
({{of_an_insert}} AND row_key <> {{key OLD}} OR {{of_this_update}})

-- name: rival_notes(whose)
behalf_notes WHERE {{is_rival_note $whose}}

-- name: is_rival_note(whose)
table_id = {{table_id}} AND part IS NULL AND {{whose}}

-- name: rival_is_gone
NOT EXISTS (SELECT 1 FROM {{live_table}}
    WHERE behalf_notes.row_key = {{key live}} COLLATE BINARY{{^keys}}
      AND live.{{rowid}} = behalf_notes.row_key{{/}}{{#keys}}
      AND live.{{name}} IS behalf_notes.v{{key_number}}{{key_collation}}{{/}})

-- A rival that is marked as gone is logged by behalf_notes_gone, in notes.sql.
--
-- Writes can nest: another write's trigger or cascade may have caused this one, and that outer
-- write may have yet to evict its own rivals. So the newest notes of rivals that are still there
-- are kept.
-- name: evict_rivals(whose)
WHEN EXISTS (SELECT 1 FROM {{rival_notes $whose}})
BEGIN
  UPDATE behalf_notes SET gone = 1 WHERE {{is_rival_note $whose}} AND {{rival_is_gone}};
{{#erase_deleted}}
  {{erase_if_deleted $keys_of_rivals}}
{{/}}
  DELETE FROM {{rival_notes $whose}} AND (gone OR unix_ms <> {{now}}
    OR id <= (SELECT max(id) FROM behalf_notes) - {{notes_awaited}});
END;

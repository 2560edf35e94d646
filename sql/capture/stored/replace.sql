-- The triggers that see what a REPLACE is about to destroy. They leave notes (behalf_notes).
--
-- A row that is replaced under its own key needs none, since history knows it, except for its masked
-- cells. But a write can also evict rivals: rows that collide with it in another UNIQUE index.
--
-- An eviction can cascade to the very row that is being updated. SQLite then drops the update, and
-- that row's DELETE trigger is the only one to fire; hence evict_delete.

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
{{#for_update}}
{{trigger note_update}} BEFORE UPDATE{{unique_columns}} ON {{table}}
{{note_rivals OLD}}
{{trigger evict_update}} AFTER UPDATE{{unique_columns}} ON {{table}}
{{evict_rivals $of_any_write}}
{{trigger evict_delete}} AFTER DELETE ON {{table}}
{{evict_rivals $of_this_update}}
{{/}}

-- What the present column will hold. REPLACE turns a NULL into the default of a NOT NULL column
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

-- Ignored writes leave their notes behind. One write leaves far fewer than are kept.
-- name: forget_old_notes
DELETE FROM behalf_notes WHERE table_id = {{table_id}} AND id < last_insert_rowid() - {{notes_kept}};

-- name: unique_columns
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

-- The rows that collide in the present index. Too many is no harm: each is confirmed afterwards.
-- The row itself is no rival, but an automatic rowid reads -1 here, and a real row can have that.
-- name: rivals(self)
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
  INSERT INTO behalf_notes (table_id, row_key, writer{{#keys}}, v{{key_number}}{{/}})
  SELECT {{table_id}}, {{key live}}, {{writer}}{{#keys}}, live.{{name}}{{/}}
  {{rivals $self}};
{{/}}
  {{forget_old_notes}}
END;

-- A DELETE trigger cannot tell whose rival its row was, so its notes are for any write to confirm.
-- name: note_replaced_row
INSERT INTO behalf_notes (table_id, row_key{{#keys}}, v{{key_number}}{{/}})
  SELECT {{table_id}}, {{key OLD}}{{#keys}}, OLD.{{name}}{{/}} WHERE changes() > 0;

-- Whose notes a trigger confirms.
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

-- A rival that is marked as gone is logged by behalf_notes_gone, in sql/schema/replace.sql.
--
-- A rival that is still there may be that of a write further out, whose trigger or cascade made this
-- one. So the newest of those notes stay.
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

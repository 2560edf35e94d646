-- The triggers that see what a REPLACE is about to destroy. They leave notes (behalf_notes).
--
-- A row that is replaced under its own key needs none, since history knows it, except for its masked
-- cells. But a write can also evict rivals: rows that collide with it in another UNIQUE index.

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
{{#has_uniques}}
{{trigger note_insert}} BEFORE INSERT ON {{table}}
{{note_rivals NEW}}
{{trigger evict_insert}} AFTER INSERT ON {{table}}
{{evict_rivals}}
{{#for_update}}
{{trigger note_update}} BEFORE UPDATE{{unique_columns}} ON {{table}}
{{note_rivals OLD}}
{{trigger evict_update}} AFTER UPDATE{{unique_columns}} ON {{table}}
{{evict_rivals}}
{{/}}
{{/}}

-- What the present column will hold. REPLACE turns a NULL into the default of a NOT NULL column
-- only after the BEFORE triggers.
-- name: intended
{{#fallback}}coalesce(NEW.{{name}}, {{fallback}}){{/}}{{^fallback}}NEW.{{name}}{{/}}

-- name: has_intended_key
{{^keys}}live.{{rowid}} = NEW.{{rowid}}{{/}}{{#keys| AND }}live.{{name}} = {{intended}}{{key_collation}}{{/}}

-- name: will_differ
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
-- name: intended_row
(SELECT {{#columns|, }}{{intended}} AS {{name}}{{/}})

-- The rows that collide in the present index. Too many is no harm: each is confirmed afterwards.
-- The row itself is no rival, but an automatic rowid reads -1 here, and a real row can have that.
-- name: rivals(self)
FROM {{live_table}} WHERE {{#terms| AND }}{{#expression}}({{expression}}){{collation}} = (SELECT {{expression}} FROM {{intended_row}}){{/}}{{^expression}}live.{{name}} = {{intended}}{{collation}}{{/}}{{/}}{{#where}} AND ({{where}}){{/}}
    AND (({{same_key live $self}}) IS NOT 1{{#rowid}} OR live.{{rowid}} = -1{{/}})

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

-- name: own_notes
behalf_notes WHERE table_id = {{table_id}} AND part IS NULL AND writer IS {{writer}}

-- A rival that is gone from the table, and not from history, was evicted.
-- name: evict_rivals
WHEN EXISTS (SELECT 1 FROM {{own_notes}})
BEGIN
  INSERT INTO behalf_log (table_id, row_key, op)
  SELECT {{table_id}}, note.row_key, {{DELETE}}
  FROM (SELECT * FROM {{own_notes}} AND unix_ms = {{now}} GROUP BY row_key) AS note
  WHERE {{is_alive $table_id note.row_key}} AND NOT EXISTS (SELECT 1 FROM {{live_table}}
    WHERE {{^keys}}live.{{rowid}} = note.row_key AND {{/}}{{#keys}}live.{{name}} IS note.v{{key_number}}{{key_collation}} AND {{/}}note.row_key = {{key live}} COLLATE BINARY);
  DELETE FROM {{own_notes}};
END;

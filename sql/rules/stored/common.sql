-- Phrases that the rules share. They also have all those of sql/capture/stored/row.sql.

-- name: rule_trigger(job)
CREATE TRIGGER {{schema}}.behalf_rule_{{rule_id}}_{{job}}

-- See sql/capture/stored/witness.sql.
-- name: rule_witness
{{rule_trigger $witness_job}} {{witness_definition}};

-- name: rule_index
{{#indexed}}
CREATE {{#unique_index}}UNIQUE {{/}}INDEX {{schema}}.behalf_rule_{{rule_id}}_index{{^keeps_index_name}}_{{witness_job}}{{/}}
  ON {{table}} ({{#index_columns|, }}{{name}}{{#link_collation}}{{link_collation}}{{/}}{{/}});
{{/}}

-- UPDATE OF goes by the name that a statement uses.
-- name: rowid_names
{{#guards_rowid}}, rowid, oid, _rowid_{{/}}

-- Finds the row that was just written, in an UPDATE of the table, where it can have no alias.
-- name: is_written_row
{{#rowid}}{{rowid}} = NEW.{{rowid}}{{/}}{{^rowid}}{{#keys| AND }}{{name}} = NEW.{{name}}{{key_collation}}{{/}}{{/}}

-- A REPLACE overwrites a row behind the back of every UPDATE trigger. A BEFORE INSERT trigger can
-- see that row, but cannot tell a REPLACE from an upsert or an insert that will be ignored. So it
-- leaves a note, and only an AFTER INSERT trigger, which fires if the insert really happened, acts.
--
-- The row is the one with the same key, or else with the same values in a plain UNIQUE index. A note
-- is signed with those values, and each insert first clears the notes that it could take for its own.
-- An automatic rowid is not known yet, so that insert clears those of all the rowids that it can get.
-- name: note_displaced(note_columns, note_values, concern)
{{rule_trigger note}} BEFORE INSERT ON {{table}}
BEGIN
  DELETE FROM behalf_notes WHERE table_id = -{{rule_id}} AND (writer IN ({{#identities|, }}{{signature}}{{/}})
    OR id < (SELECT max(id) FROM behalf_notes) - {{notes_kept}}{{#rowid}}{{^rowid_apart}}
    OR NEW.{{rowid}} = -1 AND row_key > coalesce((SELECT max({{rowid}}) FROM {{table}}), 0){{/}}{{/}});
{{#identities}}
  INSERT INTO behalf_notes (table_id, row_key, writer, {{note_columns}})
  SELECT -{{rule_id}}, {{key live}}, {{signature}}, {{note_values}}
  FROM {{live_table}} WHERE {{#terms| AND }}live.{{name}} = {{intended}}{{collation}}{{/}}
    AND ({{concern}}){{^is_key}}
    AND NOT EXISTS (SELECT 1 FROM {{live_table}} WHERE {{has_intended_key}}){{/}};
{{/}}
END;

-- The same where the note says only which `fault` the row would suffer, and NULL is none.
-- name: note_fault(fault)
{{note_displaced v1 $named_fault behalf_fault}}

-- name: named_fault
{{fault}} AS behalf_fault

-- name: signature
'{{identity}},' || {{#terms| || ',' || }}quote({{intended}}){{/}}

-- name: own_note
behalf_notes WHERE table_id = -{{rule_id}} AND writer IN ({{#identities|, }}{{signature}}{{/}})

-- name: displaced(field)
(SELECT {{field}} FROM {{own_note}} ORDER BY id)

-- name: after_displacing
{{rule_trigger replace}} AFTER INSERT ON {{table}}
WHEN EXISTS (SELECT 1 FROM {{own_note}})

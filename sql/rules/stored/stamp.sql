-- behalf_stamp: a new row takes a field of the scope, for good. An empty string counts as none.

-- An ORM that did not read the stamp back saves the row with NULL in it, so a save that clears the
-- stamp is put right. The guard comes first, and so fires after that; it refuses what is left.
-- name: stamp_triggers
{{rule_witness}}
{{#stamp}}
{{rule_trigger guard}} AFTER UPDATE OF {{name}} ON {{table}}
WHEN {{has_stamp OLD}} AND {{differs OLD NEW}} AND {{outside_undo}}
BEGIN
  SELECT {{refuse_restamp}} FROM {{live_table}} WHERE {{is_new_row}} AND {{differs OLD live}};
END;
{{#has_others}}
{{rule_trigger save}} AFTER UPDATE OF {{#others|, }}{{name}}{{/}} ON {{table}}
WHEN {{has_stamp OLD}} AND NOT {{has_stamp NEW}} AND {{outside_undo}}
BEGIN
  {{vouch_for_old}}
  UPDATE {{table}} SET {{name}} = OLD.{{name}} WHERE {{is_written_row}};
  {{drop_vouchers}}
END;
{{/}}
{{note_displaced v1 live.$name $would_restamp}}
{{rule_trigger insert}} AFTER INSERT ON {{table}}
WHEN (NOT {{has_stamp NEW}} OR EXISTS (SELECT 1 FROM {{own_note}})) AND {{outside_undo}}
BEGIN
  SELECT {{refuse_restamp}} WHERE {{has_stamp NEW}};
  UPDATE {{table}} SET {{name}} = {{new_stamp}} WHERE {{is_written_row}} AND NOT {{has_stamp $table}}
    AND {{name}} IS NOT {{new_stamp}};
  SELECT RAISE(ABORT, 'behalf: a constraint of "{{table_in_text}}" does not let "{{name_in_text}}" be stamped; give it a value')
  FROM {{live_table}} WHERE {{is_new_row}} AND NOT {{has_stamp live}} AND live.{{name}} IS NOT {{new_stamp}};
  DELETE FROM {{own_note}};
END;
{{/}}

-- An undo puts a row back as it was, with its stamp or without one.
-- name: outside_undo
NOT instr({{current_scope_line}}, '{{tab}}iundo')

-- name: has_stamp(row)
coalesce({{row}}.{{name}} <> '', 0)

-- name: would_restamp
{{has_stamp live}} AND {{will_differ}}

-- name: new_stamp
coalesce({{displaced v1}}, (SELECT {{field}} FROM behalf_scope){{#inherits}},
      (SELECT nullif(parent.{{name}}, '') FROM {{parent_of NEW}}){{/}}{{#required}}, ''{{/}})

-- name: refuse_restamp
RAISE(ABORT, 'behalf: the stamp in "{{name_in_text}}" of "{{table_in_text}}" cannot be changed; leave it as it is')

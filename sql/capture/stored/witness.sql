-- A witness is a trigger that never fires, and shows what ALTER TABLE has renamed. It spells each
-- column twice: as a string, which SQLite leaves alone, and as a name, which SQLite rewrites. And it
-- moves with its table. A tracked table has one, behalf_<id>_names, and so has each rule.

-- SQLite lets UPDATE OF name a column that does not exist, and compiles the trigger into nothing.
-- export: witness_head
AFTER UPDATE OF behalf_never ON {{table}}
BEGIN
  SELECT 'behalf follows renames';

-- export: witness_line
SELECT '{{name_in_text}}', NEW.{{name}};

-- name: restated_witness
CREATE TRIGGER {{schema}}.{{witness}} {{witness_head}}
{{#named_columns}}
  {{witness_line}}
{{/}}
END

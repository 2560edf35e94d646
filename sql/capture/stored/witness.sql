-- A witness is a trigger that never fires, and shows what ALTER TABLE has renamed. It spells each
-- column twice: as a string, which SQLite leaves alone, and as a name, which SQLite rewrites. And it
-- moves with its table. A tracked table has one, behalf_<id>_names, and so has each rule.

-- SQLite lets UPDATE OF name a column that does not exist, and compiles the trigger into nothing.
-- export: witness_definition
AFTER UPDATE OF behalf_never ON {{table}}
BEGIN
  SELECT 'behalf follows renames' IN ({{#named_columns|, }}'{{name_in_text}}', NEW.{{name}}{{/}});
END

-- name: restated_witness
CREATE TRIGGER {{schema}}.{{witness}} {{witness_definition}}

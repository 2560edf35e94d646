-- A witness is a trigger that does nothing, and shows what ALTER TABLE has renamed. It spells each
-- column twice: as a string, which SQLite leaves alone, and as a name, which SQLite rewrites. And it
-- moves with its table. A tracked table has one, and so has each rule.

-- SQLite refuses to drop a column that a trigger or an index reads, and its error quotes the name of the
-- oldest of them. So a witness is a table's first trigger, and its name ends in the remedy, as do the
-- names of our indexes.
-- export: witness_job
call_behalf_suspend_first

-- SQLite lets UPDATE OF name a column that does not exist, and compiles the trigger into nothing.
-- export: witness_definition
AFTER UPDATE OF behalf_never ON {{table}}
BEGIN
  SELECT 'behalf follows renames' IN ({{#named_columns|, }}'{{name_in_text}}', NEW.{{name}}{{/}});
END

-- name: restated_witness
CREATE TRIGGER {{schema}}.{{witness_stem}}_{{witness_job}} {{witness_definition}}

-- The statement that replaces a witness while its table is suspended, from a row of sqlite_master.
-- SQLite renames the columns of UPDATE OF too, but lets them be dropped. The prefix keeps each string
-- from being taken for the column.
-- export: suspended_witness
printf('CREATE TRIGGER "%w".%s_suspended AFTER UPDATE OF %s ON "%w" WHEN 0 BEGIN SELECT ''behalf follows renames''; END;',
  {{schema_text}}, {{stem_of_name}}, (SELECT group_concat(printf('%Q,"%w"', 'was ' || c.name, c.name))
    FROM pragma_table_info(tbl_name, {{schema_text}}) AS c), tbl_name)

-- An object's name without its ending, such as behalf_rule_12. No ending has a digit.
-- name: stem_of_name
rtrim(name, 'abcdefghijklmnopqrstuvwxyz_')

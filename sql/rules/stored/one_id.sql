-- behalf_one_id: an id names one row for life. A row with NULL in its id is exempt, since = is used.

-- name: one_id_triggers
{{rule_witness}}
{{rule_trigger id}} BEFORE UPDATE OF {{#ids|, }}{{name}}{{/}}{{rowid_names}} ON {{table}}
WHEN {{#ids| OR }}{{differs OLD NEW}}{{/}}
BEGIN
  SELECT RAISE(ABORT, 'behalf: a row of "{{table_in_text}}" keeps its id ({{subject_in_text}}) for life; insert a new row')
  WHERE {{#ids| AND }}OLD.{{name}} IS NOT NULL{{/}};
  SELECT RAISE(ABORT, 'behalf: another row of "{{table_in_text}}" has this id ({{subject_in_text}}); update that row')
  WHERE {{id_is_known}};
END;
{{#repeat_ignores}}
{{rule_trigger repeat}} BEFORE INSERT ON {{table}} WHEN {{id_is_known}}
BEGIN
  SELECT RAISE(IGNORE);
END;
{{/}}
{{#repeat_updates}}
-- Under the statement's OR IGNORE the collision changes nothing, and the repeat stays ignored.
{{update_in_place REPLACE}}
{{/}}
{{#replace_updates}}
-- Only under the statement's OR REPLACE does the collision change a row. Any other clause is left to decide.
{{update_in_place IGNORE}}
{{/}}
{{#terminal}}
{{rule_trigger terminal}} BEFORE UPDATE OF {{name}} ON {{table}}
WHEN {{is_terminal OLD}} AND {{intended}} IS NOT NULL AND {{differs OLD NEW}}
BEGIN
  SELECT RAISE(IGNORE);
END;
{{/}}
{{#restores}}
-- A statement that names only sticky columns means to clear them, unless one is the status.
{{rule_trigger sticky}} AFTER UPDATE OF {{#saved|, }}{{name}}{{/}} ON {{table}}
WHEN CASE{{#sticky}} WHEN {{was_cleared}} THEN 1{{/}} END
BEGIN
  {{#sticky}}{{vouch_for_old}}{{/}}
  UPDATE {{table}} SET {{#sticky|, }}{{name}} = coalesce({{name}}, {{survivor OLD}}){{/}}
    WHERE {{is_written_row}};
  {{drop_vouchers}}
END;
{{/}}

-- An automatic rowid reads -1, and is no repeat of a row that really has that.
-- name: id_is_known
EXISTS (SELECT 1 FROM {{live_table}}
  WHERE {{#ids| AND }}live.{{name}} = NEW.{{name}}{{#is_rowid}} AND NEW.{{name}} <> -1{{/}}{{/}})

-- A statement's conflict clause overrides those in its triggers, so a collision reveals it. Under OR
-- ABORT, FAIL or ROLLBACK this fails with the UNIQUE error that the statement asked for.
-- name: collide(clause)
INSERT OR {{clause}} INTO behalf_known VALUES (1);

-- name: is_terminal(row)
{{row}}.{{name}} IN ({{terminal_values}})

-- What a NULL gives way to. A status is sticky only once it is terminal.
-- name: survivor(row)
{{#is_status}}CASE WHEN {{is_terminal $row}} THEN {{row}}.{{name}} END{{/}}{{^is_status}}{{row}}.{{name}}{{/}}

-- name: was_cleared
NEW.{{name}} IS NULL AND {{survivor OLD}} IS NOT NULL

-- name: repeated_value
{{#is_sticky}}coalesce(NEW.{{name}}, {{survivor $table}}){{/}}{{^is_sticky}}NEW.{{name}}{{/}}

-- An identical repeat writes nothing, so that the app's own triggers do not fire for it. A chain of
-- ORs in place of the CASE would be too deep for a wide table.
-- name: update_in_place(default_clause)
{{rule_trigger repeat}} BEFORE INSERT ON {{table}} WHEN {{id_is_known}}
BEGIN
  INSERT INTO behalf_known SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM behalf_known);
  {{collide $default_clause}}
{{#updates_any}}
  UPDATE {{table}} SET {{#updated|, }}{{name}} = {{repeated_value}}{{/}}
  WHERE changes() > 0 AND {{#ids| AND }}{{name}} = NEW.{{name}}{{/}}
    AND CASE{{#updated}} WHEN {{name}} IS NOT {{repeated_value}} COLLATE BINARY{{#untyped}}
      OR typeof({{name}}) <> typeof({{repeated_value}}){{/}} THEN 1{{/}} END;
{{/}}
{{#replace_updates}}
  {{collide IGNORE}}
{{/}}
  SELECT RAISE(IGNORE){{#replace_updates}} WHERE changes() > 0{{/}};
END;

-- The triggers that keep history from being edited.

-- The body of a trigger that refuses. RAISE is the one refusal that the OR IGNORE or OR REPLACE of
-- the statement outside cannot override.
-- export: refuse_edit(table)
BEGIN
  SELECT {{refusal_of_edit $table}};
END;

-- export: refusal_of_edit(table)
RAISE(ABORT, 'behalf: {{table}} is history and cannot be edited; make a new change instead')

-- Keeps a table's rows as they were written. `id_column` is its only key.
-- export: append_only(table, id_column)
{{no_replace $table $id_column}}
{{no_update_or_delete $table}}

-- REPLACE fires no DELETE trigger, so it has to be stopped as an insert.
-- name: no_replace(table, id_column)
CREATE TRIGGER {{schema}}.{{table}}_no_replace BEFORE INSERT ON {{table}}
WHEN EXISTS (SELECT 1 FROM {{table}} WHERE {{id_column}} = NEW.{{id_column}})
{{refuse_edit $table}}

-- export: no_update_or_delete(table)
CREATE TRIGGER {{schema}}.{{table}}_no_update BEFORE UPDATE ON {{table}}
{{refuse_edit $table}}
{{no_delete $table}}

-- export: no_delete(table)
CREATE TRIGGER {{schema}}.{{table}}_no_delete BEFORE DELETE ON {{table}}
{{refuse_edit $table}}

-- For a table that the extension itself deletes from, though not while `condition` holds.
-- export: needed_while(table, condition)
CREATE TRIGGER {{schema}}.{{table}}_no_delete BEFORE DELETE ON {{table}} WHEN {{condition}}
BEGIN
  SELECT RAISE(ABORT, 'behalf: history needs the rows of {{table}}; to remove all history, call behalf_uninstall()');
END;

-- For a table that only the extension writes. `remedy` ends the message, and may be empty.
-- export: no_write_while(table, condition, remedy)
{{refuse_event insert}}
{{refuse_event update}}
{{refuse_event delete}}

-- name: refuse_event(event)
CREATE TRIGGER {{schema}}.{{table}}_{{event}} BEFORE {{event}} ON {{table}} WHEN {{condition}}
BEGIN
  SELECT RAISE(ABORT, 'behalf: {{table}} cannot be edited{{remedy}}');
END;

-- SQLite refuses to write a view anyway, but would not say why history cannot be edited.
-- export: read_only_view(table)
CREATE TRIGGER {{schema}}.{{table}}_no_insert INSTEAD OF INSERT ON {{table}}
{{refuse_edit $table}}
CREATE TRIGGER {{schema}}.{{table}}_no_update INSTEAD OF UPDATE ON {{table}}
{{refuse_edit $table}}
CREATE TRIGGER {{schema}}.{{table}}_no_delete INSTEAD OF DELETE ON {{table}}
{{refuse_edit $table}}

-- Keeps the rows of a table as they were written, but for what an erasure takes.
-- export: erasable(table, id_column)
{{no_replace $table $id_column}}
CREATE TRIGGER {{schema}}.{{table}}_no_update BEFORE UPDATE ON {{table}}{{#has erasures}} WHEN {{outside_erasure}}{{/}}
{{refuse_edit $table}}
{{no_delete $table}}

-- export: outside_erasure
{{#has erasures}}NOT EXISTS (SELECT 1 FROM behalf_erasing){{/}}{{^has erasures}}1{{/}}

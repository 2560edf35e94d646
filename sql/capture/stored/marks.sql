-- A mark is a trigger that does nothing, and lists the masked or the excluded columns of a table that
-- we have stopped recording: it was untracked, or set aside for a new table of its name. SQLite keeps
-- the list right through every rename, by any client, and still lets a listed column be dropped. So
-- tracking the table again, under any name, hides the same columns.

-- name: mark_trigger
CREATE TRIGGER {{schema}}.behalf_{{mark_number}}_hides_{{treatment}}
AFTER UPDATE OF {{#named_columns|, }}{{name}}{{/}} ON {{table}} WHEN 0
BEGIN
  SELECT 'behalf hides these columns if the table is tracked';
END

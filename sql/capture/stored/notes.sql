-- The tables that the triggers of replace.sql need to follow a REPLACE. That file has an example.

-- export: notes_schema
-- Notes from a BEFORE trigger to the AFTER trigger of the same write. The write may yet be ignored,
-- so a note is only a hint, and only a table's newest notes are kept. They are of these kinds:
--   a rival: a row that the write collides with; `writer` is the key of the row being updated, or
--     NULL for an insert or where it is not known; the slots hold the rival's key columns, and
--     `mask` the newest seq at the time;
--   a mask: which masked cells of `part` a REPLACE of `row_key` would change;
--   a value that a rule vouches for; see put_back.sql.
CREATE TABLE {{schema}}.behalf_notes (
  id INTEGER PRIMARY KEY,
  table_id BIGINT,
  row_key,
  part BIGINT,
  mask BIGINT,
  unix_ms BIGINT DEFAULT ({{now}}),
  writer,
  gone BIGINT,
  {{slots}}
);

CREATE INDEX {{schema}}.behalf_notes_table ON behalf_notes (table_id);

-- A rival that is gone from the table was evicted, unless its going was logged after the note or by
-- this statement. The time alone cannot tell that, because a clock can be set back.
--
-- An app's trigger can evict a row before our trigger has logged that row's insert. The delete is
-- logged even then, and it tells the insert's trigger to read the live table and not NEW.
CREATE TRIGGER {{schema}}.behalf_notes_gone AFTER UPDATE OF gone ON behalf_notes
WHEN NEW.unix_ms = {{now}} AND (
  SELECT op < 0 AND (seq > NEW.mask OR unix_ms = {{now}}) FROM behalf_log
  WHERE table_id = NEW.table_id AND row_key = NEW.row_key ORDER BY seq DESC) IS NOT 1
BEGIN
  INSERT INTO behalf_log (table_id, row_key, op) VALUES (NEW.table_id, NEW.row_key, {{DELETE}});
END;

-- One row. A REPLACE imposes its conflict clause on the triggers that it fires. So in a DELETE
-- trigger, UPDATE OR IGNORE ... SET replacing = NULL changes this row only under a REPLACE.
CREATE TABLE {{schema}}.behalf_probe (replacing BIGINT NOT NULL DEFAULT 1);

-- Whether this statement has logged that the row under that key was deleted, or left for another
-- key.
-- name: just_closed(id, key)
coalesce((SELECT op < 0 AND unix_ms = {{now}} FROM behalf_log
    WHERE table_id = {{id}} AND row_key = {{key}} ORDER BY seq DESC LIMIT 1), 0)

-- The log does not say whether a new row was given its rowid, and a proposal must know. These notes have no
-- owner, and are rolled back with the proposed writes.
-- export: note_given_key
INSERT INTO behalf_notes (table_id, part, row_key) VALUES (0, {{table_id}}, NEW.{{rowid}})

-- The table's id and the rowid of each.
-- export: keys_that_were_given
SELECT part, row_key FROM {{schema}}.behalf_notes WHERE table_id = 0

-- What an undo reads and writes for one row. The fields are those of ext/capture/describe.c,
-- and those that ext/undo/write.c adds.

-- export: cells_of_change
SELECT c.name, {{old_cell}}, {{new_cell}}, {{is_masked_cell}}
FROM {{entry_at ?1}} AS h {{join_cells}} ORDER BY {{cell_order}}

-- name: change_is_erased
SELECT 1 FROM {{entry_at ?1}} AS h {{join_cells}} AND {{is_erased_cell}}

-- The name of table ?1, if no undo may touch it.
-- export: spared_table
SELECT name FROM {{schema}}.behalf_tables WHERE id = ?1 AND NOT undo

-- name: change_author
SELECT coalesce(who, 'an unknown actor') FROM {{change_at ?1}}

-- Whether the change ?1 has another actor or cause than the change ?2, and is not the caller's. One agent works
-- for many people, so its change is the caller's only if the cause is the same too.
-- name: is_by_another
SELECT 1 FROM ({{writer_of ?1}}) AS later, ({{writer_of ?2}}) AS first
WHERE (later.actor, later.cause) IS NOT (first.actor, first.cause)
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_scope WHERE actor = later.actor AND cause IS later.cause)

-- Whether no later change has written over all that the change ?1 wrote.
-- name: change_is_still_there
SELECT 1 FROM {{schema}}.behalf_log AS head WHERE likelihood(head.seq = ?1, 1.0) AND {{change_survives head}}

-- name: later_entries_of_key
SELECT e.seq FROM {{schema}}.behalf_log AS head CROSS JOIN {{schema}}.behalf_log AS e INDEXED BY behalf_log_row
WHERE likelihood(head.seq = ?1, 1.0) AND e.table_id = head.table_id AND e.row_key = head.row_key AND e.seq > ?1

-- name: writer_of(seq)
SELECT actor, cause FROM {{schema}}.behalf_log_scopes WHERE first_seq <= {{seq}} ORDER BY first_seq DESC LIMIT 1

-- The turn that made the change ?1, if that came after the change ?2, is no undo's, and can be undone.
-- name: later_turn
SELECT turn FROM {{change_at ?1}} WHERE ?1 > ?2 AND undoes IS NULL
  AND (SELECT undo FROM {{schema}}.behalf_tables WHERE id = table_id)

-- In a damaged file an undo may claim to end beyond the log.
-- name: end_of_undos
{{#has undos}}
SELECT min((SELECT max(last_seq) FROM {{schema}}.behalf_undos), (SELECT max(seq) FROM {{schema}}.behalf_log))
{{/}}

-- name: undos_since
{{#has undos}}
SELECT kind, subject, session, first_seq, last_seq, id FROM {{schema}}.behalf_undos
WHERE last_seq >= ?1 ORDER BY last_seq DESC
{{/}}

-- name: listed_as_undone
{{#has undone}}
SELECT first_seq, last_seq FROM {{schema}}.behalf_undone WHERE undo = ?1
{{/}}

-- name: undo_of_change
{{#has undos}}
SELECT CASE WHEN first_seq <= ?1 THEN id END FROM {{schema}}.behalf_undos
WHERE last_seq >= ?1 ORDER BY last_seq LIMIT 1
{{/}}

-- The change ?1 deleted a row of table ?3. This gives a result if, after the change ?2, the row
-- under that key has other values than the deleted one had.
-- name: key_has_another_row
SELECT 1 FROM {{schema}}.behalf_cells AS gone
WHERE gone.seq = ?1 AND gone.old_value IS NOT {{last_value_of ?3 gone.row_key gone.column_name $was_recorded_by}}

-- name: was_recorded_by
{{is_recorded_cell}} AND {{change_of e.seq}} <= ?2

-- The updates and deletes after seq ?1, of rows that were there by then, each with the change before
-- it under that key. NOT IN would read the whole list for each row, to look for a NULL.
-- name: changes_to_older_rows
SELECT e.seq, e.op, t.name, e.row_key, e.table_id, t.undo,
  {{last_head_of_key e.table_id coalesce(e.old_key,e.row_key) e.seq}}
FROM {{by_range behalf_log}} AS e NOT INDEXED
CROSS JOIN {{schema}}.behalf_tables AS t ON t.id = e.table_id
WHERE likelihood(e.seq > ?1, 1.0) AND {{is_change e}} AND e.op IN ({{UPDATE}}, {{REWRITE}}, {{DELETE}})
  AND CASE WHEN (e.table_id, e.row_key) IN (
    SELECT table_id, row_key FROM {{by_range behalf_log}} WHERE likelihood(seq > ?1, 1.0) AND +op = {{INSERT}})
  THEN 0 ELSE 1 END
ORDER BY e.seq

-- The statements that made the app's own triggers on table ?1, newest first.
-- name: triggers_of_app
SELECT sql FROM {{schema}}.sqlite_master
WHERE type = 'trigger' AND tbl_name = ?1 COLLATE NOCASE AND NOT {{is_attachment}} ORDER BY rowid DESC

-- ?1 is the row's key; the values follow.
-- name: undo_update
UPDATE {{#overrides_conflicts}}OR ABORT {{/}}{{schema}}.{{table}} AS live
  SET {{#assigned|, }}{{name}} = ?{{parameter}}{{/}}
WHERE {{has_given_key}} AND {{has_other_values}}

-- name: undo_insert
INSERT {{#overrides_conflicts}}OR ABORT {{/}}INTO {{schema}}.{{table}} ({{#assigned|, }}{{name}}{{/}}{{#nullable_key}}, {{rowid}}{{/}})
VALUES ({{#assigned|, }}?{{parameter}}{{/}}{{#nullable_key}}, {{rowid_in ?1}}{{/}})

-- A key that holds NULL ends with the rowid.
-- name: rowid_in(row_key)
CASE WHEN typeof({{row_key}}) = 'text' AND {{row_key}} GLOB '[[]*{"rowid":*}]' AND json_valid({{row_key}})
  THEN json_extract({{row_key}}, '$[#-1].rowid') END

-- The rowid that the change ?1 took from a row whose key holds NULL, if it did.
-- name: rowid_before_move
SELECT {{rowid_in old_key}} FROM {{schema}}.behalf_log
WHERE seq = ?1 AND {{rowid_in old_key}} <> {{rowid_in row_key}}

-- The rowid that such a row takes when its key goes from ?1 to ?2, if that is another.
-- export: rowid_after_move
SELECT {{rowid_in ?2}} WHERE {{rowid_in ?1}} <> {{rowid_in ?2}}

-- A row whose key holds NULL needs its old rowid back. If a row with no NULL in its key has that rowid by now, this
-- gives it another, which it may have because its key does not depend on the rowid.
-- name: free_rowid
UPDATE {{schema}}.{{live_table}} SET {{rowid}} = (SELECT max({{rowid}}) + 1 FROM {{schema}}.{{table}})
WHERE live.{{rowid}} = {{rowid_in ?1}} AND NOT {{has_null_key live}}

-- name: undo_delete
DELETE FROM {{schema}}.{{table}} AS live WHERE {{has_given_key}}

-- name: row_exists
SELECT 1 FROM {{schema}}.{{live_table}} WHERE {{has_given_key}}

-- name: row_differs
{{row_exists}} AND {{has_other_values}}

-- A chain of ORs would be as deep as the table is wide, and SQLite limits that depth.
-- name: has_other_values
CASE{{#assigned}} WHEN live.{{name}} IS NOT ?{{parameter}} COLLATE BINARY
  OR typeof(live.{{name}}) <> typeof(?{{parameter}}) THEN 1{{/}} END

-- The foreign keys that start or end at table ?2. A missing "to" is the parent's primary key.
-- export: foreign_keys
SELECT t.name, fk.id, fk."table", fk."from",
  coalesce(fk."to", (SELECT name FROM pragma_table_info(fk."table", ?1) WHERE pk = fk.seq + 1)),
  fk.on_update = 'CASCADE'
FROM {{schema}}.sqlite_master AS t, pragma_foreign_key_list(t.name, ?1) AS fk
WHERE t.type = 'table' AND t.sql LIKE '%REFERENCES%' AND (t.name = ?2 OR fk."table" = ?2 COLLATE NOCASE)
  AND EXISTS (SELECT 1 FROM {{schema}}.sqlite_master
    WHERE type = 'table' AND name = fk."table" COLLATE NOCASE)
ORDER BY t.name, fk.id, fk.seq

-- The rows that refer to the row ?1 by the foreign key being described: the key and the last change
-- of each, if its table is tracked. One that referred to this key before seq ?2 is left out.
-- name: has_child
SELECT {{#other_tracked}}{{child_key}},
  {{last_head_of_key $other_id $child_key $no_limit}}{{/}}{{^other_tracked}}NULL, NULL{{/}}
FROM {{schema}}.{{live_table}} CROSS JOIN {{schema}}.{{other}} AS child
WHERE {{has_given_key}}{{#pairs}} AND live.{{to}} = child.{{from}}{{/}}{{#to_self}}
  AND NOT ({{same_key live child}}){{/}}
{{#other_tracked}}
  AND NOT ({{#pairs| AND }}+child.{{from}} IS {{last_value_of $other_id $child_key $from_text $was_before}}{{/}})
{{/}}

-- name: was_before
e.seq < ?2 AND c.until IS NULL

-- Gives a result if the row ?1 refers to a parent that is missing. Where foreign keys are off, it
-- may have been an orphan all along, so it counts only if the parent was there before seq ?2.
-- name: lacks_parent
{{row_exists}}{{#pairs}} AND live.{{from}} IS NOT NULL{{/}} AND NOT EXISTS (
  SELECT 1 FROM {{schema}}.{{other}} AS parent WHERE {{#pairs| AND }}parent.{{to}} = +live.{{from}}{{/}})
{{#spares_orphans}}{{#to_key}}
  AND (SELECT op >= 0 FROM {{schema}}.behalf_log INDEXED BY behalf_log_row WHERE table_id = {{other_id}} AND seq < ?2
    AND row_key = (SELECT {{parent_key}} FROM (SELECT {{#pairs|, }}+live.{{from}} AS {{to}}{{/}}) AS named)
    ORDER BY seq DESC LIMIT 1)
{{/}}{{/}}

-- These two are filled from the table at the other end.
-- name: key_of_child
{{key child}}

-- name: key_of_parent
(SELECT {{key given}} FROM (
  SELECT {{#keys|, }}{{converted named.$name}} AS {{name}}{{/}}{{#rowid_apart}},
    NULL AS {{rowid}}{{/}}) AS given)

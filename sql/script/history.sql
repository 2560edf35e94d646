-- The part of the script that fits a file's history to the script's triggers.
--
-- Those triggers have the table ids and the slots of the file that the script was made from. Another
-- file may have given out other numbers: it tracked the tables in another order, or has had a column
-- that was since dropped. So its tables and columns are matched by name, and its log is renumbered.

-- In behalf_had_tables and behalf_had_columns, `was` is the table's id in the file, and `former` the name
-- that history has. `name` is the name after the migration, as a witness or an option tells it. What
-- loses its name to a rename is marked as in ext/rules/renames.c.
-- name: match_history
CREATE TEMP TABLE behalf_want_tables AS SELECT * FROM main.behalf_tables WHERE 0;
CREATE TEMP TABLE behalf_want_columns AS SELECT * FROM main.behalf_columns WHERE 0;
{{#wanted_tables}}
INSERT INTO behalf_want_tables {{wanted_tables}};
INSERT INTO behalf_want_columns {{wanted_columns}};
{{/}}
CREATE INDEX temp.behalf_want_columns_name ON behalf_want_columns (table_id, name COLLATE NOCASE);
CREATE TEMP TABLE behalf_had_tables (was INTEGER PRIMARY KEY, id, former, name COLLATE NOCASE, tracked, witness, pair);
WITH moved(known, present) AS MATERIALIZED ({{moved_among $all_objects}}), told(of_table, old, new) AS ({{told_renames}})
INSERT INTO behalf_had_tables SELECT id, NULL, name, coalesce((SELECT present FROM moved WHERE known = t.name), (
    SELECT new FROM told WHERE of_table IS NULL AND t.name = old AND t.tracked AND NOT {{is_live_table old}}), name), tracked, NULL, NULL
FROM main.behalf_tables AS t;
UPDATE behalf_had_tables SET (witness, pair) = (
  SELECT sql, {{witness_pair}} FROM main.sqlite_master WHERE name GLOB 'behalf_' || was || '_*' AND {{is_witness}});
UPDATE behalf_had_tables AS t SET name = printf('%s (former%s)', name, iif(name || ' (former)' IN (SELECT name FROM behalf_had_tables), ' ' || was, ''))
WHERE name = former AND EXISTS (SELECT 1 FROM behalf_had_tables WHERE name = t.name AND was <> t.was);
UPDATE behalf_had_tables AS t SET id = coalesce((SELECT id FROM behalf_want_tables AS w WHERE t.name = w.name),
  was + iif(was IN (SELECT id FROM behalf_want_tables), max((SELECT max(was) FROM behalf_had_tables), (SELECT max(id) FROM behalf_want_tables)), 0));
{{match_columns}}
CREATE TEMP TABLE behalf_behind (id INTEGER PRIMARY KEY);
{{#cared_for}}
{{#tracked}}
INSERT INTO behalf_behind SELECT {{table_id}} WHERE {{length_of_attachments}} <> {{attachments_length}}{{^keys}}
  OR NOT EXISTS ({{sign_of_rowids $former_id}}){{/}};
{{/}}
{{/}}
INSERT OR IGNORE INTO behalf_behind SELECT table_id FROM behalf_want_columns AS w WHERE NOT {{is_matched w}};

-- name: former_id
(SELECT was FROM behalf_had_tables WHERE id = {{table_id}})

-- name: all_objects
main.sqlite_master AS object

-- name: is_live_table(table_name)
EXISTS (SELECT 1 FROM main.sqlite_master AS object WHERE type = 'table' AND object.name = {{table_name}} COLLATE NOCASE)

-- How that kind of witness spells a column's former and present name.
-- name: witness_pair
CASE WHEN name GLOB '*_suspended' THEN '''was %q'',"%w"' WHEN name GLOB '*_names' THEN '%Q, NEW."%w"' ELSE '%Q,NEW."%w"' END

-- name: is_witnessed(former, present)
instr(witness, printf(pair, {{former}}, {{present}}))

-- A table whose triggers were all in place, and as long as the script's, was being recorded. But
-- if it has no key, a dump may have renumbered its rows.
-- name: length_of_attachments
(SELECT total(length(sql)) FROM main.sqlite_master WHERE tbl_name = '{{table_in_text}}' COLLATE NOCASE AND {{is_attachment}})

-- name: read_length_of_attachments
SELECT {{length_of_attachments}}

-- A column is `matched` if the script records it as the file did. One that is not keeps its slot, unless
-- the script needs that; then the nth such column of a part takes the nth slot that is free. As in
-- ext/capture/witness.c, a name that the witness shows for two columns is given to neither.
-- name: match_columns
CREATE TEMP TABLE behalf_had_columns AS SELECT *, table_id AS was, name AS former, 0 AS matched, slot AS new_slot
FROM main.behalf_columns;
CREATE INDEX temp.behalf_had_columns_part ON behalf_had_columns (table_id, part);
WITH told(of_table, old, new) AS ({{told_renames}})
UPDATE behalf_had_columns AS c SET (table_id, name) = (SELECT id, coalesce((
    SELECT w.name FROM behalf_want_columns AS w WHERE w.table_id = t.id
      AND NOT {{is_witnessed c.name c.name}} AND {{is_witnessed c.name w.name}} AND NOT EXISTS (
        SELECT 1 FROM main.behalf_columns AS rival
        WHERE table_id = t.was AND name NOT IN (c.name, w.name) AND {{is_witnessed rival.name w.name}})), (
    SELECT new FROM told WHERE t.name = of_table AND old = c.name COLLATE NOCASE
      AND NOT EXISTS (SELECT 1 FROM behalf_want_columns WHERE table_id = t.id AND name = old COLLATE NOCASE)
      AND NOT EXISTS (SELECT 1 FROM main.behalf_columns WHERE table_id = t.was AND name = new AND until IS NULL)), c.name)
  FROM behalf_had_tables AS t WHERE t.was = c.was);
UPDATE behalf_had_columns AS c SET name = name || ' (former)' WHERE name = former AND EXISTS (
  SELECT 1 FROM behalf_had_columns WHERE table_id = c.table_id AND name = c.name COLLATE NOCASE AND former <> c.former);
UPDATE behalf_had_columns AS c SET matched = 1, name = w.name, new_slot = iif(w.part = c.part, w.slot, NULL)
FROM behalf_want_columns AS w WHERE {{is_same_column w c}} AND c.until IS NULL;
WITH RECURSIVE number(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM number WHERE n < 16)
UPDATE behalf_had_columns AS c SET new_slot = (SELECT min(n) FROM number AS last WHERE
  (SELECT count(*) FROM number WHERE n <= last.n AND n NOT IN {{wanted_slots}} AND n NOT IN {{unmatched_slots}})
  = (SELECT count(*) FROM number WHERE n <= c.slot AND n IN {{wanted_slots}} AND n IN {{unmatched_slots}}))
WHERE NOT matched AND part >= 0 AND slot > 0 AND slot IN {{wanted_slots}};

-- name: is_same_column(a, b)
{{a}}.table_id = {{b}}.table_id AND {{a}}.name = {{b}}.name COLLATE NOCASE AND {{a}}.treatment = {{b}}.treatment
  AND ({{a}}.slot = 0) = ({{b}}.slot = 0)

-- name: is_matched(wanted)
EXISTS (SELECT 1 FROM behalf_had_columns AS c WHERE matched AND {{is_same_column $wanted c}})

-- name: wanted_slots
(SELECT slot FROM behalf_want_columns WHERE table_id = c.table_id AND part = c.part)

-- name: unmatched_slots
(SELECT slot FROM behalf_had_columns WHERE table_id = c.table_id AND part = c.part AND NOT matched)

-- The columns of each table whose entries must be renumbered.
-- name: moves
SELECT * FROM behalf_had_columns WHERE part >= 0 AND was IN (
  SELECT was FROM behalf_had_columns WHERE was <> table_id OR part >= 0 AND slot IS NOT new_slot)

-- The checks that run once the file's tables and columns are matched. The log cannot be renumbered if a
-- seal has hashed its numbers, if an erasure has recorded them, or if a part that the script lacks may hold them.
-- name: history_fits
  {{refuse}} the file tracks a table that the script does not know; track it, or track and untrack it, in the file that the script is made from')
  FROM behalf_had_tables AS t WHERE tracked AND id NOT IN (SELECT id FROM behalf_want_tables) AND {{is_live_table t.name}}
    AND name NOT IN ({{#untracked_names}}{{untracked_names}}{{/}});
  {{refuse}} the script would record a column that the file hides; hide it in the file that the script is made from, and stop hiding it there if it is no secret')
  FROM behalf_want_columns AS w JOIN behalf_had_columns AS hidden ON hidden.table_id = w.table_id AND w.name = hidden.name COLLATE NOCASE
  WHERE w.treatment = 'record' AND hidden.treatment <> 'record' AND NOT {{is_matched w}}{{#once_hidden}}
    AND (w.table_id, w.name COLLATE NOCASE) NOT IN ({{once_hidden}}){{/}};
  {{refuse}} the file''s history has other numbers than the script, and cannot be renumbered; make the script from a file that has had the same set-up and migrations')
  FROM ({{moves}}) WHERE new_slot IS NULL OR EXISTS (SELECT 1 FROM behalf_had_pieces WHERE found AND NOT wanted){{#upgrades}}
    OR EXISTS (SELECT 1 FROM main.behalf_seals) OR EXISTS (SELECT 1 FROM main.behalf_erased) OR EXISTS (SELECT 1 FROM main.behalf_prunes){{/}}{{#has grants}}
    OR EXISTS (SELECT 1 FROM main.behalf_proposals){{/}};
{{#has grants}}
  {{refuse}} {{lifts_grants}}')
  FROM main.behalf_granted WHERE actor NOT IN ({{#grants}}SELECT column2 FROM ({{grants}}){{/}});
{{/}}
{{#upgrades}}
  {{refuse}} only the extension can turn erase_deleted on in a sealed file; call behalf_track')
  FROM behalf_want_tables AS w JOIN behalf_had_tables AS t ON t.id = w.id JOIN main.behalf_tables AS stored ON stored.id = was
  WHERE w.erase_deleted AND NOT stored.erase_deleted AND EXISTS (SELECT 1 FROM main.behalf_seals);
{{/}}

-- The excluded columns have no entries, so for the script's tables its list simply replaces the file's.
-- name: renumber_history
CREATE TEMP TABLE behalf_moves AS {{moves}};
CREATE INDEX temp.behalf_moves_part ON behalf_moves (was, part);
{{renumber_entries behalf_moves}}
{{#has rules}}
{{renumber_held_back}}
{{/}}
DELETE FROM main.behalf_rowids WHERE table_id IN (SELECT was FROM behalf_moves);
DELETE FROM main.behalf_notes;
DROP TABLE behalf_moves;
{{record_events 'rename_table' name $renaming $renamed_tables}}
{{record_events 'rename_column' table_name $renaming $renamed_columns}}
CREATE TEMP TABLE behalf_copy AS SELECT * FROM main.behalf_tables;
UPDATE behalf_copy AS t SET (id, name) = (SELECT id, name FROM behalf_had_tables WHERE was = t.id);
DELETE FROM main.behalf_tables;
INSERT INTO main.behalf_tables SELECT * FROM behalf_copy;
DROP TABLE behalf_copy;
CREATE TEMP TABLE behalf_copy AS SELECT * FROM main.behalf_columns;
UPDATE behalf_copy AS c SET table_id = had.table_id, slot = new_slot, name = had.name
FROM behalf_had_columns AS had WHERE (had.was, had.part, had.slot, had.since) = (c.table_id, c.part, c.slot, c.since);
DELETE FROM main.behalf_columns;
INSERT INTO main.behalf_columns SELECT * FROM behalf_copy WHERE part >= 0 OR table_id NOT IN (SELECT id FROM behalf_want_tables);
DROP TABLE behalf_copy;

-- name: renumber_held_back
CREATE TEMP TABLE behalf_copy AS SELECT * FROM main.behalf_held_back WHERE table_id IN (SELECT was FROM behalf_moves);
UPDATE behalf_copy SET table_id = (SELECT id FROM behalf_had_tables WHERE was = behalf_copy.table_id);
REPLACE INTO main.behalf_held_back SELECT * FROM behalf_copy;
DROP TABLE behalf_copy;

-- An event for each of the `rows`, in the order of their column `place`.
-- name: record_events(kind, subject, detail, rows)
{{add_event $kind $subject $detail}}, ({{rows}}) ORDER BY place;

-- name: renaming
json_object('from', former, 'to', name)

-- name: renamed_tables
SELECT former, name, {{former_ones_first name}} FROM behalf_had_tables WHERE name <> former COLLATE BINARY

-- name: renamed_columns
SELECT DISTINCT t.name AS table_name, c.former, c.name, {{former_ones_first c.name}}
  FROM behalf_had_columns AS c JOIN behalf_had_tables AS t USING (was) WHERE c.name <> c.former

-- name: former_ones_first(new_name)
({{new_name}} NOT GLOB '* (former*)') || {{new_name}} AS place

-- As in a repair, rows that are gone end under the columns that they had, and the others are then
-- logged under the new ones.
-- name: mend_history
{{#cared_for}}
{{#tracked}}
{{mend_vanished_rows $limit_of_mending $had_key}}
{{/}}
{{/}}
UPDATE main.behalf_columns AS c SET until = {{newest_seq}}
WHERE until IS NULL AND table_id IN (SELECT id FROM behalf_want_tables) AND NOT EXISTS (
  SELECT 1 FROM behalf_had_columns WHERE matched AND (table_id, part, new_slot) = (c.table_id, c.part, c.slot));
UPDATE behalf_want_columns AS w SET since = coalesce((
  SELECT since FROM behalf_had_columns AS c WHERE matched AND {{is_same_column w c}}), {{newest_seq}});
REPLACE INTO main.behalf_columns SELECT * FROM behalf_want_columns;
UPDATE main.behalf_tables SET tracked = 0;
REPLACE INTO main.behalf_tables SELECT * FROM behalf_want_tables;
{{#cared_for}}
{{#tracked}}
{{mend_erased_rows $seq_before}}
{{mend_live_rows $limit_of_mending $cells_to_tell}}
{{/}}
{{/}}
{{record_events 'untrack' name NULL $stopped_tables}}
{{record_events $kind_of_mending name NULL $mended_tables}}
{{#has rules}}
{{replace_rules}}
{{/}}
{{#grants}}
{{replace_grants}}
{{/}}

-- name: limit_of_mending
-({{table_id}} IN behalf_behind)

-- name: had_key
EXISTS (SELECT 1 FROM behalf_had_columns WHERE table_id = {{table_id}} AND slot = 0 AND until IS NULL)

-- name: seq_before
(SELECT seq FROM behalf_had)

-- History has no value to compare a new masked column with. And readers join the places of one name,
-- so a name that comes back needs a change that ends its earlier values.
-- name: cells_to_tell
SELECT part, slot FROM behalf_want_columns AS w WHERE table_id = {{table_id}} AND NOT {{is_matched w}}
    AND (treatment = 'mask' OR name COLLATE NOCASE IN (SELECT name FROM behalf_had_columns WHERE table_id = w.table_id))

-- name: stopped_tables
SELECT name, name AS place FROM behalf_had_tables WHERE tracked AND id NOT IN (SELECT id FROM behalf_want_tables)

-- name: kind_of_mending
iif(tracked, 'repair', 'track')

-- name: mended_tables
SELECT w.name, t.tracked, w.name AS place FROM behalf_want_tables AS w LEFT JOIN behalf_had_tables AS t USING (id)
  WHERE t.tracked IS NOT 1 OR id IN (
    SELECT +table_id FROM {{by_range behalf_log}} NOT INDEXED WHERE likelihood(seq > {{seq_before}}, 1.0))

-- Only the copies of status definitions are kept under a rule's id. They go by way of a negative id, so
-- that two rules can change places.
-- name: replace_rules
CREATE TEMP TABLE behalf_had_rules AS SELECT r.id, coalesce(t.name, table_name) AS table_name, kind, subject
FROM main.behalf_rules AS r LEFT JOIN behalf_had_tables AS t ON table_name = former;
DELETE FROM main.behalf_rules;
DELETE FROM main.behalf_rule_columns;
{{#rules}}
INSERT INTO main.behalf_rules {{rules}};
{{/}}
{{#rule_columns}}
INSERT INTO main.behalf_rule_columns {{rule_columns}};
{{/}}
UPDATE main.behalf_status_definitions SET rule = -rule;
UPDATE main.behalf_status_definitions SET rule = r.id FROM behalf_had_rules AS had JOIN main.behalf_rules AS r
  ON r.table_name = had.table_name AND r.kind = had.kind WHERE had.id = -rule;
DELETE FROM main.behalf_status_definitions WHERE rule < 0;
{{record_events 'drop_rule' table_name rule $dropped_rules}}
{{record_events 'add_rule' table_name rule $added_rules}}
DROP TABLE behalf_had_rules;
{{#rule_mends}}
{{definition}}
{{/}}

-- name: dropped_rules
{{rules_in behalf_had_rules}} EXCEPT {{rules_in main.behalf_rules}}

-- name: added_rules
{{rules_in main.behalf_rules}} EXCEPT {{rules_in behalf_had_rules}}

-- name: rules_in(table)
SELECT table_name, printf('%s (%s)', kind, subject) AS rule, table_name || kind || subject AS place FROM {{table}}

-- What behalf_script returns: plain SQL that gives a file this file's set-up.
--
-- Plain SQL has no IF, so every statement runs on every file, and must be right for a file that is new,
-- old or already done. The script's working tables are temporary. "Want" is what the script brings, and
-- "had" what it found in the file.

-- Creating behalf_script_lock takes the write lock before anything is read. A transaction that has
-- read first fails at once on a busy database, where it should wait.
-- name: whole_script
/* Made by behalf_script(). Run all of it after your migrations.
Before them, run the SQL that this query returns:
{{suspension}}
*/
SAVEPOINT behalf_script;
CREATE TABLE main.behalf_script_lock (unused);
DROP TABLE main.behalf_script_lock;
{{ready_tables}}
{{read_file}}
{{refuse_unless $file_fits}}
{{remake_schema}}
{{match_history}}
{{refuse_unless $history_fits}}
{{drop_attachments}}
{{renumber_history}}
{{#early_triggers}}
{{definition}};
{{/}}
{{mend_history}}
{{#late_triggers}}
{{definition}};
{{/}}
{{#attachments}}
{{#is_the_apps}}
DROP TRIGGER main.{{object_name}};
{{/}}
{{definition}};
{{/}}
{{refuse_unless $nothing_is_lost}}
{{record_set_up}}
DROP TABLE behalf_had;
DROP TABLE behalf_had_pieces;
DROP TABLE behalf_had_objects;
DROP TABLE behalf_had_tables;
DROP TABLE behalf_had_columns;
DROP TABLE behalf_want_tables;
DROP TABLE behalf_want_columns;
DROP TABLE behalf_behind;
RELEASE behalf_script;

-- A refusal rolls the transaction back. The sqlite3 shell then goes on with the next statement, so a
-- second savepoint keeps all the rest in a transaction, which the script's last statement fails to commit.
-- name: refuse_unless(checks)
CREATE TEMP VIEW behalf_verdict AS SELECT 0;
CREATE TEMP TRIGGER behalf_judge INSTEAD OF INSERT ON behalf_verdict BEGIN
{{checks}}
END;
INSERT INTO behalf_verdict VALUES (0);
SAVEPOINT behalf_judged;
DROP VIEW behalf_verdict;

-- Starts a check. The rest of its message follows, and then ') and a FROM or a WHERE.
-- name: refuse
SELECT RAISE(ROLLBACK, 'behalf script:

-- name: ready_tables
{{#ready_objects}}
{{definition}};
{{/}}
{{#ready_statuses}}
INSERT INTO main.behalf_statuses SELECT * FROM ({{ready_statuses}}) WHERE NOT EXISTS (SELECT 1 FROM main.behalf_statuses);
{{/}}

-- name: record_set_up
{{#pieces}}
{{#first_rows}}
{{first_rows}}
{{/}}
{{/}}
{{#upgrades}}
{{reread_messages_where $is_of_format_one}}
{{/}}
UPDATE main.behalf_actors SET id = {{system_id}} WHERE kind = 'system' AND id <> {{system_id}};
{{#actors}}
INSERT INTO main.behalf_actors {{actors}} ON CONFLICT DO NOTHING;
{{/}}
INSERT INTO main.behalf_meta VALUES ('format', {{format}}), ('revision', {{revision}}), ('parts', (
  SELECT group_concat(name, ', ') OVER (ORDER BY rowid {{whole_window}}) FROM behalf_had_pieces WHERE wanted OR found))
ON CONFLICT (key) DO UPDATE SET value = excluded.value;
DELETE FROM main.behalf_meta WHERE {{is_copied_setting}};
{{#settings}}
INSERT INTO main.behalf_meta {{settings}};
{{/}}

-- True of every message in a file of format 1, and of none in any other. It is a range of `seq`, so
-- that SQLite reads no message at all in the second case.
-- name: is_of_format_one
seq > (SELECT iif(format = 1, 0, {{no_limit}}) FROM behalf_had)

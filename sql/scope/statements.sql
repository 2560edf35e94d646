-- The statements of ext/scope, and those that record an event.

-- name: has_extension
SELECT 1 WHERE {{extension_scope}} IS NOT NULL

-- name: has_actors
SELECT 1 FROM main.sqlite_master WHERE name = 'behalf_actors'

-- name: create_transaction_watch
CREATE VIRTUAL TABLE IF NOT EXISTS temp.behalf_transaction USING behalf_watch

-- Creating a table in temp marks every running statement to abort when it next opens a table.
-- Creating an index marks them again, this time to be prepared anew only once they have finished.
-- name: spare_reads
CREATE TABLE IF NOT EXISTS temp.behalf_spare (unused);
CREATE INDEX IF NOT EXISTS temp.behalf_spare_reads ON behalf_spare (unused)

-- These two write nothing, but make SQLite tell the table how the transaction ends.
-- name: watch_in_main
INSERT INTO main.behalf_watch SELECT 1 WHERE 0

-- name: watch_in_temp
INSERT INTO temp.behalf_transaction SELECT 1 WHERE 0

-- ?4 says whether a name was given.
-- name: register_actor
INSERT INTO {{schema}}.behalf_actors (id, kind, name) VALUES (?1, ?2, ?3)
ON CONFLICT (id) DO UPDATE SET name = excluded.name WHERE ?4 AND name IS NOT excluded.name

-- name: set_system_id
UPDATE {{schema}}.behalf_actors SET id = ?1 WHERE kind = 'system' AND id <> ?1

-- name: record_event
{{add_event ?1 ?2 ?3}}

-- name: newest_event
SELECT max(id) FROM {{schema}}.behalf_events

-- The newest seq, unless the oldest is below ?1.
-- name: read_newest_seq
SELECT ifnull((SELECT seq FROM (SELECT seq FROM {{db}}behalf_log ORDER BY seq LIMIT 1) WHERE seq < ?1), {{newest_seq}})

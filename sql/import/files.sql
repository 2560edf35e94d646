-- The files that behalf_import has seen, its actors, and its summary.

-- name: imported_tables
SELECT '["behalf_sessions", "behalf_turns", "behalf_feed", "behalf_requests", "behalf_inherits"]'

-- For a file seen before: whether it is unchanged and asking for format ?2 would find nothing new;
-- whether the last import left it unopened; whether it was a transcript; and whether earlier readers
-- read it, in which case it may only have grown since.
-- name: known_file
SELECT size = ?3 AND modified_ns = ?4 AND coalesce(sought, ?2) IS ?2 AND NOT {{is_outdated}}, size IS NULL,
  format IS NOT NULL, {{is_outdated}} AND iif(?5, modified_ns = ?4, size <= ?3)
FROM {{schema}}.behalf_imported_files WHERE path = ?1

-- name: has_database_name
SELECT {{ends_in .db}} OR {{ends_in .db3}} OR {{ends_in .sqlite}} OR {{ends_in .sqlite3}}
  OR {{ends_in -wal}} OR {{ends_in -shm}} OR {{ends_in -journal}}

-- name: ends_in(suffix)
lower(?1) GLOB '*{{suffix}}'

-- A transcript that earlier readers read is still to be mended if this call could not read it all, or
-- sought another format. So its row then stays.
-- name: note_file
INSERT OR REPLACE INTO {{schema}}.behalf_imported_files
SELECT ?1, ?2, iif(?2 IS NULL, ?3, NULL), nullif(?4, -1), ?5, {{now_text}}, {{readers_edition}}
WHERE NOT ((?4 = -1 OR ?2 IS NULL AND ?3 IS NOT NULL) AND EXISTS (
  SELECT 1 FROM {{schema}}.behalf_imported_files WHERE path = ?1 AND format IS NOT NULL AND {{is_outdated}}))

-- name: clear_skipped
DELETE FROM {{schema}}.behalf_skipped INDEXED BY behalf_skipped_path WHERE path = ?1

-- name: note_skipped
INSERT INTO {{schema}}.behalf_skipped VALUES (?1, nullif(?2, 0), ?3)

-- name: add_missing_actor
INSERT INTO {{schema}}.behalf_actors (id, kind, name)
SELECT ?1, ?2, ?3 WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_actors WHERE id = ?1)

-- The sender's id and kind for each Author in session ?1, in the order of
-- ext/import/formats/transcript.h.
-- name: session_senders
SELECT NULL, NULL, s.cause, person.kind, s.agent, agent.kind, client.id, client.kind
FROM {{schema}}.behalf_sessions AS s
LEFT JOIN {{schema}}.behalf_actors AS person ON person.id = s.cause
LEFT JOIN {{schema}}.behalf_actors AS agent ON agent.id = s.agent
LEFT JOIN {{schema}}.behalf_actors AS client ON client.kind = 'system'
WHERE s.id = ?1

-- name: import_now
SELECT {{unix_ms_of 'now'}}

-- name: import_summary
SELECT json_patch(json_object('files', ?1, 'unchanged_files', ?2, 'skipped_files', ?3, 'sessions', ?4, 'turns', ?5,
  'messages', ?6, 'responses', ?7, 'skipped_lines', ?8), json_object('notices', nullif(?9, 0)))

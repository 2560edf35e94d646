-- What behalf_import has read, and what it could not.

-- export: imports_schema
-- A file whose size and time are unchanged is not read again. `format` is NULL if the file is not a
-- transcript, or not in the format `sought` by the caller. `size` is NULL if it was not opened.
-- `edition` is that of the readers; see sql/import/mend.sql.
CREATE TABLE {{schema}}.behalf_imported_files (
  path TEXT PRIMARY KEY,
  format TEXT,
  sought TEXT,
  size BIGINT,
  modified_ns BIGINT,
  imported_at TIMESTAMP,
  edition BIGINT
) WITHOUT ROWID;

-- `line` is NULL where the whole file was skipped.
CREATE TABLE {{schema}}.behalf_skipped (path TEXT, line BIGINT, reason TEXT);
CREATE INDEX {{schema}}.behalf_skipped_path ON behalf_skipped (path);

-- `path` is NULL for a session that is only named in another session's file. `origin` is the parent
-- that the session's own file names, or what stands for it (see Session in
-- ext/import/formats/transcript.h). `seals` is how many seals the database had when the session was
-- created. Once there are more, or the app has `continued` the session, an import only adds to the
-- session. `opening` and `revision` are the FileVersion of ext/import/formats/transcript.h. `spawner`,
-- `turn` and `tool_call` say which call started a sub-agent, and can be known before its file is read.
CREATE TABLE {{schema}}.behalf_imported_sessions (
  id TEXT PRIMARY KEY,
  path TEXT,
  origin TEXT,
  seals BIGINT,
  continued BIGINT NOT NULL DEFAULT 0,
  opening BIGINT,
  revision BIGINT,
  spawner TEXT,
  turn TEXT,
  tool_call TEXT
) WITHOUT ROWID;

-- An import lifts this trigger with the others, so only the app's turns fire it.
CREATE TRIGGER {{schema}}.behalf_turns_continue AFTER UPDATE OF number, outcome ON behalf_turns
BEGIN
  UPDATE behalf_imported_sessions SET continued = 1 WHERE id = NEW.session;
END;

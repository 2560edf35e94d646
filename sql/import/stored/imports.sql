-- What behalf_import has read, and what it could not.

-- export: imports_schema
-- A file whose size and time are still these is not read again. `format` is NULL for a file that is
-- no transcript, or none of the format `sought`. `size` is NULL for one that was not opened.
CREATE TABLE {{schema}}.behalf_imported_files (
  path TEXT PRIMARY KEY,
  format TEXT,
  sought TEXT,
  size BIGINT,
  modified_ns BIGINT,
  imported_at TIMESTAMP
) WITHOUT ROWID;

-- `line` is NULL where the whole file was skipped.
CREATE TABLE {{schema}}.behalf_skipped (path TEXT, line BIGINT, reason TEXT);
CREATE INDEX {{schema}}.behalf_skipped_path ON behalf_skipped (path);

-- `path` is NULL for a session that another's file has only named. `origin` is the parent that its
-- own file names. `seals` is how many seals the file had when the session was made. Once it has more,
-- or the app has `continued` the session, an import only adds to it. `opening` and `revision` tell an
-- older copy of its file. The last three say which call started a sub-agent, and can be known before
-- the session is.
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

-- An import lifts this too, so only the app's turns fire it.
CREATE TRIGGER {{schema}}.behalf_turns_continue AFTER UPDATE OF number, outcome ON behalf_turns
BEGIN
  UPDATE behalf_imported_sessions SET continued = 1 WHERE id = NEW.session;
END;

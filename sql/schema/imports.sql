-- What behalf_import has read, and what it could not.

-- name: imports_schema
-- A file whose size and time are still these is not read again. `format` is NULL for a file that is
-- no transcript.
CREATE TABLE {{schema}}.behalf_imported_files (
  path TEXT PRIMARY KEY,
  format TEXT,
  size BIGINT,
  modified_ns BIGINT,
  imported_at TIMESTAMP
) WITHOUT ROWID;

-- `line` is NULL where the whole file was skipped.
CREATE TABLE {{schema}}.behalf_skipped (path TEXT, line BIGINT, reason TEXT);
CREATE INDEX {{schema}}.behalf_skipped_path ON behalf_skipped (path);

-- `path` is NULL for a session that another's file has only named. `origin` is the parent that its
-- own file names. `seals` is how many seals the file had when the session was made; once it has more,
-- an import only adds to the session. The last three say which call started a sub-agent, and can be
-- known before the session is.
CREATE TABLE {{schema}}.behalf_imported_sessions (
  id TEXT PRIMARY KEY,
  path TEXT,
  origin TEXT,
  seals BIGINT,
  spawner TEXT,
  turn TEXT,
  tool_call TEXT
) WITHOUT ROWID;

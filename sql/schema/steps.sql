-- The steps of the migrations, which ext/schema/upgrade.c runs in order. A step names no other
-- template, so that it does the same in every later release. It leaves triggers and views to
-- revise_objects() there. behalf_script runs every step on files of any age, so each statement must be
-- harmless to repeat, or else be an ADD COLUMN.

-- To format 2: the file says which revision its triggers and views have.
-- name: step_1
INSERT OR REPLACE INTO {{schema}}.behalf_meta VALUES ('revision', 1);

-- To format 2: who made each session, and who started and settled each turn. For the rows that are
-- there already, that is unknown.
-- name: step_2
ALTER TABLE {{schema}}.behalf_sessions ADD COLUMN created_by TEXT;
ALTER TABLE {{schema}}.behalf_sessions ADD COLUMN created_for TEXT;
ALTER TABLE {{schema}}.behalf_deleted_sessions ADD COLUMN created_by TEXT;
ALTER TABLE {{schema}}.behalf_deleted_sessions ADD COLUMN created_for TEXT;
ALTER TABLE {{schema}}.behalf_turns ADD COLUMN started_by TEXT;
ALTER TABLE {{schema}}.behalf_turns ADD COLUMN started_for TEXT;
ALTER TABLE {{schema}}.behalf_turns ADD COLUMN settled_by TEXT;
ALTER TABLE {{schema}}.behalf_turns ADD COLUMN settled_for TEXT;

-- To format 2: the file shows when a dump has renumbered the rows of a table with no key.
-- name: step_3
CREATE TABLE IF NOT EXISTS {{schema}}.behalf_rowids (table_id BIGINT UNIQUE);

-- To format 2: a session's head says whether its tip was rewound, and where its open calls begin. One
-- trigger now settles a turn, and one converts times.
-- name: step_4
ALTER TABLE {{schema}}.behalf_heads ADD COLUMN rewound BIGINT NOT NULL DEFAULT 1;
ALTER TABLE {{schema}}.behalf_heads ADD COLUMN open_from BIGINT DEFAULT 1;
DROP TRIGGER IF EXISTS {{schema}}.behalf_turns_hold;
CREATE TABLE IF NOT EXISTS {{schema}}.behalf_last_time (given, own TEXT);

-- To format 2: a REPLACE stores only the cells that changed, and one procedure stores a scope.
-- name: step_5
CREATE TABLE IF NOT EXISTS {{schema}}.behalf_staged (part INTEGER PRIMARY KEY, row_key, op BIGINT DEFAULT 1, mask BIGINT,
  old_key, v1, v2, v3, v4, v5, v6, v7, v8, v9, v10, v11, v12, v13, v14, v15, v16);
ALTER TABLE {{schema}}.behalf_staged ADD COLUMN toil;
DROP VIEW IF EXISTS {{schema}}.behalf_split_scope;

-- To format 2: a table can be kept from every undo.
-- name: step_6
ALTER TABLE {{schema}}.behalf_tables ADD COLUMN undo BIGINT DEFAULT 1;

-- To format 2: a column can be streamed.
-- name: step_7
ALTER TABLE {{schema}}.behalf_columns ADD COLUMN streamed BIGINT;

-- To format 2: a scope can name a tool call. behalf_acting holds no data, so it may have been dropped.
-- name: step_8
CREATE TABLE IF NOT EXISTS {{schema}}.behalf_acting (id INTEGER PRIMARY KEY, actor TEXT, cause TEXT DEFAULT '',
  session TEXT, turn TEXT, origin TEXT, intent TEXT, line TEXT,
  open BIGINT NOT NULL DEFAULT 1 REFERENCES behalf_nothing DEFERRABLE INITIALLY DEFERRED);
ALTER TABLE {{schema}}.behalf_acting ADD COLUMN tool_call TEXT;
ALTER TABLE {{schema}}.behalf_log_scopes ADD COLUMN tool_call TEXT;
ALTER TABLE {{schema}}.behalf_events ADD COLUMN tool_call TEXT;
ALTER TABLE {{schema}}.behalf_held_back ADD COLUMN tool_call TEXT;
ALTER TABLE {{schema}}.behalf_status_events ADD COLUMN tool_call TEXT;

-- To format 2: an imported file says which edition of the readers read it.
-- name: step_9
ALTER TABLE {{schema}}.behalf_imported_files ADD COLUMN edition BIGINT;

-- To format 2: a request says how many of its cache writes were for an hour, which cost more.
-- name: step_10
ALTER TABLE {{schema}}.behalf_requests ADD COLUMN cache_write_1h_tokens BIGINT;

-- The optional tables. They are made from the public functions alone, as an app would make its own.

-- name: create_statuses
CREATE TABLE {{schema}}.behalf_statuses (
  name TEXT NOT NULL PRIMARY KEY,
  label TEXT,
  color TEXT,
  position BIGINT,
  protected BIGINT NOT NULL DEFAULT 0
);
INSERT INTO {{schema}}.behalf_statuses VALUES
  ('pending', 'Pending', '#6b7280', 1, 1),
  ('ready', 'Ready', '#2563eb', 2, 0),
  ('running', 'Running', '#d97706', 3, 0),
  ('done', 'Done', '#16a34a', 4, 1);
SELECT behalf_define_statuses({{schema_text}} || '.behalf_statuses');

-- `assignee` is no content, so that a worker can claim a task and move it in one statement.
-- name: create_tasks
CREATE TABLE {{schema}}.behalf_tasks (
  id TEXT NOT NULL PRIMARY KEY DEFAULT ({{new_id}}),
  title TEXT,
  body TEXT,
  status TEXT NOT NULL DEFAULT 'pending',
  assignee TEXT,
  tenant TEXT,
  session TEXT,
  parent TEXT,
  created_at TIMESTAMP NOT NULL DEFAULT ({{now_text}})
);
CREATE INDEX {{schema}}.behalf_tasks_session ON behalf_tasks (session, tenant);
SELECT behalf_keep({{schema_text}} || '.behalf_tasks', 'status', 'title, body',
  '{"statuses":"behalf_statuses"}');
SELECT behalf_stamp({{schema_text}} || '.behalf_tasks', 'session', 'session', '{"inherit":"parent"}');

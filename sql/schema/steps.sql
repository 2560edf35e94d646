-- The steps of the migrations, which ext/schema/upgrade.c runs in order. A step names no other
-- template, so that it does the same in every later release. It leaves triggers and views to
-- ext/schema/revision.c.

-- To format 2: the file says which revision its triggers and views have.
-- name: step_1
INSERT OR REPLACE INTO {{schema}}.behalf_meta VALUES ('revision', 1);

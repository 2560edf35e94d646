-- An event has the names of its time. So whatever looks for the events of a table or a column must
-- first learn what it was called then, and from when until when.

-- The table `held`: each name that something has had, found by replaying the renames backwards.
-- `present` selects an id of the caller's choosing, a table's present name, and a column's or NULL.
-- A row of `held` is true of the events after `since` and before `until`.
--
-- Say table a was renamed to b by event 4, and another table to a by event 9. The first then held b
-- after event 4, and a before it. The second held a after event 9, so no earlier event of a is its own.
-- export: with_names_held(present)
WITH RECURSIVE renaming AS MATERIALIZED (
  SELECT id, kind = 'rename_table' AS of_table, subject,
    {{rename_side e from}} AS old_name, {{rename_side e to}} AS new_name
  FROM {{schema}}.behalf_events AS e WHERE kind IN ('rename_table', 'rename_column')
), walk(holder, table_name, column_name, until) AS (
  SELECT *, {{no_limit}} FROM ({{present}})
  UNION ALL
  SELECT holder, iif(of_table, old_name, table_name), iif(of_table, column_name, old_name), id
  FROM walk CROSS JOIN renaming
  WHERE id = {{last_renaming}} AND new_name = iif(of_table, table_name, column_name) COLLATE NOCASE
), held AS MATERIALIZED (SELECT *, coalesce({{last_renaming}}, 0) AS since FROM walk)

-- The newest rename that gave or took one of the names of a row of `walk`.
-- name: last_renaming
(SELECT max(r.id) FROM renaming AS r WHERE +r.id < until AND CASE WHEN r.of_table
    THEN table_name COLLATE NOCASE IN (r.old_name, r.new_name)
    ELSE table_name = r.subject COLLATE NOCASE AND column_name COLLATE NOCASE IN (r.old_name, r.new_name) END)

-- Whether the event `e` is about a table of `held`.
-- export: is_about_held
EXISTS (SELECT 1 FROM held WHERE e.subject = table_name COLLATE NOCASE AND +e.id > since AND +e.id < until)

-- export: rename_side(event, side)
CASE WHEN json_valid({{event}}.detail) THEN json_extract({{event}}.detail, '$.{{side}}') END

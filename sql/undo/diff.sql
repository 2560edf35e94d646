-- behalf_diff.

-- name: diff_columns
table_name TEXT COLLATE NOCASE, row_key, op TEXT, column_name TEXT COLLATE NOCASE, old_value, new_value,
first_seq BIGINT, last_seq BIGINT, who TEXT, overwritten BIGINT

-- ?1 is a JSON object with a member for each change: its seq, and the number of its row. ?2 is a JSON array of the
-- columns that count, or NULL for all. History has no value for a `hidden` cell, so that is taken to differ.
-- name: diff_of_changes
WITH change AS MATERIALIZED (
  SELECT listed.value AS number, h.seq, h.table_id, h.row_key,
    first_value(h.op) OVER of_row = {{INSERT}} AS is_new, last_value(h.op) OVER of_row = {{DELETE}} AS is_gone,
    last_value(h.row_key) OVER of_row AS last_key
  FROM {{by_range json_each}}(?1) AS listed
  CROSS JOIN {{schema}}.behalf_log AS h ON likelihood(h.seq BETWEEN listed.key + 0 AND listed.key + 0, 1.0)
  WINDOW of_row AS (PARTITION BY listed.value ORDER BY h.seq {{whole_window}})
), written AS MATERIALIZED (
  SELECT h.*, e.seq AS entry, c.name, {{cell_order}}, {{old_cell}} AS old_value, {{new_cell}} AS new_value,
    {{is_masked_cell}} OR {{is_erased_cell}} AS hidden
  FROM change AS h {{join_cells}} AND NOT (is_new AND is_gone)
    AND (?2 IS NULL OR +c.name IN (SELECT value FROM json_each(?2)))
), cell AS MATERIALIZED (
  SELECT *, first_value(old_value) OVER of_cell AS first_old, min(seq) OVER of_cell AS first_seq,
    max(seq) OVER of_cell AS last_seq, max(hidden) OVER of_cell AS ever_hidden
  FROM written WINDOW of_cell AS (PARTITION BY number, name ORDER BY seq {{whole_window}})
)
SELECT (SELECT name FROM {{schema}}.behalf_tables WHERE id = c.table_id), last_key,
  CASE WHEN is_new THEN 'insert' WHEN is_gone THEN 'delete' ELSE 'update' END,
  name, iif(is_new, NULL, first_old), new_value, first_seq, last_seq, (SELECT who FROM {{change_at c.last_seq}}),
  (SELECT NOT {{cell_survives}} FROM (SELECT c.table_id AS table_id, c.row_key AS row_key, c.entry AS seq) AS e)
FROM cell AS c
WHERE seq = last_seq
  AND (is_new OR is_gone OR ever_hidden OR first_old IS NOT new_value OR typeof(first_old) <> typeof(new_value))
ORDER BY number, {{cell_order}}

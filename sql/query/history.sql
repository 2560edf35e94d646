-- behalf_history and behalf_blame.

-- name: history_columns
seq BIGINT, created_at TIMESTAMP, row_key, op TEXT, column_name TEXT COLLATE NOCASE, old_value, new_value,
{{attribution_columns}}, old_row_key, erased BIGINT

-- name: blame_columns
row_key, column_name TEXT COLLATE NOCASE, value, seq BIGINT, created_at TIMESTAMP, {{attribution_columns}}

-- name: attribution_columns
actor TEXT, cause TEXT, session TEXT, turn TEXT, origin TEXT, who TEXT, masked BIGINT

-- Reads the changes of the table `wanted`, in its order.
-- name: cells_of_wanted
SELECT c.seq, created_at, row_key, op, column_name, old_value, new_value,
  actor, cause, session, turn, origin, who, masked, old_row_key, erased
FROM wanted CROSS JOIN {{schema}}.behalf_cells AS c ON c.seq = wanted.seq

-- name: table_history
WITH wanted AS MATERIALIZED (SELECT seq FROM {{schema}}.behalf_log WHERE table_id = ?1 ORDER BY seq LIMIT -1)
{{cells_of_wanted}}

-- All that happened under the key ?2, and to each row that came to it, back to that row's insert.
-- Where a row left for another key, the change that took it away is shown too.
-- name: row_history
WITH RECURSIVE stay(row_key, first_seq, last_seq) AS (
  SELECT ?2, 0, 9223372036854775807
  UNION
  SELECT e.old_key, (
    SELECT seq FROM {{schema}}.behalf_log
    WHERE table_id = ?1 AND row_key = e.old_key AND seq < e.seq AND +part = 0
      AND (op IN ({{INSERT}}, {{BASELINE}}) OR old_key IS NOT NULL)
    ORDER BY seq DESC LIMIT 1), e.seq - 1
  FROM {{entries_of_stay}} AND e.part = 0 AND e.old_key IS NOT NULL
), wanted AS MATERIALIZED (
  SELECT DISTINCT CASE e.op WHEN {{VACATE}} THEN (
    SELECT seq FROM {{schema}}.behalf_log WHERE seq < e.seq AND +part = 0 ORDER BY seq DESC LIMIT 1
  ) ELSE e.seq END AS seq
  FROM {{entries_of_stay}} ORDER BY 1 LIMIT -1
)
{{cells_of_wanted}}

-- name: entries_of_stay
stay CROSS JOIN {{schema}}.behalf_log AS e
  WHERE e.table_id = ?1 AND e.row_key = +stay.row_key AND e.seq BETWEEN stay.first_seq AND stay.last_seq

-- One cell: its key, name and value, whether it is masked, and the seq of its last change or 0.
-- name: blame_cell
SELECT ?1, ?2, ?3, seq, created_at, actor, cause, session, turn, origin, who, ?4
FROM {{schema}}.behalf_changes WHERE seq = ?5
UNION ALL
SELECT ?1, ?2, ?3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, ?4
WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_log WHERE seq = ?5)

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

-- ?1 is the table's id, and ?2 the key.
-- name: row_history
{{changes_of_row}}
{{cells_of_wanted}}

-- One cell: its key, name and value, whether it is masked, and the seq of its last change or 0.
-- name: blame_cell
SELECT ?1, ?2, ?3, seq, created_at, actor, cause, session, turn, origin, who, ?4
FROM {{schema}}.behalf_changes WHERE seq = ?5
UNION ALL
SELECT ?1, ?2, ?3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, ?4
WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_log WHERE seq = ?5)

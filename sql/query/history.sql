-- behalf_history and behalf_blame.

-- name: history_columns
seq BIGINT, created_at TIMESTAMP, row_key, op TEXT, column_name TEXT COLLATE NOCASE, old_value, new_value,
{{attribution_columns}}, old_row_key, erased BIGINT, tool_call TEXT, approved_by TEXT

-- name: blame_columns
row_key, column_name TEXT COLLATE NOCASE, value, seq BIGINT, created_at TIMESTAMP, {{attribution_columns}},
tool_call TEXT, approved_by TEXT

-- name: attribution_columns
actor TEXT, cause TEXT, session TEXT, turn TEXT, origin TEXT, who TEXT, masked BIGINT

-- The LIMIT has SQLite work out a change's columns once, and not for each of its cells.
-- name: history_of_changes
SELECT h.seq, created_at, h.row_key, h.op, c.name, {{old_cell}}, {{new_cell}},
  actor, cause, session, turn, origin, who, {{is_masked_cell}}, old_row_key, {{is_erased_cell}}, tool_call, approved_by
FROM ({{listed_changes ?1}} LIMIT -1) AS h {{join_cells}}
ORDER BY place, {{cell_order}}

-- One cell: its key, name and value, whether it is masked, and the seq of its last change or 0.
-- name: blame_cell
SELECT ?1, ?2, ?3, seq, created_at, actor, cause, session, turn, origin, who, ?4, tool_call, approved_by
FROM {{change_at ?5}}
UNION ALL
SELECT ?1, ?2, ?3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, ?4, NULL, NULL
WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_log WHERE seq = ?5)

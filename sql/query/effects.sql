-- behalf_effects.

-- name: effects_columns
seq BIGINT, created_at TIMESTAMP, table_name TEXT COLLATE NOCASE, row_key, op TEXT, actor TEXT, cause TEXT,
session TEXT, turn TEXT, origin TEXT, who TEXT, old_row_key, created_unix BIGINT, undoes TEXT

-- name: effects
{{target_ranges}}
SELECT c.* FROM ranges CROSS JOIN {{schema}}.behalf_log AS e CROSS JOIN {{schema}}.behalf_changes AS c
WHERE e.seq BETWEEN first_seq AND last_seq AND c.seq = e.seq

-- behalf_effects.

-- name: effects_columns
seq BIGINT, created_at TIMESTAMP, table_name TEXT COLLATE NOCASE, row_key, op TEXT, actor TEXT, cause TEXT,
session TEXT, turn TEXT, origin TEXT, who TEXT, old_row_key, created_unix BIGINT, undoes TEXT, tool_call TEXT,
approved_by TEXT

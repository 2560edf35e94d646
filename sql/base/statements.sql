-- Statements of ext/base.

-- name: savepoint
SAVEPOINT behalf

-- name: release
RELEASE behalf

-- export: json_kind
SELECT CASE WHEN json_valid(?1) THEN json_type(?1) END

-- name: json_items
SELECT type, value FROM json_each(?1)

-- The type and the value of member ?2, and the object without it.
-- name: json_take
SELECT json_type(?1, '$.' || ?2), json_extract(?1, '$.' || ?2), json_remove(?1, '$.' || ?2)

-- export: json_quote
SELECT json_quote(?1)

-- export: echo
SELECT ?1

-- export: quote_value
SELECT quote(?1)

-- export: json_key(value)
CASE typeof({{value}}) WHEN 'blob' THEN hex({{value}}) ELSE {{value}} END

-- export: json_keys
SELECT key FROM json_each(?1)

-- export: json_members
SELECT key, value, type FROM json_each(?1)

-- export: array_values
SELECT value FROM json_each(?1)

-- export: value_as_text
SELECT CAST(?1 AS TEXT)

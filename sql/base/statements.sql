-- The statements of ext/base, and small ones that hand a job to SQLite for any subject.

-- name: savepoint
SAVEPOINT behalf

-- name: release
RELEASE behalf

-- export: json_kind
SELECT CASE WHEN json_valid(?1) THEN json_type(?1) END

-- name: json_items
SELECT type, value FROM json_each(?1) ORDER BY key

-- name: json_decode
SELECT json_type(?1), json_extract(?1, '$')

-- export: json_quote
SELECT json_quote(?1)

-- export: echo
SELECT ?1

-- name: quote_value
SELECT quote(?1)

-- A row's key as a member of JSON. Before 3.42, SQLite writes infinity as Inf, which is no JSON.
-- export: json_key(value)
CASE WHEN typeof({{value}}) = 'blob' THEN hex({{value}})
  WHEN {{value}} IN (9e999, -9e999) THEN json(iif({{value}} < 0, '-', '') || '9.0e+999') ELSE {{value}} END

-- name: skipped_json
SELECT json_object('table', ?1, 'reason', ?2)

-- export: json_keys
SELECT key FROM json_each(?1)

-- export: json_members
SELECT key, value, type FROM json_each(?1)

-- export: value_as_text
SELECT CAST(?1 AS TEXT)

-- The Unix milliseconds of "now" or of a Julian day.
-- name: read_time
SELECT CAST(round(julianday(?1) * 86400000) AS INTEGER) - 210866760000000

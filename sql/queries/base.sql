-- Statements of ext/base.

-- name: savepoint
SAVEPOINT behalf

-- name: release
RELEASE behalf

-- name: json_kind
SELECT CASE WHEN json_valid(?1) THEN json_type(?1) END

-- name: json_items
SELECT type, value FROM json_each(?1)

-- The type and the value of member ?2, and the object without it.
-- name: json_take
SELECT json_type(?1, '$.' || ?2), json_extract(?1, '$.' || ?2), json_remove(?1, '$.' || ?2)

-- name: json_quote
SELECT json_quote(?1)

-- name: echo
SELECT ?1

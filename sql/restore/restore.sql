-- behalf_restore.

-- Whether the update ?1 only logged the first values of columns that the table got after the point ?2. To reverse it
-- would put NULL in place of their defaults.
-- name: fills_new_columns
SELECT 1 WHERE (SELECT intent FROM {{schema}}.behalf_log_scopes WHERE first_seq <= ?1 ORDER BY first_seq DESC) = 'upkeep'
  AND NOT EXISTS (SELECT 1 FROM {{entry_at ?1}} AS h {{join_cells}} AND (c.since < ?2 OR {{old_cell}} NOTNULL))

-- A dry run takes back the table that it made, as well as the rows.
-- name: savepoint_recreation
SAVEPOINT behalf_recreation

-- name: rollback_recreation
ROLLBACK TO behalf_recreation

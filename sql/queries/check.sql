-- behalf_check.

-- name: check_columns
problem TEXT, object TEXT, remedy TEXT

-- The problems that a query can find in our own tables. ?1 is the usual remedy.
-- name: core_problems
SELECT 'a scope was left open for "' || actor || '", so clients without the extension write in that name',
  'behalf_acting', 'DELETE FROM behalf_acting, and end each scope before its transaction commits'
FROM {{schema}}.behalf_acting
UNION ALL
SELECT 'there is no system actor', 'behalf_actors', ?1
WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_actors WHERE kind = 'system')
UNION ALL
SELECT 'its one row is missing', 'behalf_probe', ?1
WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_probe)
UNION ALL
SELECT 'entries were removed: ' || entries || ' are left of ' || newest, 'behalf_log', {{restore_backup}}
FROM (SELECT count(*) AS entries, max(seq) AS newest FROM {{schema}}.behalf_log)
WHERE entries <> newest
UNION ALL
SELECT 'the attribution of the oldest changes was removed', 'behalf_log_scopes', {{restore_backup}}
WHERE (SELECT min(seq) FROM {{schema}}.behalf_log)
  < coalesce((SELECT min(first_seq) FROM {{schema}}.behalf_log_scopes), 9223372036854775807)

-- name: restore_backup
'restore the file from a backup'

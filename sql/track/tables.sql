-- behalf_track and behalf_repair.

-- Under this key of behalf_meta, the file remembers that all its tables are meant to be tracked, but for
-- those in a JSON array.
-- export: star_key
'all but'

-- name: remember_star
INSERT INTO {{schema}}.behalf_meta VALUES ({{star_key}}, ?1) ON CONFLICT (key) DO UPDATE SET value = ?1 WHERE value IS NOT ?1

-- name: forget_star
DELETE FROM {{schema}}.behalf_meta WHERE key = {{star_key}}

-- export: skipped_by_star
SELECT value FROM {{schema}}.behalf_meta WHERE key = {{star_key}}

-- The bytes of the column's largest value in the newest 1,000 rows; NULL if those have none.
-- name: largest_value
SELECT max(bytes) FROM (SELECT length(CAST({{name}} AS BLOB)) AS bytes FROM {{schema}}.{{table}}{{#rowid}} ORDER BY {{rowid}} DESC{{/}} LIMIT 1000)

-- Patching a member with NULL leaves it out.
-- name: track_summary
SELECT json_patch(json_object('tracked', json(?1), 'skipped', json(?2), 'secrets', json(?3)),
  json_object('earlier_values_remain', json(nullif(?4, '[]')),
    'large', json(nullif(?7, '[]')), 'fast_changing', json(nullif(?8, '[]')),
    'rows', iif(?6, NULL, ?5), 'dry_run', json(iif(?6, 'true', NULL))))

-- name: repair_summary
SELECT json_patch(json_object('repaired', json(?1), 'skipped', json(?2), 'objects', ?3, 'rows', ?4),
  json_object('dropped', json(?5)))

-- behalf_track and behalf_repair.

-- Every table but SQLite's own, with the reason to skip it if there is one. SQLite knows a shadow
-- table only if its module is loaded and says so. Its own modules do; for the rest, go by the name.
-- name: all_tables
WITH virtual_table AS MATERIALIZED (SELECT name, sql FROM {{schema}}.sqlite_master WHERE type = 'table' AND rootpage = 0)
SELECT t.name, max(CASE
  WHEN t.rootpage = 0 THEN 'virtual table'
  WHEN v.name IS NOT NULL AND ({{is_known_shadow}} OR NOT {{knows_its_shadows}}) THEN 'shadow table'
  WHEN t.name GLOB '_litestream_*' THEN 'table of Litestream''s' END)
FROM {{schema}}.sqlite_master AS t
LEFT JOIN virtual_table AS v ON substr(t.name, 1, length(v.name) + 1) = v.name || '_' COLLATE NOCASE
WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite\_%' ESCAPE '\'
GROUP BY t.name ORDER BY t.name

-- name: is_known_shadow
EXISTS (SELECT 1 FROM pragma_table_list(t.name) WHERE schema = {{schema_text}} COLLATE NOCASE AND type = 'shadow')

-- name: knows_its_shadows
EXISTS (SELECT 1 FROM pragma_module_list AS m
    WHERE (m.name GLOB 'fts*' OR m.name GLOB 'rtree*') AND v.sql LIKE '%USING%' || m.name || '%')

-- The file remembers that all its tables are meant to be tracked, but for those in the JSON array ?1.
-- name: remember_star
INSERT INTO {{schema}}.behalf_meta VALUES ('all but', ?1) ON CONFLICT (key) DO UPDATE SET value = ?1 WHERE value IS NOT ?1

-- name: forget_star
DELETE FROM {{schema}}.behalf_meta WHERE key = 'all but'

-- export: skipped_by_star
SELECT value FROM {{schema}}.behalf_meta WHERE key = 'all but'

-- Patching a member with NULL leaves it out.
-- name: track_summary
SELECT json_patch(json_object('tracked', json(?1), 'skipped', json(?2), 'secrets', json(?3)),
  json_object('earlier_values_remain', json(nullif(?4, '[]')),
    'rows', iif(?6, NULL, ?5), 'dry_run', json(iif(?6, 'true', NULL))))

-- name: repair_summary
SELECT json_patch(json_object('repaired', json(?1), 'skipped', json(?2), 'objects', ?3, 'rows', ?4),
  json_object('dropped', json(?5)))

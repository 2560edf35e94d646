-- behalf_track and behalf_repair.

-- Every table but SQLite's own, with the reason to skip it if there is one. SQLite knows a shadow
-- table only if its module is loaded and says so. Its own modules do; for the rest, go by the name.
-- name: all_tables
SELECT t.name, CASE
  WHEN t.type = 'virtual' THEN 'virtual table'
  WHEN t.type = 'shadow' OR EXISTS (
    SELECT 1 FROM {{schema}}.sqlite_master AS v
    WHERE v.type = 'table' AND v.sql LIKE 'CREATE VIRTUAL TABLE%'
      AND substr(t.name, 1, length(v.name) + 1) = v.name || '_' COLLATE NOCASE
      AND NOT EXISTS (
        SELECT 1 FROM pragma_module_list AS m
        WHERE (m.name GLOB 'fts*' OR m.name GLOB 'rtree*') AND v.sql LIKE '%USING%' || m.name || '%'))
  THEN 'shadow table'
  WHEN t.name GLOB '_litestream_*' THEN 'table of Litestream''s' END
FROM pragma_table_list AS t
WHERE t.schema = ?1 COLLATE NOCASE AND t.type <> 'view' AND t.name NOT LIKE 'sqlite\_%' ESCAPE '\'
ORDER BY t.name

-- Patching a member with NULL leaves it out.
-- name: track_summary
SELECT json_patch(json_object('tracked', json(?1), 'skipped', json(?2), 'secrets', json(?3)),
  json_object('earlier_values_remain', json(nullif(?4, '[]')),
    'rows', iif(?6, NULL, ?5), 'dry_run', json(iif(?6, 'true', NULL))))

-- name: repair_summary
SELECT json_object('repaired', json(?1), 'skipped', json(?2), 'objects', ?3, 'rows', ?4)

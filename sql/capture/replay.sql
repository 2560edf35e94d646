-- Reading a tracked table beside its history.

-- The key of each live row, then its recorded columns. A table as wide as SQLite allows leaves no
-- room for the key, so one column is spilled: it comes in the key's place, in a result row before.
-- export: live_rows
{{select_live}} {{order_of_live}}

-- The same for the row whose key in history is ?1. A composite key does not spell a BLOB in a way
-- that SQL can read back, so its columns are taken from the log where it has them.
-- export: live_row
{{select_live}} WHERE {{has_given_key}}{{#spilled}} {{order_of_live}}{{/}}

-- name: select_live
SELECT {{#spilled}}CASE WHEN half.is_spill THEN live.{{spilled}}
  ELSE {{key live}} END{{/}}{{^spilled}}{{key live}}{{/}}
  {{#live_cells}}, live.{{name}}{{/}}
FROM {{schema}}.{{live_table}}{{#spilled}} CROSS JOIN (SELECT 1 AS is_spill UNION ALL SELECT 0) AS half{{/}}

-- By rowid. A table with none is read in any order, but with the two halves of each row together.
-- export: order_of_live
{{#rowid}}ORDER BY live.{{rowid}}{{/}}{{#spilled}}{{^rowid}}ORDER BY {{#keys|, }}live.{{name}}{{key_collation}}{{/}}{{/}}, half.is_spill DESC{{/}}

-- The likelihood keeps SQLite on the key's index, even if ANALYZE found the table nearly empty.
-- export: has_given_key
{{key live}} = +?1 COLLATE BINARY
{{^keys}}
  AND live.{{rowid}} = ?1
{{/}}
{{#single_key}}
{{#keys}}
  AND likelihood(live.{{name}} IS CASE WHEN typeof(?1) = 'text' AND ?1 GLOB {{null_key_pattern}} THEN NULL
    ELSE ?1 END{{key_collation}}, 0.0)
{{/}}
{{/}}
{{#composite_key}}
{{#keys}}
  AND likelihood(live.{{name}} IS coalesce({{#placed}}(
    SELECT v{{slot}} FROM {{schema}}.behalf_log
    WHERE table_id = {{table_id}} AND likelihood(row_key = ?1, 0.0) AND op > 0 AND part = {{part}} ORDER BY seq DESC LIMIT 1
  ){{/}}{{^placed}}NULL{{/}}, {{given_element}}){{key_collation}}, 0.0)
{{/}}
{{/}}

-- name: column_has_value
SELECT 1 FROM {{schema}}.{{live_table}} WHERE typeof(live.{{name}}) <> 'null'

-- The keys that history has a row under. With max(), the bare `op` is that of the newest entry.
-- name: living_keys
SELECT row_key FROM (
  SELECT row_key, op, max(seq) FROM {{schema}}.behalf_log
  WHERE table_id = {{table_id}} AND op <> {{UPDATE}} GROUP BY row_key)
WHERE op > 0

-- Those of them that the table has not.
-- export: vanished_rows
{{living_keys}} AND {{is_not_in_table}}

-- name: is_not_in_table
+row_key COLLATE BINARY NOT IN (SELECT {{key live}} FROM {{schema}}.{{live_table}})

-- name: log_vanished_rows
{{log_vanished ?1}}

-- From the rowid `first_moved` on, another row may have taken the key; see rowids.sql.
-- name: log_vanished(first_moved)
INSERT INTO {{schema}}.behalf_log (table_id, row_key, op)
SELECT {{table_id}}, row_key, {{DELETE}} FROM ({{living_keys}})
WHERE {{is_not_in_table}} OR typeof(row_key) = 'integer' AND row_key >= nullif({{first_moved}}, {{no_limit}})

-- The rows that break a rule: the key of each, and how it does.

-- name: keep_violations
{{#statuses}}
SELECT {{key live}}, 'has the unknown status ' || quote(live.{{name}}) FROM {{schema}}.{{live_table}}
WHERE {{is_unknown_status}} {{order_of_live}}
{{/}}

-- name: one_id_violations
SELECT {{key live}}, 'shares its id ({{subject_in_text}}) with another row' FROM {{schema}}.{{live_table}}
WHERE ({{#ids|, }}{{name}}{{/}}) IN (
  SELECT {{#ids|, }}{{name}}{{/}} FROM {{schema}}.{{table}} GROUP BY {{#ids|, }}{{name}}{{/}} HAVING count(*) > 1)
{{order_of_live}}

-- A walk down from the rows that have no parent reaches all but those in or under a cycle.
-- name: lineage_violations
WITH RECURSIVE behalf_walk AS (
  SELECT {{step_columns}} FROM {{schema}}.{{live_table}}
  WHERE NOT EXISTS (SELECT 1 FROM {{parent_of live}} AND {{is_another_row parent live}})
{{#forms}}
  UNION ALL
  SELECT {{step_columns}} FROM behalf_walk CROSS JOIN {{schema}}.{{live_table}}
  WHERE {{is_step_down}} AND {{is_another_row live behalf_walk}}
{{/}}
)
SELECT * FROM (
  SELECT {{key live}}, coalesce({{#report}}{{lineage_fault live}}{{/}},
    CASE WHEN {{key live}} NOT IN (SELECT behalf_id
      FROM behalf_walk) THEN 'is in a cycle of parents, or descends from one' END) AS fault
  FROM {{schema}}.{{live_table}})
WHERE fault IS NOT NULL ORDER BY 1

-- The walk carries the row's own columns under their own names, so ours have a prefix.
-- export: step_columns
{{key live}} AS behalf_id, {{#relation}}live.{{name}}{{/}}{{^relation}}NULL{{/}} AS behalf_relation{{#carried}}, live.{{name}}{{/}}

-- export: is_step_down
{{is_child live behalf_walk}} AND {{is_parent behalf_walk live}}

-- name: violation_json
SELECT json_object('key', {{json_key ?1}}, 'problem', ?2)

-- name: violations_summary
SELECT json_object('violations', ?1, 'examples', json(?2))

-- behalf_ancestors and behalf_descendants, over the fields of ext/rules/lineage.c. The rows come
-- from any of the `sources`, since a deleted session is in a table of its own. A recursive query
-- keeps a queue, so no chain is too long. ?1 is the key of the row to start from, which is not listed.

-- name: lineage_columns
id, parent, relation TEXT, depth BIGINT

-- name: lineage_start
{{#sources| UNION ALL }}SELECT 1 FROM {{schema}}.{{live_table}} WHERE {{has_given_key}}{{/}}

-- A cycle is found as Brent does: each row is compared with a mark that moves at every power of two.
-- name: ancestors
WITH RECURSIVE behalf_walk AS (
  {{#sources| UNION ALL }}SELECT {{step_columns}}, 0 AS behalf_depth, NULL AS behalf_mark
  FROM {{schema}}.{{live_table}} WHERE {{has_given_key}}{{/}}
{{#sources}}
  UNION ALL
  SELECT {{step_columns}}, behalf_depth + 1,
    CASE WHEN behalf_depth & (behalf_depth + 1) = 0 THEN behalf_id ELSE behalf_mark END
  FROM behalf_walk CROSS JOIN {{schema}}.{{live_table}}
  WHERE {{is_parent live behalf_walk}} AND behalf_id IS NOT behalf_mark COLLATE BINARY
{{/}}
)
SELECT behalf_id, parent, behalf_relation, behalf_depth, fault FROM (
  SELECT *, CASE
    WHEN behalf_id = behalf_mark COLLATE BINARY
    THEN printf('%s %s is in a cycle of parents; the file is damaged', '{{noun_in_text}}', quote(behalf_id))
    WHEN parent IS NULL AND has_parent
    THEN printf('%s %s names the parent %s, which is missing; it was deleted, or the file is damaged', '{{noun_in_text}}', quote(behalf_id), named) END AS fault
  FROM (
    SELECT behalf_id, behalf_relation, behalf_depth, behalf_mark, {{has_parent behalf_walk}} AS has_parent,
      {{#links| || ', ' || }}quote(behalf_walk.{{name}}){{/}} AS named,
      coalesce({{#sources}}(SELECT {{key live}} FROM {{schema}}.{{live_table}}
        WHERE {{is_parent live behalf_walk}}), {{/}}NULL) AS parent
    FROM behalf_walk))
WHERE behalf_depth > 0 OR fault IS NOT NULL

-- A row has one parent, so the only cycle that a walk down can meet leads back to its start.
-- name: descendants
WITH RECURSIVE behalf_walk AS (
  {{#sources| UNION ALL }}SELECT {{step_columns}}, 0 AS behalf_depth, NULL AS behalf_parent
  FROM {{schema}}.{{live_table}} WHERE {{has_given_key}}{{/}}
{{#sources}}
{{#forms}}
  UNION ALL
  SELECT {{step_columns}}, behalf_depth + 1, behalf_id
  FROM behalf_walk CROSS JOIN {{schema}}.{{live_table}}
  WHERE {{is_step_down}} AND (behalf_depth = 0 OR NOT {{is_start}})
{{/}}
{{/}}
)
SELECT behalf_id, behalf_parent, behalf_relation, behalf_depth,
  CASE WHEN {{is_start}} THEN printf('%s %s is in a cycle of parents; the file is damaged',
    '{{noun_in_text}}', quote(?1)) END
FROM behalf_walk WHERE behalf_depth > 0

-- name: is_start
(behalf_id = +?1 COLLATE BINARY)

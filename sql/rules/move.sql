-- behalf_move.

-- For behalf_move. ?1 is the row's key, ?2 the status, ?3 the object of other values.
-- name: move_row
UPDATE {{schema}}.{{table}} AS live
SET {{#status}}{{name}} = ?2{{/}}{{#moved_with}}, {{name}} = (SELECT value FROM json_each(?3)
  WHERE key = {{member_name}}){{/}}
WHERE {{has_given_key}}

-- The status, and whether it is ?2, which is text even if it was given as a number.
-- name: status_of_row
SELECT {{#status}}quote(live.{{name}}), live.{{name}} IS ?2 OR CAST(live.{{name}} AS TEXT) = ?2{{/}}
  FROM {{schema}}.{{live_table}} WHERE {{has_given_key}}

-- name: row_revision
SELECT {{last_head_of_key ?1 ?2 $no_limit}}

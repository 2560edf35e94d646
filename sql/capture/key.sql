-- From a key as a person gives it (?1) to the key that history has.

-- No row if history does not know the key; otherwise whether it has a row now.
-- name: key_in_history
SELECT op >= 0 FROM {{schema}}.behalf_log
WHERE table_id = ?2 AND row_key = ?1 ORDER BY seq DESC LIMIT 1

-- name: without_spaces
SELECT CASE WHEN typeof(?1) = 'text' AND json_valid(?1) THEN json(?1) ELSE ?1 END

-- name: json_array_length
SELECT CASE WHEN typeof(?1) = 'text' AND json_valid(?1) THEN json_array_length(?1) END

-- name: given_element
{{#composite_key}}CASE WHEN typeof(?1) = 'text' AND json_valid(?1) THEN json_extract(?1, '$[{{key_index}}]') END{{/}}{{^composite_key}}?1{{/}}

-- The live row answers first, since it knows 'BOB' to be 'Bob' under NOCASE. Failing that, each
-- value is converted as its column would convert it.
-- name: canonical_key
SELECT coalesce(
  (SELECT {{key live}} FROM {{schema}}.{{live_table}}
   WHERE {{^keys}}live.{{rowid}} = ?1{{/}}{{#keys| AND }}live.{{name}} = {{given_element}}{{key_collation}}{{/}}),
  (SELECT {{key given}} FROM (
    SELECT {{#keys|, }}{{converted $given_element}} AS {{name}}{{/}}{{#rowid_apart}},
      NULL AS {{rowid}}{{/}}{{^keys}}{{as_number ?1 NUMERIC}} AS {{rowid}}{{/}}) AS given))

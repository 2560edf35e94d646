-- Finding out whether the rows of a table with no primary key were renumbered.

-- name: has_rowid_index
SELECT 1 FROM {{objects_on ?1}} AND {{is_rowid_index}}

-- name: next_index_number
{{next_number $is_rowid_index}}

-- name: rowids_were_kept
{{sign_of_rowids ?1}}

-- export: sign_of_rowids(id)
SELECT 1 FROM {{schema}}.behalf_rowids WHERE rowid = -{{id}} AND table_id = {{id}}

-- name: note_rowids_kept
{{note_rowids ?1}}

-- name: note_rowids(id)
INSERT OR REPLACE INTO {{schema}}.behalf_rowids (rowid, table_id) VALUES (-{{id}}, {{id}})

-- Renumbering keeps the order and closes the gaps: the rows 1, 3 and 4 become 1, 2 and 3. So the rows
-- before the first number that only the table or only history has are in place. But if the table has
-- fewer rows than history, any of them may have moved up to fill a place.
-- name: first_moved_rowid
WITH recorded AS MATERIALIZED (SELECT row_key FROM ({{living_keys}}) WHERE typeof(row_key) = 'integer'),
  present AS MATERIALIZED (SELECT {{key live}} AS row_key FROM {{schema}}.{{live_table}})
SELECT coalesce(min(row_key), {{no_limit}}) FROM (
  SELECT row_key FROM recorded WHERE (SELECT count(*) FROM present) < (SELECT count(*) FROM recorded)
  UNION ALL SELECT * FROM (SELECT row_key FROM recorded EXCEPT SELECT row_key FROM present)
  UNION ALL SELECT * FROM (SELECT row_key FROM present EXCEPT SELECT row_key FROM recorded))
WHERE typeof(row_key) = 'integer'

-- Telling what we put on the app's tables from what the app did. Most templates are a condition on a
-- row of sqlite_master. The start of a name proves nothing: behalf_2fa_idx may well be the app's. So
-- a name must be a prefix, a number, and one of the endings that we give.

-- export: name_ending(prefix)
CASE WHEN name GLOB '{{prefix}}[0-9]*' THEN ltrim(substr(name, length('{{prefix}}') + 1), '0123456789') END

-- name: has_capture_name
type = 'trigger' AND {{name_ending behalf_}} IN ({{capture_endings}})

-- export: capture_endings
{{witness_endings}}, '_insert', '_update', '_stream', '_rekey', '_delete',
  '_note_masks', '_note_insert', '_note_update', '_evict_insert', '_evict_update', '_evict_delete',
  '_actor_insert', '_actor_update', '_actor_delete', {{grant_endings}}

-- export: grant_endings
'_grant_old_row', '_grant_new_row', '_grant_collision', '_grant_replace', '_grant_insert', '_grant_delete',
  '_grant_excluded', '_grant_excluded_replace', '_grant_key'

-- export: is_rule_object
(type = 'index' AND {{name_ending behalf_rule_}} IN ({{rule_index_endings}})
  OR type = 'trigger' AND {{name_ending behalf_rule_}} IN ({{rule_endings}}))

-- The second is format 1's.
-- export: rule_index_endings
'_index_{{witness_job}}', '_index'

-- export: rule_endings
{{witness_endings}}, '_insert', '_update', '_delete',
  '_note', '_replace', '_save', '_checks', '_status_insert', '_status_update', '_id', '_repeat',
  '_terminal', '_sticky', '_guard'

-- The last is format 1's.
-- name: witness_endings
'_{{witness_job}}', '_suspended', '_names'

-- export: is_witness
type = 'trigger' AND coalesce({{name_ending behalf_}}, {{name_ending behalf_rule_}}) IN ({{witness_endings}})

-- export: is_suspended_witness
{{is_witness}} AND name GLOB '*_suspended'

-- name: is_mark
type = 'trigger' AND {{name_ending behalf_}} IN ('_hides_mask', '_hides_exclude')

-- export: is_rowid_index
type = 'index' AND {{name_ending behalf_}} = {{rowid_index_ending}}

-- export: rowid_index_ending
'_rowids_{{witness_job}}'

-- Those that record a table or enforce a rule. The first kind also says "behalf" in its body.
-- export: is_attachment
coalesce({{has_capture_name}} AND sql LIKE '%behalf%behalf%' OR {{is_rule_object}}, 0)

-- Those, and what stays on a table when we no longer record it.
-- export: is_ours_on_app_table
coalesce({{is_attachment}} OR {{is_mark}} OR {{is_rowid_index}}, 0)

-- A number that no object of that kind has in its name.
-- name: next_number(kind)
SELECT coalesce(max(CAST(substr(name, 8) AS INTEGER)), 0) + 1 FROM {{schema}}.sqlite_master WHERE {{kind}}

-- export: is_attachment_named
SELECT 1 FROM {{schema}}.sqlite_master
WHERE name = ?1 COLLATE NOCASE AND (type = 'trigger') = ?2 AND {{is_attachment}}

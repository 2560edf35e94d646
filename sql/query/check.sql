-- behalf_check.

-- name: check_columns
problem TEXT, object TEXT, remedy TEXT

-- The problems that a query can find in the tables of a piece. ?1 is the usual remedy.
-- export: history_problems
SELECT 'a scope was left open for "' || actor || '", so clients without the extension write in that name',
  'behalf_acting', 'DELETE FROM behalf_acting, and end each scope before its transaction commits'
FROM {{schema}}.behalf_acting
UNION ALL
SELECT 'there is no system actor', 'behalf_actors', ?1
WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_actors WHERE kind = 'system')
UNION ALL
SELECT 'it does not say which format the file has', 'behalf_meta', ?1 WHERE NOT EXISTS ({{stored_format}})
UNION ALL
{{stray_rows behalf_staged}}
UNION ALL
SELECT 'its one row is missing', 'behalf_probe', ?1
WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_probe)
UNION ALL
SELECT 'entries were removed: ' || entries || ' are left of ' || newest, 'behalf_log', {{restore_backup}}
FROM (SELECT {{unpruned_entries}} AS entries, {{newest_seq}} - {{horizon}} AS newest LIMIT 1)
WHERE entries <> newest
UNION ALL
SELECT 'the attribution of the oldest changes was removed', 'behalf_log_scopes', {{restore_backup}}
WHERE (SELECT min(seq) FROM {{schema}}.behalf_log)
  < coalesce((SELECT min(first_seq) FROM {{schema}}.behalf_log_scopes WHERE first_seq > 0), {{no_limit}})

-- export: erasure_problems
SELECT 'erasure record ' || id || ' belongs to no erasure', 'behalf_erased', {{restore_backup}}
FROM (SELECT min(id) AS id FROM {{schema}}.behalf_erased AS erased WHERE NOT EXISTS (
  SELECT 1 FROM {{schema}}.behalf_events WHERE id = erased.event AND (kind GLOB 'erase_*' OR kind = 'prune')))
WHERE id IS NOT NULL
UNION ALL
SELECT 'prune ' || id || ' has no event', 'behalf_prunes', {{restore_backup}} FROM {{schema}}.behalf_prunes AS prune
WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_events WHERE id = prune.id AND kind = 'prune')
UNION ALL
SELECT 'it lists cells that no prune took', 'behalf_pruned', {{restore_backup}}
WHERE EXISTS (SELECT 1 FROM {{by_range behalf_pruned}} WHERE likelihood(seq > {{horizon}}, 1.0))
UNION ALL
SELECT 'it has a row, so history is open to edits', 'behalf_erasing', 'DELETE FROM behalf_erasing'
WHERE EXISTS (SELECT 1 FROM {{schema}}.behalf_erasing)

-- export: conversation_problems
{{stray_rows behalf_draft}}
UNION ALL {{stray_rows behalf_listed}}
UNION ALL {{stray_rows behalf_sweeping}}

-- name: stray_rows(table)
SELECT 'it has a stray row, which later writes would take for their own', '{{table}}', ?1
WHERE EXISTS (SELECT 1 FROM {{schema}}.{{table}})

-- name: restore_backup
'restore the file from a backup'

-- A decision's event is sealed, and a proposal's state is not.
-- export: grant_problems
{{misfit_problems}}
UNION ALL SELECT 'proposal ' || subject || ' is not as event ' || e.id || ' decided it', 'behalf_proposals', {{restore_backup}}
FROM {{schema}}.behalf_events AS e WHERE kind IN ('approve', 'reject') AND NOT EXISTS (
  SELECT 1 FROM {{schema}}.behalf_proposals WHERE id = CAST(subject AS INTEGER)
    AND state = iif(kind = 'approve', 'approved', 'rejected') AND decided_by = e.actor)

-- Pruning. Every entry up to the horizon is first planned to go whole, as cells = -1, and then
-- ext/forget/survivors.c spares those that explain a row that was live there.

-- Just before the first change that is no older than ?1, in Unix milliseconds.
-- name: find_horizon
SELECT max({{horizon}}, coalesce(
  (SELECT seq - 1 FROM {{by_range behalf_log}} AS e
    WHERE likelihood(seq > {{horizon}}, 1.0) AND unix_ms >= ?1 AND {{is_change e}} ORDER BY seq LIMIT 1),
  {{newest_seq}}))

-- No later than now, since what is yet to be written will not be pruned, and no earlier than before.
-- name: prune_time
SELECT strftime({{time_format}}, max(min(?1, {{now}}), coalesce((
  SELECT {{unix_ms_of pruned_before}} FROM {{schema}}.behalf_prunes ORDER BY id DESC), ?1)) / 1000.0, 'unixepoch')

-- name: log_has_gaps
SELECT {{unpruned_entries}} <> {{newest_seq}} - {{horizon}}

-- name: plan_prune
INSERT INTO {{schema}}.behalf_erasing (kind, subject, cells)
SELECT 'change', seq, -1 FROM {{by_range behalf_log}} WHERE likelihood(seq <= ?1, 1.0)
{{#has rules}}
UNION ALL
SELECT 'kept', id, NULL FROM {{schema}}.behalf_held_back
WHERE row_key IS NOT NULL AND after_seq <= ?1 AND created_at <= ?2
{{/}}

-- All but those that were untracked by then, and have had no entry since.
-- name: tables_to_spare
SELECT id FROM {{schema}}.behalf_tables AS t
WHERE tracked OR EXISTS (SELECT 1 FROM {{schema}}.behalf_log WHERE table_id = t.id AND +seq > ?1)
  OR coalesce((SELECT max(created_at) FROM {{schema}}.behalf_events
    WHERE kind = 'untrack' AND subject = t.name COLLATE NOCASE) > ?2, 1)

-- The keys of table ?1 that had a row at seq ?2.
-- name: keys_alive_at
SELECT row_key FROM (
  SELECT row_key, op, max(seq) FROM {{schema}}.behalf_log
  WHERE table_id = ?1 AND +seq <= ?2 AND op <> {{UPDATE}} GROUP BY row_key)
WHERE op > 0

-- name: spare_entry
DELETE FROM {{schema}}.behalf_erasing WHERE kind = 'change' AND subject = ?1

-- name: spare_entry_but
UPDATE {{schema}}.behalf_erasing SET cells = ?2 WHERE kind = 'change' AND subject = ?1

-- name: spare_what_is_pruned
DELETE FROM {{schema}}.behalf_erasing WHERE kind = 'change' AND cells = {{pruned_cells subject}}

-- ?1 is the prune's event or 0, ?2 the horizon, and ?3 says whether it is a dry run.
-- name: prune_summary
SELECT json_patch(json_object('event', nullif(?1, 0), 'last_seq', ?2,
    'removed', count(*) FILTER (WHERE cells = -1), 'trimmed', count(*) FILTER (WHERE cells <> -1)),
  iif(?3, json_object('dry_run', json('true')), json_object()))
FROM {{schema}}.behalf_erasing WHERE kind = 'change'

-- name: record_prune
INSERT INTO {{schema}}.behalf_prunes VALUES (?1, ?2, ?3, '')

-- name: store_remainder
UPDATE {{schema}}.behalf_prunes SET remainder = ?2 WHERE id = ?1

-- A scope with a session or a turn stays, so that an undo knows that it is too late.
-- name: remove_planned_entries
DELETE FROM {{schema}}.behalf_log WHERE seq IN {{entries_to_remove}};
{{#has seals}}
DELETE FROM {{schema}}.behalf_salts WHERE seq IN {{entries_to_remove}};
{{/}}
DELETE FROM {{schema}}.behalf_pruned WHERE seq IN {{entries_to_remove}};
DELETE FROM {{schema}}.behalf_erasing WHERE kind = 'change' AND cells = -1;
INSERT OR REPLACE INTO {{schema}}.behalf_pruned
SELECT subject, cells FROM {{schema}}.behalf_erasing WHERE kind = 'change';
DELETE FROM {{schema}}.behalf_log_scopes AS s WHERE first_seq BETWEEN 1 AND {{horizon}} AND session IS NULL AND turn IS NULL
  AND (SELECT seq FROM {{by_range behalf_log}} WHERE likelihood(seq >= s.first_seq, 1.0) ORDER BY seq) > {{end_of_run s}};

-- name: entries_to_remove
(SELECT subject FROM {{schema}}.behalf_erasing WHERE kind = 'change' AND cells = -1)

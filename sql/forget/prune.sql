-- Pruning. To fold a table, every entry up to the horizon is first planned to go whole, as cells = -1, and
-- then ext/forget/survivors.c spares those that explain a row that was live there. Pruning a column only
-- erases its overwritten values. sql/seal/stored/erasures.sql says how a file remembers how far each went.

-- Just before the first change that is no older than ?1, in Unix milliseconds.
-- name: find_horizon
SELECT max({{all_folded_to}}, coalesce(
  (SELECT seq - 1 FROM {{by_range behalf_log}} AS e
    WHERE likelihood(seq > {{all_folded_to}}, 1.0) AND unix_ms >= ?1 AND {{is_change e}} ORDER BY seq LIMIT 1),
  {{newest_seq}}))

-- No later than now, since what is yet to be written will not be pruned, and no earlier than before.
-- name: prune_time
SELECT strftime({{time_format}}, max(min(?1, {{now}}), ifnull({{unix_ms_of time}}, -9e18)) / 1000.0, 'unixepoch')
FROM (SELECT {{exact_since 0}} AS time)

-- name: log_has_gaps
SELECT {{unpruned_entries}} <> {{newest_seq}} - {{horizon}}

-- The options "tables" and "columns", as the JSON arrays ?3 and ?4. Either is NULL if it was left out.
-- name: is_chosen_table
(?3 ISNULL OR t.name IN (SELECT value FROM json_each(?3)))

-- name: is_called(listed)
{{listed}} COLLATE NOCASE IN (c.name, t.name || '.' || c.name)

-- name: prunable_columns
{{schema}}.behalf_tables AS t CROSS JOIN {{schema}}.behalf_columns AS c
  WHERE c.table_id = t.id AND {{has_own_values}} AND {{is_chosen_table}}

-- name: chosen_columns
SELECT c.* FROM {{prunable_columns}} AND EXISTS (SELECT 1 FROM json_each(?4) WHERE {{is_called value}})

-- A table that an earlier prune has folded beyond the horizon ?1 has nothing more to lose.
-- name: chosen_tables
SELECT id FROM {{schema}}.behalf_tables AS t WHERE {{is_chosen_table}} AND ?1 >= {{folded_to t.id}}
  AND (?4 ISNULL OR id IN (SELECT table_id FROM ({{chosen_columns}})))

-- name: misnamed_choice
SELECT printf('tables names "%!.300s", which has no history; check its name', value) FROM json_each(?3)
WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_tables WHERE name = value)
UNION ALL
SELECT printf('columns names "%!.300s", which is a key or no recorded column%s; check its name', value, iif(?3 ISNULL, '', ' of those tables'))
FROM json_each(?4) WHERE NOT EXISTS (SELECT 1 FROM {{prunable_columns}} AND {{is_called value}})

-- ?2 is the time of the horizon.
-- name: plan_folding
INSERT INTO {{schema}}.behalf_erasing (kind, subject, cells)
SELECT 'change', seq, -1 FROM {{by_range behalf_log}} WHERE likelihood(seq <= ?1, 1.0) AND +table_id IN ({{chosen_tables}})

-- name: plan_column_values
{{plan_overwritten_values $chosen_columns ?1}}

-- name: plan_held_back
{{#has rules}}
INSERT INTO {{schema}}.behalf_erasing (kind, subject)
SELECT 'kept', id FROM {{schema}}.behalf_held_back
WHERE row_key IS NOT NULL AND after_seq <= ?1 AND created_at <= ?2 AND table_id IN ({{chosen_tables}})
  AND (?4 ISNULL OR (table_id, column_name) IN (SELECT table_id, name FROM ({{chosen_columns}})))
{{/}}

-- name: plan_old_proposals
{{#has grants}}
INSERT INTO {{schema}}.behalf_erasing (kind, subject) {{unerased_proposals}} AND decided_at <= ?2 AND id IN (
  SELECT proposal FROM {{schema}}.behalf_proposed WHERE table_id IN ({{chosen_tables}})
    AND (?4 ISNULL OR (table_id, name) IN (SELECT table_id, name FROM ({{chosen_columns}}))))
{{/}}

-- Only a prune of everything runs these two.
-- name: delete_old_submits
{{#has grants}}
DELETE FROM {{schema}}.behalf_submitted WHERE created_at < ?2
{{/}}

-- name: delete_old_budgets
{{#has grants}}
DELETE FROM {{schema}}.behalf_budgets WHERE counted_to <= ?1
{{/}}

-- All but those that were untracked by then, and have had no entry since.
-- name: tables_to_spare
SELECT id FROM {{schema}}.behalf_tables AS t
WHERE id IN ({{chosen_tables}}) AND (tracked OR EXISTS (SELECT 1 FROM {{schema}}.behalf_log WHERE table_id = t.id AND +seq > ?1)
  OR coalesce((SELECT max(created_at) FROM {{schema}}.behalf_events
    WHERE kind = 'untrack' AND subject = t.name COLLATE NOCASE) > ?2, 1))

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

-- ?1 is the prune's event or 0, ?2 the horizon, ?3 says whether it is a dry run, and ?4 has any old sessions.
-- name: prune_summary
SELECT json_patch(json_object('event', nullif(?1, 0), 'last_seq', ?2,
    'removed', count(*) FILTER (WHERE cells = -1), 'trimmed', count(*) FILTER (WHERE cells <> -1)),
  json_object('sessions', json_array_length(?4), 'dry_run', json(iif(?3, 'true', NULL))))
FROM {{schema}}.behalf_erasing WHERE kind = 'change'

-- Gives the chosen tables marks of their own. So does 0, for all others, since the newest prune will no
-- longer speak for them.
-- name: add_prune_marks
INSERT OR IGNORE INTO {{schema}}.behalf_meta
SELECT 'prune ' || mark || ' ' || id, iif(mark = 'time', ifnull({{exact_since 0}}, ''), {{all_folded_to}})
FROM {{marks}}, (SELECT 0 AS id UNION ALL {{chosen_tables}})

-- A prune of everything moves every mark that there is.
-- name: move_prune_marks
UPDATE {{schema}}.behalf_meta SET value = max(value, iif(key GLOB 'prune time *', ?2, ?1))
WHERE key IN (SELECT 'prune ' || mark || ' ' || id FROM {{marks}},
  (SELECT 0 AS id WHERE coalesce(?3, ?4) ISNULL UNION ALL {{chosen_tables}}) WHERE ?4 ISNULL OR mark <> 'folded')

-- name: marks
(SELECT 'folded' AS mark UNION ALL SELECT 'exact' UNION ALL SELECT 'time')

-- name: record_prune
INSERT INTO {{schema}}.behalf_prunes VALUES (?1, ?2, max(?3, {{horizon}}), '')

-- name: store_remainder
UPDATE {{schema}}.behalf_prunes SET remainder = ?2 WHERE id = ?1

-- A scope with a session or a turn stays, so that an undo knows that it is too late. Where only some
-- tables are folded, so does the scope after it, or that turn would seem to have lost entries.
-- name: remove_planned_entries
DELETE FROM {{schema}}.behalf_log WHERE seq IN {{entries_to_remove}};
{{#has seals}}
DELETE FROM {{schema}}.behalf_salts WHERE seq IN {{entries_to_remove}};
{{/}}
DELETE FROM {{schema}}.behalf_pruned WHERE seq IN {{entries_to_remove}};
DELETE FROM {{schema}}.behalf_erasing WHERE kind = 'change' AND cells = -1;
INSERT OR REPLACE INTO {{schema}}.behalf_pruned
SELECT subject, cells FROM {{schema}}.behalf_erasing WHERE kind = 'change';
DELETE FROM {{schema}}.behalf_log_scopes AS s WHERE +first_seq BETWEEN 1 AND {{horizon}} AND coalesce(session, turn, tool_call) ISNULL
  AND {{has_no_entries}} AND (first_seq <= {{all_folded_to}} OR (
    SELECT coalesce(session, turn, tool_call) ISNULL FROM {{schema}}.behalf_log_scopes WHERE first_seq < s.first_seq ORDER BY first_seq DESC));

-- name: has_no_entries
(SELECT seq FROM {{by_range behalf_log}} WHERE likelihood(seq >= s.first_seq, 1.0) ORDER BY seq) > {{end_of_run s}}

-- name: entries_to_remove
(SELECT subject FROM {{schema}}.behalf_erasing WHERE kind = 'change' AND cells = -1)

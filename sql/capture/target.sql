-- The changes of a turn, a session, an undo, or one change. ?1 is that kind and ?2 the id. For a
-- turn, ?3 is its session, and ?4 says whether to count writes that named the turn and no session.
-- call_target.sql has those of a tool call.

-- `ranges` has the runs of the log that are the target's.
-- name: target_ranges
WITH RECURSIVE family(session, only_turn) AS (
  SELECT ?2, NULL WHERE ?1 = 'session'
  UNION SELECT ?3, ?2 WHERE ?1 = 'turn'
  {{add_sub_agents family $nothing}}
), runs(first_seq) AS (
  SELECT first_seq FROM family CROSS JOIN {{schema}}.behalf_log_scopes AS s
  WHERE only_turn IS NULL AND s.session = family.session
  UNION SELECT first_seq FROM {{schema}}.behalf_log_scopes WHERE ?1 = 'turn' AND session = ?3 AND turn = ?2
  UNION SELECT first_seq FROM {{schema}}.behalf_log_scopes
    WHERE ?1 = 'turn' AND session IS NULL AND turn = ?2 AND ?4
  {{add_runs_of_calls family}}
), ranges(first_seq, last_seq) AS MATERIALIZED (
  SELECT first_seq, {{end_of_run runs}} FROM runs
  UNION ALL SELECT seq, seq FROM {{schema}}.behalf_log WHERE ?1 = 'change' AND likelihood(seq = ?2, 1.0)
{{#has undos}}
  UNION ALL SELECT first_seq, last_seq FROM {{schema}}.behalf_undos WHERE ?1 = 'undo' AND id = ?2
{{/}}
)

-- Its changes, oldest first.
-- export: target_entries
{{target_ranges}}
SELECT seq, table_id, op FROM ranges CROSS JOIN {{by_range behalf_log}} AS e
WHERE likelihood(seq BETWEEN first_seq AND last_seq, 1.0) AND {{is_change e}} ORDER BY seq

-- The ids of its calls that changes have declared, but that do not lead to it, because several calls fit.
-- export: ambiguous_calls_of_target
{{#has conversations}}
{{target_ranges}}
{{ambiguous_calls_in family}}
{{/}}

-- name: ranges_of_target
{{target_ranges}}
SELECT first_seq, last_seq FROM ranges ORDER BY first_seq

-- The rows of behalf_changes from the seq ?1 to ?2, in order.
-- export: changes_in_range
SELECT {{change_columns}} FROM {{by_range behalf_log}} AS e {{join_change}}
  AND likelihood(e.seq BETWEEN ?1 AND ?2, 1.0) ORDER BY e.seq

-- How far the log is folded, if that has reached any of the target's changes. Where only some tables are,
-- a run has lost one if it has a gap, or an entry that is folded.
-- name: pruned_reach(last_folded)
{{target_ranges}}
SELECT {{last_folded}} FROM ranges WHERE first_seq <= {{all_folded_to}} OR first_seq <= {{last_folded}} AND (
  SELECT count(*) FILTER (WHERE NOT {{is_folded e}}) <= min(last_seq, {{horizon}}) - first_seq FROM {{by_range behalf_log}} AS e
  WHERE likelihood(seq BETWEEN first_seq AND min(last_seq, {{horizon}}), 1.0))

-- export: pruned_reach_of_target
{{pruned_reach $horizon}}

-- An undo does not miss the changes of a table that it would leave alone.
-- export: pruned_reach_of_undo
{{pruned_reach $undoable_folded_to}}

-- name: undoable_folded_to
max({{all_folded_to}}, (SELECT ifnull(max({{folded_to t.id}}), 0) FROM {{schema}}.behalf_tables AS t WHERE undo))

-- Whether the database knows of a target. Each takes the id.
-- name: knows_change
SELECT 1 FROM {{change_at ?1}}

-- name: knows_undo
{{#has undos}}
SELECT 1 FROM {{schema}}.behalf_undos WHERE id = ?1
{{/}}

-- name: knows_session
{{#has conversations}}SELECT 1 FROM ({{find_any_session}}) UNION ALL{{/}}
SELECT 1 FROM {{schema}}.behalf_log_scopes WHERE session = ?1

-- name: knows_turn
{{#has conversations}}SELECT 1 FROM {{schema}}.behalf_turns WHERE id = ?1 UNION ALL{{/}}
SELECT 1 FROM {{schema}}.behalf_log_scopes WHERE session IS NULL AND turn = ?1
UNION ALL SELECT 1 FROM ({{sessions_with_turn}})

-- name: knows_turn_in_session
{{#has conversations}}SELECT 1 FROM {{schema}}.behalf_turns WHERE id = ?1 AND session = ?2 UNION ALL{{/}}
SELECT 1 FROM {{schema}}.behalf_log_scopes WHERE session = ?2 AND turn = ?1

-- For an id of the app's own. This skips through the index from session to session: an index on the
-- turn would be one more page to write for each new scope.
-- name: sessions_with_turn
WITH RECURSIVE each(session) AS (
  SELECT (SELECT min(session) FROM {{schema}}.behalf_log_scopes WHERE session IS NOT NULL)
  UNION ALL
  SELECT (SELECT min(session) FROM {{schema}}.behalf_log_scopes WHERE session > each.session) FROM each
    WHERE session IS NOT NULL
)
SELECT session FROM each WHERE EXISTS (SELECT 1 FROM {{schema}}.behalf_log_scopes
  WHERE session = each.session AND turn = ?1) ORDER BY session LIMIT 2

-- What the members of a filter stand for. All of it only reads, and so must work on format 1.

-- name: ids_of_tables
SELECT id FROM {{schema}}.behalf_tables

-- name: table_had_column
SELECT 1 FROM {{schema}}.behalf_columns WHERE table_id = ?1 AND name = ?2

-- An attached file has the changes of actors that only the main one lists.
-- name: is_or_was_actor
SELECT 1 FROM {{schema}}.behalf_actors WHERE id = ?1
UNION ALL SELECT 1 FROM {{schema}}.behalf_log_scopes WHERE ?1 IN (actor, cause)

-- The runs that overlap the seqs ?1 to ?2, and have the actor ?3, the cause ?4 and the origin ?5. NULL is any.
-- name: runs_of_writer
SELECT first_seq, {{end_of_run s}} FROM {{by_range behalf_log_scopes}} AS s
WHERE likelihood(first_seq BETWEEN (
    SELECT first_seq FROM {{schema}}.behalf_log_scopes WHERE first_seq <= ?1 ORDER BY first_seq DESC) AND ?2, 1.0)
  AND likelihood((?3 IS NULL OR actor = ?3) AND (?4 IS NULL OR cause = ?4) AND (?5 IS NULL OR origin = ?5), 1.0)
ORDER BY first_seq

-- name: ranges_of_row
SELECT seq, seq FROM ({{changes_of_row}}) ORDER BY 1

-- name: table_folded_to
SELECT {{folded_to ?1}}

-- Whether the seqs ?1 to ?2 have a gap, or an entry that a prune has folded.
-- name: range_has_lost_entries
SELECT count(*) FILTER (WHERE NOT {{is_folded e}}) <= ?2 - ?1 FROM {{by_range behalf_log}} AS e
WHERE likelihood(seq BETWEEN ?1 AND ?2, 1.0)

-- The changes from the seq ?1 to ?2, as target_entries gives them.
-- export: entries_in_range
SELECT seq, table_id, op FROM {{by_range behalf_log}} AS e
WHERE likelihood(seq BETWEEN ?1 AND ?2, 1.0) AND {{is_change e}} ORDER BY seq

-- name: columns_of_change
SELECT c.name FROM {{entry_at ?1}} AS h {{join_cells}}

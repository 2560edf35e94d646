-- The changes of one tool call. ?1 is its id, and ?2 and ?3 are its session and its turn, or NULL if not given.

-- `declared` has the runs that name the call, and are in the given session and turn. Two arms serve a turn, so
-- that it costs no more when a model gives every call the same id. `sightings` adds the recorded calls.
-- name: with_call_sightings
WITH RECURSIVE declared(first_seq, session, turn) AS MATERIALIZED (
  {{runs_in_call_session}} AND ?3 IS NULL
  UNION ALL {{runs_in_call_session}} AND likelihood(turn = ?3, 0.0)
  UNION ALL {{runs_in_call_session}} AND ?3 NOTNULL AND likelihood(turn IS NULL, 0.0)
), sightings(session, turn, is_recorded) AS MATERIALIZED (
  SELECT session, turn, 0 FROM declared
{{#has conversations}}
  UNION ALL SELECT asked.session, asked.turn, 1 FROM {{fitting_calls ?1 ?2 ?3}}
{{/}}
)

-- A run that does not name the given session or turn is in it only if a recorded call says so.
-- name: runs_in_call_session
SELECT first_seq, session, turn FROM {{runs_of_call ?1}} AND ifnull(+session = ?2, 1)
  AND CASE WHEN turn = ?3 OR ?3 IS NULL AND (?2 IS NULL OR session NOTNULL) THEN 1
{{#has conversations}}
    ELSE {{count_of_fits ?1 ifnull(?2,behalf_log_scopes.session) ifnull(?3,behalf_log_scopes.turn)}}
{{/}}
  END

-- 0 if the database knows of no such call, 1 if of one, and 2 if of several. A run that names too little may be of a
-- call outside the given session or turn.
-- name: count_calls
{{with_call_sightings}}
SELECT CASE WHEN count(DISTINCT session) > 1 OR count(DISTINCT turn) > 1 OR sum(is_recorded) > 1
{{#has conversations}}
  OR EXISTS (SELECT 1 FROM declared WHERE {{count_of_fits ?1 declared.session declared.turn}} > 1)
{{/}}
  THEN 2 ELSE count(*) > 0 END
FROM sightings

-- The call's runs, and those of the sub-agents that it spawned.
-- name: ranges_of_call
{{with_call_sightings}}, family(session, only_turn) AS (
  SELECT NULL, NULL WHERE 0
{{#has conversations}}
  UNION {{spawned_by_call behalf_sessions}}
  UNION {{spawned_by_call behalf_deleted_sessions}}
{{/}}
  {{add_sub_agents family $nothing}}
), runs(first_seq) AS (
  SELECT first_seq FROM declared
  UNION SELECT first_seq FROM family CROSS JOIN {{schema}}.behalf_log_scopes AS s WHERE s.session = family.session
  {{add_runs_of_calls family}}
)
SELECT first_seq, {{end_of_run runs}} FROM runs ORDER BY first_seq

-- name: spawned_by_call(table)
SELECT child.id, NULL FROM (SELECT max(session) AS session, max(turn) AS turn FROM sightings) AS owner
    CROSS JOIN {{schema}}.{{table}} AS child INDEXED BY {{table}}_parent
    WHERE child.parent = owner.session AND child.tool_call = ?1 AND ifnull(child.turn = owner.turn, 1)

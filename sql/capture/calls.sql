-- Following the calls of a turn or a session to the runs of the log that declared only a call's id.

-- 0, 1, or 2 for several.
-- name: count_of_fits(call_id, session_id, turn_id)
(SELECT count(*) FROM (SELECT 1 FROM {{fitting_calls $call_id $session_id $turn_id}} LIMIT 2))

-- A further arm for a query of runs, by their `first_seq`: those that name no turn, and whose call leads
-- into `walk`. That is a table as in sub_agents.sql. A file in which no scope has a call reads no message.
-- name: add_runs_of_calls(walk)
{{#has conversations}}
UNION SELECT first_seq FROM {{calls_made_in $walk}} CROSS JOIN {{runs_that_made_may_own}} = 1
{{/}}

-- The rest of a query of the calls in `walk` that a run may belong to, though other calls fit that run as well.
-- name: ambiguous_calls_in(walk)
SELECT DISTINCT call_id FROM {{calls_made_in $walk}}
WHERE EXISTS (SELECT 1 FROM {{runs_that_made_may_own}} > 1 AND (session IS NULL OR made.only_turn NOTNULL)) ORDER BY 1

-- It ends with how many calls fit the run, for a comparison to follow.
-- name: runs_that_made_may_own
{{runs_of_call made.call_id}} AND turn IS NULL AND ifnull(session = made.owner, 1)
    AND {{count_of_fits made.call_id behalf_log_scopes.session NULL}}

-- name: calls_made_in(walk)
({{calls_in $walk}} AND likelihood(m.turn = w.only_turn, 0.0) AND +m.session = w.session
    UNION {{calls_in $walk}} AND w.only_turn IS NULL AND likelihood(m.session = w.session, 0.0)) AS made

-- With a condition on `m` alone, SQLite 3.40 might first read all messages into a Bloom filter.
-- name: calls_in(walk)
SELECT b.call_id, m.session AS owner, w.only_turn FROM {{walk}} AS w CROSS JOIN {{db}}behalf_feed AS m
    CROSS JOIN {{db}}behalf_tool_blocks AS b
    WHERE EXISTS (SELECT 1 FROM {{db}}behalf_log_scopes {{with_tool_call}} WHERE likelihood(tool_call > '', 0.0))
      AND likelihood(b.seq = m.seq, 0.0) AND iif(b.is_result, 0, {{is_latest m}})

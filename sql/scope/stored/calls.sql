-- The tool call of a scope. A tool server often knows only a call's id, and only that is stored. The id
-- leads to a turn once a recorded message has the call. Some models reuse an id, so it leads nowhere if
-- several calls fit.

-- Follows a table in a FROM, and gives it a `tool_call` that is NULL where format 1 has no such column.
-- No earlier table of the FROM may have that column. Name it without its table.
-- The join adds no row and drops none.
-- export: with_tool_call
NATURAL LEFT JOIN (SELECT a_text AS tool_call FROM {{db}}behalf_nothing)

-- The rows of behalf_log_scopes that declared a call, found by index. Further conditions can follow.
-- export: runs_of_call(call_id)
{{db}}behalf_log_scopes {{with_tool_call}} WHERE likelihood(tool_call = {{call_id}}, 0.0)

-- The recorded calls that fit a scope, whose session and turn may be NULL. Each is the block `fit` of
-- the message `asked`. Any text is below a BLOB.
-- export: fitting_calls(call_id, session_id, turn_id)
{{db}}behalf_tool_blocks AS fit INDEXED BY behalf_tool_blocks_call CROSS JOIN {{by_range behalf_feed}} AS asked
  WHERE fit.call_id = {{call_id}} AND fit.session BETWEEN ifnull({{session_id}}, '') AND ifnull({{session_id}}, x'')
    AND NOT fit.is_result AND likelihood(asked.seq = fit.seq, 1.0) AND ifnull(asked.turn = {{turn_id}}, 1) AND {{is_latest asked}}

-- Whether a row of behalf_feed is its message's last announcement.
-- export: is_latest(m)
NOT EXISTS (SELECT 1 FROM {{db}}behalf_feed AS later WHERE later.id = {{m}}.id AND later.seq > {{m}}.seq)

-- behalf_why. Each template gives the summary of one link of the chain, and then where the chain
-- goes next.

-- name: why_columns
step BIGINT, kind TEXT, id, summary TEXT

-- name: why_step
SELECT ?1, ?2, ?3, ?4

-- Text on one line, and no longer than `room`.
-- name: excerpt(text, room)
(SELECT CASE WHEN length(line) > {{room}} THEN substr(line, 1, {{room}} - 3) || '...' ELSE line END
    FROM (SELECT replace(replace(replace(substr({{text}}, 1, {{room}} + 1), char(13), ' '),
      char(10), ' '), char(9), ' ') AS line))

-- name: shown(value)
CASE typeof({{value}}) WHEN 'blob' THEN printf('a BLOB of %d bytes', length({{value}}))
    WHEN 'text' THEN quote({{excerpt $value 40}}) ELSE quote({{value}}) END

-- Change ?1 of table ?3, told of column ?2 or of the row; ?4 if the row has left the key asked about.
-- A column that was ever hidden shows only values from after that: those before may be secrets,
-- and those meanwhile are unknown.
-- name: why_change
SELECT printf('%s at %s%s%s', CASE
    WHEN op = 'baseline' THEN coalesce((
      SELECT coalesce(who, 'An unknown actor') || ' wrote it, in history that is now pruned,'
      FROM {{schema}}.behalf_log AS e WHERE e.seq = ?1 AND e.op <> {{BASELINE}}), 'It was there when tracking began')
    ELSE coalesce(who, 'An unknown actor') || CASE op WHEN 'insert' THEN ' inserted the row'
      WHEN 'delete' THEN ' deleted the row'
      ELSE coalesce((
        SELECT ' changed ' || names || CASE
          WHEN cells > 1 OR masked OR erased OR {{was_hidden_since ?3 column_name old_seq}} THEN ''
          ELSE ' from ' || {{shown old_value}} || ' to ' || {{shown new_value}} END
        FROM ({{changed_cells}})),
      CASE WHEN old_row_key IS NULL THEN ' replaced the row'
        ELSE ' changed the row''s key from ' || {{shown old_row_key}} || ' to '
          || {{shown row_key}} END) END END,
    substr(created_at, 1, 19), ', from ' || origin, ', undoing ' || undoes),
  session, turn, cause, tool_call, approved_by
FROM {{change_at ?1}}

-- One of those cells, with their number and all their names.
-- name: changed_cells
SELECT c.name AS column_name, {{old_cell}} AS old_value, {{new_cell}} AS new_value, {{old_cell_seq}} AS old_seq,
  {{is_masked_cell}} AS masked, {{is_erased_cell}} AS erased,
  count(*) OVER in_order AS cells, group_concat(c.name, ', ') OVER in_order AS names
FROM {{entry_at ?1}} AS h {{join_cells}} AND c.name = coalesce(?2, c.name) AND NOT ?4
WINDOW in_order AS (ORDER BY {{cell_order}} {{whole_window}}) LIMIT 1

-- name: why_approval
SELECT 'Approved by ' || {{display_name ?1}}

-- The calls that fit the id ?1, in the session ?2 and the turn ?3 where those are known.
-- name: why_call
{{#has conversations}}
SELECT CASE WHEN asked.status = 'erased' THEN 'The call was erased'
  ELSE coalesce({{excerpt fit.name 60}}, 'A tool') || coalesce(': ' || {{excerpt $input_of_fit 200}}, '') END,
  asked.session, asked.turn
FROM {{fitting_calls ?1 ?2 ?3}} LIMIT 2
{{/}}

-- name: input_of_fit
{{block_value fit asked}}

-- Turn ?1 of session ?2, if it is ours, with its prompt as it stood at change ?3.
-- name: why_turn
{{#has conversations}}
SELECT printf('Turn %d, %s%s', t.number, coalesce(t.outcome, t.phase), ', ' || CASE t.relation
  WHEN 'retry' THEN 'a retry of ' ELSE 'an edit of ' END || t.parent),
  t.prompt, CASE WHEN m.status = 'erased' OR {{prompt_at t ?3}} IS NULL THEN 'The prompt was erased'
    WHEN m.seq IS NULL THEN 'The prompt was deleted with its session'
    ELSE coalesce({{display_name m.sender}}, 'Someone')
      || coalesce(': "' || {{excerpt $prompt_text 200}} || '"', ' sent a prompt with no text') END,
  t.parent, t.relation = 'retry', t.session
FROM {{schema}}.behalf_turns AS t LEFT JOIN {{schema}}.behalf_feed AS m ON m.seq = {{prompt_at t ?3}}
WHERE t.id = ?1 AND t.session = coalesce(?2, t.session)
{{/}}

-- A prompt in the app's table ?1, with the words ?2 or their absence ?3, and any caveat ?4.
-- name: why_prompt
SELECT printf('In %s%s: %s', ?1, ', ' || ?4, coalesce('"' || {{excerpt ?2 200}} || '"', '(' || ?3 || ')'))

-- name: why_session
{{#has conversations}}
SELECT printf('%s%s, run by %s for %s%s', CASE relation WHEN 'spawn' THEN 'A sub-agent of '
  WHEN 'fork' THEN 'A fork of '
      WHEN 'resume' THEN 'A resumption of ' ELSE 'A session' END || coalesce(parent, ''),
    ' titled "' || {{excerpt title 60}}
      || '"', {{display_name agent}}, coalesce({{display_name cause}}, 'someone unknown'), gone),
  parent, turn
FROM (SELECT agent, cause, parent, relation, turn, title, NULL AS gone
  FROM {{schema}}.behalf_sessions WHERE id = ?1
  UNION ALL SELECT agent, cause, parent, relation, turn, NULL, ', since deleted'
    FROM {{schema}}.behalf_deleted_sessions WHERE id = ?1)
{{/}}

-- name: why_actor
SELECT {{display_name ?1}} || coalesce((SELECT ' (' || kind || ')' FROM {{schema}}.behalf_actors
  WHERE id = ?1), '')

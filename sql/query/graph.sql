-- behalf_graph. SQLite compiles a WITH table anew at each mention, which multiplies where they mention
-- one another. So each table here is a statement of its own, which gives its rows as JSON, and the
-- later statements take those: ?1 the changes, ?2 the sessions and ?3 the turns.
--
-- The walks use UNION, so a cycle in a damaged file ends.

-- Here ?1 is the session.
-- name: sessions_around_session
WITH RECURSIVE above(id) AS (
  SELECT ?1 {{graph_walk above id parent}}
), below(id) AS (
  SELECT ?1 {{graph_walk below parent id}}
), picked_session AS (
  SELECT id FROM above UNION SELECT id FROM below
)
{{pack_sessions}}

-- name: turns_of_sessions
WITH {{unpack_sessions}}, picked_turn AS (
  SELECT t.session, t.id FROM session AS p
  CROSS JOIN {{schema}}.behalf_turns AS t INDEXED BY behalf_turns_session ON t.session = p.id
)
{{pack_turns t.prompt_seq}}

-- Here ?1 is the seq of one change, and ?2 its table's id. It gives one of the changes' rows. `prior`
-- is the change that made the version which this one replaces: not always the one before it in the
-- list, since a key can pass from row to row.
-- name: graph_change
WITH cell AS (
  SELECT row_number() OVER (ORDER BY {{cell_order}}) AS place, c.name, h.op, {{old_cell}} AS old_value, {{new_cell}} AS new_value,
    {{is_masked_cell}} AS masked, {{is_erased_cell}} AS erased
  FROM {{change_at ?1}} AS h {{join_cells}}
), line AS MATERIALIZED (
  SELECT place, op, {{graph_short name}} || ': ' || CASE
    WHEN masked OR name IN (
      SELECT name FROM {{schema}}.behalf_columns
        WHERE table_id = ?2 AND until IS NULL AND treatment <> 'record')
    THEN '(masked)'
    WHEN erased THEN CASE WHEN new_value IS NULL THEN '(erased)'
      ELSE '(erased) ' || char(8594) || ' ' || {{graph_value new_value}} END
    WHEN op = 'update' THEN {{graph_value old_value}} || ' ' || char(8594) || ' ' || {{graph_value new_value}}
    ELSE {{graph_value new_value}} END AS line
  FROM cell
), only_call(its_session, its_turn, tool) AS (
{{#has conversations}}
  SELECT * FROM (SELECT asked.session, asked.turn, fit.name
    FROM {{change_at ?1}} AS c CROSS JOIN {{fitting_calls c.tool_call c.session c.turn}} LIMIT 2)
  GROUP BY NULL HAVING count(*) = 1
{{/}}
{{^has conversations}}
  SELECT NULL, NULL, NULL
{{/}}
)
SELECT json_array(seq, created_at, {{graph_short table_name}} || ' ' || {{graph_value row_key}},
  op, actor, cause, iif(turn ISNULL, ifnull(session, its_session), session), ifnull(turn, its_turn), {{graph_short who}},
  (SELECT group_concat(line, char(10)) OVER (ORDER BY place {{whole_window}}) FROM line
    WHERE place <= {{graph_cells}} AND op <> 'delete')
    || CASE WHEN cells > {{graph_cells}} THEN char(10) || 'and ' || (cells - {{graph_cells}}) || ' more' ELSE '' END,
  CASE WHEN op IN ('update', 'delete') THEN {{last_head_of_key ?2 coalesce(c.old_row_key,c.row_key) c.seq}} END,
  tool_call, {{short_line tool}})
FROM {{change_at ?1}} AS c, (SELECT count(*) AS cells FROM line) LEFT JOIN only_call WHERE cells > 0

-- name: unpack_changes
change(seq, created_at, subject, op, actor, cause, session, turn, who, cells, prior, tool_call, tool_line, name) AS MATERIALIZED (
  SELECT *, {{graph_name change seq}} FROM (
    SELECT {{item 0}} AS seq, {{item 1}}, {{item 2}}, {{item 3}}, {{item 4}}, {{item 5}}, {{item 6}},
      {{item 7}}, {{item 8}}, {{item 9}}, {{item 10}}, {{item 11}}, {{item 12}} FROM json_each(?1)))

-- name: item(index)
json_extract(value, '$[{{index}}]')

-- name: sessions_of_changes
WITH RECURSIVE {{unpack_changes}}, picked_session(id) AS (
  SELECT session FROM change WHERE session IS NOT NULL {{graph_walk picked_session id parent}}
)
{{pack_sessions}}

-- name: turns_of_changes
WITH RECURSIVE {{unpack_changes}}, {{unpack_sessions}}, picked_turn(session, id) AS (
  SELECT session, turn FROM change WHERE turn IS NOT NULL
  UNION SELECT parent, turn FROM session WHERE turn IS NOT NULL
{{#has conversations}}
  UNION SELECT session, (SELECT parent FROM {{schema}}.behalf_turns WHERE id = p.id AND session = p.session)
  FROM picked_turn AS p
{{/}}
)
{{pack_turns $prompt_of_changes}}

-- The prompt as it stood at the last of the turn's changes in the graph, or else of its sub-agents'.
-- name: prompt_of_changes
CASE WHEN {{has_revised_prompt t}} THEN {{prompt_at t $last_change_of_turn}} ELSE t.prompt_seq END

-- name: last_change_of_turn
coalesce((SELECT max(seq) FROM change WHERE turn = t.id AND session = t.session), (
    WITH RECURSIVE agents(session, only_turn) AS (SELECT t.session, t.id {{add_sub_agents agents $nothing}})
    SELECT max(seq) FROM change WHERE session IN (SELECT session FROM agents WHERE only_turn IS NULL)), {{no_limit}})

-- name: graph_walk(walk, near, far)
{{#has conversations}}
{{graph_step $walk $near $far behalf_sessions}}
  {{graph_step $walk $near $far behalf_deleted_sessions}}
{{/}}

-- name: graph_step(walk, near, far, table)
UNION SELECT s.{{far}} FROM {{walk}} AS w CROSS JOIN {{schema}}.{{table}} AS s
  WHERE s.{{near}} = w.id AND +s.{{far}} IS NOT NULL

-- A session that is the app's own has only its id.
-- name: pack_sessions
{{#has conversations}}
SELECT json_group_array(json_array(p.id, {{graph_name session p.id}}, {{short_line s.title}}, d.id IS NOT NULL,
  {{live_or_deleted cause}}, {{live_or_deleted agent}}, {{live_or_deleted parent}},
  {{live_or_deleted relation}}, {{live_or_deleted turn}}, {{live_or_deleted created_at}}))
FROM picked_session AS p
LEFT JOIN {{schema}}.behalf_sessions AS s ON s.id = p.id
LEFT JOIN {{schema}}.behalf_deleted_sessions AS d ON d.id = p.id
{{/}}
{{^has conversations}}
SELECT json_group_array(json_array(id, {{graph_name session id}}, '', 0)) FROM picked_session
{{/}}

-- name: unpack_sessions
session(id, name, title_line, deleted, cause, agent, parent, relation, turn, created_at) AS MATERIALIZED (
  SELECT {{item 0}}, {{item 1}}, {{item 2}}, {{item 3}}, {{item 4}}, {{item 5}}, {{item 6}}, {{item 7}},
    {{item 8}}, {{item 9}} FROM json_each(?2))

-- name: live_or_deleted(field)
coalesce(s.{{field}}, d.{{field}})

-- A turn is ours only if its session matches too: an app's own turn ids can repeat, or equal ours.
-- name: pack_turns(announcement)
{{#has conversations}}
SELECT json_group_array(json_array(id, session, {{turn_name session id}}, parent, relation, number, state,
  created_at, settled_at, agent, cause, message, sender, {{graph_name prompt seq}}, {{graph_short words}}))
FROM (
  SELECT p.id, p.session, t.parent, t.relation, t.number, coalesce(t.outcome, t.phase) AS state,
    t.created_at, t.settled_at, {{live_or_deleted agent}} AS agent, {{live_or_deleted cause}} AS cause,
    m.id AS message, m.sender, m.seq, CASE
      WHEN m.status = 'erased' THEN '(erased)'
      WHEN m.seq IS NOT NULL THEN coalesce({{prompt_text}}, '(no text)') END AS words
  FROM picked_turn AS p
  LEFT JOIN {{schema}}.behalf_turns AS t ON t.id = p.id AND +t.session = p.session
  LEFT JOIN {{schema}}.behalf_sessions AS s ON s.id = t.session
  LEFT JOIN {{schema}}.behalf_deleted_sessions AS d ON d.id = t.session
  LEFT JOIN {{schema}}.behalf_feed AS m INDEXED BY behalf_feed_id ON m.id = t.prompt AND m.seq = {{announcement}}
  WHERE p.id IS NOT NULL LIMIT -1)
{{/}}
{{^has conversations}}
SELECT json_group_array(json_array(id, session, {{turn_name session id}})) FROM picked_turn WHERE id IS NOT NULL
{{/}}

-- Each packed turn, with its id, its session, its last change in the graph, and whether it has a prompt.
-- name: turns_with_last_change
WITH {{unpack_changes}}
SELECT max(packed), turn, session, coalesce(max(seq), {{no_limit}}), count(message) FROM (
  SELECT value AS packed, {{item 0}} AS turn, {{item 1}} AS session, NULL AS seq, {{item 11}} AS message FROM json_each(?3)
  UNION ALL SELECT NULL, turn, session, seq, NULL FROM change)
GROUP BY session, turn HAVING count(packed)

-- The packed turn ?1, whose prompt is the row ?3 of the app's table ?2, with the words ?4 or their absence ?5.
-- name: turn_with_prompt
SELECT json_array({{item 0}}, {{item 1}}, {{item 2}}, {{item 3}}, {{item 4}}, {{item 5}}, {{item 6}}, {{item 7}},
  {{item 8}}, {{item 9}}, {{item 10}}, id, NULL, {{graph_name prompt id}}, coalesce({{graph_short ?4}}, '(' || ?5 || ')'))
FROM (SELECT ?1 AS value, replace(?2 || ' ' || quote(?3), '{{tab}}', ' ') AS id)

-- name: unpack_all
{{unpack_changes}}, {{unpack_sessions}},
turn(id, session, name, parent, relation, number, state, created_at, settled_at, agent, cause, message,
  sender, prompt, words) AS MATERIALIZED (
  SELECT {{item 0}}, {{item 1}}, {{item 2}}, {{item 3}}, {{item 4}}, {{item 5}}, {{item 6}}, {{item 7}},
    {{item 8}}, {{item 9}}, {{item 10}}, {{item 11}}, {{item 12}}, {{item 13}}, {{item 14}} FROM json_each(?3)
), work(name, actor, cause) AS (
  SELECT name, agent, cause FROM session
  UNION ALL SELECT name, agent, cause FROM turn
  UNION ALL SELECT name, actor, cause FROM change
)

-- The nodes and the edges, in no order, with the columns that ext/query/graph/model.c lists. Each
-- starts with its type in PROV. An edge leads from what came first to what followed from it.
-- name: nodes_and_edges
WITH {{unpack_all}}, node(record, kind, name, id, type, label, started, ended, sort, rank) AS (
  {{graph_nodes}}
)
SELECT 0, record, name, kind, id, label, type, {{iso_time started}}, {{iso_time ended}}, sort, rank FROM node
UNION ALL
SELECT 1, *, NULL, NULL, NULL, NULL FROM (
  {{graph_edges}})

-- A picture shows a prompt inside its turn, and a version inside its change.
-- name: graph_nodes
SELECT 'agent', 'actor', {{graph_name actor p.id}}, p.id, a.kind, {{actor_label p.id}}, NULL, NULL, p.id, NULL
  FROM (SELECT actor AS id FROM work UNION SELECT cause FROM work UNION SELECT sender FROM turn) AS p
  LEFT JOIN {{schema}}.behalf_actors AS a ON a.id = p.id WHERE p.id IS NOT NULL
  UNION ALL
  SELECT 'activity', 'session', name, id, CASE WHEN deleted THEN 'deleted' END,
    'session ' || id || CASE WHEN deleted THEN ' (deleted)' ELSE '' END || title_line
      || coalesce(char(10) || {{actor_label s.agent}}
        || CASE WHEN cause <> agent THEN ' for ' || {{actor_label s.cause}} ELSE '' END, ''),
    created_at, NULL, id, NULL
  FROM session AS s
  UNION ALL
  SELECT 'activity', 'turn', name, id, state, 'turn ' || id || coalesce(' (' || state || ')', '')
    || coalesce(char(10) || words, ''),
    created_at, settled_at, session, number
  FROM turn
  UNION ALL
  SELECT 'activity', 'tool_call', {{call_name}}, tool_call, NULL, 'call ' || tool_call || tool_line, NULL, NULL, NULL, min(seq)
  FROM change WHERE tool_call IS NOT NULL GROUP BY 3
  UNION ALL
  SELECT 'activity', 'change', name, seq, op,
    op || ' ' || subject || coalesce(char(10) || cells, '')
      || char(10) || 'by ' || coalesce(who, '(unknown)'),
    created_at, created_at, NULL, seq
  FROM change
  UNION ALL
  SELECT DISTINCT 'entity', 'prompt', prompt, message, NULL, words, NULL, NULL, NULL, NULL
  FROM turn WHERE prompt IS NOT NULL
  UNION ALL
  SELECT 'entity', 'version', {{graph_name version seq}}, seq, NULL, subject
    || coalesce(char(10) || cells, ''),
    NULL, NULL, NULL, seq
  FROM change WHERE op <> 'delete'

-- An edge with an end that is NULL, or no node, is dropped. One with no record is only drawn. A
-- picture joins a person to a node only where the path to that node does not name them already.
-- name: graph_edges
SELECT 'wasInformedBy', coalesce({{turn_name parent turn}}, {{graph_name session parent}}), name,
  NULL, relation, 1 FROM session
  UNION ALL SELECT 'wasInformedBy', {{graph_name session session}}, name, NULL, NULL, parent IS NULL FROM turn
  UNION ALL SELECT 'wasInformedBy', {{turn_name session parent}}, name, NULL, relation, 1 FROM turn
  UNION ALL SELECT DISTINCT 'wasInformedBy', coalesce({{turn_name session turn}},
    {{graph_name session session}}), {{call_name}}, NULL, NULL, 1 FROM change
  UNION ALL SELECT 'wasInformedBy', coalesce({{call_name}}, {{turn_name session turn}},
    {{graph_name session session}}), name, NULL, NULL, 1 FROM change
  UNION ALL SELECT 'wasAssociatedWith', {{graph_name actor actor}}, name, NULL, NULL, 0 FROM work
  UNION ALL SELECT 'actedOnBehalfOf', {{graph_name actor cause}}, {{graph_name actor actor}}, name,
    NULL, 0 FROM work WHERE cause <> actor
  UNION ALL SELECT 'used', prompt, name, NULL, NULL, 0 FROM turn
  UNION ALL SELECT DISTINCT 'wasAttributedTo', {{graph_name actor sender}}, prompt, NULL, NULL, 0 FROM turn
  UNION ALL SELECT 'wasGeneratedBy', name, {{graph_name version seq}}, NULL, NULL, 0 FROM change
  UNION ALL SELECT 'wasDerivedFrom', {{graph_name version prior}}, {{graph_name version seq}}, NULL,
    NULL, 0 FROM change
  UNION ALL SELECT 'wasInvalidatedBy', name, {{graph_name version prior}}, NULL, NULL, 0 FROM change
    WHERE op = 'delete'
  UNION ALL SELECT NULL, lag(name) OVER (ORDER BY seq), name, NULL, 'then', 1 FROM change
  UNION ALL SELECT NULL, {{graph_name actor sender}}, name, NULL, 'sender', 1 FROM turn
  WHERE sender IS NOT cause AND sender IS NOT agent
  UNION ALL SELECT NULL, {{graph_name actor s.cause}}, s.name, NULL, 'cause', 1
  FROM session AS s LEFT JOIN session AS parent ON parent.id = s.parent WHERE s.cause IS NOT parent.cause
  UNION ALL SELECT NULL, {{graph_name actor c.cause}}, c.name, NULL, 'cause', 1
  FROM change AS c LEFT JOIN session AS s ON s.id = c.session WHERE c.cause IS NOT s.cause

-- A node's name is its kind and its ids, with tabs between; no id holds one. NULL if the id is.
-- name: graph_name(node_kind, node_id)
'{{node_kind}}{{tab}}' || {{node_id}}

-- name: turn_name(session_id, turn_id)
'turn{{tab}}' || coalesce({{session_id}}, '') || '{{tab}}' || {{turn_id}}

-- The call of a row of `change`. A model may use one id in several turns.
-- name: call_name
'tool_call{{tab}}' || coalesce(session, '') || '{{tab}}' || coalesce(turn, '') || '{{tab}}' || tool_call

-- name: actor_label(actor_id)
{{display_name_as $actor_id $short_name}}

-- name: short_name
{{graph_short name}}

-- The start of a text, on one line, so that it cannot pass for another line of its label. It ends in
-- an ellipsis if there is more, as there is after a NUL, where substr() stops.
-- name: graph_short(long)
(replace(substr({{long}}, 1, {{graph_width}}), char(10), char(8629))
    || CASE WHEN CAST(substr({{long}}, 1, {{graph_width}}) AS BLOB) <> CAST({{long}} AS BLOB)
      THEN char(8230) ELSE '' END)

-- name: short_line(optional)
coalesce(char(10) || {{graph_short $optional}}, '')

-- name: graph_value(stored)
CASE typeof({{stored}}) WHEN 'text' THEN '''' || {{graph_short $stored}} || ''''
    WHEN 'blob' THEN CASE WHEN length({{stored}}) > 16 THEN '(' || length({{stored}}) || ' bytes)'
      ELSE quote({{stored}}) END
    ELSE quote({{stored}}) END

-- name: iso_time(time)
strftime('%Y-%m-%dT%H:%M:%fZ', {{time}})

-- How many characters of a text, and how many cells of a change, a label shows.
-- name: graph_width
60

-- name: graph_cells
12

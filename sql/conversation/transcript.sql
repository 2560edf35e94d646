-- behalf_transcript, behalf_carried and behalf_context. A last column, `fault`, says where a damaged
-- file breaks the walk. It is on the first row, so no part of a broken conversation is returned.

-- name: transcript_columns
position BIGINT, id TEXT, turn TEXT, role TEXT, sender TEXT, content TEXT, format TEXT, status TEXT,
tool_call_id TEXT, created_at TIMESTAMP

-- `seen` and `previous` of stored/path.sql, for a file of any format.
-- name: visible(message_id, bound, session_id)
{{seen_if $message_id $bound $session_id $is_found_inherited}}

-- name: is_found_inherited
{{is_inherited $session_id}}

-- name: visible_before(m, session_id)
{{visible $m.after $bound_of_m $session_id}}

-- The statements of ext/conversation/walk.c, in which ?1 is the session.

-- Before revision 2, the index of a session's announcements does not have them in order.
-- name: tip_announcement
SELECT m.seq, m.position, head.message, (SELECT value >= 2 FROM {{schema}}.behalf_meta WHERE key = 'revision'),
  CASE WHEN m.seq IS NULL
    THEN printf('the tip of session "%s", message "%s", is missing{{damaged}}', ?1, head.message) END AS fault
FROM {{schema}}.behalf_heads AS head
LEFT JOIN {{schema}}.behalf_feed AS m ON m.seq = {{visible head.message coalesce(head.pin,$infinity) ?1}}
WHERE head.session = ?1 AND head.message IS NOT NULL

-- The last is text for a message that is only text: its content if ?2 is set, and else ''. For any other
-- message, it is whether that has a tool result.
-- name: walked_columns
m.seq, m.position, m.id, m.after, iif(m.after_pin IS NULL, m.first_seq, 0), coalesce(m.role, ''),
  CASE WHEN m.format = 'text' AND m.tool_call_id IS NULL AND m.status IS NOT 'erased' THEN iif(?2, m.content, '')
    ELSE EXISTS (SELECT 1 FROM {{schema}}.behalf_tool_blocks WHERE seq = m.seq AND is_result) END

-- name: newest_announcements
SELECT {{walked_columns}}
FROM {{schema}}.behalf_feed AS m INDEXED BY behalf_feed_session WHERE session = ?1 ORDER BY seq DESC

-- Announcement ?3 and those before it, as they are asked for. A step must go down by one, so a cycle
-- ends the walk early.
-- name: linked_announcements
WITH RECURSIVE walk(seq, position) AS (
  SELECT seq, position FROM {{schema}}.behalf_feed WHERE seq = ?3
  UNION ALL
  SELECT {{visible_before step ?1}}, iif(step.position = walk.position, walk.position - 1, NULL)
  FROM walk CROSS JOIN {{schema}}.behalf_feed AS step WHERE step.seq = walk.seq AND walk.position IS NOT NULL)
SELECT {{walked_columns}}
FROM walk CROSS JOIN {{schema}}.behalf_feed AS m WHERE likelihood(m.seq = walk.seq, 1.0) AND m.position = walk.position

-- The position to walk back to, which was ?3 before announcement ?2. A tool result lowers it to its
-- call, and an item that would come first lowers it to its reasoning.
-- name: lowered_floor
SELECT min(?3, {{earliest_call m ?1}},
  coalesce(CASE WHEN m.position <= ?3 THEN {{reasoning_before m ?1}} END, ?3))
FROM {{schema}}.behalf_feed AS m WHERE seq = ?2

-- The Responses API refuses an item without the reasoning that led to it. This is the position of the
-- reasoning that opens the run of the assistant's items that `m` is in, or NULL.
-- name: reasoning_before(m, session_id)
(WITH RECURSIVE run(seq) AS (
      SELECT {{m}}.seq UNION
      SELECT {{visible_before item $session_id}} FROM run CROSS JOIN {{db}}behalf_feed AS item
      WHERE item.seq = run.seq AND {{item_type item}} <> 'reasoning')
    SELECT item.position FROM run CROSS JOIN {{db}}behalf_feed AS item
    WHERE item.seq = run.seq AND {{item_type item}} = 'reasoning')

-- name: item_type(m)
CASE WHEN {{m}}.role = 'assistant' AND {{m}}.format = 'json' THEN json_extract({{m}}.content, '$.type') END

-- name: broken_link
SELECT printf('message "%s" follows "%s", which is %s{{damaged}}', m.id, m.after,
  CASE WHEN {{latest_seq m.after}} IS NULL THEN 'missing' ELSE 'out of place or in a cycle' END) AS fault
FROM {{schema}}.behalf_feed AS m WHERE seq = ?1

-- name: damaged
; the file is damaged, so restore it from a backup

-- The announcements in the JSON array ?1.
-- name: transcript
SELECT m.position, {{transcript_fields}}
FROM {{listed_announcements}} ORDER BY m.position

-- Each of them as elements of an API's array: one, several with commas between them, or none. The
-- content is judged again here, because its format may be the writer's word, or a sealed guess of an
-- earlier release. What is not an API's structure for the message's role becomes a string.
-- name: context_elements
WITH erased_calls AS MATERIALIZED (
  SELECT b.call_id FROM {{listed_announcements}} CROSS JOIN {{schema}}.behalf_tool_blocks AS b
  WHERE m.status = 'erased' AND b.seq = m.seq AND NOT b.is_result)
SELECT (SELECT {{as_given}} FROM (SELECT m.tool_call_id AS answers, {{item_types}} AS item_types)),
  iif(m.status = 'erased' OR {{closes_call}} OR EXISTS (SELECT 1 FROM {{schema}}.behalf_tool_blocks AS b
    WHERE b.seq = m.seq AND b.is_result AND +b.call_id IN erased_calls), 1, 0) AS to_mend
FROM {{listed_announcements}} ORDER BY m.position

-- name: listed_announcements
json_each(?1) AS listed CROSS JOIN {{schema}}.behalf_feed AS m ON likelihood(m.seq = listed.value, 1.0)

-- Whether `m` has one of the two shapes in which format 1 may have closed a call wrongly.
-- name: closes_call
m.status = 'interrupted' AND (
    m.content GLOB '[[]{"type":"tool_result","tool_use_id":*,"is_error":true,"content":' || {{interruption}} || '}]'
    OR m.content GLOB '{"call_id":*,"output":' || {{interruption}} || ',"type":"*_output"}')

-- name: message_with(body)
CASE WHEN m.tool_call_id IS NULL THEN json_object('role', m.role, 'content', {{body}})
      ELSE json_object('role', m.role, 'tool_call_id', m.tool_call_id, 'content', {{body}}) END

-- name: as_given
coalesce(CASE WHEN m.format = 'json' AND json_valid(m.content) THEN CASE json_type(m.content)
      WHEN 'object' THEN (SELECT {{object_element}} FROM {{members m.content}})
      WHEN 'array' THEN {{array_elements}}
      WHEN 'text' THEN {{message_with json(m.content)}}
      WHEN 'null' THEN CASE m.role WHEN 'assistant' THEN {{message_with NULL}} END END END,
    {{message_with m.content}})

-- A message keeps the role under which it was recorded, whatever role it claims, though Gemini's
-- name for the assistant is left as it is. The assistant's items, and the outputs of its calls, may
-- be of types that are newer than item_types.
-- name: object_element
CASE
        WHEN ambiguous OR claimed IS NOT json_extract(m.content, '$.role') THEN NULL
        WHEN m.role = 'tool' AND NOT coalesce({{is_element m}}
          OR kind GLOB '*_call_output' AND claimed IS NULL AND named = coalesce(answers, named), 0) THEN NULL
        WHEN kind GLOB '*tool_result' OR kind GLOB '*tool_use' OR kind IN ('text', 'image', 'thinking')
          THEN json_object('role', CASE m.role WHEN 'tool' THEN 'user' ELSE m.role END, 'content', json_array(json(m.content)))
        WHEN m.role = 'tool' THEN json_patch(m.content, CASE WHEN kind IS NOT NULL THEN '{}'
          WHEN answers IS NULL THEN json_object('role', coalesce(claimed, 'tool'))
          ELSE json_object('role', 'tool', 'tool_call_id', answers) END)
        WHEN kind = 'message' AND json_type(m.content, '$.stop_reason') IS NOT NULL
          THEN json_object('role', m.role, 'content', json_extract(m.content, '$.content'))
        WHEN coalesce(kind, 'message') = 'message' AND (speaks OR claimed = m.role)
          THEN json_patch(m.content, json_object('role', m.role))
        WHEN m.role = 'assistant' AND claimed = 'model' THEN json(m.content)
        WHEN coalesce(claimed, m.role) <> m.role THEN NULL
        WHEN m.role = 'user' THEN CASE
          WHEN {{is_element m}} OR kind IN ('item_reference', 'compaction', 'compaction_trigger') THEN json(m.content) END
        WHEN coalesce(kind, claimed) IS NOT NULL OR members = 1 AND json_type(m.content, '$.id') = 'text'
          THEN json(m.content) END

-- A list of the Responses API's items is several elements. Anthropic takes tool results from the user.
-- name: array_elements
CASE
        WHEN json_extract(m.content, '$[0].type') NOT IN ('text', 'thinking', 'tool_use', 'tool_result', 'compaction') AND (
          SELECT min(CASE item.type WHEN 'object' THEN (
            SELECT coalesce(kind NOT GLOB '*tool_result' AND {{is_element m}}, 0) FROM {{members item.value}}) ELSE 0 END)
          FROM json_each(m.content) AS item)
          THEN substr(json(m.content), 2, length(json(m.content)) - 2)
        WHEN NOT {{holds_blocks m}} THEN CASE WHEN {{is_of_another_api}} THEN {{message_with json(m.content)}} END
        WHEN m.role <> 'tool' THEN {{message_with json(m.content)}}
        WHEN {{only_results m $at_top}} THEN json_object('role', 'user', 'content', json(m.content))
        WHEN json_array_length(m.content) > 0 THEN {{message_with json(m.content)}} END

-- A list of objects that would never be guessed to be JSON is so on the writer's word alone. A
-- tool's output can be any list, so there the word is not enough.
-- name: is_of_another_api
m.role <> 'tool' AND (SELECT iif({{has_marks m}}, 0, 1) FROM {{evidence m m.tool_call_id}})
          AND (SELECT min(type = 'object') FROM json_each(m.content))

-- name: at_top
'$'

-- What stands in the context of session ?1 for announcement ?2; NULL if it stands as it is.
--
-- An API refuses a call without its result, and a result without its call. So an erased result
-- becomes a stand-in in its call's shape, and the results of an erased call are left out. Format 1
-- closed some calls with results in the wrong shape, so those get a stand-in too.
-- name: mended_element
WITH m AS (SELECT * FROM {{schema}}.behalf_feed WHERE seq = ?2),
results AS MATERIALIZED (
  SELECT min(b.ordinal) AS ordinal, b.call_id, (SELECT seq FROM ({{walk_to_call m ?1}})) AS asked_at
  FROM m CROSS JOIN {{schema}}.behalf_tool_blocks AS b WHERE b.seq = m.seq AND b.is_result GROUP BY +b.call_id),
calls AS MATERIALIZED (
  SELECT r.ordinal, r.call_id, b.shape, b.name, asked.status IS 'erased' AS erased
  FROM results AS r CROSS JOIN {{schema}}.behalf_feed AS asked CROSS JOIN {{schema}}.behalf_tool_blocks AS b
  WHERE asked.seq = r.asked_at AND b.seq = asked.seq AND +b.call_id = r.call_id AND NOT b.is_result
  GROUP BY r.call_id),
stand_ins AS MATERIALIZED (
  SELECT ordinal, {{role_of_result call}} AS speaker,
    {{failed_result call json_quote(call.call_id) $words_of_stand_in}} AS result
  FROM m CROSS JOIN calls AS call WHERE NOT erased AND (m.status = 'erased' OR {{closes_call}})),
other_blocks AS MATERIALIZED (
  SELECT block.key AS ordinal, block.value
  FROM m CROSS JOIN json_each(CASE WHEN m.format = 'json' AND m.tool_call_id IS NULL THEN m.content END,
    CASE WHEN {{trimmed m.content}} GLOB '{*' THEN '$.content' ELSE '$' END) AS block
  WHERE CASE block.type WHEN 'object' THEN typeof(block.key) = 'integer'
    AND (m.role <> 'tool' OR json_extract(block.value, '$.type') = 'tool_result')
    AND coalesce(json_extract(block.value, '$.tool_use_id'), '') NOT IN (SELECT call_id FROM calls WHERE erased) END)
SELECT CASE
  WHEN EXISTS (SELECT 1 FROM stand_ins) THEN (
    SELECT group_concat(CASE WHEN result GLOB '[[]*' THEN json_object('role', speaker, 'content', json(result))
      ELSE json(result) END) OVER {{in_order}} FROM stand_ins)
  WHEN m.status = 'erased' THEN CASE WHEN m.role = 'tool' OR m.role = 'user' AND EXISTS (SELECT 1 FROM results)
    THEN '' ELSE json_object('role', m.role, 'content', '(erased)') END
  WHEN EXISTS (SELECT 1 FROM calls WHERE erased) THEN coalesce((
    SELECT json_object('role', CASE m.role WHEN 'tool' THEN 'user' ELSE m.role END,
      'content', json('[' || group_concat(value) OVER {{in_order}} || ']')) FROM other_blocks), '') END
FROM m

-- name: words_of_stand_in
CASE m.status WHEN 'erased' THEN '"(erased)"' ELSE {{interruption}} END

-- name: in_order
(ORDER BY ordinal {{whole_window}})

-- name: visible_at_end_of_run
{{visible run.message coalesce(run.pin,r.as_of) r.session}}

-- name: carried_messages
WITH RECURSIVE walk(seq, position, place, remaining, session, as_of, wanted) AS (
  SELECT last.seq, last.position, run.position, run.length - 1, r.session, r.as_of, run.message
  FROM {{runs_of_requests $visible_at_end_of_run}} WHERE r.id = ?1
  UNION ALL
  SELECT m.seq, m.position, place - 1, remaining - 1, walk.session, as_of, step.after
  FROM walk CROSS JOIN {{schema}}.behalf_feed AS step
  LEFT JOIN {{schema}}.behalf_feed AS m
    ON m.seq = {{visible step.after min(walk.as_of,$bound_of_step) walk.session}} AND m.position = walk.position - 1
  WHERE step.seq = walk.seq AND remaining > 0
)
SELECT place, {{transcript_fields}},
  CASE WHEN m.seq IS NULL THEN printf('message "%s" is missing, out of place or in a cycle{{damaged}}', wanted) END AS fault
FROM walk AS w LEFT JOIN {{schema}}.behalf_feed AS m ON likelihood(m.seq = w.seq, 1.0) ORDER BY w.seq IS NOT NULL, place

-- The seq of the announcement that was the prompt of the turn `t` when the change `seq` was made.
-- export: prompt_at(t, seq)
(SELECT kept FROM (
    SELECT CAST(detail AS INTEGER) AS kept, after_seq FROM {{db}}behalf_events
    WHERE kind = 'revise_prompt' AND likelihood(subject = {{t}}.id, 0.0) AND after_seq >= {{seq}}
    UNION ALL SELECT {{t}}.prompt_seq, {{no_limit}}) ORDER BY after_seq LIMIT 1)

-- export: has_revised_prompt(t)
EXISTS (SELECT 1 FROM {{db}}behalf_events WHERE kind = 'revise_prompt' AND likelihood(subject = {{t}}.id, 0.0))

-- For behalf_why and behalf_graph. The words of the message `m`; NULL if it has none. In JSON they
-- are the message's own text blocks, and not a tool's input or result.
-- export: prompt_text
CASE WHEN m.format = 'json' AND json_valid(m.content) THEN (
      SELECT group_concat(atom, ' ') OVER (ORDER BY id {{whole_window}}) FROM json_tree(m.content)
      WHERE type = 'text' AND (fullkey IN ('$', '$.content', '$.text')
        OR (fullkey GLOB '$[[]*].text' OR fullkey GLOB '$.content[[]*].text')
          AND fullkey NOT GLOB '*].*.text')
    ) ELSE m.content END

-- The position of the earliest call that announcement `m` answers, or its own. Ids repeat, within a
-- conversation and between its branches, so the call is found by walking back to it.
-- name: earliest_call(m, session_id)
coalesce((
    SELECT min((SELECT position FROM ({{walk_to_call $m $session_id}})))
    FROM {{db}}behalf_tool_blocks AS b WHERE b.seq = {{m}}.seq AND b.is_result AND ({{is_called_in $m.session}} OR EXISTS (
      {{lineage $session_id}} SELECT 1 FROM lineage WHERE {{is_called_in origin}}))), {{m}}.position)

-- The announcement that makes the call which the block `b` of announcement `m` answers.
-- name: walk_to_call(m, session_id)
WITH RECURSIVE back(seq) AS (
        SELECT {{m}}.seq UNION
        SELECT {{visible_before passed $session_id}} FROM back CROSS JOIN {{db}}behalf_feed AS passed
        WHERE passed.seq = back.seq AND NOT {{makes_call passed}})
      SELECT caller.seq, caller.position FROM back CROSS JOIN {{db}}behalf_feed AS caller
      WHERE caller.seq = back.seq AND {{makes_call caller}}

-- name: makes_call(entry)
EXISTS (SELECT 1 FROM {{db}}behalf_tool_blocks
  WHERE seq = {{entry}}.seq AND +call_id = b.call_id AND NOT is_result)

-- name: is_called_in(session_id)
EXISTS (SELECT 1 FROM {{db}}behalf_tool_blocks WHERE session = {{session_id}} AND call_id = b.call_id AND is_result = 0)

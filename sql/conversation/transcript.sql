-- behalf_transcript, behalf_carried and behalf_context. A last column, `fault`, says where a damaged
-- file breaks the walk. It is on the first row, so no part of a broken conversation is returned.

-- name: transcript_columns
position BIGINT, id TEXT, turn TEXT, role TEXT, sender TEXT, content TEXT, format TEXT, status TEXT,
tool_call_id TEXT, created_at TIMESTAMP

-- Session ?1, or its last ?2 messages. `floor` is the position to walk back to; each tool result
-- lowers it to its call. A step must go down by one, so a cycle ends the walk early.
-- name: transcript_walk
WITH RECURSIVE walk(seq, position, floor) AS (
  SELECT m.seq, m.position, min({{lowest_wanted}}, {{earliest_call m ?1}})
  FROM {{schema}}.behalf_heads AS head LEFT JOIN {{schema}}.behalf_feed AS m ON m.seq = {{tip_seq ?1}}
  WHERE head.session = ?1 AND head.message IS NOT NULL AND CAST(?2 AS INTEGER) IS NOT 0
  UNION ALL
  SELECT m.seq, m.position, CASE WHEN floor = 1 THEN 1 ELSE min(floor, {{earliest_call m ?1}}) END
  FROM walk CROSS JOIN {{schema}}.behalf_feed AS step CROSS JOIN {{schema}}.behalf_feed AS m
  WHERE step.seq = walk.seq AND walk.position > floor
    AND m.seq = {{previous step ?1 $no_limit}} AND m.position = walk.position - 1
), ordered AS MATERIALIZED (SELECT * FROM walk ORDER BY position LIMIT -1)

-- name: lowest_wanted
max(m.position - coalesce(CAST(?2 AS INTEGER), m.position) + 1, 1)

-- name: from_ordered
CASE WHEN m.seq IS NULL THEN printf('the tip of session "%s", message "%s", is missing{{damaged}}',
  ?1, ({{tip}}))
    WHEN w.position = (SELECT min(position)
      FROM ordered) AND (w.position > floor OR w.position = 1 AND m.after IS NOT NULL)
    THEN {{broken_link}} END AS fault
FROM ordered AS w LEFT JOIN {{schema}}.behalf_feed AS m ON m.seq = w.seq

-- name: broken_link
printf('message "%s" follows "%s", which is %s{{damaged}}', m.id, m.after,
      CASE WHEN {{latest_seq m.after}} IS NULL THEN 'missing' ELSE 'out of place or in a cycle' END)

-- name: damaged
; the file is damaged, so restore it from a backup

-- name: transcript
{{transcript_walk}}
SELECT m.position, {{transcript_fields}}, {{from_ordered}}

-- Each message as an element of an API's array. An object is one already, unless it is a tool's bare
-- output. What a user says cannot give itself another role.
-- name: context
{{transcript_walk}}
SELECT m.role, CASE
    WHEN {{is_element}} THEN json_patch(m.content, CASE
      WHEN {{lacks role}} AND NOT {{lacks type}} THEN '{}'
      WHEN {{lacks role}} OR m.role = 'user' THEN json_object('role', m.role)
      WHEN m.tool_call_id IS NOT NULL THEN json_object('tool_call_id', m.tool_call_id) ELSE '{}' END)
    WHEN m.tool_call_id IS NULL THEN json_object('role', m.role, 'content', {{bare_content}})
    ELSE json_object('role', m.role, 'tool_call_id', m.tool_call_id, 'content', {{bare_content}}) END,
  {{from_ordered}}

-- name: bare_content
CASE WHEN m.status = 'erased' THEN '(erased)'
  WHEN m.format = 'json' AND json_type(m.content) IN ('array', 'text', 'null') THEN json(m.content)
  ELSE m.content END

-- name: is_element
m.format = 'json' AND json_type(m.content) = 'object'
      AND NOT (m.tool_call_id IS NOT NULL AND {{lacks role}} AND {{lacks call_id}} AND {{lacks tool_call_id}})

-- name: lacks(key)
(json_type(m.content, '$.{{key}}') IS NULL)

-- name: carried_messages
WITH RECURSIVE walk(seq, position, place, remaining, session, as_of, wanted) AS (
  SELECT last.seq, last.position, run.position, run.length - 1, r.session, r.as_of, run.message
  FROM {{runs_of_requests}} WHERE r.id = ?1
  UNION ALL
  SELECT m.seq, m.position, place - 1, remaining - 1, walk.session, as_of, step.after
  FROM walk CROSS JOIN {{schema}}.behalf_feed AS step
  LEFT JOIN {{schema}}.behalf_feed AS m
    ON m.seq = {{previous step walk.session walk.as_of}} AND m.position = walk.position - 1
  WHERE step.seq = walk.seq AND remaining > 0
), ordered AS MATERIALIZED (SELECT * FROM walk ORDER BY seq IS NOT NULL, place LIMIT -1)
SELECT place, {{transcript_fields}},
  CASE WHEN m.seq IS NULL THEN printf('message "%s" is missing, out of place or in a cycle{{damaged}}', wanted) END AS fault
FROM ordered AS w LEFT JOIN {{schema}}.behalf_feed AS m ON m.seq = w.seq

-- For behalf_why and behalf_graph. The words of the message `m`; NULL if it has none. In JSON they
-- are the message's own text blocks, and not a tool's input or result.
-- export: prompt_text
CASE WHEN m.format = 'json' AND json_valid(m.content) THEN (
      SELECT group_concat(atom, ' ') FROM json_tree(m.content)
      WHERE type = 'text' AND (fullkey IN ('$', '$.content', '$.text')
        OR (fullkey GLOB '$[[]*].text' OR fullkey GLOB '$.content[[]*].text')
          AND fullkey NOT GLOB '*].*.text')
    ) ELSE m.content END

-- The position of the earliest call that announcement `m` answers, or its own. Ids repeat, within a
-- conversation and between its branches, so the call is found by walking back to it.
-- name: earliest_call(m, session_id)
coalesce((
    SELECT min((
      WITH RECURSIVE back(seq) AS (
        SELECT {{m}}.seq UNION
        SELECT {{previous passed $session_id $no_limit}} FROM back CROSS JOIN {{db}}behalf_feed AS passed
        WHERE passed.seq = back.seq AND NOT {{makes_call passed}})
      SELECT asked.position FROM back CROSS JOIN {{db}}behalf_feed AS asked
      WHERE asked.seq = back.seq AND {{makes_call asked}}))
    FROM {{db}}behalf_tool_blocks AS b WHERE b.seq = {{m}}.seq AND b.is_result AND EXISTS (
      SELECT 1 FROM {{db}}behalf_tool_blocks
      WHERE session IN {{sessions_in_sight $session_id}} AND call_id = b.call_id
        AND is_result = 0)), {{m}}.position)

-- name: makes_call(entry)
EXISTS (SELECT 1 FROM {{db}}behalf_tool_blocks
  WHERE seq = {{entry}}.seq AND call_id = b.call_id AND NOT is_result)

-- name: sessions_in_sight(session_id)
(SELECT {{session_id}} UNION ALL SELECT origin FROM {{db}}behalf_inherits WHERE session = {{session_id}})

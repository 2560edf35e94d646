-- Tool calls and their results, found in the content as it is written.

-- export: tools_schema
-- A call or a result in an announcement. Its input or output stays in the content, in the object at
-- `path`; that is NULL where the content as a whole is the result. An erased message keeps the ids and
-- shapes of its blocks, so that calls and results still pair up.
CREATE TABLE {{schema}}.behalf_tool_blocks (
  seq BIGINT,
  ordinal BIGINT,
  session TEXT,
  call_id TEXT,
  is_result BIGINT,
  shape TEXT,
  name TEXT,
  is_error BIGINT,
  path TEXT,
  PRIMARY KEY (seq, ordinal)
) WITHOUT ROWID;

-- The id is first, for a scope that names only a call. A search within one message must write +call_id.
CREATE INDEX {{schema}}.behalf_tool_blocks_call ON behalf_tool_blocks (call_id, session, is_result);

-- A call's result is the first that follows it on a branch of its own session.
CREATE VIEW {{schema}}.behalf_tool_calls AS
SELECT
  call.call_id AS id,
  asked.session,
  asked.turn,
  call.name,
  {{typed}} {{block_value call asked}} {{as_text}} AS input,
  {{typed}} {{block_value result answered}} {{as_text}} AS result,
  {{typed}} answered.seq IS NULL {{as_bigint}} AS open,
  {{typed}} CASE WHEN answered.seq IS NULL THEN 'open'
    WHEN answered.status IN ('interrupted', 'erased') THEN answered.status WHEN result.is_error THEN 'failed' ELSE 'completed' END {{as_text}} AS status,
  asked.id AS message,
  answered.id AS result_message,
  asked.created_at
FROM behalf_tool_blocks AS call
JOIN behalf_feed AS asked ON asked.seq = call.seq
LEFT JOIN behalf_feed AS answered ON answered.seq = coalesce({{first_result >=}}, {{first_result <}})
LEFT JOIN behalf_tool_blocks AS result ON result.seq = answered.seq AND result.ordinal = (
  SELECT min(ordinal) FROM behalf_tool_blocks
    WHERE seq = answered.seq AND +call_id = call.call_id AND is_result)
WHERE call.is_result = 0 AND asked.status IS NOT 'erased' AND {{is_latest asked}};

-- The calls in each live conversation, inherited ones too, that nothing later in it answers. An API
-- refuses such a conversation, so setting `status` closes a call with a result in its own shape.
-- One walk finds the last mention of each id; with max(), the bare columns are that mention's.
CREATE VIEW {{schema}}.behalf_open_calls AS
SELECT head.session, call.call_id AS id, call.name, asked.id AS message, asked.position, call.shape,
  {{typed}} 'open' {{as_text}} AS status
FROM behalf_heads AS head CROSS JOIN behalf_tool_blocks AS call CROSS JOIN behalf_feed AS asked
WHERE head.open_from AND likelihood(asked.seq = call.seq, 1.0) AND asked.status IS NOT 'erased'
  AND (call.seq, call.ordinal) IN ({{live_walk head.open_from}}
  SELECT seq, ordinal FROM (
    SELECT b.seq, b.ordinal, b.is_result, max(2 * m.position + b.is_result)
    FROM walk CROSS JOIN behalf_tool_blocks AS b CROSS JOIN behalf_feed AS m
    WHERE b.seq = walk.seq AND likelihood(m.seq = walk.seq, 1.0) GROUP BY b.call_id)
  WHERE NOT is_result);

CREATE TRIGGER {{schema}}.behalf_open_calls_update INSTEAD OF UPDATE ON behalf_open_calls
BEGIN
  SELECT RAISE(ABORT, 'behalf: an open call can only be set to ''interrupted''; record its result as a message')
  WHERE NEW.status IS NOT 'interrupted';
  {{announce_interruption OLD}};
END;

-- Some models reuse an id, so the results that were stored after the call are searched first. An earlier
-- one answers it only if the end of a transcript was imported before its start.
-- name: first_result(side)
(SELECT m.seq FROM behalf_tool_blocks AS b CROSS JOIN behalf_feed AS m
  WHERE b.session = call.session AND b.call_id = call.call_id AND b.is_result = 1 AND b.seq {{side}} asked.first_seq
    AND m.seq = b.seq AND m.position >= asked.position AND {{is_latest m}}
    AND asked.id IN (
      WITH RECURSIVE up(id) AS (
        SELECT m.id UNION
        SELECT step.after FROM up CROSS JOIN behalf_feed AS step
        WHERE step.seq = {{latest_seq up.id}} AND step.position > asked.position AND NOT EXISTS (
          SELECT 1 FROM behalf_tool_blocks WHERE seq = step.seq AND +call_id = call.call_id AND NOT is_result))
      SELECT id FROM up)
  ORDER BY b.seq LIMIT 1)

-- These two keep `open_from` of behalf_heads as the announcement NEW is stored. A call in it may be
-- open. So may any earlier call, if NEW lacks a call or a result that the message was seen with.
-- name: note_open_calls
UPDATE behalf_heads SET open_from = CASE
    WHEN pin AND message = NEW.id OR EXISTS (SELECT 1 FROM behalf_tool_blocks AS b WHERE seq = (SELECT base FROM behalf_draft)
      AND NOT EXISTS ({{new_blocks}} AND +is_result = b.is_result AND +call_id = b.call_id)) THEN 1
    WHEN open_from <= NEW.position OR NOT EXISTS ({{new_blocks}} AND NOT is_result) THEN open_from ELSE NEW.position END
  WHERE session = NEW.session;

-- Now and then a new message walks back to see what is still open, but only so far that a call which is
-- never answered does not slow all later messages. behalf_close_calls walks all the way.
-- name: note_answers
UPDATE behalf_heads SET {{first_open_call NEW.session}}
  WHERE NEW.position % 16 = 0 AND NEW.seq = NEW.first_seq AND session = NEW.session AND open_from > NEW.position - 100;

-- name: new_blocks
SELECT 1 FROM behalf_tool_blocks WHERE seq = NEW.seq

-- name: first_open_call(session_id)
open_from = (SELECT min(position) FROM {{db}}behalf_open_calls WHERE session = {{session_id}})

-- Answers a row of behalf_open_calls.
-- name: announce_interruption(call)
INSERT INTO {{db}}behalf_announce (session, role, status, format, content)
  SELECT {{call}}.session, {{role_of_result $call}}, 'interrupted', 'json', {{failed_result $call $id_of_call $interruption}}

-- name: id_of_call
{{json_string $call.id}}

-- name: interruption
'"The tool call was interrupted."'

-- Anthropic's server tools are answered in the assistant's own turn.
-- name: role_of_result(call)
CASE WHEN {{call}}.shape = 'tool_use' THEN 'user' WHEN {{call}}.shape GLOB '*tool_use' THEN 'assistant' ELSE 'tool' END

-- The content of a result that says that `call` gave nothing. `id` and `words` are JSON strings. A
-- result that has no place for words goes without them, and a screenshot is one blank pixel.
-- name: failed_result(call, id, words)
printf(CASE {{call}}.shape
      WHEN 'tool_use' THEN '[{"type":"tool_result","tool_use_id":%s,"is_error":true,"content":%s}]'
      WHEN 'mcp_tool_use' THEN '[{"type":"mcp_tool_result","tool_use_id":%s,"is_error":true,"content":%s}]'
      WHEN 'server_tool_use' THEN replace(
        '[{"type":"@_tool_result","tool_use_id":%s,"content":{"type":"@_tool_result_error","error_code":"unavailable"} }]',
        '@', CASE WHEN {{call}}.name GLOB 'tool_search*' THEN 'tool_search'
          WHEN {{call}}.name NOT GLOB '*[^a-z0-9_]*' THEN {{call}}.name ELSE 'server' END)
      WHEN 'tool_calls' THEN '{"role":"tool","tool_call_id":%s,"content":%s}'
      WHEN 'mcp_approval_request' THEN '{"approval_request_id":%s,"reason":%s,"approve":false,"type":"mcp_approval_response"}'
      WHEN 'tool_search_call' THEN '{"call_id":%s,"tools":[],"execution":"client","status":"incomplete","type":"tool_search_output"}'
      WHEN 'computer_call' THEN '{"call_id":%s,"output":{"type":"computer_screenshot","image_url":"data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="},"status":"incomplete","type":"computer_call_output"}'
      ELSE '{"call_id":%s,' || CASE {{call}}.shape
        WHEN 'shell_call' THEN '"output":[{"stdout":"","stderr":%s,"outcome":{"type":"exit","exit_code":1} }]'
        WHEN 'apply_patch_call' THEN '"output":%s,"status":"failed"'
        WHEN 'video_read_call' THEN '"output":%s,"execution":"client","status":"completed"'
        WHEN 'program' THEN '"result":%s,"status":"incomplete"' ELSE '"output":%s' END
        || ',"type":"%s_output"' || CASE WHEN {{call}}.shape IN ('local_shell_call', 'clock_call', 'program')
          THEN ',"id":%s}' ELSE '}' END END,
      {{id}}, {{words}}, CASE WHEN {{call}}.shape NOT GLOB '*[^a-z0-9_]*' THEN {{call}}.shape END, {{id}})

-- In SQLite 3.40, decoding a JSON string ends at \u0000. So if the content has one, a string is
-- decoded with that written as \0 and with each backslash as \b, and those are then turned back.
-- export: block_value(b, m)
CASE WHEN {{b}}.path IS NULL AND {{b}}.is_result THEN {{m}}.content ELSE (
    SELECT CASE WHEN type = 'text' AND instr({{m}}.content, '\u0000') THEN (
      SELECT replace(replace(atom, '\0', char(0)), '\b', '\') FROM json_each(replace(replace(replace(replace(
        {{m}}.content, '\\', '\\b'), '\u005c', '\\b'), '\u005C', '\\b'), '\u0000', '\\0'), {{b}}.path)
      WHERE key = payload.key) ELSE value END
    FROM json_each(CASE WHEN {{b}}.path IS NOT NULL THEN {{m}}.content END, coalesce({{b}}.path, '$')) AS payload
    WHERE key IN {{payload_keys}}) END

-- name: payload_keys
('input', 'arguments', 'content', {{lastly output}})

-- The rows of behalf_tool_blocks for `messages`, a query of seq, session, role, body and answers.
--
-- The blocks are the objects at the top, or in the "content" or "tool_calls" of a whole message. One
-- pass over the tree gathers the members of each, and malformed JSON fails it.
--   Anthropic:         {type: *tool_use, id, name, input}     {type: *tool_result, tool_use_id, content}
--   OpenAI chat:       {id, function: {name, arguments}}      {tool_call_id, content}
--   OpenAI responses:  {type: *_call, call_id, name, ...}     {type: *_call_output, call_id, output}
-- Only the assistant makes calls. A message that is said to answer one call answers no other.
-- ext/import/formats/content.c has the same rules. The LIMIT has `called` computed once.
-- name: tool_blocks_in(messages)
SELECT seq, ordinal, session, called, is_result,
    CASE WHEN type GLOB '*tool_result' OR type IN ('', 'function', {{lastly custom}}) THEN 'tool_calls' ELSE type END,
    coalesce(name, CASE WHEN call_id IS NOT NULL THEN type END),
    coalesce(is_error, CASE WHEN is_result AND status = 'failed' THEN 1 END), coalesce(payload_path, block)
  FROM (
    SELECT *, iif(type GLOB '*tool_result' OR {{is_result_item type}} OR type = '' AND block = '$', 1, 0) AS is_result, CASE
        WHEN type GLOB '*tool_result' THEN tool_use_id
        WHEN type = '' AND block = '$' THEN CASE WHEN role = 'tool' AND coalesce(claimed, role) = role THEN tool_call_id END
        WHEN type GLOB '*tool_use' OR type IN ('function', 'mcp_approval_request') OR block GLOB '$.tool_calls*' THEN id
        WHEN type = 'mcp_approval_response' THEN approval_request_id
        WHEN type = 'local_shell_call_output' THEN coalesce(call_id, id)
        WHEN type GLOB '*_call' OR type = 'program' OR {{is_result_item type}} THEN call_id END AS called
    FROM (
      SELECT seq, session, role, answers, block, min(id) AS ordinal, coalesce({{string type}}, '') AS type,
        {{string id}} AS id, {{string name}} AS name, {{string role}} AS claimed, {{string status}} AS status,
        {{string call_id}} AS call_id, {{string tool_use_id}} AS tool_use_id,
        {{string tool_call_id}} AS tool_call_id, {{string approval_request_id}} AS approval_request_id,
        {{member key='is_error'}} AS is_error, max(CASE WHEN key IN {{payload_keys}} THEN {{plain_path}} END) AS payload_path
      FROM (
        SELECT seq, session, role, answers, id, key, path,
          CASE WHEN key NOT IN {{payload_keys}} AND (type = 'text' OR key = 'is_error') THEN atom END AS atom,
          iif(instr(path, '.'), replace(replace({{plain_path}}, '].function', ']'), '].custom', ']'), path) AS block
        FROM ({{messages}}) AS m CROSS JOIN json_tree(m.body)
        WHERE key IN ('type', 'id', 'name', 'role', 'status', 'call_id', 'is_error', 'tool_use_id', 'tool_call_id',
          {{lastly approval_request_id}}) OR key IN {{payload_keys}})
      WHERE block = '$' OR rtrim(block, '0123456789]') IN ('$[', '$.content[', (SELECT '$.tool_calls['))
      GROUP BY seq, block) LIMIT -1)
  WHERE called = coalesce(answers, called) AND (is_result OR role = 'assistant')

-- Some versions of SQLite quote a key that has an underscore.
-- name: plain_path
replace(path, '"tool_calls"', 'tool_calls')

-- name: string(name)
max(CASE key WHEN '{{name}}' THEN atom END)

-- name: drafted_json
SELECT seq, NEW.session AS session, NEW.role AS role, NEW.content AS body, NEW.answers AS answers
          FROM behalf_draft WHERE format = 'json'

-- Tool results have no sender.
-- name: find_tool_blocks
INSERT INTO behalf_tool_blocks {{tool_blocks_in $drafted_json}};

  INSERT INTO behalf_tool_blocks (seq, ordinal, session, call_id, is_result)
  SELECT seq, -1, NEW.session, NEW.answers, 1 FROM behalf_draft WHERE NEW.answers IS NOT NULL;

  UPDATE behalf_draft SET results_only = 1, sender = NULL WHERE (
    SELECT CASE WHEN count(*) = 0 THEN 0 WHEN min(coalesce(path, '$')) = '$' THEN 1 ELSE count(*) = (
      SELECT count(*) FROM json_each(NEW.content, iif({{trimmed NEW.content}} GLOB '{*', '$.content', '$'))) END
    FROM behalf_tool_blocks WHERE seq = behalf_draft.seq AND is_result);

-- name: member(condition)
max(CASE WHEN {{condition}} THEN atom END)

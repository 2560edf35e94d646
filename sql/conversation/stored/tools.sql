-- Tool calls and their results, found in the content as it is written.

-- export: tools_schema
-- A call or a result in an announcement. Its input or output stays in the content, in the object at
-- `path`; that is NULL where the content as a whole is the result.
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

CREATE INDEX {{schema}}.behalf_tool_blocks_call ON behalf_tool_blocks (session, call_id, is_result);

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
  {{typed}} CASE WHEN answered.seq IS NULL THEN 'open' WHEN answered.status = 'interrupted' THEN 'interrupted'
    WHEN result.is_error THEN 'failed' ELSE 'completed' END {{as_text}} AS status,
  asked.id AS message,
  answered.id AS result_message,
  asked.created_at
FROM behalf_tool_blocks AS call
JOIN behalf_feed AS asked ON asked.seq = call.seq
LEFT JOIN behalf_feed AS answered ON answered.seq = (
  SELECT m.seq FROM behalf_tool_blocks AS b CROSS JOIN behalf_feed AS m
  WHERE {{is_result_of b call.session}} AND m.seq = b.seq AND m.position >= asked.position AND {{is_latest m}}
    AND asked.id IN (
      WITH RECURSIVE up(id) AS (
        SELECT m.id UNION
        SELECT step.after FROM up CROSS JOIN behalf_feed AS step
        WHERE step.seq = {{latest_seq up.id}} AND step.position > asked.position AND NOT EXISTS (
          SELECT 1 FROM behalf_tool_blocks WHERE seq = step.seq AND call_id = call.call_id AND NOT is_result))
      SELECT id FROM up)
  ORDER BY b.seq LIMIT 1)
LEFT JOIN behalf_tool_blocks AS result ON result.seq = answered.seq AND result.ordinal = (
  SELECT min(ordinal) FROM behalf_tool_blocks
    WHERE seq = answered.seq AND call_id = call.call_id AND is_result)
WHERE call.is_result = 0 AND {{is_latest asked}};

-- The calls in each live conversation, inherited ones too, that nothing later in it answers. An API
-- refuses such a conversation, so setting `status` closes a call with a result in its own shape.
-- One walk finds the last mention of each id; with max(), the bare columns are that mention's.
CREATE VIEW {{schema}}.behalf_open_calls AS
SELECT head.session, call.call_id AS id, call.name, asked.id AS message, asked.position, call.shape,
  {{typed}} 'open' {{as_text}} AS status
FROM behalf_heads AS head CROSS JOIN behalf_tool_blocks AS call CROSS JOIN behalf_feed AS asked
WHERE asked.seq = call.seq AND (call.seq, call.ordinal) IN ({{live_walk head.session 1}}
  SELECT seq, ordinal FROM (
    SELECT b.seq, b.ordinal, b.is_result, max(2 * m.position + b.is_result)
    FROM walk CROSS JOIN behalf_tool_blocks AS b CROSS JOIN behalf_feed AS m
    WHERE b.seq = walk.seq AND m.seq = walk.seq GROUP BY b.call_id)
  WHERE NOT is_result);

CREATE TRIGGER {{schema}}.behalf_open_calls_update INSTEAD OF UPDATE ON behalf_open_calls
BEGIN
  SELECT RAISE(ABORT, 'behalf: an open call can only be set to ''interrupted''; record its result as a message')
  WHERE NEW.status IS NOT 'interrupted';
  INSERT INTO behalf_announce (session, role, status, format, content)
  VALUES (OLD.session, CASE OLD.shape WHEN 'tool_use' THEN 'user' ELSE 'tool' END, 'interrupted', 'json',
    printf(CASE OLD.shape
      WHEN 'tool_use' THEN '[{"type":"tool_result","tool_use_id":%s,"is_error":true,"content":%s}]'
      WHEN 'tool_calls' THEN '{"role":"tool","tool_call_id":%s,"content":%s}'
      ELSE '{"call_id":%s,"output":%s,"type":"%s_output"}' END,
      {{json_string OLD.id}}, '"The tool call was interrupted."', OLD.shape));
END;

-- name: is_result_of(b, session_id)
{{b}}.session = {{session_id}} AND {{b}}.call_id = call.call_id AND {{b}}.is_result = 1

-- name: block_value(b, m)
CASE WHEN {{b}}.path IS NULL AND {{b}}.is_result THEN {{m}}.content ELSE (
    SELECT value FROM json_each(CASE
      WHEN {{b}}.path IS NOT NULL THEN {{m}}.content END, coalesce({{b}}.path, '$'))
    WHERE key IN {{payload_keys}}) END

-- name: payload_keys
('input', 'arguments', 'content', 'output')

-- The blocks are the objects at the top, or in the "content" or "tool_calls" of a whole message. One
-- pass over the tree gathers the members of each, and malformed JSON fails it.
--   Anthropic:         {type: tool_use, id, name, input}      {tool_use_id, content, is_error}
--   OpenAI chat:       {id, function: {name, arguments}}      {tool_call_id, content}
--   OpenAI responses:  {type: *_call, call_id, name, ...}     {type: *_output, call_id, output}
-- name: find_tool_blocks
INSERT INTO behalf_tool_blocks
  SELECT (SELECT seq FROM behalf_draft), ordinal, NEW.session, coalesce(answers, call_id, id),
    answers IS NOT NULL OR type GLOB '*_output',
    CASE WHEN call_id IS NOT NULL THEN type WHEN type GLOB '*tool_use' THEN 'tool_use' ELSE 'tool_calls' END,
    coalesce(name, CASE WHEN call_id IS NOT NULL THEN type END), is_error, coalesce(payload_path, block)
  FROM (
    SELECT block, min(id) AS ordinal, coalesce({{member key='type'}}, '') AS type, {{member key='id'}} AS id,
      {{member key='name'}} AS name, {{member key='call_id'}} AS call_id,
        {{member key='is_error'}} AS is_error,
      max(CASE WHEN key IN ('tool_use_id', 'tool_call_id') THEN atom END) AS answers,
      max(CASE WHEN key IN {{payload_keys}} THEN path END) AS payload_path
    FROM (
      SELECT id, key, atom, replace(path, '"', '') AS path,
        replace(replace(replace(path, '"', ''), '.function', ''), '.custom', '') AS block
      FROM json_tree((SELECT {{content}} FROM behalf_draft WHERE format = 'json'))
      WHERE key IN ('type', 'id', 'name', 'call_id', 'is_error', 'tool_use_id', 'tool_call_id')
        OR key IN {{payload_keys}})
    WHERE rtrim(block, '[0123456789]') IN ('$', '$.content', '$.tool_calls')
    GROUP BY block)
  WHERE answers IS NOT NULL OR call_id IS NOT NULL
    OR id IS NOT NULL AND (type GLOB '*tool_use' OR type = 'function' OR block GLOB '$.tool_calls*');

  INSERT INTO behalf_tool_blocks (seq, ordinal, session, call_id, is_result)
  SELECT seq, -1, NEW.session, answers, 1
  FROM (SELECT seq, coalesce(NEW.tool_call_id, (SELECT tool_call_id FROM behalf_feed
    WHERE seq = base)) AS answers FROM behalf_draft)
  WHERE answers IS NOT NULL;

  UPDATE behalf_draft SET results_only = 1
  WHERE NEW.role = 'tool' OR (
    SELECT CASE WHEN count(*) = 0 THEN 0 WHEN min(coalesce(path, '$')) = '$' THEN 1 ELSE count(*) = (
      SELECT count(*) FROM json_each({{content}}, CASE
        WHEN {{trimmed $content}} GLOB '{*' THEN '$.content' ELSE '$' END)) END
    FROM behalf_tool_blocks AS b WHERE b.seq = behalf_draft.seq AND is_result);

-- name: member(condition)
max(CASE WHEN {{condition}} THEN atom END)

-- A message's content: text, or JSON in the shape of the Anthropic or an OpenAI API.
--
-- Stored SQL reads JSON only through json_each() and json_tree(). SQLite 3.38 to 3.41 bar the scalar
-- JSON functions from triggers and views where trusted_schema is off.

-- name: trimmed(text)
trim({{text}}, ' ' || char(9, 10, 13))

-- People type JSON and tools return it, so only what has the marks of an API's content is taken for
-- it: an array with a block of a known type, a whole message with its own role, or a tool's item.
-- An array that opens with a block counts even if it is cut short, so that it is refused and not
-- taken for text, unless it closes and words follow. The LIMIT has `tight` computed once.
-- name: guessed_format
(SELECT CASE WHEN (tight GLOB '[[]{"type":*' AND tight NOT GLOB '*}][^],}]*'
          OR tight GLOB '[[]{"*]') AND (
          {{has "type":"text"}} AND {{has "text":}} OR instr(tight, '"file":{')
          OR EXISTS (SELECT 1 FROM json_each({{block_types}}) WHERE instr(tight, '"type":"' || value)))
        OR tight GLOB '{"*}' AND (
          instr(tight, '"role":"' || NEW.role || '"') AND {{has "content":}} OR {{has "tool_calls":[}}
          OR {{has "tool_call_id":"}} OR {{has "tool_use_id":"}} OR {{has "type":"reasoning"}}
          OR {{has "type":"}} AND ({{has "call_id":"}} AND {{has _output"}} OR {{has _call"}}))
        THEN 'json' ELSE 'text' END
      FROM (SELECT CASE WHEN {{trimmed NEW.content}} GLOB '[[{]*'
        THEN replace(replace(replace(replace(NEW.content,
        ' ', ''), char(9), ''), char(10), ''), char(13), '') END AS tight LIMIT 1))

-- name: has(mark)
instr(tight, '{{mark}}')

-- How the types of blocks other than text and files begin.
-- name: block_types
'["tool_","image","document\"","input_","output_","thinking","redacted_","reasoning","refusal","function","server_tool","mcp_","web_","search_result"]'

-- name: json_string(text)
(WITH RECURSIVE escaped(code, body) AS (
        SELECT 1, replace(replace(replace({{text}}, '\', '\\'), '"', '\"'), char(10), '\n')
        UNION ALL SELECT code + 1, replace(body, char(code), printf('\u%04x', code)) FROM escaped
          WHERE code < 32)
      SELECT '"' || body || '"' FROM escaped WHERE code = 32)

-- The content as the elements of an array of blocks; NULL if it has none.
-- name: block_list(format, text)
CASE {{format}} WHEN 'text' THEN '{"type":"text","text":' || {{json_string $text}} || '}'
      ELSE nullif({{trimmed substr($whole,2,length($whole)-2)}}, '') END

-- name: whole
{{trimmed $text}}

-- name: merged_content
CASE WHEN was.format = 'text' AND d.format = 'text' THEN was.content || char(10, 10) || NEW.content
      ELSE '[' || trim(coalesce({{block_list was.format was.content}}, '') || ','
        || coalesce({{block_list d.format NEW.content}}, ''), ',') || ']' END

-- A message's content: text, or JSON in the shape of the Anthropic or an OpenAI API.
--
-- Stored SQL reads JSON only through json_each() and json_tree(). SQLite 3.38 to 3.41 bar the scalar
-- JSON functions from triggers and views where trusted_schema is off.

-- name: trimmed(text)
trim({{text}}, ' ' || char(9, 10, 13))

-- People type JSON too, so only what has the marks of an API's content is taken for it: an array of
-- objects with a "type", or an object that is a whole message or a tool's item. What opens as blocks
-- do counts even if it is cut short, so that it is refused and not taken for text.
-- name: guessed_format
(SELECT CASE WHEN opening GLOB '[[]{"type":*'
        OR opening GLOB '[[]{"*' AND {{trimmed NEW.content}} GLOB '*]' AND instr(NEW.content, '"type"')
        OR opening GLOB '{"*' AND {{trimmed NEW.content}} GLOB '*}' AND (
          instr(NEW.content, '"role"') AND instr(NEW.content, '"content"') OR instr(NEW.content, '"tool_calls"')
          OR instr(NEW.content, 'call_id"') OR instr(NEW.content, '"tool_use_id"')
          OR instr(NEW.content, '"reasoning"') AND instr(NEW.content, '"summary"'))
        THEN 'json' ELSE 'text' END
      FROM (SELECT replace(replace(replace(replace(substr(NEW.content, 1, 80),
        ' ', ''), char(9), ''), char(10), ''), char(13), '') AS opening))

-- name: json_string(text)
(WITH RECURSIVE escaped(code, body) AS (
        SELECT 1, replace(replace(replace({{text}}, '\', '\\'), '"', '\"'), char(10), '\n')
        UNION ALL SELECT code + 1, replace(body, char(code), printf('\u%04x', code)) FROM escaped WHERE code < 32)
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

-- A message's content: text, or JSON in the shape of the Anthropic or an OpenAI API.
--
-- Stored SQL reads JSON only through json_each() and json_tree(). SQLite 3.38 to 3.41 bar the scalar
-- JSON functions from triggers and views where trusted_schema is off.

-- name: trimmed(text)
trim({{text}}, char(32, 9, 10, 13))

-- People type JSON, and tools and models return it, so content is taken for an API's only if it is
-- something that the message's role can say. `m` has the role and the content, and `answers` is the
-- call that the writer says it answers, or NULL.
--
-- json_each() fails on malformed JSON, and stored SQL cannot ask first. So only text that has the
-- marks of an API's content is parsed, and such text is refused if it is malformed.
--
-- The long conditions stand in iif(), because only there does SQLite stop at the first term that decides.
-- name: guessed_format(m, answers)
(SELECT iif(iif({{has_marks $m}}, iif(tight GLOB '[[]*', {{holds_blocks $m}},
          (SELECT {{is_element $m}} FROM {{members $m.content}})), 0), 'json', 'text')
      FROM {{evidence $m $answers}})

-- The LIMIT has `tight` computed once. SQLite would read JSON up to a NUL, and drop the rest.
-- name: evidence(m, answers)
(SELECT {{answers}} AS answers, {{item_types}} AS item_types, CASE WHEN {{trimmed $m.content}} GLOB '[[{]*'
        AND NOT instr({{m}}.content, char(0)) THEN replace(replace(replace(replace({{m}}.content,
        ' ', ''), char(9), ''), char(10), ''), char(13), '') END AS tight LIMIT 1)

-- An array that opens with a block counts even if it is cut short, so that it is refused and not
-- taken for text, unless it closes and words follow.
-- name: has_marks(m)
tight = '[]' AND {{m}}.role = 'assistant'
        OR (tight GLOB '[[]{"type":*' AND tight NOT GLOB '*}][^],}]*' OR tight GLOB '[[]{"*]') AND (
          {{has "type":"text"}} AND {{has "text":}} OR instr(tight, '"file":{') OR {{has "tool_use_id":"}}
          OR {{has "type":"tool_}} OR {{has_type $block_types}})
        OR tight GLOB '{"*}' AND (
          instr(tight, '"role":"' || {{m}}.role || '"') AND ({{has "content":}} OR {{m}}.role <> 'user' AND (
            {{has "refusal":}} OR {{has "audio":}} OR {{has "function_call":}} OR {{has "tools":}} OR {{has "output_config":}}))
          OR {{m}}.role = 'assistant' AND ({{has "tool_calls":[}} OR tight GLOB '{"refusal":"*"}')
          OR instr(tight, '"' || coalesce(answers || '"', '')) AND ({{has "tool_use_id":"}}
            OR {{m}}.role = 'tool' AND ({{has "tool_call_id":"}} OR {{has "role":"function"}})
            OR ({{m}}.role <> 'user' OR {{has _id":"}}) AND EXISTS (SELECT 1 FROM json_each(item_types)
              WHERE instr(tight, '"type":"' || value || '"') OR instr(tight, '"type":"' || value || '_output"'))))

-- name: has(mark)
instr(tight, '{{mark}}')

-- name: has_type(types)
EXISTS (SELECT 1 FROM json_each({{types}}) WHERE instr(tight, '"type":"' || value))

-- How the types of blocks other than text, files and tools begin.
-- name: block_types
'["image","document\"","input_","output_","thinking","redacted_","reasoning","refusal","function","server_tool","mcp_","web_","search_result","container_upload","compaction","fallback\""]'

-- The items of OpenAI's Responses API, but for messages and for a call's type with "_output" added.
-- tests/clients/python/test_model_apis.py holds this list to the `openai` package.
-- name: item_types
'["function_call","custom_tool_call","computer_call","shell_call","local_shell_call","apply_patch_call","clock_call","video_metadata_call","video_read_call","tool_search_call","tool_search_output","program","file_search_call","web_search_call","image_generation_call","code_interpreter_call","mcp_call","mcp_list_tools","mcp_approval_request","mcp_approval_response","reasoning","reasoning_deadline","current_time_reminder","compaction","compaction_trigger","configuration_update","item_reference"]'

-- One row about the members of a JSON object. Parsers disagree on which of two equal keys counts.
-- name: members(object)
(SELECT count(*) AS members, count(*) > count(DISTINCT key) AS ambiguous, {{member key='type'}} AS kind,
            max(CASE key WHEN 'role' THEN coalesce(atom, '') END) AS claimed,
            max(CASE WHEN type = 'text' AND key IN ('call_id', 'tool_call_id', 'tool_use_id',
              {{lastly approval_request_id}}) THEN atom END) AS named,
            max(key IN ('content', 'refusal', 'audio', 'function_call', 'tool_calls', 'tools', {{lastly output_config}})) AS speaks,
            max(key = 'tool_calls' AND type = 'array') AS calls, max(key = 'refusal') AS refuses
          FROM json_each({{object}}))

-- Whether the object with those members is a message, an item or a result that the role of `m` can
-- give. Only the assistant makes calls, and a result that names another call than `answers` is the
-- tool's own output.
-- name: is_element(m)
NOT ambiguous AND coalesce(named = answers, 1) AND CASE
            WHEN claimed <> {{m}}.role THEN {{m}}.role = 'tool' AND kind IS NULL AND answers IS NULL
              AND (claimed = 'function' AND speaks OR claimed = 'user' AND {{only_results $m $in_content}})
            WHEN coalesce(kind, 'message') IN ('message', 'additional_tools') THEN CASE
              WHEN {{m}}.role = 'tool' THEN kind IS NULL AND speaks AND coalesce(claimed, named) IS NOT NULL
              WHEN claimed IS NOT NULL THEN speaks AND (kind IS NOT 'additional_tools' OR claimed <> 'user')
              ELSE {{m}}.role = 'assistant' AND (calls OR refuses AND members = 1) END
            WHEN kind GLOB '*tool_result' THEN named IS NOT NULL
            ELSE ({{m}}.role NOT IN ('user', 'tool') OR {{is_result_item kind}})
              AND (named IS NOT NULL OR answers IS NULL AND kind NOT GLOB 'program*')
              AND EXISTS (SELECT 1 FROM json_each(item_types) WHERE value IN (kind, replace(kind, '_output', ''))) END

-- name: in_content
'$.content'

-- name: is_result_item(type)
({{type}} GLOB '*_call_output' OR {{type}} IN ('tool_search_output', 'program_output', {{lastly mcp_approval_response}}))

-- Whether the array at `path` has Anthropic's tool results, and nothing else.
-- name: only_results(m, path)
(SELECT min(EXISTS (SELECT 1 FROM {{members_of_block}} WHERE key = 'type' AND atom = 'tool_result'))
                FROM json_each({{m}}.content, {{path}}) AS block)

-- name: members_of_block
json_each(CASE block.type WHEN 'object' THEN block.value END)

-- Whether each element of the content is a block that the role of `m` can give. A tool's output is
-- often a list of things that have a type, so there a block must also have its type's own member.
-- name: holds_blocks(m)
NOT EXISTS (SELECT 1 FROM json_each({{m}}.content) AS block WHERE NOT EXISTS (
            SELECT 1 FROM {{members_of_block}} AS t WHERE t.key = 'type' AND t.type = 'text' AND CASE {{m}}.role
              WHEN 'assistant' THEN 1
              WHEN 'tool' THEN EXISTS (SELECT 1 FROM {{members_of_block}} AS own
                WHERE t.atom || ' ' || own.key IN ('text text', 'input_text text', 'image_url image_url',
                    'input_image image_url', 'image source', 'document source', (SELECT 'search_result source'))
                  OR (t.atom = 'tool_result' AND own.key = 'tool_use_id' OR t.atom GLOB '*_output' AND own.key = 'call_id')
                    AND own.atom = coalesce(answers, own.atom))
              ELSE t.atom NOT GLOB '*tool_use' AND t.atom NOT GLOB '*thinking' AND t.atom NOT GLOB '*_call' END))

-- name: json_string(text)
(WITH RECURSIVE escaped(code, body) AS (
        SELECT 1, replace(replace(replace({{text}}, '\', '\\'), '"', '\"'), char(10), '\n')
        UNION ALL SELECT code + 1, replace(body, char(code), printf('\u%04x', code)) FROM escaped
          WHERE code < 32)
      SELECT '"' || body || '"' FROM escaped WHERE code = 32)

-- The content of `m` as the elements of an array of blocks, or '' if it has none. `block` is the one
-- that its text makes.
-- name: block_list(m, text)
iif({{m}}.format = 'text', block, {{trimmed substr($whole,2,length($whole)-2)}})

-- name: whole
{{trimmed $text}}

-- name: merged_content
iif(was.format = 'text' AND d.format = 'text', was.content || char(10, 10) || NEW.content,
      (SELECT '[' || trim({{block_list was was.content}} || ','
        || {{block_list d NEW.content}}, ',') || ']'
      FROM (SELECT '{"type":"text","text":' || {{json_string $unmerged_text}} || '}' AS block)))

-- name: unmerged_text
iif(d.format = 'text', NEW.content, was.content)

-- Format 1 took some text for an API's content, missed some of that content, and found tool calls
-- where there were none. Its upgrade judges each message again. This is no step, because it must
-- apply the rules of whichever release does the upgrade.

-- A format is corrected only where it is the one that format 1 would have guessed, since otherwise the
-- writer gave it, and never under a seal. A writer may also have given what would have been guessed, to
-- keep untrusted words from passing for structure, so a person's or a tool's text stays text.
--
-- The tool blocks are derived, and no seal covers them. The row in behalf_erasing lets the feed be
-- updated.
-- export: reread_messages
{{reread_messages_where true}}

-- export: reread_messages_where(chosen)
INSERT INTO {{schema}}.behalf_erasing (kind, subject) VALUES ('upgrade', 0);
UPDATE {{schema}}.behalf_feed AS m SET format = CASE format WHEN 'json' THEN 'text' ELSE 'json' END
WHERE {{chosen}} AND CASE WHEN seq > {{sealed_up_to last_feed_seq}} AND {{trimmed content}} GLOB '[[{]*' AND json_valid(content)
    AND (format = 'json' OR role NOT IN ('user', 'tool'))
    AND status IS NOT 'interrupted' AND session NOT IN (SELECT id FROM {{schema}}.behalf_imported_sessions)
  THEN format = {{former_guess}} AND format <> {{guessed_format m m.tool_call_id}} END;
DELETE FROM {{schema}}.behalf_erasing WHERE kind = 'upgrade';

DELETE FROM {{schema}}.behalf_tool_blocks WHERE ordinal >= 0 AND seq IN (
  SELECT seq FROM {{schema}}.behalf_feed WHERE {{chosen}} AND (format = 'text' OR json_valid(content)));
INSERT INTO {{schema}}.behalf_tool_blocks {{tool_blocks_in $stored_json}};

-- name: stored_json
SELECT seq, session, role, CASE WHEN json_valid(content) THEN content END AS body, tool_call_id AS answers
          FROM {{schema}}.behalf_feed WHERE {{chosen}} AND format = 'json'

-- name: former_guess
(SELECT CASE WHEN (tight GLOB '[[]{"type":*' AND tight NOT GLOB '*}][^],}]*' OR tight GLOB '[[]{"*]') AND (
          {{has "type":"text"}} AND {{has "text":}} OR instr(tight, '"file":{') OR {{has_type $former_block_types}})
        OR tight GLOB '{"*}' AND (
          instr(tight, '"role":"' || m.role || '"') AND {{has "content":}} OR {{has "tool_calls":[}}
          OR {{has "tool_call_id":"}} OR {{has "tool_use_id":"}} OR {{has "type":"reasoning"}}
          OR {{has "type":"}} AND ({{has "call_id":"}} AND {{has _output"}} OR {{has _call"}}))
        THEN 'json' ELSE 'text' END
      FROM {{evidence m NULL}})

-- name: former_block_types
'["tool_","image","document\"","input_","output_","thinking","redacted_","reasoning","refusal","function","server_tool","mcp_","web_","search_result"]'

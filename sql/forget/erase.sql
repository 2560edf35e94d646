-- Erasing messages, sessions, people and the details of events. Each `plan_` template lists what is
-- to go in behalf_erasing; ext/seal/erasure.c then checks it against the seals and carries it out.

-- name: plan_messages(index, condition)
INSERT OR IGNORE INTO {{schema}}.behalf_erasing (kind, subject)
SELECT 'message', seq FROM {{schema}}.behalf_feed INDEXED BY {{index}}
WHERE status IS NOT 'erased' AND {{condition}}

-- An id that was merged into another message stands for that one.
-- name: plan_message
{{plan_messages behalf_feed_id $is_given_message}}

-- name: is_given_message
id = coalesce(({{merged_into}}), ?1)

-- Every announcement of each message that the actor ever sent one of.
-- name: plan_actor
{{#has conversations}}
{{plan_messages behalf_feed_id $is_from_actor}}
{{/}}

-- name: is_from_actor
id IN (SELECT id FROM {{schema}}.behalf_feed WHERE sender = ?1)

-- name: plan_session
{{plan_messages behalf_feed_session $is_in_family}}
{{#has rules}}
UNION ALL SELECT 'kept', id FROM {{schema}}.behalf_held_back WHERE {{is_in_family}} AND row_key IS NOT NULL
{{/}}
{{#has grants}}
UNION ALL {{unerased_proposals}} AND {{is_in_family}}
{{/}}

-- name: unerased_proposals
SELECT 'proposal', id FROM {{schema}}.behalf_proposals WHERE sql NOTNULL

-- name: plan_proposal
INSERT INTO {{schema}}.behalf_erasing (kind, subject) {{unerased_proposals}} AND id = ?1

-- name: proposal_exists
{{#has grants}}
SELECT 1 FROM {{schema}}.behalf_proposals WHERE id = ?1
{{/}}

-- The session ?1 and its sub-agents, who were told what it was told.
-- name: family
(WITH RECURSIVE family(session, only_turn) AS (SELECT ?1, NULL {{add_sub_agents family $nothing}})
  SELECT session AS id FROM family)

-- name: is_in_family
session IN {{family}}

-- ?2 says whether to include the session ?1 itself.
-- name: record_family_erased
INSERT INTO {{schema}}.behalf_new_event SELECT 'erase_session', id, ?3 FROM {{family}}
WHERE (id <> ?1 OR ?2) AND id NOT IN (SELECT subject FROM {{schema}}.behalf_events WHERE kind = 'erase_session')

-- name: plan_event
INSERT INTO {{schema}}.behalf_erasing (kind, subject)
SELECT 'event', id FROM {{schema}}.behalf_events WHERE id = ?1 AND detail IS NOT NULL

-- name: event_is_rename
SELECT kind GLOB 'rename_*' FROM {{schema}}.behalf_events WHERE id = ?1

-- name: event_exists
SELECT 1 FROM {{schema}}.behalf_events WHERE id = ?1

-- name: actor_exists
SELECT 1 FROM {{schema}}.behalf_actors WHERE id = ?1
{{#has conversations}}
UNION ALL SELECT 1 FROM {{schema}}.behalf_feed WHERE sender = ?1
{{/}}

-- name: session_exists
{{#has conversations}}
SELECT 1 FROM ({{find_any_session}})
{{/}}

-- name: sessions_for_cause
{{#has conversations}}
SELECT id, 0 AS deleted FROM {{schema}}.behalf_sessions WHERE cause = ?1
UNION ALL SELECT id, 1 FROM {{schema}}.behalf_deleted_sessions WHERE cause = ?1 ORDER BY deleted, id
{{/}}

-- name: erase_name
UPDATE {{schema}}.behalf_actors SET name = NULL WHERE id = ?1 AND name IS NOT NULL

-- name: plan_titles
INSERT INTO {{schema}}.behalf_erasing (kind, subject) VALUES ('titles', 0)

-- name: unplan_titles
DELETE FROM {{schema}}.behalf_erasing WHERE kind = 'titles'

-- name: erase_titles(condition)
{{#has conversations}}
UPDATE {{schema}}.behalf_sessions AS s SET title = NULL WHERE title IS NOT NULL AND {{condition}}
{{/}}

-- name: erase_family_titles
{{erase_titles $id_in_family}}

-- name: id_in_family
id IN {{family}}

-- name: erase_titles_for_cause
{{erase_titles cause=?1}}

-- A title is often the start of a message or of a merged piece, and a fork's is often its parent's.
-- name: erase_quoting_titles
{{erase_titles $quotes_planned_message}}

-- name: quotes_planned_message
s.id IN (
  SELECT quoting.id FROM (
    SELECT session, content FROM {{schema}}.behalf_feed WHERE seq IN {{planned message}}
    UNION ALL SELECT session, content FROM {{schema}}.behalf_merges INDEXED BY behalf_merges_message
    WHERE {{is_planned_piece}}) AS m
  CROSS JOIN {{schema}}.behalf_sessions AS quoting
  WHERE quoting.id IN (WITH RECURSIVE heirs(heir) AS (SELECT m.session {{add_heirs}}) SELECT heir FROM heirs)
    AND (instr(m.content, nullif(rtrim(quoting.title, '. ' || char(8230)), ''))
      OR instr(quoting.title, nullif(m.content, ''))))

-- name: is_planned_piece
message IN (SELECT id FROM {{schema}}.behalf_feed WHERE seq IN {{planned message}})

-- Of a tool call or result, what pairs the two stays. Between statements, notes are only what ignored
-- writes have left behind.
-- name: erase_planned_texts
DELETE FROM {{schema}}.behalf_notes;
{{#has conversations}}
UPDATE {{schema}}.behalf_tool_blocks SET name = NULL, is_error = NULL, path = NULL WHERE seq IN {{planned message}};
UPDATE {{schema}}.behalf_merges INDEXED BY behalf_merges_message SET content = '' WHERE {{is_planned_piece}};
UPDATE {{schema}}.behalf_feed SET content = '', format = 'text', status = 'erased' WHERE seq IN {{planned message}};
{{/}}
UPDATE {{schema}}.behalf_events SET detail = NULL WHERE id IN {{planned event}};

-- name: plan_is_empty
SELECT NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_erasing)

-- ?1 is the erasure's event, or 0.
-- name: erasure_summary
SELECT json_patch(json_object('event', nullif(?1, 0),
  'changes', (SELECT count(DISTINCT {{change_of planned.subject}}) FROM {{planned change}} AS planned),
  'messages', {{#has conversations}}(SELECT count(DISTINCT id) FROM {{schema}}.behalf_feed
    WHERE seq IN {{planned message}}){{/}}{{^has conversations}}0{{/}},
  'kept', (SELECT count(*) FROM {{planned kept}})), json_object('proposals', (SELECT nullif(count(*), 0) FROM {{planned proposal}})))

-- Whether the 'session' or 'actor' (?1) with the id ?2 was ever erased.
-- name: was_erased
SELECT EXISTS (SELECT 1 FROM {{schema}}.behalf_events WHERE kind = 'erase_' || ?1 AND subject = ?2)

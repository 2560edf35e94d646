-- Repairing session ?1 after it has come to share messages with another session, has lost messages to
-- another, or has been read again. Afterwards its rows obey the conversation's rules again.

-- name: is_foreign(table, row_id)
(SELECT session <> ?1 FROM {{schema}}.{{table}} AS other WHERE likelihood(other.id = {{row_id}}, 0.0))

-- name: is_spawned
(SELECT relation = 'spawn' FROM {{schema}}.behalf_sessions WHERE id = ?1)

-- A turn belongs to one session, so the rows that a fork adds to an inherited turn get no turn.
-- name: leave_turns(table)
UPDATE {{schema}}.{{table}} AS r INDEXED BY {{table}}_session SET turn = NULL WHERE session = ?1 AND {{is_foreign behalf_turns r.turn}}

-- Cuts the links that may not cross between sessions, and last drops the turns that are left empty. A
-- sub-agent inherits no messages, so the first three statements cut its links to another session's.
-- name: detach_session
UPDATE {{schema}}.behalf_feed AS m INDEXED BY behalf_feed_session SET after = NULL
WHERE session = ?1 AND {{is_spawned}} AND {{is_foreign behalf_feed m.after}};
UPDATE {{schema}}.behalf_heads SET message = NULL
WHERE session = ?1 AND {{is_spawned}} AND {{is_foreign behalf_feed message}};
UPDATE {{schema}}.behalf_turns AS t SET after = NULL
WHERE session = ?1 AND {{is_spawned}} AND {{is_foreign behalf_feed t.after}};
{{leave_turns behalf_feed}};
{{leave_turns behalf_requests}};
UPDATE {{schema}}.behalf_sessions AS s SET turn = NULL WHERE parent = ?1 AND {{is_foreign behalf_turns s.turn}};
UPDATE {{schema}}.behalf_turns AS t SET parent = NULL, relation = NULL
WHERE session = ?1 AND {{is_foreign behalf_turns t.parent}};
DELETE FROM {{schema}}.behalf_turns AS t WHERE session = ?1 AND prompt IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_turn WHERE session = ?1 AND turn = t.id)
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_requests INDEXED BY behalf_requests_turn WHERE session = ?1 AND turn = t.id)
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_turns WHERE parent = t.id)

-- Each rollout numbers its turns from 1, so a thread with several has them put in order of time.
-- name: renumber_turns
UPDATE {{schema}}.behalf_turns AS t SET number = ranked.place
FROM (SELECT id, row_number() OVER (
    ORDER BY {{#has rollouts}}iif({{has_several_rollouts ?1}}, created_at, 0), {{/}}number) AS place
  FROM {{schema}}.behalf_turns WHERE session = ?1) AS ranked
WHERE t.id = ranked.id AND t.number <> ranked.place

-- name: settle_earlier_turns
UPDATE {{schema}}.behalf_turns INDEXED BY behalf_turns_live SET phase = 'settled', outcome = 'interrupted', settled_at = created_at
WHERE session = ?1 AND phase <> 'settled' AND number < ({{last_turn_number}})
  AND NOT (SELECT continued FROM {{schema}}.behalf_imported_sessions WHERE id = ?1)

-- The session's tip, and every message that one of its messages follows.
-- name: branch_ends
SELECT message FROM {{schema}}.behalf_heads WHERE session = ?1
  UNION SELECT after FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_session WHERE session = ?1

-- The fork point is the deepest message of another session that this session goes on from. If the file
-- names no parent, that other session becomes the parent. The relation is then 'resume' if the fork
-- point is the parent's tip. In every other case it is 'fork'.
-- name: find_fork_point
WITH back AS (
  SELECT id, session FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_id WHERE id IN ({{branch_ends}}) AND session <> ?1
  ORDER BY position DESC, created_at DESC, id LIMIT 1)
UPDATE {{schema}}.behalf_sessions AS s SET at = back.id,
  parent = iif(coalesce(named.origin, '') = '', back.session, s.parent),
  relation = iif(named.origin IS NULL AND origin_head.message = back.id, 'resume', 'fork')
FROM back, {{schema}}.behalf_imported_sessions AS named
LEFT JOIN {{schema}}.behalf_heads AS origin_head ON origin_head.session = back.session
WHERE s.id = ?1 AND named.id = ?1 AND {{is_movable ?1}} AND NOT {{is_ancestor ?1 back.session}}

-- name: attach_session
{{find_fork_point}}; {{settle_earlier_turns}}; {{rewind_head}};
DELETE FROM {{schema}}.behalf_inherits WHERE session = ?1;
{{inherit}}

-- ?2 is the feed's clock. A session that ?1 inherits from through another needs no row, unless one of
-- its messages was announced again, and so may look different to the two heirs.
-- name: inherit
WITH RECURSIVE up(id, heir) AS (
  SELECT *, ?1 FROM ({{branch_ends}})
  UNION SELECT m.after, m.session FROM up CROSS JOIN {{schema}}.behalf_feed AS m INDEXED BY behalf_feed_id WHERE m.id = up.id)
INSERT INTO {{schema}}.behalf_inherits
SELECT DISTINCT ?1, m.session, ?2 FROM up CROSS JOIN {{schema}}.behalf_feed AS m INDEXED BY behalf_feed_id
WHERE m.id = up.id AND m.session <> ?1 AND (m.seq <> m.first_seq OR m.session <> heir
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_inherits WHERE session = heir AND origin = m.session))

-- name: rewind_head
UPDATE {{schema}}.behalf_heads SET {{rewinding}} WHERE session = ?1

-- The sessions in the JSON array ?1, and all the sessions that inherit messages from them.
-- name: with_inheritors
WITH RECURSIVE heirs(heir) AS (SELECT value FROM json_each(?1) {{add_heirs}})
SELECT id FROM {{schema}}.behalf_sessions WHERE id IN (SELECT heir FROM heirs) ORDER BY id

-- name: messages_of_sessions
SELECT id, after FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_session
WHERE session IN (SELECT value FROM json_each(?1)) AND seq = first_seq

-- name: reposition_message
UPDATE {{schema}}.behalf_feed AS m INDEXED BY behalf_feed_id SET position = {{position_after}}
WHERE id = ?1 AND position <> {{position_after}}

-- name: position_after
coalesce((SELECT position + 1 FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_id WHERE id = m.after), 1)

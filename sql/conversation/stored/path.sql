-- A session's conversation is the path from its tip back to a first message, through whichever
-- sessions it inherits from. Each message on it is seen as one announcement: the latest, unless
-- something holds an earlier one.

-- export: path_schema
-- `pin` is set where the tip is seen as an earlier announcement, and `at_pin` where a fork point is.
-- The session's announcements up to seq `held` are kept for whatever holds on to them.
CREATE TABLE {{schema}}.behalf_heads (
  session TEXT PRIMARY KEY,
  message TEXT,
  pin BIGINT,
  at_pin BIGINT,
  held BIGINT NOT NULL DEFAULT 0
) WITHOUT ROWID;
{{needed_while behalf_heads $its_session_exists}}

-- A fork sees the messages of each session before it as they stood at `as_of`. None is copied.
CREATE TABLE {{schema}}.behalf_inherits (
  session TEXT,
  origin TEXT,
  as_of BIGINT NOT NULL,
  PRIMARY KEY (session, origin)
) WITHOUT ROWID;

CREATE INDEX {{schema}}.behalf_inherits_origin ON behalf_inherits (origin);
{{needed_while behalf_inherits $its_session_exists}}

-- Updating `message` rewinds.
CREATE VIEW {{schema}}.behalf_tips AS SELECT session, message FROM behalf_heads;

CREATE TRIGGER {{schema}}.behalf_tips_update INSTEAD OF UPDATE ON behalf_tips
BEGIN
  SELECT RAISE(ABORT, 'behalf: the message is not one of this session''s; give its own, or one that it inherited')
  WHERE NEW.session IS NOT OLD.session OR NEW.message IS NOT NULL AND NOT {{can_see OLD.session NEW.message}};
  UPDATE behalf_heads SET message = NEW.message, pin = {{pin_on_live_path OLD.session NEW.message}}
  WHERE session = OLD.session;
END;

-- The live conversation of each session. The IN is what lets the walk start from the session.
-- An ORDER BY here would make SQLite compute every session's conversation under an aggregate.
CREATE VIEW {{schema}}.behalf_conversations AS
SELECT head.session, m.position, {{transcript_fields}}, m.seq
FROM behalf_heads AS head CROSS JOIN behalf_feed AS m
WHERE m.seq IN ({{live_walk head.session 1}} SELECT seq FROM walk);

-- name: transcript_fields
m.id, m.turn, m.role, m.sender, m.content, m.format, m.status, m.tool_call_id, m.created_at

-- The seq of the announcement as which a session sees a message, at or before `bound`.
-- name: seen(message_id, bound, session_id)
(SELECT v.seq FROM {{db}}behalf_feed AS v INDEXED BY behalf_feed_id
      WHERE v.id = {{message_id}} AND v.seq <= {{bound}} AND (v.session = {{session_id}}
        OR v.seq <= (SELECT as_of FROM {{db}}behalf_inherits
          WHERE session = {{session_id}} AND origin = v.session))
      ORDER BY v.seq DESC LIMIT 1)

-- The same for the message before announcement `m`. What was merged into that message after `m` was
-- first written belongs to another branch.
-- name: previous(m, session_id, cap)
{{seen $m.after min($cap,$branch_bound) $session_id}}

-- name: branch_bound
coalesce({{m}}.after_pin,
        (SELECT min(seq) - 1 FROM {{db}}behalf_merges
          WHERE message = {{m}}.after AND seq > {{m}}.first_seq), {{no_limit}})

-- name: tip_seq(session_id)
(SELECT {{seen h.message coalesce(h.pin,$no_limit) h.session}}
    FROM {{db}}behalf_heads AS h WHERE h.session = {{session_id}})

-- `walk` has the announcements from `first` back to position `floor`. UNION ends a cycle.
-- name: walk_from(first, session_id, cap, floor)
WITH RECURSIVE walk(seq) AS (
    SELECT {{first}} UNION
    SELECT {{previous step $session_id $cap}}
    FROM walk CROSS JOIN {{db}}behalf_feed AS step WHERE step.seq = walk.seq AND step.position > {{floor}})

-- name: live_walk(session_id, floor)
{{walk_from $live_tip $session_id $no_limit $floor}}

-- name: live_tip
{{tip_seq $session_id}}

-- name: is_on_live_path(m, session_id)
{{m}}.seq IN ({{live_walk $session_id $m.position}} SELECT seq FROM walk)

-- A pin for that announcement, if it needs one.
-- name: pin_for(seq)
(SELECT pinned.seq FROM behalf_feed AS pinned WHERE pinned.seq = {{seq}} AND NOT {{is_latest pinned}})

-- The pin that goes on showing a message as the session's live conversation shows it, or as the
-- session inherited it.
-- name: pin_on_live_path(session_id, message_id)
(SELECT shown.seq FROM behalf_feed AS shown INDEXED BY behalf_feed_id
    WHERE shown.id = {{message_id}} AND NOT {{is_latest shown}} AND ({{is_on_live_path shown $session_id}}
      OR shown.seq IN ({{walk_from $fork_point_seq $session_id $no_limit shown.position}} SELECT seq
        FROM walk)) ORDER BY shown.seq)

-- name: fork_point_seq
(SELECT {{seen fork.at coalesce(h.at_pin,$no_limit) h.session}}
    FROM behalf_sessions AS fork CROSS JOIN behalf_heads AS h
      WHERE fork.id = {{session_id}} AND h.session = fork.id)

-- The ids of the messages up to and including those that `starts` selects.
-- name: ids_up_to(starts)
(WITH RECURSIVE up(id) AS (
      {{starts}} UNION SELECT step.after FROM up CROSS JOIN behalf_feed AS step INDEXED BY behalf_feed_id WHERE step.id = up.id)
    SELECT id FROM up WHERE id IS NOT NULL)

-- name: fork_point
SELECT at FROM behalf_sessions WHERE id = {{session_id}}

-- Whether the message is the session's own, on any branch, or one that it inherited.
-- name: can_see(session_id, message_id)
(EXISTS (SELECT 1 FROM behalf_feed INDEXED BY behalf_feed_id WHERE id = {{message_id}} AND +session = {{session_id}})
    OR {{message_id}} IN {{ids_up_to $fork_point}})

-- From now on, the session's messages are kept as they stand.
-- name: hold_messages(session_id)
UPDATE behalf_heads SET held = {{feed_clock}} WHERE session = {{session_id}};

-- name: is_stale_tip
NEW.after IS NOT '' AND NEW.after IS NOT (SELECT message FROM behalf_heads WHERE session = NEW.session)

-- name: refuse_stale_tip
RAISE(ABORT, '{{stale_tip_message}}')

-- Keep these words. explain_stale_tip() knows the refusal by them, in files of every revision.
-- name: stale_tip_message
behalf: "after" is stale, for the conversation has another tip; read it again

-- name: its_session_exists
OLD.session IN (SELECT id FROM behalf_sessions)

-- A session's conversation is the path from its tip back to a first message, through whichever
-- sessions it inherits from. Each message on it is seen as one announcement: the latest, unless
-- something holds an earlier one.

-- export: path_schema
-- `pin` is set where the tip is seen as an earlier announcement, and `at_pin` where a fork point is.
-- The session's announcements up to seq `held` are kept for whatever holds on to them. Unless `rewound`
-- is set, no message goes on from the tip as it stands. No call before the position `open_from` is
-- open, and none at all if that is NULL. The defaults of these two claim nothing.
CREATE TABLE {{schema}}.behalf_heads (
  session TEXT PRIMARY KEY,
  message TEXT,
  pin BIGINT,
  at_pin BIGINT,
  held BIGINT NOT NULL DEFAULT 0,
  rewound BIGINT NOT NULL DEFAULT 1,
  open_from BIGINT DEFAULT 1
) WITHOUT ROWID;
{{needed_while behalf_heads $its_session_exists}}

-- A fork sees the messages of its `origin` as they stood at `as_of`, and those of earlier sessions as
-- the origin does. None is copied. A deleted session's rows stay for as long as it has an heir. Format 1
-- gave a fork a row for each earlier session, and none to a deleted one.
CREATE TABLE {{schema}}.behalf_inherits (
  session TEXT,
  origin TEXT,
  as_of BIGINT NOT NULL,
  PRIMARY KEY (session, origin)
) WITHOUT ROWID;

CREATE INDEX {{schema}}.behalf_inherits_origin ON behalf_inherits (origin, as_of);
{{needed_while behalf_inherits $outside_sweep}}

-- The next three views are functions of a session and a message, for triggers and views to look up.
CREATE VIEW {{schema}}.behalf_inherited AS
SELECT head.session, v.id, v.seq FROM behalf_heads AS head CROSS JOIN behalf_feed AS v INDEXED BY behalf_feed_id
WHERE {{is_inherited head.session}};

-- The session's own messages, on any branch, and those that it inherited.
CREATE VIEW {{schema}}.behalf_in_sight AS
SELECT s.id AS session, m.id FROM behalf_sessions AS s CROSS JOIN behalf_feed AS m INDEXED BY behalf_feed_id
WHERE +m.session = s.id OR m.id IN {{ids_up_to $fork_point_of_s m.position}};

-- The superseded announcements that the session's live conversation shows, or that it inherited.
CREATE VIEW {{schema}}.behalf_pins AS
SELECT head.session, shown.id, shown.seq
FROM behalf_heads AS head CROSS JOIN behalf_feed AS shown INDEXED BY behalf_feed_id
WHERE NOT {{is_latest shown}} AND shown.seq IN (
  {{walk_from $tip_and_fork_point $before_step shown.position}} SELECT seq FROM walk);

-- Updating `message` rewinds.
CREATE VIEW {{schema}}.behalf_tips AS SELECT session, message FROM behalf_heads;

CREATE TRIGGER {{schema}}.behalf_tips_update INSTEAD OF UPDATE ON behalf_tips
BEGIN
  SELECT RAISE(ABORT, 'behalf: the message is not one of this session''s; give its own, or one that it inherited')
  WHERE NEW.session IS NOT OLD.session OR NEW.message IS NOT NULL AND NOT {{can_see OLD.session NEW.message}};
  UPDATE behalf_heads SET message = NEW.message, pin = {{pin_on_live_path OLD.session NEW.message}}, {{rewinding}}
  WHERE session = OLD.session;
END;

-- The live conversation of each session. The IN is what lets the walk start from the session.
-- An ORDER BY here would make SQLite compute every session's conversation under an aggregate.
CREATE VIEW {{schema}}.behalf_conversations AS
SELECT head.session, m.position, {{transcript_fields}}, m.seq
FROM behalf_heads AS head CROSS JOIN behalf_feed AS m
WHERE m.seq IN ({{live_walk 1}} SELECT seq FROM walk);

-- name: transcript_fields
m.id, m.turn, m.role, m.sender, m.content, m.format, m.status, m.tool_call_id, m.created_at

-- Whether the session sees the announcement `v`, which is of a message that it inherited. Its line of
-- origins is followed only for an announcement that came after some fork was made.
-- name: is_inherited(session_id)
v.seq <= coalesce((SELECT as_of FROM {{db}}behalf_inherits WHERE session = {{session_id}} AND origin = v.session),
    iif(EXISTS (SELECT 1 FROM {{db}}behalf_inherits INDEXED BY behalf_inherits_origin WHERE origin = v.session AND as_of < v.seq),
      ({{lineage $session_id}} SELECT as_of FROM lineage WHERE origin = v.session), v.seq))

-- The session itself, and then those that it inherits from, nearest first.
-- name: lineage(session_id)
WITH RECURSIVE lineage(origin, as_of) AS (SELECT {{session_id}}, NULL
      UNION SELECT i.origin, i.as_of FROM lineage CROSS JOIN {{db}}behalf_inherits AS i WHERE i.session = lineage.origin)

-- The seq of the announcement as which a session sees a message, at or before `bound`. The condition
-- `inherited` is is_inherited, which stored SQL looks up in its view. A query spells it out, because a
-- file of format 1 lacks the view.
-- name: seen_if(message_id, bound, session_id, inherited)
(SELECT max(seq) FROM {{db}}behalf_feed AS v INDEXED BY behalf_feed_id WHERE id = {{message_id}} AND seq <= {{bound}}
      AND (session = {{session_id}} OR {{inherited}}))

-- name: seen(message_id, bound, session_id)
{{seen_if $message_id $bound $session_id $is_listed_as_inherited}}

-- name: is_listed_as_inherited
EXISTS (SELECT 1 FROM behalf_inherited WHERE session = {{session_id}} AND id = v.id AND seq = v.seq)

-- The same for the message before announcement `m`.
-- name: previous(m, session_id)
{{seen $m.after $bound_of_m $session_id}}

-- name: bound_of_m
{{branch_bound $m}}

-- What was merged into the message before `m`, after `m` was first written, belongs to another branch.
-- name: branch_bound(m)
coalesce({{m}}.after_pin,
        (SELECT min(seq) - 1 FROM {{db}}behalf_merges WHERE message = {{m}}.after AND seq > {{m}}.first_seq), {{infinity}})

-- name: infinity
9e99

-- name: tip_of_head
{{seen head.message coalesce(head.pin,$infinity) head.session}}

-- name: tip_seq(session_id)
(SELECT {{tip_of_head}} FROM behalf_heads AS head WHERE session = {{session_id}})

-- `walk` has the announcements from `first` back to position `floor`, where `next` is the one before
-- the announcement `step`, and then a NULL. UNION ends a cycle.
-- name: walk_from(first, next, floor)
WITH RECURSIVE walk(seq) AS (
    SELECT {{first}} UNION
    SELECT CASE WHEN step.position > {{floor}} THEN {{next}} END
    FROM walk CROSS JOIN behalf_feed AS step WHERE step.seq = walk.seq)

-- name: before_step
{{previous step head.session}}

-- name: live_walk(floor)
{{walk_from $tip_of_head $before_step $floor}}

-- name: tip_and_fork_point
{{seen start.id coalesce(start.pin,$infinity) head.session}}
    FROM (SELECT head.message AS id, head.pin UNION ALL SELECT at, head.at_pin FROM behalf_sessions WHERE id = head.session) AS start

-- A pin for that announcement, if it needs one.
-- name: pin_for(seq)
(SELECT seq FROM behalf_feed AS pinned WHERE seq = {{seq}} AND NOT {{is_latest pinned}})

-- The pin that goes on showing a message as the session's live conversation shows it, or as the
-- session inherited it.
-- name: pin_on_live_path(session_id, message_id)
(SELECT min(seq) FROM behalf_pins WHERE session = {{session_id}} AND id = {{message_id}})

-- What else to set in a head whose tip moves other than by a new message.
-- export: rewinding
rewound = 1, open_from = 1

-- The ids of the messages that `starts` selects, and of those before them, back to position `floor`.
-- name: ids_up_to(starts, floor)
(WITH RECURSIVE up(id) AS ({{starts}}
      UNION SELECT CASE WHEN step.position > {{floor}} THEN after END FROM up CROSS JOIN behalf_feed AS step INDEXED BY behalf_feed_id WHERE step.id = up.id)
    SELECT id FROM up WHERE id IS NOT NULL)

-- name: fork_point_of_s
SELECT s.at

-- name: can_see(session_id, message_id)
EXISTS (SELECT 1 FROM behalf_in_sight WHERE session = {{session_id}} AND id = {{message_id}})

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

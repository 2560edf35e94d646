-- What creating and deleting a session does to messages. sessions.sql has the triggers.

-- export: lifecycle_schema
-- The deleted sessions whose messages are being removed; empty between statements.
CREATE TABLE {{schema}}.behalf_sweeping (session TEXT PRIMARY KEY) WITHOUT ROWID;

-- The nearest sessions that still exist and inherit from those. Their own heirs see no more than they do.
CREATE VIEW {{schema}}.behalf_heirs AS
WITH RECURSIVE heirs(heir) AS (SELECT session FROM behalf_sweeping {{add_heirs}} AND {{is_deleted heir}})
SELECT id, at FROM heirs CROSS JOIN behalf_sessions WHERE id = heir;

-- name: shares_messages
NEW.relation IN ('fork', 'resume')

-- name: check_session_start
SELECT RAISE(ABORT, 'behalf: only a fork or a resume starts "at" a message; leave it out')
  WHERE NEW.at <> '' AND NOT coalesce({{shares_messages}}, 0);
  SELECT RAISE(ABORT, 'behalf: "at" is not a message of the parent session; give its own, or one that it inherited')
  WHERE NEW.at <> '' AND NOT {{can_see NEW.parent NEW.at}};
  SELECT RAISE(ABORT, 'behalf: only a spawned session names the turn and tool call that started it; leave them out')
  WHERE coalesce(nullif(NEW.turn, ''), NEW.tool_call) IS NOT NULL AND NEW.relation IS NOT 'spawn';
  SELECT RAISE(ABORT, 'behalf: the turn is not one of the parent session''s; start it first')
  WHERE NEW.turn <> '' AND NOT EXISTS (SELECT 1 FROM behalf_turns
    WHERE id = NEW.turn AND session = NEW.parent);

-- name: starting_point
CASE WHEN NEW.at IS NOT '' THEN NEW.at
      WHEN {{shares_messages}} THEN (SELECT message FROM behalf_heads WHERE session = NEW.parent) END

-- The turn that made the tool call, or else the parent's live one.
-- name: spawning_turn
CASE WHEN NEW.turn IS NOT '' THEN NEW.turn WHEN NEW.relation = 'spawn' THEN coalesce((
      SELECT m.turn FROM behalf_tool_blocks AS b CROSS JOIN behalf_feed AS m
      WHERE b.session = NEW.parent AND b.call_id = NEW.tool_call AND b.is_result = 0 AND likelihood(m.seq = b.seq, 1.0)
      ORDER BY b.seq DESC LIMIT 1), {{live_turn NEW.parent}}) END

-- name: start_conversation
INSERT INTO behalf_heads (session, message, pin, open_from)
  SELECT id, at, {{pin_on_live_path NEW.parent s.at}},
    (SELECT iif(message = at, open_from, 1) FROM behalf_heads WHERE session = NEW.parent AND at IS NOT NULL)
  FROM behalf_sessions AS s WHERE id = NEW.id;
  UPDATE behalf_heads SET at_pin = pin WHERE session = NEW.id;
  INSERT INTO behalf_inherits SELECT NEW.id, NEW.parent, {{feed_clock}} WHERE {{shares_messages}};
  {{hold_messages $sharing_parent}}

-- name: sharing_parent
CASE WHEN {{shares_messages}} THEN NEW.parent END

-- A fork keeps the messages that it shares, until it is deleted too. Turns and usage stay: they hold
-- no content, and history and the bill name them.
-- name: end_conversation
UPDATE behalf_turns SET outcome = 'canceled' WHERE session = OLD.id AND phase <> 'settled';
  INSERT OR REPLACE INTO behalf_meta VALUES ('feed_clock', {{feed_clock}});
  INSERT INTO behalf_sweeping WITH RECURSIVE up(id) AS (SELECT OLD.id
    UNION SELECT origin FROM up CROSS JOIN behalf_inherits WHERE session = id AND {{is_deleted origin}}) SELECT id FROM up;
  DELETE FROM behalf_heads WHERE session = OLD.id;
  DELETE FROM behalf_inherits WHERE session IN behalf_sweeping AND session NOT IN (
    WITH RECURSIVE up(id) AS (SELECT id FROM behalf_heirs
      UNION SELECT origin FROM up CROSS JOIN behalf_inherits WHERE session = id AND {{is_deleted origin}}) SELECT id FROM up);
  DELETE FROM behalf_feed WHERE session IN behalf_sweeping AND (
    seq > coalesce((SELECT max(as_of) FROM behalf_inherits INDEXED BY behalf_inherits_origin WHERE origin = behalf_feed.session), 0)
    OR id NOT IN {{ids_up_to $points_of_heirs 1}});
  DELETE FROM behalf_sweeping;

-- name: is_deleted(session_id)
{{session_id}} NOT IN (SELECT id FROM behalf_sessions)

-- name: points_of_heirs
SELECT at FROM behalf_heirs

-- name: outside_sweep
NOT EXISTS (SELECT 1 FROM behalf_sweeping)

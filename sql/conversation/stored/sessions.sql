-- Sessions. Each works for one cause, for good.

-- export: sessions_schema
-- '' stands for "left out", which NULL cannot: NULL is an unknown cause, or no message or turn. The
-- insert fills it in, so no stored row has it. A fork shares its parent's messages up to `at`. A
-- sub-agent was started by `tool_call` in its parent's `turn`. `created_by` and `created_for` are the
-- actor and the cause of the scope that made the session.
CREATE TABLE {{schema}}.behalf_sessions (
  id TEXT PRIMARY KEY,
  cause TEXT DEFAULT '',
  agent TEXT,
  parent TEXT,
  relation TEXT,
  at TEXT DEFAULT '',
  turn TEXT DEFAULT '',
  tool_call TEXT,
  title TEXT,
  created_at TIMESTAMP DEFAULT ({{now_text}}),
  created_by TEXT,
  created_for TEXT
) WITHOUT ROWID;

CREATE INDEX {{schema}}.behalf_sessions_parent ON behalf_sessions (parent, turn) WHERE parent IS NOT NULL;

-- What is left of a deleted session: enough to follow its changes back to a person.
CREATE TABLE {{schema}}.behalf_deleted_sessions (
  id TEXT PRIMARY KEY,
  cause TEXT,
  agent TEXT,
  parent TEXT,
  relation TEXT,
  turn TEXT,
  tool_call TEXT,
  created_at TIMESTAMP,
  created_by TEXT,
  created_for TEXT
) WITHOUT ROWID;
{{append_only behalf_deleted_sessions id}}

CREATE INDEX {{schema}}.behalf_deleted_sessions_parent ON behalf_deleted_sessions (parent, turn)
  WHERE parent IS NOT NULL;

-- Creating a session that exists, by any form of INSERT, leaves it as it is.
CREATE TRIGGER {{schema}}.behalf_sessions_insert BEFORE INSERT ON behalf_sessions
BEGIN
  {{check_id session}}
  SELECT RAISE(IGNORE) FROM behalf_sessions WHERE id = NEW.id;
  SELECT RAISE(ABORT, 'behalf: this session was deleted, and history keeps its id; choose a new one')
  FROM behalf_deleted_sessions WHERE id = NEW.id;
  SELECT RAISE(ABORT, 'behalf: the session''s cause is not a registered actor; register it first')
  WHERE NEW.cause <> '' AND {{is_unknown_actor NEW.cause}};
  SELECT RAISE(ABORT, 'behalf: the session''s agent is not a registered actor; register it first')
  WHERE NEW.agent IS NOT NULL AND {{is_unknown_actor NEW.agent}};
  SELECT RAISE(ABORT, 'behalf: a session''s parent and relation go together; give both or neither')
  WHERE (NEW.parent IS NULL) <> (NEW.relation IS NULL);
  SELECT RAISE(ABORT, 'behalf: the session''s relation is unknown; give fork, spawn or resume')
  WHERE NEW.relation NOT IN ('fork', 'spawn', {{lastly resume}});
  SELECT RAISE(ABORT, 'behalf: the session''s parent does not exist; create it first')
  WHERE NEW.parent IS NOT NULL AND NOT EXISTS (SELECT 1 FROM behalf_sessions WHERE id = NEW.parent);
  {{require_good_time}}
  {{check_session_start}}
END;

-- A sub-agent works for its parent's cause; any other session, for that of the scope that makes it.
CREATE TRIGGER {{schema}}.behalf_sessions_fill AFTER INSERT ON behalf_sessions
BEGIN
  {{convert_time NEW.created_at}}
  UPDATE behalf_sessions SET
    cause = CASE
      WHEN cause IS NOT '' THEN cause
      WHEN relation = 'spawn' THEN (SELECT cause FROM behalf_sessions WHERE id = NEW.parent)
      ELSE (SELECT cause FROM behalf_scope)
    END,
    agent = coalesce(agent, (SELECT id FROM behalf_actors WHERE kind = 'system')),
    at = {{starting_point}},
    turn = {{spawning_turn}},
    created_at = {{own_time NEW.created_at}},
    (created_by, created_for) = (SELECT actor, cause FROM behalf_scope)
  WHERE id = NEW.id;
  {{start_conversation}}
END;

-- A session has a head once it is filled in.
CREATE TRIGGER {{schema}}.behalf_sessions_update BEFORE UPDATE ON behalf_sessions
BEGIN
  SELECT RAISE(ABORT, 'behalf: a session''s cause never changes; fork it to work for someone else')
  WHERE NEW.cause IS NOT OLD.cause AND OLD.cause IS NOT '';
  SELECT RAISE(ABORT, 'behalf: only a session''s title can change; make a new session')
  WHERE NEW.id IS NOT OLD.id OR NEW.agent IS NOT coalesce(OLD.agent, NEW.agent)
    OR NEW.parent IS NOT OLD.parent OR NEW.relation IS NOT OLD.relation
    OR NEW.at IS NOT OLD.at AND OLD.at IS NOT '' OR NEW.turn IS NOT OLD.turn AND OLD.turn IS NOT ''
    OR NEW.tool_call IS NOT OLD.tool_call
    OR NEW.created_at IS NOT OLD.created_at AND {{is_own_time OLD.created_at}}
    OR (NEW.created_by, NEW.created_for) IS NOT (OLD.created_by, OLD.created_for)
      AND EXISTS (SELECT 1 FROM behalf_heads WHERE session = OLD.id);
END;

-- The event does not quote the title, so erasing the title leaves no copy. An erasure has its own event.
CREATE TRIGGER {{schema}}.behalf_sessions_retitle AFTER UPDATE OF title ON behalf_sessions
WHEN NEW.title IS NOT OLD.title AND {{outside_erasure}}
BEGIN
  INSERT INTO behalf_new_event VALUES ('retitle_session', OLD.id, NULL);
END;

CREATE TRIGGER {{schema}}.behalf_sessions_delete AFTER DELETE ON behalf_sessions
BEGIN
  INSERT INTO behalf_deleted_sessions
  VALUES (OLD.id, OLD.cause, OLD.agent, OLD.parent, OLD.relation, OLD.turn, OLD.tool_call, OLD.created_at,
    OLD.created_by, OLD.created_for);
  {{end_conversation}}
  INSERT INTO behalf_new_event VALUES ('delete_session', OLD.id, NULL);
END;

-- name: require_session
SELECT RAISE(ABORT, 'behalf: the session does not exist; create it first')
  WHERE NOT EXISTS (SELECT 1 FROM behalf_sessions WHERE id = NEW.session);

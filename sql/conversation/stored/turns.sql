-- Turns: one prompt, and all the work that it causes.

-- export: turns_schema
-- `after` is the tip that the turn expects, if given, and is then set to the message that the turn
-- follows. `prompt_seq` is the announcement of the prompt as the turn had it. `number` counts the
-- session's turns, and is NULL only until the insert has filled the row in. The last four columns are
-- the actor and the cause of the scopes that started and settled the turn.
CREATE TABLE {{schema}}.behalf_turns (
  id TEXT PRIMARY KEY DEFAULT ({{new_id}}),
  session TEXT,
  parent TEXT,
  relation TEXT,
  phase TEXT DEFAULT 'submitted',
  outcome TEXT,
  submit TEXT,
  after TEXT DEFAULT '',
  prompt TEXT,
  prompt_seq BIGINT,
  number BIGINT,
  created_at TIMESTAMP DEFAULT ({{now_text}}),
  settled_at TIMESTAMP,
  started_by TEXT,
  started_for TEXT,
  settled_by TEXT,
  settled_for TEXT
) WITHOUT ROWID;

CREATE INDEX {{schema}}.behalf_turns_session ON behalf_turns (session, number);
CREATE INDEX {{schema}}.behalf_turns_live ON behalf_turns (session, phase, prompt) WHERE phase <> 'settled';
CREATE INDEX {{schema}}.behalf_turns_parent ON behalf_turns (parent) WHERE parent IS NOT NULL;
CREATE INDEX {{schema}}.behalf_turns_submit ON behalf_turns (submit, session) WHERE submit IS NOT NULL;
CREATE INDEX {{schema}}.behalf_events_prompt ON behalf_events (subject, after_seq) WHERE kind = 'revise_prompt';

CREATE TRIGGER {{schema}}.behalf_turns_insert BEFORE INSERT ON behalf_turns
BEGIN
  {{check_id turn}}
  {{check_label turn NEW.submit}}
  {{require_session}}
  SELECT RAISE(ABORT, 'behalf: a turn''s parent and relation go together; give both or neither')
  WHERE (NEW.parent IS NULL) <> (NEW.relation IS NULL);
  SELECT RAISE(ABORT, 'behalf: the turn''s relation is unknown; give retry or edit')
  WHERE NEW.relation NOT IN ('retry', 'edit');
  SELECT RAISE(ABORT, 'behalf: a turn cannot be its own parent; give it a new id') WHERE NEW.parent = NEW.id;

  -- Starting the same turn again, by its id or its submit key, leaves it as it is.
  SELECT CASE WHEN session = NEW.session AND parent IS NEW.parent AND relation IS NEW.relation
    THEN RAISE(IGNORE)
    ELSE RAISE(ABORT, 'behalf: this id or submit key belongs to a turn with another session or lineage; use a new one') END
  FROM behalf_turns WHERE id = coalesce((SELECT id FROM behalf_turns WHERE id = NEW.id),
    (SELECT id FROM behalf_turns INDEXED BY behalf_turns_submit WHERE submit = NEW.submit AND session = NEW.session));

  SELECT RAISE(ABORT, 'behalf: a turn''s prompt and number are filled in for it; leave them out')
  WHERE coalesce(NEW.prompt, NEW.prompt_seq, NEW.number) IS NOT NULL;
  {{check_phase_and_outcome}}
  {{check_time settled_at NEW.settled_at}}
  {{require_good_time}}
  SELECT RAISE(ABORT, 'behalf: the turn''s parent does not exist; see behalf_turns')
  WHERE NEW.parent IS NOT NULL AND NOT EXISTS (SELECT 1 FROM behalf_turns WHERE id = NEW.parent);
  SELECT CASE
    WHEN session <> NEW.session THEN RAISE(ABORT, 'behalf: the turn''s parent is in another session; fork that session instead')
    WHEN phase <> 'settled' THEN RAISE(ABORT, 'behalf: the turn''s parent is still live; settle it first')
    WHEN NEW.relation = 'retry' AND prompt IS NULL
      THEN RAISE(ABORT, 'behalf: the turn has no prompt to retry; start a new turn') END
  FROM behalf_turns WHERE id = NEW.parent;
  SELECT {{refuse_stale_tip}} WHERE {{is_stale_tip}};
  SELECT RAISE(ABORT, 'behalf: the session has a live turn already; settle it first')
  WHERE {{live_turn NEW.session}} IS NOT NULL;
END;

-- A retry goes on from its parent's prompt, as the parent had it; an edit, from just before that.
CREATE TRIGGER {{schema}}.behalf_turns_fill AFTER INSERT ON behalf_turns
BEGIN
  UPDATE behalf_heads SET (message, pin) = (
    SELECT iif(NEW.relation = 'retry', prompt, iif(prompt IS NULL, t.after, m.after)),
      iif(prompt IS NULL, {{pin_on_live_path NEW.session t.after}}, {{pin_for $place_to_go_on}})
    FROM behalf_turns AS t LEFT JOIN behalf_feed AS m ON m.seq = prompt_seq WHERE t.id = NEW.parent), {{rewinding}}
  WHERE session = NEW.session AND NEW.parent IS NOT NULL;
  {{convert_time NEW.created_at}}
  UPDATE behalf_turns SET
    (after, prompt, prompt_seq) = (SELECT after, prompt, prompt_seq FROM behalf_turns WHERE id = NEW.parent AND NEW.relation = 'retry'
      UNION ALL SELECT message, NULL, NULL FROM behalf_heads WHERE session = NEW.session AND NEW.relation IS NOT 'retry'),
    number = coalesce((SELECT max(number) FROM behalf_turns WHERE session = NEW.session), 0) + 1,
    created_at = {{own_time NEW.created_at}},
    (started_by, started_for, settled_by, settled_for) = (SELECT actor, cause, NULL, NULL FROM behalf_scope)
  WHERE id = NEW.id;
END;

CREATE TRIGGER {{schema}}.behalf_turns_update BEFORE UPDATE ON behalf_turns
WHEN OLD.number IS NOT NULL AND NOT {{is_being_credited}}
BEGIN
  SELECT RAISE(ABORT, 'behalf: a turn''s lineage is set when it starts, and never changes; start a new turn')
  WHERE NEW.parent IS NOT OLD.parent OR NEW.relation IS NOT OLD.relation;
  SELECT RAISE(ABORT, 'behalf: only a turn''s phase and outcome can change; start a new turn')
  WHERE NEW.id IS NOT OLD.id OR NEW.session IS NOT OLD.session OR NEW.submit IS NOT OLD.submit
    OR NEW.after IS NOT OLD.after OR NEW.number IS NOT OLD.number OR NEW.created_at IS NOT OLD.created_at
    OR (NEW.started_by, NEW.started_for, NEW.settled_by, NEW.settled_for)
      IS NOT (OLD.started_by, OLD.started_for, OLD.settled_by, OLD.settled_for)
    OR (NEW.prompt IS NOT OLD.prompt OR NEW.prompt_seq IS NOT OLD.prompt_seq)
      AND NOT EXISTS (SELECT 1 FROM behalf_draft);
  {{check_phase_and_outcome}}
  -- Format 1 stored some times that are now refused.
  {{check_time settled_at nullif(NEW.settled_at,OLD.settled_at)}}
  SELECT CASE WHEN NEW.phase = 'settled' AND NEW.outcome IS NOT NULL THEN RAISE(IGNORE)
    ELSE RAISE(ABORT, 'behalf: a settled turn cannot be reopened; retry it') END
  WHERE OLD.phase = 'settled' AND OLD.outcome IN {{outcomes}} AND {{is_own_time OLD.settled_at}};
  -- A late report. Only waiting goes back, to running.
  SELECT RAISE(IGNORE) WHERE NEW.outcome IS NULL
    AND instr({{phases}}, NEW.phase) < instr({{phases}}, OLD.phase)
    AND NOT (OLD.phase = 'waiting' AND NEW.phase = 'running');
END;

-- Either the last phase or an outcome settles a turn. This fills in the rest. No update of a final turn
-- is let through, so the one that credits it announces itself with a row in behalf_listed. That row is
-- not there yet when the phase changes, since an app's trigger may then write turns and requests.
CREATE TRIGGER {{schema}}.behalf_turns_settle AFTER UPDATE ON behalf_turns
WHEN (NEW.phase = 'settled' OR NEW.outcome IS NOT NULL) AND NOT {{is_being_credited}}
BEGIN
  {{convert_time NEW.settled_at}}
  UPDATE behalf_turns SET phase = 'settled', outcome = coalesce({{canonical_outcome outcome}}, 'completed'),
    settled_at = {{own_time NEW.settled_at}}
  WHERE id = NEW.id;
  INSERT INTO behalf_listed (position) VALUES (0);
  UPDATE behalf_turns SET (settled_by, settled_for) = (SELECT actor, cause FROM behalf_scope) WHERE id = NEW.id;
  DELETE FROM behalf_listed WHERE position = 0;
  {{hold_messages NEW.session}}
END;

-- The changes so far were made under the prompt as it stood, so that announcement is kept, and an event
-- says how far the log had come.
CREATE TRIGGER {{schema}}.behalf_turns_revise AFTER UPDATE OF prompt_seq ON behalf_turns
WHEN NEW.prompt_seq <> OLD.prompt_seq AND {{has_changes_since_revision}}
BEGIN
  INSERT INTO behalf_new_event VALUES ('revise_prompt', OLD.id, OLD.prompt_seq);
  UPDATE behalf_heads SET held = max(held, OLD.prompt_seq) WHERE session = OLD.session;
END;

CREATE TRIGGER {{schema}}.behalf_turns_no_delete BEFORE DELETE ON behalf_turns
{{refuse_edit behalf_turns}}

-- Whether the turn or a sub-agent of it has made changes, and the log has grown since the last time
-- that its prompt was kept. A writer may have named the turn without its session.
-- name: has_changes_since_revision
NOT EXISTS (SELECT 1 FROM behalf_events INDEXED BY behalf_events_prompt
    WHERE kind = 'revise_prompt' AND subject = OLD.id AND after_seq = {{newest_seq}})
  AND (EXISTS (SELECT 1 FROM behalf_log_scopes WHERE session IS NULL AND turn = OLD.id)
    OR EXISTS (SELECT 1 FROM behalf_log_scopes WHERE session = OLD.session AND turn = OLD.id)
    OR EXISTS (WITH RECURSIVE agents(session, only_turn) AS (SELECT OLD.session, OLD.id {{add_sub_agents agents $nothing}})
      SELECT 1 FROM agents CROSS JOIN behalf_log_scopes AS s WHERE only_turn IS NULL AND s.session = agents.session))

-- name: is_being_credited
EXISTS (SELECT 1 FROM behalf_listed WHERE position = 0)

-- name: phases
'submitted running waiting settling settled'

-- name: outcomes
('completed', 'failed', 'canceled', {{lastly interrupted}})

-- name: canonical_outcome(value)
CASE {{value}} WHEN 'cancelled' THEN 'canceled' WHEN 'aborted' THEN 'interrupted' ELSE {{value}} END

-- name: check_phase_and_outcome
SELECT RAISE(ABORT, 'behalf: the phase is unknown; give submitted, running, waiting, settling or settled')
  WHERE coalesce(NEW.phase, '') NOT IN ('submitted', 'running', 'waiting', 'settling', {{lastly settled}});
  SELECT RAISE(ABORT, 'behalf: the outcome is unknown; give completed, failed, canceled or interrupted')
  WHERE {{canonical_outcome NEW.outcome}} NOT IN {{outcomes}};

-- name: place_to_go_on
iif(NEW.relation = 'retry', m.seq, {{previous m NEW.session}})

-- name: live_turn(session_id)
(SELECT id FROM behalf_turns WHERE session = {{session_id}} AND phase <> 'settled')

-- name: require_turn_in_session
SELECT RAISE(ABORT, 'behalf: the turn is not one of this session''s; start it first')
  WHERE NEW.turn <> '' AND NOT EXISTS (SELECT 1 FROM behalf_turns
    WHERE id = NEW.turn AND session = NEW.session);

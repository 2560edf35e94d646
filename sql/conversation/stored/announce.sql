-- Recording a message. Inserting into behalf_announce is the one write: it adds a message, announces
-- a known one again, or merges into the tip. The table itself never keeps a row.

-- export: announce_schema
-- '' stands for "left out", since for these three NULL is an answer: no turn, no sender, no message.
CREATE TABLE {{schema}}.behalf_announce (
  id TEXT DEFAULT ({{new_id}}),
  session TEXT,
  role TEXT,
  content TEXT,
  turn TEXT DEFAULT '',
  sender TEXT DEFAULT '',
  after TEXT DEFAULT '',
  merge BIGINT,
  sender_kind TEXT,
  status TEXT,
  provider_id TEXT,
  tool_call_id TEXT,
  format TEXT,
  created_at TIMESTAMP
);

-- The variables of the announcement in hand; empty between statements. `base` is the row that it
-- supersedes, if any.
CREATE TABLE {{schema}}.behalf_draft (
  seq INTEGER PRIMARY KEY,
  base BIGINT,
  merging BIGINT NOT NULL DEFAULT 0,
  format TEXT,
  results_only BIGINT NOT NULL DEFAULT 0,
  sender TEXT,
  status TEXT,
  turn TEXT
);

CREATE TRIGGER {{schema}}.behalf_announce_insert BEFORE INSERT ON behalf_announce
BEGIN
  {{check_announcement}}
  {{draft_announcement}}
  {{store_announcement}}
  DELETE FROM behalf_draft;
  SELECT RAISE(IGNORE);
END;

-- RAISE(IGNORE) keeps what was written before it, so everything that can drop the announcement
-- comes first.
-- name: check_announcement
SELECT RAISE(ABORT, 'behalf: a message''s id {{id_rule}}') WHERE {{is_bad_id NEW.id}};
  {{require_session}}
  SELECT RAISE(ABORT, 'behalf: the role is unknown; give system, developer, user, assistant or tool')
  WHERE coalesce(NEW.role, '') NOT IN ('system', 'developer', 'user', 'assistant', 'tool');
  SELECT RAISE(ABORT, 'behalf: the content is a BLOB; give text, or JSON as text')
    WHERE typeof(NEW.content) = 'blob';
  SELECT RAISE(ABORT, 'behalf: the format is unknown; give text or json')
    WHERE NEW.format NOT IN ('text', 'json');
  SELECT RAISE(ABORT, 'behalf: a message''s sender, sender_kind, status and tool_call_id each {{id_rule}}')
  FROM (SELECT nullif(NEW.sender, '') AS label UNION ALL SELECT NEW.sender_kind
    UNION ALL SELECT NEW.status UNION ALL SELECT NEW.tool_call_id)
  WHERE label IS NOT NULL AND {{is_bad_id label}};
  SELECT RAISE(ABORT, 'behalf: only an erasure gives the status "erased"; call behalf_erase')
  WHERE NEW.status = 'erased';
  SELECT RAISE(ABORT, 'behalf: the sender is registered with another kind; leave sender_kind out')
  FROM behalf_actors WHERE id = NEW.sender AND kind <> NEW.sender_kind;
  {{require_turn_in_session}}
  {{require_good_time}}

  SELECT CASE
    WHEN session <> NEW.session THEN {{refuse_other_session}}
    WHEN role <> NEW.role THEN {{refuse_other_role}}
    WHEN status = 'erased' THEN RAISE(ABORT, 'behalf: this message was erased, and stays so; use a new id')
    -- A streaming update that arrives after the end.
    WHEN status IN {{outcomes}} AND {{canonical_outcome NEW.status}} NOT IN {{outcomes}}
      THEN RAISE(IGNORE) END
  FROM behalf_feed WHERE seq = {{latest_seq NEW.id}};
  SELECT CASE
    WHEN session <> NEW.session THEN {{refuse_other_session}}
    WHEN NEW.role <> 'user' THEN {{refuse_other_role}}
    WHEN content = NEW.content THEN RAISE(IGNORE)
    WHEN id <> message THEN RAISE(ABORT, 'behalf: this id was merged into another message; announce that one') END
  FROM behalf_merges WHERE id = NEW.id;

  SELECT CASE
    WHEN NEW.content IS NULL THEN RAISE(ABORT, 'behalf: a new message needs content; give '''' if there is none yet')
    WHEN {{is_stale_tip}} THEN {{refuse_stale_tip}}
    WHEN (SELECT phase FROM behalf_turns WHERE id = NEW.turn) = 'settled'
    THEN RAISE(ABORT, 'behalf: the turn is settled and takes no new message; start another turn') END
  WHERE NOT EXISTS (SELECT 1 FROM behalf_feed WHERE id = NEW.id);

-- name: refuse_other_session
RAISE(ABORT, 'behalf: this id belongs to a message of another session; use a new id')

-- name: refuse_other_role
RAISE(ABORT, 'behalf: this id belongs to a message with another role; use a new id')

-- An announcement with no content leaves it as it is.
-- name: content
coalesce(NEW.content, (SELECT content FROM behalf_feed WHERE seq = {{latest_seq NEW.id}}))

-- name: answered_call
coalesce(NEW.tool_call_id, (SELECT tool_call_id FROM behalf_feed WHERE seq = {{latest_seq NEW.id}}))

-- name: draft_announcement
INSERT INTO behalf_draft (seq, base, format, status, turn)
  VALUES ({{feed_clock}} + 1, {{latest_seq NEW.id}},
    coalesce(NEW.format,
      (SELECT format FROM behalf_feed
        WHERE seq = {{latest_seq NEW.id}} AND content = coalesce(NEW.content, content)),
      {{guessed_format NEW $answered_call}}),
    {{canonical_outcome NEW.status}},
    CASE NEW.turn WHEN '' THEN {{live_turn NEW.session}} ELSE NEW.turn END);
  {{find_tool_blocks}}

  -- A sender has a default only at first. A person's words are theirs; what an agent relays is not.
  UPDATE behalf_draft SET sender = CASE
    WHEN results_only THEN NULL
    WHEN base IS NOT NULL THEN coalesce(nullif(NEW.sender, ''), (SELECT sender FROM behalf_feed
      WHERE seq = base))
    WHEN NEW.sender IS NOT '' THEN NEW.sender
    WHEN NEW.role = 'assistant' THEN (SELECT agent FROM behalf_sessions WHERE id = NEW.session)
    WHEN NEW.role = 'user' THEN (
      SELECT id FROM behalf_actors WHERE id = (SELECT actor
        FROM behalf_scope) AND kind NOT IN ('agent', 'system')) END;

  -- Merging joins one person's words, in the session's own message. Text with a NUL cannot become a block.
  UPDATE behalf_draft SET merging = 1, base = {{tip_seq NEW.session}}
  WHERE NEW.merge AND NEW.role = 'user' AND base IS NULL AND {{can_merge behalf_draft NEW.content}}
    AND EXISTS (
    SELECT 1 FROM behalf_feed AS tip
    WHERE tip.seq = {{tip_seq NEW.session}} AND tip.session = NEW.session AND tip.role = 'user'
      AND tip.status IS NOT 'erased'
      AND (tip.format = behalf_draft.format OR NOT instr(tip.content || NEW.content, char(0)))
      AND {{can_merge tip tip.content}} AND coalesce(tip.sender = behalf_draft.sender, 1));

  UPDATE behalf_draft SET status = (
    SELECT CASE WHEN was.status IN {{outcomes}} THEN was.status
      ELSE coalesce(behalf_draft.status, was.status) END
    FROM behalf_feed AS was WHERE was.seq = base)
  WHERE base IS NOT NULL;

  -- Saying the same again is no announcement.
  DELETE FROM behalf_draft WHERE NOT merging AND EXISTS (
    SELECT 1 FROM behalf_feed AS was
    WHERE was.seq = base AND was.content = coalesce(NEW.content, was.content)
      AND was.format = behalf_draft.format
      AND was.sender IS behalf_draft.sender AND was.status IS behalf_draft.status
      AND (was.sender IS NULL OR was.sender_kind IS coalesce(NEW.sender_kind, was.sender_kind))
      AND was.provider_id IS coalesce(NEW.provider_id, was.provider_id)
      AND was.tool_call_id IS coalesce(NEW.tool_call_id, was.tool_call_id));
  DELETE FROM behalf_tool_blocks WHERE seq = (SELECT {{feed_clock}} + 1
    WHERE NOT EXISTS (SELECT 1 FROM behalf_draft));

-- name: can_merge(m, text)
({{m}}.format = 'text' OR {{trimmed $text}} GLOB '[[]*')
      AND NOT EXISTS (SELECT 1 FROM behalf_tool_blocks AS b WHERE b.seq = {{m}}.seq)

-- name: store_announcement
INSERT INTO behalf_feed (seq, id, session, turn, role, sender, {{described}},
    position, after, after_pin, first_seq, created_at, updated_at, content)
  SELECT d.seq, coalesce(was.id, NEW.id), NEW.session,
    CASE WHEN was.id IS NULL OR d.merging THEN d.turn ELSE was.turn END, NEW.role, {{final_sender}},
    CASE WHEN {{final_sender}} IS NOT NULL THEN coalesce((SELECT kind FROM behalf_actors
      WHERE id = {{final_sender}}),
      NEW.sender_kind, CASE WHEN was.sender = {{final_sender}} THEN was.sender_kind END) END,
    d.status, coalesce(NEW.provider_id, was.provider_id), coalesce(NEW.tool_call_id, was.tool_call_id),
    CASE WHEN d.merging AND was.format = 'json' THEN 'json' ELSE d.format END,
    coalesce(was.position, (SELECT position + 1 FROM behalf_feed INDEXED BY behalf_feed_id WHERE id = head.message LIMIT 1), 1),
    CASE WHEN was.id IS NULL THEN head.message ELSE was.after END,
    CASE WHEN was.id IS NULL THEN head.pin ELSE was.after_pin END,
    coalesce(was.first_seq, d.seq), coalesce(was.created_at, {{given_time}}), {{given_time}},
    CASE WHEN d.merging THEN {{merged_content}} ELSE coalesce(NEW.content, was.content) END
  FROM behalf_draft AS d
  LEFT JOIN behalf_heads AS head ON head.session = NEW.session
  LEFT JOIN behalf_feed AS was ON was.seq = d.base;

  INSERT INTO behalf_merges
  SELECT was.id, was.id, was.session, 0, was.content FROM behalf_draft AS d CROSS JOIN behalf_feed AS was
  WHERE d.merging AND was.seq = d.base AND NOT EXISTS (SELECT 1 FROM behalf_merges WHERE id = was.id)
  UNION ALL
  SELECT NEW.id, was.id, was.session, d.seq, NEW.content FROM behalf_draft AS d CROSS JOIN behalf_feed AS was
  WHERE d.merging AND was.seq = d.base;

  -- A new message becomes the tip. So does the new state of the tip itself.
  UPDATE behalf_heads SET message = {{announced id}}, pin = NULL
  WHERE session = NEW.session AND (message = {{announced id}} OR (SELECT base IS NULL FROM behalf_draft));

  -- The changes so far were made under the prompt as it stood, so that announcement is kept, and an
  -- event says how far the log had come.
  INSERT INTO behalf_new_event SELECT 'revise_prompt', t.id, t.prompt_seq FROM behalf_turns AS t
  WHERE NEW.role = 'user' AND t.session = NEW.session AND t.phase <> 'settled' AND t.prompt = {{announced id}}
    AND {{has_changes_since_revision t}};
  UPDATE behalf_heads SET held = max(held, (SELECT base FROM behalf_draft))
  WHERE session = NEW.session AND (SELECT kind = 'revise_prompt' AND detail = (SELECT base FROM behalf_draft)
    FROM behalf_events ORDER BY id DESC LIMIT 1);

  -- A turn's prompt is its first user message, and follows that message until the turn settles.
  UPDATE behalf_turns SET prompt = {{announced id}}, prompt_seq = (SELECT seq FROM behalf_draft)
  WHERE NEW.role = 'user' AND session = NEW.session AND phase <> 'settled'
    AND (prompt = {{announced id}}
      OR prompt IS NULL AND id = {{announced turn}} AND NOT (SELECT results_only FROM behalf_draft));

  DELETE FROM behalf_feed WHERE seq = (
    SELECT base FROM behalf_draft WHERE NOT merging AND base > (SELECT held FROM behalf_heads
      WHERE session = NEW.session));

-- Whether the turn or a sub-agent of it has made changes, and the log has grown since the last time
-- that its prompt was kept. A writer may have named the turn without its session.
-- name: has_changes_since_revision(t)
NOT EXISTS (SELECT 1 FROM behalf_events INDEXED BY behalf_events_prompt
    WHERE kind = 'revise_prompt' AND subject = {{t}}.id AND after_seq = {{newest_seq}})
    AND (EXISTS (SELECT 1 FROM behalf_log_scopes WHERE session IS NULL AND turn = {{t}}.id)
      OR EXISTS (SELECT 1 FROM behalf_log_scopes WHERE session = {{t}}.session AND turn = {{t}}.id)
      OR EXISTS (WITH RECURSIVE agents(session, only_turn) AS (SELECT {{t}}.session, {{t}}.id {{add_sub_agents agents $nothing}})
        SELECT 1 FROM agents CROSS JOIN behalf_log_scopes AS s WHERE only_turn IS NULL AND s.session = agents.session))

-- name: final_sender
CASE WHEN d.merging THEN was.sender ELSE d.sender END

-- name: announced(field)
(SELECT {{field}} FROM behalf_feed WHERE seq = (SELECT seq FROM behalf_draft))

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

-- Inserting here completes the draft of a message that is more than plain text to be appended.
-- `answers` is the call that the writer says it answers, and `piece` its id if it is to be merged.
CREATE VIEW {{schema}}.behalf_new_content AS
SELECT NULL AS session, NULL AS role, NULL AS content, NULL AS answers, NULL AS piece WHERE 0;

CREATE TRIGGER {{schema}}.behalf_new_content_insert INSTEAD OF INSERT ON behalf_new_content
WHEN coalesce(NEW.answers, NEW.piece) IS NOT NULL OR (SELECT format FROM behalf_draft) IS NOT 'text'
BEGIN
  UPDATE behalf_draft SET format = {{guessed_format NEW NEW.answers}} WHERE format IS NULL;
  {{find_tool_blocks}}
  SELECT RAISE(IGNORE) WHERE NEW.piece IS NULL;
  {{draft_merge}}
END;

-- A turn's prompt is its first user message, and follows that message until the turn settles. A new
-- message becomes the tip, and so does the new state of the tip itself. What a merge supersedes stays
-- if the tip was rewound to it, because another branch may go on from it.
CREATE TRIGGER {{schema}}.behalf_feed_insert AFTER INSERT ON behalf_feed
BEGIN
  UPDATE behalf_turns SET prompt = NEW.id, prompt_seq = NEW.seq
  WHERE NEW.role = 'user' AND id = (SELECT id FROM behalf_turns WHERE session = NEW.session AND phase <> 'settled'
    AND (prompt = NEW.id OR prompt IS NULL AND id = NEW.turn AND NOT (SELECT results_only FROM behalf_draft)));
  {{note_open_calls}}
  DELETE FROM behalf_feed WHERE seq = (SELECT base FROM behalf_draft, behalf_heads
    WHERE session = NEW.session AND base > held AND NOT (merging AND rewound));
  UPDATE behalf_heads SET message = NEW.id, pin = NULL,
    rewound = rewound AND message IS NEW.id AND NOT EXISTS (SELECT 1 FROM behalf_draft WHERE merging)
  WHERE session = NEW.session AND (message = NEW.id OR NEW.seq = NEW.first_seq);
  {{note_answers}}
END;

-- RAISE(IGNORE) keeps what was written before it, so everything that can drop the announcement
-- comes first.
-- name: check_announcement
{{check_id message}}
  {{require_session}}
  SELECT RAISE(ABORT, 'behalf: the role is unknown; give system, developer, user, assistant or tool')
  WHERE coalesce(NEW.role, '') NOT IN ('user', 'assistant', 'tool', 'system', {{lastly developer}});
  SELECT RAISE(ABORT, 'behalf: the content is a BLOB; give text, or JSON as text')
    WHERE typeof(NEW.content) = 'blob';
  SELECT RAISE(ABORT, 'behalf: the format is unknown; give text or json')
    WHERE NEW.format NOT IN ('text', 'json');
  {{check_label label nullif(NEW.sender,'')}}
  {{check_label label NEW.sender_kind}}
  {{check_label label NEW.status}}
  {{check_label label NEW.tool_call_id}}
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

-- The format is left NULL where it has to be guessed. A sender has a default only at first. A person's
-- words are theirs; what an agent relays is not.
-- name: draft_announcement
INSERT INTO behalf_draft (seq, base, format, results_only, turn, sender)
  SELECT {{feed_clock}} + 1, was.seq,
    coalesce(NEW.format, CASE WHEN was.content = {{content}} THEN was.format
      WHEN {{trimmed NEW.content}} NOT GLOB '[[{]*' THEN 'text' END),
    NEW.role = 'tool', iif(NEW.turn = '', {{live_turn NEW.session}}, NEW.turn),
    CASE WHEN NEW.role = 'tool' THEN NULL
      WHEN was.seq THEN coalesce(nullif(NEW.sender, ''), was.sender)
      WHEN NEW.sender IS NOT '' THEN NEW.sender
      WHEN NEW.role = 'assistant' THEN s.agent
      WHEN NEW.role = 'user' THEN (SELECT id FROM behalf_actors
        WHERE id = (SELECT actor FROM behalf_scope) AND kind NOT IN ('agent', 'system')) END
  FROM behalf_sessions AS s LEFT JOIN behalf_feed AS was ON was.seq = {{latest_seq NEW.id}} WHERE s.id = NEW.session;
  INSERT INTO behalf_new_content VALUES (NEW.session, NEW.role, {{given_or_kept content}},
    {{given_or_kept tool_call_id}}, CASE WHEN NEW.merge AND NEW.role = 'user' THEN NEW.id END);

  UPDATE behalf_draft SET status = coalesce((SELECT status FROM behalf_feed WHERE seq = base AND status IN {{outcomes}}),
    {{canonical_outcome NEW.status}}, (SELECT status FROM behalf_feed WHERE seq = base));

  -- Saying the same again is no announcement.
  DELETE FROM behalf_draft WHERE NOT merging AND (format, sender, status) IS (
    SELECT format, sender, status FROM behalf_feed AS was WHERE seq = base AND content = {{content}}
      AND (sender IS NULL OR {{is_kept sender_kind}}) AND {{is_kept provider_id}} AND {{is_kept tool_call_id}});

-- An announcement with no content leaves it as it is.
-- name: content
coalesce(NEW.content, was.content)

-- name: given_or_kept(field)
coalesce(NEW.{{field}}, (SELECT {{field}} FROM behalf_feed WHERE seq = (SELECT base FROM behalf_draft)))

-- name: is_kept(field)
{{field}} IS coalesce(NEW.{{field}}, {{field}})

-- Merging joins one person's words, in the session's own message. Text with a NUL cannot become a block.
-- name: draft_merge
UPDATE behalf_draft SET base = {{tip_seq NEW.session}}, merging = 1 WHERE base IS NULL AND {{can_merge behalf_draft NEW.content}};
  UPDATE behalf_draft SET base = NULL, merging = 0 WHERE merging AND NOT EXISTS (
    SELECT 1 FROM behalf_feed AS tip
    WHERE seq = base AND session = NEW.session AND role = 'user' AND status IS NOT 'erased'
      AND (format = behalf_draft.format OR NOT instr(content || NEW.content, char(0)))
      AND {{can_merge tip content}} AND coalesce(sender = behalf_draft.sender, 1));
  INSERT INTO behalf_merges
  SELECT id, id, session, 0, content FROM behalf_feed AS tip
  WHERE seq = (SELECT base FROM behalf_draft WHERE merging) AND NOT EXISTS (SELECT 1 FROM behalf_merges WHERE id = tip.id)
  UNION ALL SELECT NEW.piece, message, session, seq, NEW.content FROM behalf_draft, behalf_heads WHERE merging AND session = NEW.session;
  UPDATE behalf_draft SET sender = (SELECT sender FROM behalf_feed WHERE seq = base) WHERE merging;

-- name: can_merge(m, text)
(format = 'text' OR {{trimmed $text}} GLOB '[[]*') AND NOT EXISTS (SELECT 1 FROM behalf_tool_blocks WHERE seq = {{m}}.seq)

-- The tool blocks of a draft that came to nothing are the only ones past the feed's end.
-- name: store_announcement
{{convert_time NEW.created_at}}
  INSERT INTO behalf_feed
  SELECT d.seq, coalesce(was.id, NEW.id), NEW.session, iif(base AND NOT merging, was.turn, d.turn), NEW.role, d.sender,
    CASE WHEN d.sender IS NOT NULL THEN coalesce((SELECT kind FROM behalf_actors WHERE id = d.sender),
      NEW.sender_kind, CASE was.sender WHEN d.sender THEN was.sender_kind END) END,
    d.status, coalesce(NEW.provider_id, was.provider_id), coalesce(NEW.tool_call_id, was.tool_call_id),
    iif(merging AND was.format = 'json', 'json', d.format),
    coalesce(was.position, (SELECT position + 1 FROM behalf_feed INDEXED BY behalf_feed_id WHERE id = head.message), 1),
    iif(base, was.after, head.message), iif(base, was.after_pin, head.pin),
    coalesce(was.first_seq, d.seq), coalesce(was.created_at, time), time,
    iif(merging, {{merged_content}}, {{content}})
  FROM (SELECT *, {{own_time NEW.created_at}} AS time FROM behalf_draft) AS d
  LEFT JOIN behalf_heads AS head ON head.session = NEW.session
  LEFT JOIN behalf_feed AS was ON was.seq = base;
  DELETE FROM behalf_tool_blocks WHERE seq > (SELECT max(seq) FROM behalf_feed);

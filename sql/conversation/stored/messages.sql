-- How messages are stored. announce.sql has the one way to write them, and path.sql the way from a
-- session to its conversation.
--
-- behalf_feed has a row for each announcement, and only an erasure updates one. A message is its
-- latest row. The row before that is deleted, unless something holds on to the message as it then
-- stood: a request, a fork, a settled turn, another branch or a seal. So streaming or merging a
-- message costs its size, once.

-- export: messages_schema
-- Messages form a tree: `after` is the message before this one, and `position` its depth from 1.
-- `after_pin` is set where this branch goes on from an earlier announcement of `after`.
CREATE TABLE {{schema}}.behalf_feed (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL,
  session TEXT NOT NULL,
  turn TEXT,
  role TEXT NOT NULL,
  sender TEXT,
  sender_kind TEXT,
  status TEXT,
  provider_id TEXT,
  tool_call_id TEXT,
  format TEXT NOT NULL,
  position BIGINT NOT NULL,
  after TEXT,
  after_pin BIGINT,
  first_seq BIGINT NOT NULL,
  created_at TIMESTAMP NOT NULL,
  updated_at TIMESTAMP NOT NULL,
  content TEXT NOT NULL
);

CREATE INDEX {{schema}}.behalf_feed_id ON behalf_feed (id);
CREATE INDEX {{schema}}.behalf_feed_session ON behalf_feed (session);
CREATE INDEX {{schema}}.behalf_feed_turn ON behalf_feed (turn) WHERE turn IS NOT NULL;

CREATE TRIGGER {{schema}}.behalf_feed_no_insert BEFORE INSERT ON behalf_feed
WHEN NOT EXISTS (SELECT 1 FROM behalf_draft WHERE seq = NEW.seq)
{{refuse_feed_edit}}
CREATE TRIGGER {{schema}}.behalf_feed_no_update BEFORE UPDATE ON behalf_feed WHEN {{outside_erasure}}
{{refuse_feed_edit}}
CREATE TRIGGER {{schema}}.behalf_feed_no_delete BEFORE DELETE ON behalf_feed
WHEN NOT EXISTS (SELECT 1 FROM behalf_draft) AND {{outside_sweep}}
{{refuse_feed_edit}}

CREATE TRIGGER {{schema}}.behalf_feed_delete AFTER DELETE ON behalf_feed
BEGIN
  DELETE FROM behalf_tool_blocks WHERE seq = OLD.seq;
  DELETE FROM behalf_merges WHERE message = OLD.id AND seq > coalesce({{latest_seq OLD.id}}, -1);
END;

-- The pieces that merged messages were made of, so that sending one again adds nothing. `seq` is
-- the announcement that took the piece in, and 0 for a message's own first piece.
CREATE TABLE {{schema}}.behalf_merges (
  id TEXT PRIMARY KEY,
  message TEXT NOT NULL,
  session TEXT NOT NULL,
  seq BIGINT NOT NULL,
  content TEXT NOT NULL
);

CREATE INDEX {{schema}}.behalf_merges_message ON behalf_merges (message, seq);

CREATE VIEW {{schema}}.behalf_messages AS
SELECT id, session, turn, role, sender, content, sender_kind, status, provider_id, tool_call_id,
  format, position, after, seq, created_at, updated_at
FROM behalf_feed AS m WHERE {{is_latest m}};

-- A view has no defaults, so here NULL means "left out". behalf_announce tells the two apart.
CREATE TRIGGER {{schema}}.behalf_messages_insert INSTEAD OF INSERT ON behalf_messages
BEGIN
  INSERT INTO behalf_announce (id, session, role, content, turn, sender, after, {{described}}, created_at)
  VALUES (coalesce(NEW.id, {{new_id}}), NEW.session, NEW.role, NEW.content, coalesce(NEW.turn, ''),
    coalesce(NEW.sender, ''), coalesce(NEW.after, ''),
    NEW.sender_kind, NEW.status, NEW.provider_id, NEW.tool_call_id, NEW.format, NEW.created_at);
END;

CREATE TRIGGER {{schema}}.behalf_messages_update INSTEAD OF UPDATE ON behalf_messages
BEGIN
  SELECT RAISE(ABORT, 'behalf: a message''s id, turn and place never change; record a new message')
  WHERE NEW.id IS NOT OLD.id OR NEW.turn IS NOT OLD.turn OR NEW.after IS NOT OLD.after
    OR NEW.position IS NOT OLD.position OR NEW.seq IS NOT OLD.seq OR NEW.created_at IS NOT OLD.created_at;
  INSERT INTO behalf_announce (id, session, role, content, sender, {{described}})
  VALUES (OLD.id, NEW.session, NEW.role, NEW.content, NEW.sender, nullif(NEW.sender_kind, OLD.sender_kind),
    NEW.status, NEW.provider_id, NEW.tool_call_id, nullif(NEW.format, OLD.format));
END;

CREATE TRIGGER {{schema}}.behalf_messages_delete INSTEAD OF DELETE ON behalf_messages
BEGIN
  SELECT RAISE(ABORT, 'behalf: a message cannot be deleted alone; rewind past it, or delete its session');
END;

-- name: described
sender_kind, status, provider_id, tool_call_id, format

-- name: refuse_feed_edit
BEGIN
  SELECT RAISE(ABORT, 'behalf: behalf_feed is history and cannot be edited; insert into behalf_announce');
END;

-- name: latest_seq(message_id)
(SELECT max(seq) FROM {{db}}behalf_feed WHERE id = {{message_id}})

-- The feed's clock. Deleting a session can remove the newest rows, and a consumer's cursor must not
-- miss the next ones, so the highest seq is then kept in behalf_meta.
-- export: feed_clock
max(coalesce((SELECT max(seq) FROM {{db}}behalf_feed), 0),
    coalesce((SELECT value FROM {{db}}behalf_meta WHERE key = 'feed_clock'), 0))

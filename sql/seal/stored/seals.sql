-- What sealing stores. docs/encoding.md specifies the hashes, and sql/seal says what goes into them.

-- export: seals_schema
-- The three `last_` columns say how far the log, the feed's clock and the events had come.
CREATE TABLE {{schema}}.behalf_seals (
  id INTEGER PRIMARY KEY CHECK (id > 0),
  created_at TIMESTAMP NOT NULL,
  last_seq BIGINT NOT NULL,
  last_feed_seq BIGINT NOT NULL,
  last_event BIGINT NOT NULL,
  digest TEXT NOT NULL
);
{{append_only behalf_seals id}}

-- A streamed value does not amend a sealed entry. It is then logged as a new change.
CREATE TRIGGER {{schema}}.behalf_log_sealed BEFORE UPDATE OF mask ON behalf_log
WHEN {{is_amendment}} AND OLD.seq <= (SELECT last_seq FROM behalf_seals ORDER BY id DESC)
BEGIN
  SELECT RAISE(IGNORE);
END;

-- The items of each seal: a stretch of the log, a message, a turn and so on. `a` to `g` are copies
-- of what may rightly change or go. `commitment` stands for the fields that can be erased, and is
-- of no use without `salt`, which an erasure destroys. A stretch has a tree of salts there, and
-- an item of a pruned conversation has 0.
CREATE TABLE {{schema}}.behalf_sealed (
  id INTEGER PRIMARY KEY,
  seal BIGINT,
  kind TEXT,
  subject,
  a, b, c, d, e, f, g,
  hash BLOB,
  commitment BLOB,
  salt BLOB
);

CREATE INDEX {{schema}}.behalf_sealed_subject ON behalf_sealed (kind, subject);
{{no_delete behalf_sealed}}

-- The salts of sealed cells that a trigger must be able to erase, since plain SQL cannot hash.
CREATE TABLE {{schema}}.behalf_salts (seq BIGINT, cell BIGINT, salt BLOB, PRIMARY KEY (seq, cell)) WITHOUT ROWID;
{{needed_while behalf_salts $outside_erasure_and_upkeep}}

-- The sessions, turns and requests that were written since the last seal. Their ids have no order,
-- so without this a seal would have to read them all. It stays empty until the first seal.
CREATE TABLE {{schema}}.behalf_unsealed (kind TEXT, id TEXT);
{{needed_while behalf_unsealed $outside_upkeep}}
{{#has conversations}}
{{note_unsealed behalf_sessions_unsealed session $after_new_session}}
{{note_unsealed behalf_turns_unsealed turn $after_new_turn}}
{{note_unsealed behalf_turns_unsealed_end turn $after_end_of_turn}}
{{note_unsealed behalf_requests_note request $after_report}}

-- Deleting a session destroys the salts of its messages, so that their hashes give nothing away.
-- The + drops the affinity of `seq`, which would keep the index from being searched for `subject`.
CREATE TRIGGER {{schema}}.behalf_feed_unsalt AFTER DELETE ON behalf_feed
BEGIN
  UPDATE behalf_sealed SET salt = NULL WHERE NOT {{is_pruned_item}} AND kind = 'message'
    AND likelihood(subject = (SELECT +OLD.seq FROM behalf_sweeping), 0.0);
END;
{{/}}

-- The item of a pruned conversation stays in its seal's hash, but no longer stands for a row. So the id of a
-- pruned turn or request can be used again.
-- export: is_pruned_item
salt IS 0

-- name: after_new_session
AFTER INSERT ON behalf_sessions

-- name: after_new_turn
AFTER INSERT ON behalf_turns

-- name: after_end_of_turn
AFTER UPDATE OF phase ON behalf_turns WHEN NEW.phase = 'settled' AND OLD.phase IS NOT 'settled'

-- name: after_report
AFTER UPDATE OF as_of, {{usage_fields}}, cache_write_1h_tokens ON behalf_requests

-- export: outside_erasure_and_upkeep
{{outside_erasure}} AND {{outside_upkeep}}

-- name: note_unsealed(trigger, kind, event)
CREATE TRIGGER {{schema}}.{{trigger}} {{event}}
BEGIN
  INSERT INTO behalf_unsealed SELECT '{{kind}}', NEW.id FROM behalf_seals LIMIT 1;
END;

-- What a later report can add to.
-- name: usage_fields
model, response, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost

-- An entry of the log counts, in the high bits of its mask, how often a streamed value has amended
-- it; see sql/capture/stored/streamed.sql. The guards know that kind of update by the count.
-- export: AMENDMENT
262144

-- export: is_amendment
NEW.mask IS OLD.mask + {{AMENDMENT}}

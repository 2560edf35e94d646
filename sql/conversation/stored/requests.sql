-- The audit of API calls: what each carried, and what it used.

-- export: requests_schema
-- `messages` is a JSON array of ids, and is not kept: the insert turns it into runs. `as_of` is the
-- feed's clock at the time, and is NULL only until the insert has filled the row in. `report` counts
-- the requests that name one response. `cache_write_1h_tokens` is a part of `cache_write_tokens`.
CREATE TABLE {{schema}}.behalf_requests (
  id TEXT PRIMARY KEY DEFAULT ({{new_id}}),
  session TEXT,
  turn TEXT DEFAULT '',
  cause TEXT,
  model TEXT,
  response TEXT,
  input_tokens BIGINT,
  output_tokens BIGINT,
  cache_read_tokens BIGINT,
  cache_write_tokens BIGINT,
  cost REAL,
  messages TEXT,
  as_of BIGINT,
  report BIGINT,
  created_at TIMESTAMP DEFAULT ({{now_text}}),
  cache_write_1h_tokens BIGINT
) WITHOUT ROWID;

CREATE INDEX {{schema}}.behalf_requests_session ON behalf_requests (session, created_at);
CREATE INDEX {{schema}}.behalf_requests_turn ON behalf_requests (turn) WHERE turn IS NOT NULL;
CREATE INDEX {{schema}}.behalf_requests_response ON behalf_requests (response) WHERE response IS NOT NULL;

-- A run is `length` messages that follow one another, of which `message` is the last and stands at
-- `position` in the request. A whole conversation, or a window of it, is one run.
CREATE TABLE {{schema}}.behalf_request_runs (
  request TEXT,
  position BIGINT,
  length BIGINT,
  message TEXT,
  pin BIGINT,
  PRIMARY KEY (request, position)
) WITHOUT ROWID;

CREATE TRIGGER {{schema}}.behalf_request_runs_no_insert BEFORE INSERT ON behalf_request_runs
WHEN NOT EXISTS (SELECT 1 FROM behalf_requests WHERE id = NEW.request AND as_of IS NULL)
{{refuse_edit behalf_request_runs}}
{{no_update_or_delete behalf_request_runs}}

-- The list in hand, while it is cut into runs; empty between statements. Position 0 is for turns.sql.
CREATE TABLE {{schema}}.behalf_listed (position INTEGER PRIMARY KEY, id TEXT, after TEXT);

CREATE TRIGGER {{schema}}.behalf_requests_insert BEFORE INSERT ON behalf_requests
BEGIN
  {{check_id request}}
  {{require_session}}
  {{require_turn_in_session}}
  {{require_good_time}}
  SELECT RAISE(ABORT, 'behalf: a request''s cause, as_of and report are filled in for it; leave them out')
  WHERE coalesce(NEW.cause, NEW.as_of, NEW.report) IS NOT NULL;
  {{check_usage}}
  SELECT RAISE(ABORT, 'behalf: this id belongs to a request of another session; use a new id')
  FROM behalf_requests WHERE id = NEW.id AND session <> NEW.session;

  SELECT RAISE(ABORT, 'behalf: this id belongs to a request that carried other messages; use a new id')
  FROM behalf_requests WHERE id = NEW.id AND NEW.messages IS NOT NULL
    AND EXISTS (SELECT 1 FROM (
      SELECT key + 1 AS position, atom || '' AS id FROM json_each(NEW.messages)
      UNION ALL SELECT position, id FROM behalf_request_messages WHERE request = NEW.id)
    GROUP BY position, id HAVING count(*) = 1);

  -- The same id again completes the request. Reports of usage are running totals, in any order.
  UPDATE behalf_requests SET model = coalesce(NEW.model, model), response = coalesce(NEW.response, response),
    {{greater input_tokens}},
    {{greater output_tokens}},
    {{greater cache_read_tokens}},
    {{greater cache_write_tokens}},
    {{greater cache_write_1h_tokens}},
    {{greater cost}}
  WHERE id = NEW.id;
  SELECT RAISE(IGNORE) FROM behalf_requests WHERE id = NEW.id;
END;

CREATE TRIGGER {{schema}}.behalf_requests_fill AFTER INSERT ON behalf_requests
BEGIN
  -- With no list, it carried the conversation: up to its response, if that is recorded already.
  INSERT INTO behalf_request_runs
  SELECT NEW.id, position, position, id, iif({{is_latest last}}, NULL, seq) FROM behalf_feed AS last
  WHERE NEW.messages IS NULL AND seq = iif(NEW.response IS NULL, {{tip_seq NEW.session}},
    (SELECT {{previous reply NEW.session}} FROM behalf_feed AS reply WHERE seq = {{latest_seq NEW.response}}));

  SELECT RAISE(ABORT, 'behalf: "messages" must be a JSON array of message ids')
  WHERE {{trimmed NEW.messages}} NOT GLOB '[[]*';
  INSERT INTO behalf_listed
  SELECT item.key + 1, item.atom, (SELECT after FROM behalf_feed INDEXED BY behalf_feed_id WHERE id = CAST(item.atom AS TEXT) LIMIT 1)
  FROM json_each(NEW.messages) AS item;
  SELECT RAISE(ABORT, 'behalf: "messages" names a message that is not one of this session''s; record it first')
  FROM behalf_listed AS item
  WHERE NOT EXISTS (SELECT 1 FROM behalf_feed INDEXED BY behalf_feed_id WHERE id = item.id AND +session = NEW.session)
    AND coalesce(id, '') NOT IN {{ids_up_to $fork_point $first_listed}};
  INSERT INTO behalf_request_runs
  SELECT NEW.id, last.position, last.position - coalesce((
      SELECT position FROM behalf_listed AS item WHERE position < last.position AND {{ends_run item}}
      ORDER BY position DESC LIMIT 1), 0),
    last.id, {{pin_on_live_path NEW.session last.id}}
  FROM behalf_listed AS last WHERE {{ends_run last}};
  DELETE FROM behalf_listed WHERE NEW.messages IS NOT NULL;

  {{hold_messages NEW.session}}
  {{convert_time NEW.created_at}}
  UPDATE behalf_requests SET
    turn = CASE WHEN turn IS NOT '' THEN turn ELSE coalesce(
      (SELECT turn FROM behalf_feed WHERE seq = {{latest_seq NEW.response}} AND session = NEW.session),
      {{live_turn NEW.session}}) END,
    cause = (SELECT cause FROM behalf_sessions WHERE id = NEW.session),
    messages = NULL, as_of = {{feed_clock}}, created_at = {{own_time NEW.created_at}}
  WHERE id = NEW.id;
END;

CREATE TRIGGER {{schema}}.behalf_requests_update BEFORE UPDATE ON behalf_requests
WHEN OLD.as_of IS NOT NULL
BEGIN
  SELECT RAISE(ABORT, 'behalf: only a request''s model, response and usage can be added to; record a new request')
  WHERE NEW.id IS NOT OLD.id OR NEW.session IS NOT OLD.session OR NEW.turn IS NOT OLD.turn
    OR NEW.cause IS NOT OLD.cause OR NEW.messages IS NOT NULL OR NEW.as_of IS NOT OLD.as_of
    OR NEW.created_at IS NOT OLD.created_at OR NEW.model IS NULL AND OLD.model IS NOT NULL
    OR NEW.report IS NOT OLD.report AND (OLD.report IS NOT NULL OR OLD.response IS NULL);
  SELECT RAISE(ABORT, 'behalf: the request has another response already; record a new request')
  WHERE NEW.response IS NOT coalesce(OLD.response, NEW.response);
  {{check_usage}}
  SELECT RAISE(ABORT, 'behalf: a request''s usage can only grow; insert its id again to report more')
  WHERE {{shrinks input_tokens}} OR {{shrinks output_tokens}} OR {{shrinks cost}}
    OR {{shrinks cache_read_tokens}} OR {{shrinks cache_write_tokens}} OR {{shrinks cache_write_1h_tokens}};
END;

CREATE TRIGGER {{schema}}.behalf_requests_count AFTER UPDATE ON behalf_requests
WHEN NEW.response IS NOT NULL AND NEW.report IS NULL
BEGIN
  UPDATE behalf_requests SET report = (SELECT count(*) FROM behalf_requests
    WHERE response = NEW.response) WHERE id = NEW.id;
END;

CREATE TRIGGER {{schema}}.behalf_requests_no_delete BEFORE DELETE ON behalf_requests
{{refuse_edit behalf_requests}}

{{estimates_view}}

-- One row for each response, however many requests report it: the first of them, with the greatest
-- of their counts.
CREATE VIEW {{schema}}.behalf_usage AS
SELECT id, created_at, session, turn, cause,
  {{usage_of_response}},
  {{once cost $as_real}},
  response,
  {{once cache_write_1h_tokens $as_bigint}},
  {{typed}} (SELECT amount FROM behalf_estimates WHERE likelihood(request = r.id, 0.0)) {{as_real}} AS estimated_cost
FROM behalf_requests AS r WHERE coalesce(report, 1) = 1;

-- What each request carried, as it then stood.
CREATE VIEW {{schema}}.behalf_request_messages AS
SELECT r.id AS request, {{typed}} run.position - last.position + m.position {{as_bigint}} AS position,
  {{transcript_fields}}
FROM {{runs_of_requests $seen_at_end_of_run}}
CROSS JOIN behalf_feed AS m
WHERE m.seq IN ({{walk_from last.seq $before_carried_step last.position-run.length+1}} SELECT seq FROM walk);

-- name: usage_of_response
{{typed}} coalesce(model, (SELECT max(model) FROM behalf_requests INDEXED BY behalf_requests_response
    WHERE response = r.response)) {{as_text}} AS model,
  {{once input_tokens $as_bigint}},
  {{once output_tokens $as_bigint}},
  {{once cache_read_tokens $as_bigint}},
  {{once cache_write_tokens $as_bigint}}

-- name: fork_point
SELECT at FROM behalf_sessions WHERE id = NEW.session

-- name: first_listed
(SELECT min(m.position) FROM behalf_listed CROSS JOIN behalf_feed AS m INDEXED BY behalf_feed_id USING (id))

-- name: bound_of_step
{{branch_bound step}}

-- name: before_carried_step
{{seen step.after min(r.as_of,$bound_of_step) r.session}}

-- name: seen_at_end_of_run
{{seen run.message coalesce(run.pin,r.as_of) r.session}}

-- name: runs_of_requests(last_seq)
{{db}}behalf_requests AS r
CROSS JOIN {{db}}behalf_request_runs AS run ON run.request = r.id
LEFT JOIN {{db}}behalf_feed AS last ON likelihood(last.seq = {{last_seq}}, 1.0)

-- name: check_usage
SELECT RAISE(ABORT, 'behalf: a count of tokens must be a whole number and a cost a number, neither below zero; give NULL if it is unknown')
  WHERE {{is_bad_count input_tokens}} OR {{is_bad_count output_tokens}}
    OR {{is_bad_count cache_read_tokens}} OR {{is_bad_count cache_write_tokens}}
    OR {{is_bad_count cache_write_1h_tokens}} OR typeof(NEW.cost) IN ('text', 'blob') OR NEW.cost < 0;
  SELECT RAISE(ABORT, 'behalf: cache_write_1h_tokens is a part of cache_write_tokens; give that total too')
  WHERE NEW.cache_write_1h_tokens > coalesce(NEW.cache_write_tokens, 0);
  SELECT RAISE(ABORT, 'behalf: the response is not a message of this session; record it first')
  WHERE NEW.response IS NOT NULL AND NOT {{can_see NEW.session NEW.response}};

-- name: is_bad_count(field)
typeof(NEW.{{field}}) NOT IN ('integer', 'null') OR NEW.{{field}} < 0

-- name: greater(field)
{{field}} = coalesce(max({{field}}, NEW.{{field}}), {{field}}, NEW.{{field}})

-- name: shrinks(field)
coalesce(NEW.{{field}}, -1) < OLD.{{field}}

-- name: once(field, as_type)
{{typed}} coalesce((SELECT max({{field}}) FROM behalf_requests INDEXED BY behalf_requests_response
  WHERE response = r.response), {{field}}) {{as_type}} AS {{field}}

-- name: ends_run(entry)
{{entry}}.id IS NOT (SELECT after FROM behalf_listed WHERE position = {{entry}}.position + 1)

-- Events: attributed acts that are not changes to a tracked row, such as tracking a table or
-- deleting a session. `after_seq` places one among the changes.

-- export: events_schema
CREATE TABLE {{schema}}.behalf_events (
  id INTEGER PRIMARY KEY CHECK (id > 0),
  created_at TIMESTAMP NOT NULL,
  after_seq BIGINT NOT NULL,
  kind TEXT NOT NULL,
  subject TEXT,
  detail TEXT,
  actor TEXT,
  cause TEXT,
  session TEXT,
  turn TEXT,
  origin TEXT,
  tool_call TEXT
);
{{erasable behalf_events id}}

-- Records an event in the present scope.
-- export: add_event(event_kind, event_subject, event_detail)
INSERT INTO {{db}}behalf_events (created_at, after_seq, kind, subject, detail, actor, cause, session, turn, origin, tool_call)
  SELECT {{now_text}}, {{newest_seq}},
  {{event_kind}}, {{event_subject}}, {{event_detail}}, actor, cause, session, turn, origin, tool_call FROM {{db}}behalf_scope

-- A view whose trigger does add_event, for a part whose triggers record many events.
-- export: new_event_schema
CREATE VIEW {{schema}}.behalf_new_event AS SELECT NULL AS kind, NULL AS subject, NULL AS detail WHERE 0;

CREATE TRIGGER {{schema}}.behalf_new_event_insert INSTEAD OF INSERT ON behalf_new_event BEGIN
  {{add_event NEW.kind NEW.subject NEW.detail}};
END;

-- Where the log has come to, which is what places an event among the changes.
-- export: newest_seq
ifnull((SELECT seq FROM {{db}}behalf_log ORDER BY seq DESC), 0)

-- What each piece of ext/pieces.c stores, which is all that the extension stores apart from the
-- triggers on the app's tables. Like that file, this one knows all the subjects, and no subject knows it.
--
-- A piece starts with an object by which it can be recognized. Its `_rows` template gives its tables
-- the rows that they must have, and empties those that must have none.

-- name: history_piece
{{meta_table}}
{{meta_guard}}
-- Never has a row. Views borrow its declared types, and behalf_acting points at it.
CREATE TABLE {{schema}}.behalf_nothing (
  a_bigint BIGINT PRIMARY KEY CHECK (0),
  a_real REAL,
  a_value {{any_type}},
  a_text TEXT,
  a_timestamp TIMESTAMP
) WITHOUT ROWID;
{{actors_schema}}
{{scope_schema}}
{{events_schema}}
{{registry_schema}}
{{rowids_schema}}
{{log_schema}}
{{compare_schema}}
{{notes_schema}}
{{history_views}}

-- name: history_rows
INSERT INTO {{schema}}.behalf_actors
SELECT 'system', 'system', 'System'
WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_actors WHERE kind = 'system');
{{add_blank_scopes}}
INSERT INTO {{schema}}.behalf_probe SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_probe);
DELETE FROM {{schema}}.behalf_staged WHERE true;

-- name: rules_piece
{{rules_schema}}
{{kept_schema}}
{{vouch_schema}}
{{statuses_schema}}
{{keep_named_actors kept $is_named_by_rules}}

-- name: is_named_by_rules
EXISTS (SELECT 1 FROM behalf_held_back WHERE OLD.id IN (actor, cause)
  UNION ALL SELECT 1 FROM behalf_status_events WHERE OLD.id IN (actor, cause))

-- SQLite refuses a write to behalf_changes or behalf_cells by itself. These triggers only give a better
-- message, so they come with the reports, which keeps a file with history alone small.
-- name: reports_piece
{{reports_schema}}
{{read_only_view behalf_changes}}
{{read_only_view behalf_cells}}

-- name: conversations_piece
{{sessions_schema}}
{{new_event_schema}}
{{time_schema}}
{{labels_schema}}
{{messages_schema}}
{{announce_schema}}
{{path_schema}}
{{turns_schema}}
{{tools_schema}}
{{requests_schema}}
{{lifecycle_schema}}
{{leftovers_schema}}
{{keep_named_actors talked $is_named_by_conversations}}

-- name: is_named_by_conversations
EXISTS (SELECT 1 FROM behalf_feed WHERE sender = OLD.id
  UNION ALL SELECT 1 FROM behalf_turns WHERE OLD.id IN (started_by, started_for, settled_by, settled_for)
  UNION ALL SELECT 1 FROM behalf_sessions WHERE OLD.id IN (agent, cause, created_by, created_for)
  UNION ALL SELECT 1 FROM behalf_deleted_sessions WHERE OLD.id IN (agent, cause, created_by, created_for))

-- name: conversation_rows
DELETE FROM {{schema}}.behalf_draft WHERE true;
DELETE FROM {{schema}}.behalf_listed WHERE true;
DELETE FROM {{schema}}.behalf_sweeping WHERE true;
INSERT OR REPLACE INTO {{schema}}.behalf_meta SELECT 'feed_clock', max(seq) FROM (
  {{#has seals}}SELECT last_feed_seq AS seq FROM {{schema}}.behalf_seals UNION ALL {{/}}SELECT as_of AS seq FROM {{schema}}.behalf_inherits)
WHERE seq > {{feed_clock}} GROUP BY NULL;

-- name: grants_piece
{{grants_schema}}
{{budgets_schema}}
{{proposals_schema}}
{{keep_named_actors granted $is_named_by_grants}}

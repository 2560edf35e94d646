-- Everything that the extension stores, apart from the triggers on the app's tables. Like
-- ext/behalf.c, this file knows all the subjects, and no subject knows it.

-- name: core_schema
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
{{time_schema}}
{{labels_schema}}
{{actors_schema}}
{{scope_schema}}
{{events_schema}}
{{sessions_schema}}
{{registry_schema}}
{{rowids_schema}}
{{log_schema}}
{{compare_schema}}
{{notes_schema}}
{{history_views}}
{{messages_schema}}
{{announce_schema}}
{{path_schema}}
{{turns_schema}}
{{tools_schema}}
{{requests_schema}}
{{lifecycle_schema}}
{{rules_schema}}
{{kept_schema}}
{{statuses_schema}}
{{undo_schema}}
{{imports_schema}}
{{seals_schema}}
{{erasures_schema}}
{{reports_schema}}

-- Gives our tables the rows that they must have, and empties those that must have none.
-- name: core_rows
INSERT INTO {{schema}}.behalf_actors
SELECT 'system', 'system', 'System'
WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_actors WHERE kind = 'system');
{{add_blank_scopes}}
INSERT INTO {{schema}}.behalf_probe SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_probe);
DELETE FROM {{schema}}.behalf_staged WHERE true;
DELETE FROM {{schema}}.behalf_draft WHERE true;
DELETE FROM {{schema}}.behalf_listed WHERE true;
DELETE FROM {{schema}}.behalf_sweeping WHERE true;
INSERT OR REPLACE INTO {{schema}}.behalf_meta SELECT 'feed_clock', max(seq) FROM (
  SELECT last_feed_seq AS seq FROM {{schema}}.behalf_seals UNION ALL SELECT as_of FROM {{schema}}.behalf_inherits)
WHERE seq > {{feed_clock}} GROUP BY NULL;

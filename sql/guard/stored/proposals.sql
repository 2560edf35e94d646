-- Proposals: the effect of some SQL, kept as cells until a person decides.

-- The attribution is the proposer's. `after_seq` is the log's newest entry when the SQL was tried. The
-- entries from `first_seq` to `last_seq` are those of the approval. An erasure takes `sql` and `reason`.
-- export: proposals_schema
CREATE TABLE {{schema}}.behalf_proposals (
  id INTEGER PRIMARY KEY,
  state TEXT NOT NULL DEFAULT 'pending',
  sql TEXT,
  decided_by TEXT,
  decided_at TIMESTAMP,
  reason TEXT,
  created_at TIMESTAMP NOT NULL,
  required BIGINT NOT NULL,
  changes BIGINT NOT NULL,
  after_seq BIGINT NOT NULL,
  first_seq BIGINT,
  last_seq BIGINT,
  actor TEXT NOT NULL,
  cause TEXT,
  session TEXT,
  turn TEXT,
  origin TEXT,
  tool_call TEXT
);
CREATE INDEX {{schema}}.behalf_proposals_applied ON behalf_proposals (last_seq);
{{no_write_while behalf_proposals $outside_erasure_and_upkeep $nothing}}

-- A row for each cell of each change, in the order in which the log had them. A change of the rowid alone
-- has one row with no `name`. `automatic` says that SQLite chose a new row's key.
CREATE TABLE {{schema}}.behalf_proposed (
  proposal BIGINT,
  step BIGINT,
  place BIGINT,
  table_id BIGINT NOT NULL,
  row_key {{any_type}},
  op BIGINT NOT NULL,
  old_key {{any_type}},
  automatic BIGINT NOT NULL,
  name TEXT COLLATE NOCASE,
  old_value {{any_type}},
  new_value {{any_type}},
  masked BIGINT NOT NULL,
  PRIMARY KEY (proposal, step, place)
) WITHOUT ROWID;
CREATE INDEX {{schema}}.behalf_proposed_row ON behalf_proposed (table_id, ifnull(old_key, row_key)) WHERE place = 0;
{{no_write_while behalf_proposed $outside_erasure_and_upkeep $nothing}}

CREATE VIEW {{schema}}.behalf_proposed_cells AS
SELECT proposal, step, t.name AS table_name, row_key, {{typed}} {{op_name}} {{as_text}} AS op,
  p.name AS column_name, old_value, new_value, masked, old_key AS old_row_key
FROM behalf_proposed AS p LEFT JOIN behalf_tables AS t ON t.id = table_id;

-- The calls of behalf_run that had a `submit` key. A result's rows could hold any value of the file, so they
-- stand apart, where each erasure drops them all. `summary` is the result without them.
CREATE TABLE {{schema}}.behalf_submitted (
  id INTEGER PRIMARY KEY,
  actor TEXT NOT NULL,
  cause TEXT NOT NULL,
  submit TEXT NOT NULL,
  created_at TIMESTAMP NOT NULL,
  summary TEXT NOT NULL,
  UNIQUE (actor, cause, submit)
);
CREATE TABLE {{schema}}.behalf_submitted_rows (id INTEGER PRIMARY KEY, result TEXT NOT NULL);

CREATE TRIGGER {{schema}}.behalf_submitted_delete AFTER DELETE ON behalf_submitted
BEGIN
  DELETE FROM behalf_submitted_rows WHERE id = OLD.id;
END;

-- name: op_name
CASE op WHEN {{INSERT}} THEN 'insert' WHEN {{DELETE}} THEN 'delete' ELSE 'update' END

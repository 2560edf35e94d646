-- Proposals: the effect of some SQL, kept as cells until a person decides.

-- The attribution is the proposer's. `after_seq` is the log's newest entry when the SQL was tried.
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
  actor TEXT NOT NULL,
  cause TEXT,
  session TEXT,
  turn TEXT,
  origin TEXT,
  tool_call TEXT
);
{{written_only_by_extension behalf_proposals}}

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
{{written_only_by_extension behalf_proposed}}

CREATE VIEW {{schema}}.behalf_proposed_cells AS
SELECT proposal, step, t.name AS table_name, row_key, {{typed}} {{op_name}} {{as_text}} AS op,
  p.name AS column_name, old_value, new_value, masked, old_key AS old_row_key
FROM behalf_proposed AS p LEFT JOIN behalf_tables AS t ON t.id = table_id;

-- The results of the calls of behalf_run that had a `submit` key.
CREATE TABLE {{schema}}.behalf_submitted (
  actor TEXT,
  cause TEXT,
  submit TEXT,
  created_at TIMESTAMP NOT NULL,
  result TEXT NOT NULL,
  PRIMARY KEY (actor, cause, submit)
);
{{written_only_by_extension behalf_submitted}}

-- name: op_name
CASE op WHEN {{INSERT}} THEN 'insert' WHEN {{DELETE}} THEN 'delete' ELSE 'update' END

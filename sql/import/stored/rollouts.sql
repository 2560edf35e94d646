-- What one of Codex's files says about another, kept because they can be imported in any order.

-- export: rollouts_schema
-- A rollout is one file of a thread. It goes on from the lines of the rollout `base` whose ordinals are
-- below `start`. `messages` is a JSON object from each message's ordinal to its seq, and `first` is the
-- seq of the first. `turn` is the turn that the file opens with, and `lines` is how many lines it had.
CREATE TABLE {{schema}}.behalf_rollouts (
  id TEXT,
  start BIGINT,
  base TEXT,
  session TEXT,
  path TEXT,
  created_at BIGINT,
  turn TEXT,
  first BIGINT,
  messages TEXT,
  lines BIGINT,
  PRIMARY KEY (id, start)
) WITHOUT ROWID;
CREATE INDEX {{schema}}.behalf_rollouts_base ON behalf_rollouts (base);
CREATE INDEX {{schema}}.behalf_rollouts_session ON behalf_rollouts (session, created_at);

-- The title of a thread that has not been imported yet.
CREATE TABLE {{schema}}.behalf_early_titles (session TEXT PRIMARY KEY, title TEXT) WITHOUT ROWID;

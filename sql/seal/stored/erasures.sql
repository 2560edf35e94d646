-- What erasing and pruning store. sql/forget has the work itself.
--
-- Both name the cells of a log entry by bits: 1 to 16 are its slots, 0 its key and 17 its old key.

-- export: erasures_schema
-- What each erasure took: a 'change', 'message', 'kept' value or 'event', by its seq or id.
CREATE TABLE {{schema}}.behalf_erased (
  id INTEGER PRIMARY KEY,
  event BIGINT,
  kind TEXT,
  subject BIGINT,
  cells BIGINT
);

CREATE INDEX {{schema}}.behalf_erased_subject ON behalf_erased (kind, subject);
{{no_delete behalf_erased}}

-- What is about to go; empty between statements. A key that goes is replaced with its alias.
CREATE TABLE {{schema}}.behalf_erasing (
  kind TEXT,
  subject BIGINT,
  cells BIGINT,
  alias TEXT,
  old_alias TEXT,
  PRIMARY KEY (kind, subject)
) WITHOUT ROWID;

-- See sql/capture/stored/erase_deleted.sql.
CREATE VIEW {{schema}}.behalf_deleted_row AS SELECT NULL AS seq, NULL AS table_id, NULL AS row_key WHERE 0;

-- `id` is that of the prune's event. `remainder` is a hash of which entries and cells it left.
CREATE TABLE {{schema}}.behalf_prunes (
  id INTEGER PRIMARY KEY,
  pruned_before TIMESTAMP NOT NULL,
  last_seq BIGINT NOT NULL,
  remainder BLOB NOT NULL
);
{{no_delete behalf_prunes}}

-- The cells that pruning took from entries that it left.
CREATE TABLE {{schema}}.behalf_pruned (seq INTEGER PRIMARY KEY, cells BIGINT);
{{needed_while behalf_pruned $outside_erasure}}

-- export: OLD_KEY_CELL
17

-- Up to this seq, the log has only what explains the cells that were live then.
-- export: horizon
{{#has erasures}}coalesce((SELECT last_seq FROM {{db}}behalf_prunes ORDER BY id DESC), 0){{/}}{{^has erasures}}0{{/}}

-- export: erased_cells(seq)
{{#has erasures}}coalesce((SELECT sum(cells) FROM {{db}}behalf_erased WHERE kind = 'change' AND likelihood(subject = {{seq}}, 0.0)), 0){{/}}{{^has erasures}}0{{/}}

-- export: pruned_cells(seq)
{{#has erasures}}coalesce((SELECT cells FROM {{db}}behalf_pruned AS pruned WHERE pruned.seq = {{seq}}), 0){{/}}{{^has erasures}}0{{/}}

-- export: lost_cells(seq)
({{erased_cells $seq}} | {{pruned_cells $seq}})

-- export: alias_pattern
'[[]null,{"erased":*}]'

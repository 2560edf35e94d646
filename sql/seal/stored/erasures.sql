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

-- How far any prune has folded the log. It has gaps only up to this seq.
-- export: horizon
{{#has erasures}}coalesce((SELECT last_seq FROM {{db}}behalf_prunes ORDER BY id DESC), 0){{/}}{{^has erasures}}0{{/}}

-- Once a prune has chosen tables or columns, each table has come its own way. behalf_meta then has three
-- marks under the id of each chosen table, and under 0 for all the others:
--   folded   up to this seq, the table has only the entries that explain the cells that were live then
--   exact    from this seq on, it has every value; that is later if a column was pruned
--   time     the time of `exact`
-- Until then the newest prune speaks for every table.
-- name: prune_mark(mark, id, otherwise)
coalesce((SELECT value FROM {{db}}behalf_meta WHERE key = 'prune {{mark}} ' || {{id}}),
(SELECT value FROM {{db}}behalf_meta WHERE key = 'prune {{mark}} 0'), {{otherwise}})

-- export: folded_to(id)
{{prune_mark folded $id $horizon}}

-- export: all_folded_to
ifnull((SELECT value FROM {{db}}behalf_meta WHERE key = 'prune folded 0'), {{horizon}})

-- export: is_folded(entry)
({{entry}}.seq <= {{horizon}} AND {{entry}}.seq <= {{folded_to $entry.table_id}})

-- export: exact_from(id)
{{prune_mark exact $id $horizon}}

-- export: exact_since(id)
{{prune_mark time $id $time_of_last_prune}}

-- name: time_of_last_prune
(SELECT pruned_before FROM {{db}}behalf_prunes ORDER BY id DESC)

-- The key that behalf_meta has once conversations were pruned.
-- export: sessions_mark
'prune sessions'

-- Whether the prune of a column has taken that cell.
-- export: is_pruned_value(seq, slot)
EXISTS (SELECT 1 FROM {{db}}behalf_erased WHERE kind = 'change' AND likelihood(subject = {{seq}}, 0.0) AND cells >> {{slot}} & 1
AND event IN (SELECT id FROM {{db}}behalf_prunes))

-- export: erased_cells(seq)
{{#has erasures}}coalesce((SELECT sum(cells) FROM {{db}}behalf_erased WHERE kind = 'change' AND likelihood(subject = {{seq}}, 0.0)), 0){{/}}{{^has erasures}}0{{/}}

-- export: pruned_cells(seq)
{{#has erasures}}coalesce((SELECT cells FROM {{db}}behalf_pruned AS pruned WHERE pruned.seq = {{seq}}), 0){{/}}{{^has erasures}}0{{/}}

-- export: lost_cells(seq)
({{erased_cells $seq}} | {{pruned_cells $seq}})

-- export: alias_pattern
'[[]null,{"erased":*}]'

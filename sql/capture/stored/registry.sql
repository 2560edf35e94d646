-- The registry: which tables and columns the log's numbers stand for.

-- export: registry_schema
CREATE TABLE {{schema}}.behalf_tables (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  tracked BIGINT NOT NULL,
  require_actor BIGINT NOT NULL,
  erase_deleted BIGINT NOT NULL,
  undo BIGINT DEFAULT 1
);
{{written_only_in_upkeep behalf_tables}}

-- A column's values are in slot `slot` of the log entries of part `part`, after seq `since` and up
-- to seq `until`. Only slot 0, the key, is given out twice, so old entries keep their meaning. An
-- excluded column has a row here too, in part -1, to remember that it is excluded.
CREATE TABLE {{schema}}.behalf_columns (
  table_id BIGINT NOT NULL,
  part BIGINT NOT NULL,
  slot BIGINT NOT NULL,
  name TEXT NOT NULL COLLATE NOCASE,
  treatment TEXT NOT NULL CHECK (treatment IN ('record', 'mask', 'exclude')),
  since BIGINT NOT NULL,
  until BIGINT,
  streamed BIGINT,
  PRIMARY KEY (table_id, part, slot, since)
) WITHOUT ROWID;
{{written_only_in_upkeep behalf_columns}}

-- export: written_only_in_upkeep(table)
{{no_write_while $table $outside_upkeep $use_track}}

-- name: use_track
; use behalf_track

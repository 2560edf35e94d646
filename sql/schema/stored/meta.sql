-- The table that every format has.

-- The file's format version is here, because PRAGMA user_version belongs to the app. No later
-- format may change this table. It is made before the other objects, so it is spaced as they are stored.
-- export: meta_table
CREATE TABLE {{schema}}.behalf_meta(key TEXT PRIMARY KEY,value)WITHOUT ROWID;

-- export: meta_guard
{{needed_while behalf_meta $is_needed_key}}

-- name: is_needed_key
OLD.key IN ('format', 'parts'){{#has erasures}} OR {{is_prune_mark OLD.key}}{{/}}

-- See sql/seal/stored/erasures.sql.
-- export: is_prune_mark(key)
{{key}} GLOB 'prune *'

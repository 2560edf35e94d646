-- Reading the log for ext/seal/stretch.c. A stretch is an item of the kind 'changes', whose subject
-- is its first seq and whose `a` is its last.

-- The columns that an entry's hash covers. Digests depend on this list, so it is the seal's own and
-- does not follow the log.
-- name: sealed_entries
SELECT seq, unix_ms, table_id, op, part, mask, row_key,
  v1, v2, v3, v4, v5, v6, v7, v8, v9, v10, v11, v12, v13, v14, v15, v16, old_key,
  table_id IN (SELECT id FROM {{schema}}.behalf_tables WHERE erase_deleted)
FROM {{by_range behalf_log}} WHERE likelihood(seq BETWEEN ?1 AND ?2, 1.0) ORDER BY seq

-- name: sealed_scopes
SELECT first_seq, actor, cause, session, turn, origin, intent, tool_call FROM {{by_range behalf_log_scopes}} {{with_tool_call}}
WHERE likelihood(first_seq BETWEEN coalesce((
  SELECT max(first_seq) FROM {{schema}}.behalf_log_scopes WHERE first_seq <= ?1), ?1) AND ?2, 1.0)
ORDER BY first_seq

-- name: sealed_seq
SELECT {{sealed_up_to last_seq}}

-- From seq ?1, past the entries that were pruned, but not past ?2.
-- name: skip_pruned
SELECT max(?1, min(?2, {{horizon}}, coalesce((
  SELECT seq - 1 FROM {{by_range behalf_log}} WHERE likelihood(seq > ?1, 1.0) ORDER BY seq), ?2)))

-- name: add_stretch
INSERT INTO {{schema}}.behalf_sealed (seal, kind, subject, a, hash, salt) VALUES (?1, 'changes', ?2, ?3, ?4, ?5)

-- name: store_proof
UPDATE {{schema}}.behalf_sealed SET salt = ?2 WHERE id = ?1

-- name: detach_salt
INSERT OR REPLACE INTO {{schema}}.behalf_salts VALUES (?, ?, ?)

-- name: detached_salt
SELECT salt FROM {{schema}}.behalf_salts WHERE seq = ?1 AND cell = ?2

-- name: planned_cells
SELECT cells FROM {{schema}}.behalf_erasing WHERE kind = 'change' AND subject = ?1

-- name: is_alias
SELECT typeof(?1) = 'text' AND ?1 GLOB {{alias_pattern}}

-- name: remaining_entries
SELECT seq, {{pruned_cells e.seq}} FROM {{by_range behalf_log}} AS e WHERE likelihood(seq <= ?1, 1.0) ORDER BY seq

-- The rest of what a prune's remainder covers. A file that only had prunes of everything has no such rows.
-- name: remaining_marks
SELECT key, value FROM {{schema}}.behalf_meta WHERE {{is_prune_mark key}}
{{#has conversations}}
UNION ALL SELECT 'session', id FROM {{deleted_with_no_event}} AND {{has_pruned_sessions}}
{{/}}
{{#has seals}}
UNION ALL SELECT 'item', id FROM {{schema}}.behalf_sealed WHERE {{is_pruned_item}}
{{/}}
ORDER BY 1, 2

-- name: last_prune
{{#has erasures}}
SELECT last_seq, remainder FROM {{schema}}.behalf_prunes ORDER BY id DESC LIMIT 1
{{/}}

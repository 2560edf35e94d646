-- Statements that read or append to the log.

-- ?1 is the table's id, ?2 the key, ?3 the op, ?4 the part, ?5 the mask; the slots follow.
-- name: append_entry
INSERT INTO {{schema}}.behalf_log (table_id, row_key, op, part, mask, {{slots}})
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)

-- The entries of a key up to a seq, newest first.
-- export: entries_of_row
SELECT seq, op, part, mask, old_key, CASE WHEN NOT {{stands_for_null e}} THEN row_key END, {{slots}}
FROM {{schema}}.behalf_log AS e
WHERE table_id = ?1 AND row_key = ?2 AND seq <= ?3 ORDER BY seq DESC

-- For a repair: the deletions of table ?1 that were logged after seq ?2.
-- name: erase_rows_deleted_since
INSERT INTO {{schema}}.behalf_deleted_row SELECT seq, table_id, row_key FROM {{schema}}.behalf_log NOT INDEXED
WHERE seq > ?2 AND table_id = ?1 AND op = {{DELETE}}

-- export: plan_given_row
{{plan_row_erasure $given_row}}

-- name: given_row
SELECT ?1, ?2, 0, {{no_limit}}, ?3, CAST(?4 AS INTEGER)

-- export: key_has_past
SELECT EXISTS (SELECT 1 FROM {{schema}}.behalf_log WHERE table_id = ?1 AND row_key = ?2)

-- Whether history has a row under key ?2 of table ?1.
-- export: key_is_alive
SELECT op > 0 FROM {{schema}}.behalf_log WHERE table_id = ?1 AND row_key = ?2 AND op <> {{UPDATE}}
  ORDER BY seq DESC LIMIT 1

-- The newest change under key ?2 of table ?1, or the one that took the row away from it.
-- export: last_change_of_key
SELECT (SELECT seq FROM {{schema}}.behalf_log WHERE seq < e.seq + (e.op <> {{VACATE}}) AND +part = 0
  ORDER BY seq DESC)
FROM {{schema}}.behalf_log AS e WHERE table_id = ?1 AND row_key = ?2 AND part = 0 ORDER BY seq DESC LIMIT 1

-- export: row_revision
SELECT seq FROM {{schema}}.behalf_log WHERE table_id = ?1 AND row_key = ?2 AND part = 0
  ORDER BY seq DESC LIMIT 1

-- A count with no WHERE reads no rows.
-- export: unpruned_entries
(SELECT count(*) FROM {{schema}}.behalf_log)
  - (SELECT count(*) FROM {{schema}}.behalf_log WHERE seq BETWEEN 1 AND {{horizon}})

-- export: entry_key
SELECT coalesce(old_key, row_key) FROM {{schema}}.behalf_log WHERE seq = ?1

-- The alias that an erasure gave to the key of the row whose entry is ?1, if it did.
-- export: alias_at_entry
SELECT row_key FROM (
  SELECT row_key FROM {{schema}}.behalf_log WHERE seq <= ?1 AND op <> {{VACATE}} ORDER BY seq DESC LIMIT 1)
WHERE typeof(row_key) = 'text' AND row_key GLOB {{alias_pattern}}

-- The changes under key ?2 of table ?1 after seq ?3. Where the row left that key, it is the
-- change that took it to another.
-- export: next_change_of_key
SELECT h.seq, h.op, h.row_key, e.seq, e.op <> {{VACATE}} AND h.old_key IS NOT NULL,
  e.op = {{VACATE}}, e.op = {{VACATE}} AND h.old_key IS NOT e.row_key
FROM {{schema}}.behalf_log AS e CROSS JOIN {{schema}}.behalf_log AS h
WHERE e.table_id = ?1 AND e.row_key = ?2 AND e.seq > ?3 AND e.part = 0
  AND h.seq = CASE e.op WHEN {{VACATE}} THEN (
    SELECT seq FROM {{schema}}.behalf_log WHERE seq < e.seq AND +part = 0 ORDER BY seq DESC) ELSE e.seq END
ORDER BY e.seq

-- The seq of the change that an entry belongs to.
-- export: change_of(entry_seq)
(SELECT seq FROM {{schema}}.behalf_log AS head WHERE seq <= {{entry_seq}} AND {{is_change head}} ORDER BY seq DESC)

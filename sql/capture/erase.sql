-- Planning which cells of the log an erasure or a prune takes. stored/erase.sql carries a plan out.

-- For a repair: the deletions of table ?1 that were logged after seq ?2.
-- name: erase_rows_deleted_since
{{erase_deleted_since ?1 ?2}}

-- name: erase_deleted_since(id, since_seq)
INSERT INTO {{schema}}.behalf_deleted_row SELECT seq, table_id, row_key FROM {{by_range behalf_log}} NOT INDEXED
WHERE likelihood(seq > {{since_seq}}, 1.0) AND +table_id = {{id}} AND +op = {{DELETE}}

-- ?1 is the table's id, ?2 the key, ?3 is `live` and ?4 is `key_too`.
-- export: plan_given_row
{{plan_row_erasure $given_row}}

-- name: given_row
SELECT ?1, ?2, 0, {{no_limit}}, ?3, CAST(?4 AS INTEGER)

-- For a prune. The newest entry stays, with all its cells blank, or its seq would be given out
-- again.
-- export: spare_newest_entry
UPDATE {{schema}}.behalf_erasing SET cells = (1 << {{OLD_KEY_CELL}} + 1) - 1, (alias, old_alias) = (
  SELECT '[null,{"erased":' || seq || '}]', CASE WHEN old_key IS NOT NULL THEN '[null,{"erased":0}]' END
  FROM {{schema}}.behalf_log WHERE seq = subject)
WHERE kind = 'change' AND subject = {{newest_seq}} AND cells = -1

-- For a prune: the values of those `columns`, a query of behalf_columns, that were overwritten by the seq
-- `last`, or that had left with their row or their column.
-- export: plan_overwritten_values(columns, last)
INSERT INTO {{schema}}.behalf_erasing (kind, subject, cells)
SELECT 'change', e.seq, sum(1 << c.slot) FROM ({{columns}}) AS c
CROSS JOIN {{schema}}.behalf_log AS e INDEXED BY behalf_log_row ON e.table_id = c.table_id
WHERE +e.seq <= {{last}} AND +e.seq > c.since AND +e.seq <= ifnull(c.until, {{last}}) AND e.part = c.part AND {{slot_value e}} NOTNULL
  AND (c.until <= {{last}} OR EXISTS (SELECT 1 FROM {{schema}}.behalf_log INDEXED BY behalf_log_row
    WHERE table_id = e.table_id AND row_key = e.row_key AND seq > e.seq AND seq <= {{last}} AND {{changes_cell}}))
GROUP BY e.seq

-- The alias that an erasure gave to the key of the row whose entry is ?1, if it did.
-- export: alias_at_entry
SELECT row_key FROM (
  SELECT row_key FROM {{by_range behalf_log}} WHERE likelihood(seq <= ?1, 1.0) AND op <> {{VACATE}} ORDER BY seq DESC LIMIT 1)
WHERE typeof(row_key) = 'text' AND row_key GLOB {{alias_pattern}}

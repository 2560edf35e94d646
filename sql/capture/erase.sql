-- Planning which cells of the log an erasure or a prune takes. stored/erase.sql carries a plan out.

-- For a repair: the deletions of table ?1 that were logged after seq ?2.
-- name: erase_rows_deleted_since
{{erase_deleted_since ?1 ?2}}

-- name: erase_deleted_since(id, since_seq)
INSERT INTO {{schema}}.behalf_deleted_row SELECT seq, table_id, row_key FROM {{by_range behalf_log}} NOT INDEXED
WHERE likelihood(seq > {{since_seq}}, 1.0) AND +table_id = {{id}} AND +op = {{DELETE}}

-- ?1 is the table's id, ?2 the key, ?3 is `live` and ?4 is `key_too`. The entries are those from ?5 to ?6.
-- A change of key can be planned twice, once for each key.
-- export: plan_given_row
{{plan_row_erasure $given_row $by_row_index}}
ON CONFLICT (kind, subject) DO UPDATE SET cells = cells | excluded.cells

-- Planner hints for behalf_erase's own search of a row's entries. Without them SQLite may first read the
-- whole log into a Bloom filter. The stored trigger goes without, since it must work if the index is dropped.
-- name: by_row_index
{{nothing}} INDEXED BY behalf_log_row ON likelihood(stay.last_seq IS NOT NULL, 0.0)

-- name: given_row
SELECT ?1, ?2, ?5, ?6, ?3, CAST(?4 AS INTEGER)

-- The first seq of each stay under the key ?2 of table ?1.
-- export: starts_of_stays
SELECT 0 UNION ALL SELECT e.seq + 1 FROM {{entries_under_key e}} AND e.op < 0
  AND EXISTS (SELECT 1 FROM {{entries_under_key later}} AND later.seq > e.seq)

-- export: start_of_present_stay
SELECT {{start_of_stay ?1 ?2 $no_limit}}

-- For the stay there that starts at ?3: its last seq, whether it is the key's latest, and the key and
-- the start of the stay that its row came from.
-- export: bounds_of_stay
SELECT last, NOT EXISTS (SELECT 1 FROM {{entries_under_key later}} AND later.seq > last),
  arrival.old_key, {{start_of_stay ?1 arrival.old_key arrival.seq}}
FROM (SELECT coalesce((SELECT seq FROM {{entries_under_key e}} AND seq >= ?3 AND op < 0 ORDER BY seq), {{no_limit}}) AS last LIMIT 1)
LEFT JOIN {{schema}}.behalf_log AS arrival INDEXED BY behalf_log_row
  ON arrival.table_id = ?1 AND arrival.row_key = ?2 AND arrival.seq BETWEEN ?3 AND last AND arrival.old_key IS NOT NULL

-- name: entries_under_key(entry)
{{schema}}.behalf_log AS {{entry}} INDEXED BY behalf_log_row WHERE {{entry}}.table_id = ?1 AND {{entry}}.row_key = ?2

-- For a prune. The newest entry stays, with all its cells blank, or its seq would be given out
-- again.
-- export: spare_newest_entry
UPDATE {{schema}}.behalf_erasing SET cells = (1 << {{OLD_KEY_CELL}} + 1) - 1, (alias, old_alias) = (
  SELECT '[null,{"erased":' || seq || '}]', CASE WHEN old_key IS NOT NULL THEN '[null,{"erased":0}]' END
  FROM {{schema}}.behalf_log WHERE seq = subject)
WHERE kind = 'change' AND subject = {{newest_seq}} AND cells = -1

-- For a prune: the values of those `columns`, a query of behalf_columns, that were overwritten by the seq
-- `last`, or that had left with their row or their column. A value outlives a change of key in the entry
-- that set it. Its copies in whole rows are not followed, which would be quadratic.
-- export: plan_overwritten_values(columns, last)
INSERT INTO {{schema}}.behalf_erasing (kind, subject, cells)
SELECT 'change', e.seq, sum(1 << c.slot) FROM ({{columns}}) AS c
CROSS JOIN {{schema}}.behalf_log AS e INDEXED BY behalf_log_row ON e.table_id = c.table_id
WHERE +e.seq <= {{last}} AND +e.seq > c.since AND +e.seq <= ifnull(c.until, {{last}}) AND e.part = c.part AND {{slot_value e}} NOTNULL
  AND (c.until <= {{last}} OR {{end_of_cell}} <= {{last}}
    AND NOT (e.mask >> c.slot & 1 AND EXISTS ({{with_endings}} SELECT 1 FROM ending WHERE ifnull(seq > {{last}}, 1))))
GROUP BY e.seq

-- The alias that an erasure gave to the key of the row whose entry is ?1, if it did.
-- export: alias_at_entry
SELECT row_key FROM (
  SELECT row_key FROM {{by_range behalf_log}} WHERE likelihood(seq <= ?1, 1.0) AND op <> {{VACATE}} ORDER BY seq DESC LIMIT 1)
WHERE typeof(row_key) = 'text' AND row_key GLOB {{alias_pattern}}

-- Reading cells out of the log's entries. Other subjects read behalf_cells, which has the changed
-- cells with their old values and their attribution, or behalf_log_cells, which is quicker.

-- The value of column `c` in an entry. A key of one column is not stored twice: its slot is 0.
-- name: slot_value(entry)
CASE c.slot WHEN 0 THEN CASE WHEN {{entry}}.op >= 0 AND NOT {{stands_for_null $entry}}
  THEN {{entry}}.row_key END
      WHEN 1 THEN {{entry}}.v1 WHEN 2 THEN {{entry}}.v2 WHEN 3 THEN {{entry}}.v3 WHEN 4 THEN {{entry}}.v4
      WHEN 5 THEN {{entry}}.v5 WHEN 6 THEN {{entry}}.v6 WHEN 7 THEN {{entry}}.v7 WHEN 8 THEN {{entry}}.v8
      WHEN 9 THEN {{entry}}.v9 WHEN 10 THEN {{entry}}.v10 WHEN 11 THEN {{entry}}.v11
        WHEN 12 THEN {{entry}}.v12
      WHEN 13 THEN {{entry}}.v13 WHEN 14 THEN {{entry}}.v14 WHEN 15 THEN {{entry}}.v15
        WHEN 16 THEN {{entry}}.v16 END

-- Whether the key is NULL, or was erased.
-- name: stands_for_null(entry)
(typeof({{entry}}.row_key) = 'text'
  AND ({{entry}}.row_key GLOB {{null_key_pattern}} OR {{entry}}.row_key GLOB {{alias_pattern}}))

-- name: null_key_pattern
'[[]null,{"rowid":*}]'

-- Whether an entry says what column `c` held after it.
-- name: tells_cell(entry)
({{entry}}.op < 0 OR {{entry}}.part = c.part AND ({{entry}}.op > 0 OR {{entry}}.mask >> c.slot & 1))

-- One row for each entry and each column whose value it tells. `value` is NULL for a masked column,
-- and where `op` is below zero, for then the entry deletes the row or takes it to another key.
-- `part`, `slot`, `since` and `until` are those of behalf_columns.
--   changed      the entry gave the cell a new value, and did not merely repeat it
--   is_recorded  the entry was logged while the table had the column, and no prune took the cell
--   is_latest    no later entry under this key tells the cell's value
--   ended_by     the next entry under this key that changes the cell or takes the row away
-- export: cells_schema
CREATE VIEW {{schema}}.behalf_log_cells AS
SELECT e.seq, e.unix_ms, e.table_id, e.row_key, e.op, e.old_key AS old_row_key, c.name AS column_name,
  c.part, c.slot, c.since, c.until, {{slot_value e}} AS value,
  {{typed}} e.mask >> c.slot & 1 {{as_bigint}} AS changed,
  {{typed}} e.seq > c.since AND e.seq <= coalesce(c.until, e.seq)
    AND (e.seq > {{horizon}} OR NOT {{pruned_cells e.seq}} >> c.slot & 1) {{as_bigint}} AS is_recorded,
  {{typed}} {{ending_entry e.row_key e.seq $later_tells_cell}} IS NULL {{as_bigint}} AS is_latest,
  {{typed}} {{ending_entry e.row_key e.seq $changes_cell}} {{as_bigint}} AS ended_by
FROM behalf_log AS e CROSS JOIN behalf_columns AS c ON c.table_id = e.table_id
  AND c.part BETWEEN iif(e.op < 0, 0, e.part) AND iif(e.op < 0, 2147483647, e.part)
WHERE e.op <> {{UPDATE}} OR e.mask >> c.slot & 1;

-- Whether a row of behalf_log_cells is of the column that a row of behalf_columns describes.
-- export: is_of_column(cell, column)
{{cell}}.table_id = {{column}}.table_id AND {{cell}}.part = {{column}}.part
    AND {{cell}}.slot = {{column}}.slot AND {{cell}}.since = {{column}}.since

-- The first entry under a key of `e`'s table, after `from_seq`, that takes the row away or
-- `overwrites`.
-- name: ending_entry(from_key, from_seq, overwrites)
(SELECT seq FROM behalf_log AS later
    WHERE later.table_id = e.table_id AND likelihood(later.row_key = {{from_key}}, 0.0)
      AND likelihood(later.seq > {{from_seq}}, 1.0)
      AND (later.op < 0 OR {{overwrites}}) ORDER BY seq)

-- name: later_tells_cell
{{tells_cell later}}

-- name: changes_cell
later.part = c.part AND later.mask >> c.slot & 1

-- Whether the row of the entry `e` is still there, under any key, with no entry that `overwrites`.
-- `ending` has the first entry under each of its keys that does, or that takes the row away.
-- name: survives(overwrites)
EXISTS (WITH RECURSIVE ending(seq) AS (
          SELECT {{ending_entry e.row_key e.seq $overwrites}}
          UNION SELECT {{ending_entry moved.row_key moved.seq-1 $overwrites}}
          FROM ending CROSS JOIN behalf_log AS gone CROSS JOIN behalf_log AS moved
          WHERE gone.seq = ending.seq AND gone.op = {{VACATE}} AND likelihood(moved.seq = {{head_before gone.seq}}, 1.0))
        SELECT 1 FROM ending WHERE seq IS NULL)

-- Whether the row that the change `head` wrote is still there, under any key.
-- export: row_survives(head)
EXISTS (SELECT 1 FROM behalf_log AS e WHERE e.seq = {{head}}.seq AND {{survives 0}})

-- Whether that row still has any value that the change gave it.
-- export: any_cell_survives(head)
EXISTS (SELECT 1 FROM behalf_log AS e INDEXED BY behalf_log_row CROSS JOIN behalf_columns AS c
      WHERE {{is_entry_of $head.table_id $head}} AND c.table_id = e.table_id
        AND c.part = e.part AND e.mask >> c.slot & 1 AND c.until IS NULL AND {{survives $changes_cell}})

-- The insert of the row that the change `head` wrote; NULL if it was there before, or had another
-- key.
-- export: insert_of_row(head)
(SELECT CASE op WHEN {{INSERT}} THEN seq END FROM behalf_log INDEXED BY behalf_log_row
        WHERE table_id = {{head}}.table_id AND row_key = {{head}}.row_key AND seq < {{head}}.seq AND +part = 0
          AND (op IN ({{INSERT}}, {{BASELINE}}) OR old_key IS NOT NULL) ORDER BY seq DESC)

-- Reading cells out of the log's entries. Other subjects read behalf_cells, which has the changed
-- cells with their old values and their attribution, or use the phrases here, which are quicker. In
-- those, `c` is a row of behalf_columns and `e` an entry of its table.

-- The value of column `c` in an entry. A key of one column is not stored twice: its slot is 0. It is
-- NULL for a masked column, and where the entry deletes the row or takes it to another key.
-- export: slot_value(entry)
{{value_in $entry $entry.}}

-- The same in fewer bytes, where no nearer table than `entry` has slots.
-- name: cell_value(entry)
{{value_in $entry $nothing}}

-- name: value_in(entry, of)
CASE c.slot WHEN 0 THEN CASE WHEN {{entry}}.op >= 0 AND NOT {{stands_for_null $entry}} THEN {{entry}}.row_key END
WHEN 1 THEN {{of}}v1 WHEN 2 THEN {{of}}v2 WHEN 3 THEN {{of}}v3 WHEN 4 THEN {{of}}v4
WHEN 5 THEN {{of}}v5 WHEN 6 THEN {{of}}v6 WHEN 7 THEN {{of}}v7 WHEN 8 THEN {{of}}v8
WHEN 9 THEN {{of}}v9 WHEN 10 THEN {{of}}v10 WHEN 11 THEN {{of}}v11 WHEN 12 THEN {{of}}v12
WHEN 13 THEN {{of}}v13 WHEN 14 THEN {{of}}v14 WHEN 15 THEN {{of}}v15 WHEN 16 THEN {{of}}v16 END

-- Whether the key is NULL, or was erased.
-- name: stands_for_null(entry)
(typeof({{entry}}.row_key) = 'text'
AND ({{entry}}.row_key GLOB {{null_key_pattern}} OR {{entry}}.row_key GLOB {{alias_pattern}}))

-- name: null_key_pattern
'[[]null,{"rowid":*}]'

-- Whether an entry says what column `c` held after it.
-- export: tells_cell(entry)
({{entry}}.op < 0 OR {{entry}}.part = c.part AND ({{entry}}.op > 0 OR {{entry}}.mask >> c.slot & 1))

-- Whether `e` was logged while the table had the column, and no prune took the cell.
-- export: is_recorded_cell
e.seq > c.since AND e.seq <= coalesce(c.until, e.seq)
AND (e.seq > {{horizon}} OR NOT {{pruned_cells e.seq}} >> c.slot & 1)

-- Whether `e` gave the cell a new value, or brought it to another key.
-- export: starts_cell
e.op >= 0 AND e.part = c.part AND (e.mask >> c.slot & 1 OR e.old_key IS NOT NULL)

-- The next entry under the key of `e` that changes the cell or takes the row away.
-- export: end_of_cell
{{ending_entry e.row_key e.seq $changes_cell}}

-- Whether no later entry under that key tells the cell's value.
-- export: is_latest_cell
{{ending_entry e.row_key e.seq $later_tells_cell}} IS NULL

-- The last value that the column `column_name` of a row had in an entry that meets the `condition`.
-- export: last_value_of(id, key, column_name, condition)
(SELECT {{cell_value e}} FROM {{schema}}.behalf_log AS e INDEXED BY behalf_log_row
  CROSS JOIN {{schema}}.behalf_columns AS c ON c.table_id = e.table_id AND c.name = {{column_name}}
  WHERE e.table_id = {{id}} AND e.row_key = {{key}} AND {{tells_cell e}} AND {{condition}} ORDER BY e.seq DESC)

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

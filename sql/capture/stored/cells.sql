-- Reading cells out of the log's entries. Other subjects read behalf_cells, which has the changed
-- cells with their old values and their attribution, or use the phrases here, which are quicker. In
-- those, `c` is a row of behalf_columns and `e` an entry of its table.

-- The value of column `c` in an entry. A key of one column is not stored twice: its slot is 0. It is
-- NULL for a masked column, and where the entry deletes the row or takes it to another key.
-- export: slot_value(entry)
{{value_in $entry. $entry.}}

-- The same for an entry that holds a row, where an erased key may stand as its alias. Its wording does
-- not depend on the file's parts, so behalf_script can always make a trigger with it anew.
-- export: logged_cell
{{in_slot slot}}

-- slot_value with the qualifiers of the key and of the slots. The stored views leave out those they can.
-- name: value_in(of_key, of)
CASE slot WHEN 0 THEN iif({{of_key}}op < 0 OR {{stands_for_null $of_key}}, NULL, {{of_key}}row_key)
{{slot_arms $of}}

-- The rest of a CASE on a column's slot, after its arm for slot 0.
-- name: slot_arms(of)
WHEN 1 THEN {{of}}v1 WHEN 2 THEN {{of}}v2 WHEN 3 THEN {{of}}v3 WHEN 4 THEN {{of}}v4
WHEN 5 THEN {{of}}v5 WHEN 6 THEN {{of}}v6 WHEN 7 THEN {{of}}v7 WHEN 8 THEN {{of}}v8
WHEN 9 THEN {{of}}v9 WHEN 10 THEN {{of}}v10 WHEN 11 THEN {{of}}v11 WHEN 12 THEN {{of}}v12
WHEN 13 THEN {{of}}v13 WHEN 14 THEN {{of}}v14 WHEN 15 THEN {{of}}v15 WHEN 16 THEN {{of}}v16 END

-- Whether the key is NULL, or was erased. All but a BLOB is below x''.
-- name: stands_for_null(of)
{{of}}row_key < x'' AND {{#has erasures}}({{of}}row_key GLOB {{alias_pattern}}
OR {{/}}{{of}}row_key GLOB {{null_key_pattern}}{{#has erasures}}){{/}}

-- name: null_key_pattern
'[[]null,{"rowid":*}]'

-- Whether an entry says what column `c` held after it.
-- export: tells_cell(entry)
{{tells_cell_of $entry.}}

-- name: tells_cell_of(of)
({{of}}op < 0 OR {{of}}part = c.part AND ({{of}}op > 0 OR {{of}}mask >> slot & 1))

-- Whether `e` was logged while the table had the column.
-- name: is_in_place
e.seq > since AND e.seq <= ifnull(until, e.seq)

-- The same, and no prune took the cell.
-- export: is_recorded_cell
{{is_in_place}}
{{#has erasures}}
AND (e.seq > {{horizon}} OR NOT {{pruned_cells e.seq}} >> c.slot & 1)
{{/}}

-- Whether the prune of a column has taken the value that `e` gave the cell.
-- export: is_pruned_cell
{{is_pruned_value e.seq c.slot}}

-- Whether entries hold the values of column `c`: it is neither hidden nor the key.
-- export: has_own_values
c.treatment = 'record' AND c.slot > 0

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
(SELECT {{new_cell}} FROM {{schema}}.behalf_log AS e INDEXED BY behalf_log_row
  CROSS JOIN {{schema}}.behalf_columns AS c ON c.table_id = e.table_id AND c.name = {{column_name}}
  WHERE e.table_id = {{id}} AND e.row_key = {{key}} AND {{tells_cell e}} AND {{condition}} ORDER BY e.seq DESC)

-- The first entry under a key of `e`'s table, after `from_seq`, that `ends` the cell.
-- name: ending_entry(from_key, from_seq, ends)
(SELECT seq FROM {{db}}behalf_log WHERE table_id = e.table_id AND likelihood(row_key = {{from_key}}, 0.0)
AND likelihood(seq > {{from_seq}}, 1.0) AND {{ends}} ORDER BY seq)

-- name: later_tells_cell
{{tells_cell_of $nothing}}

-- name: changes_cell
(op < 0 OR part = c.part AND mask >> c.slot & 1)

-- Follows the cell `c` of `e` through changes of key. `ending` has the first entry under each of the
-- row's keys that changes the cell or takes the row away, and last NULL if the value is still there.
-- name: with_endings
WITH RECURSIVE ending(seq) AS (
  SELECT {{end_of_cell}}
  UNION SELECT {{ending_entry moved.row_key moved.seq-1 $changes_cell}}
  FROM ending CROSS JOIN {{db}}behalf_log AS gone CROSS JOIN {{db}}behalf_log AS moved
  WHERE gone.seq = ending.seq AND gone.op = {{VACATE}} AND likelihood(moved.seq = {{head_before gone.seq}}, 1.0))

-- Whether no later change has written the cell `c` of `e`, under any of the row's keys.
-- export: cell_survives
EXISTS ({{with_endings}}
SELECT 1 FROM ending WHERE seq IS NULL)

-- Whether the row that the change `head` wrote is still there, under any key, and unless that was
-- its insert, with any value that the change gave it. For an insert, there is no cell `c`.
-- export: change_survives(head)
EXISTS (SELECT 1 FROM {{db}}behalf_log AS e INDEXED BY behalf_log_row
LEFT JOIN {{db}}behalf_columns AS c ON {{head}}.op <> {{INSERT}} AND c.table_id = e.table_id
AND c.part = e.part AND e.mask >> c.slot & 1 AND c.until IS NULL
WHERE {{is_entry_of $head.table_id $head}} AND ({{head}}.op = {{INSERT}} OR c.slot IS NOT NULL)
AND {{cell_survives}})

-- The insert of the row that the change `head` wrote; NULL if it was there before, or had another
-- key.
-- export: insert_of_row(head)
(SELECT CASE op WHEN {{INSERT}} THEN seq END FROM behalf_log INDEXED BY behalf_log_row
        WHERE table_id = {{head}}.table_id AND row_key = {{head}}.row_key AND seq < {{head}}.seq AND +part = 0
          AND (op IN ({{INSERT}}, {{BASELINE}}) OR old_key IS NOT NULL) ORDER BY seq DESC)

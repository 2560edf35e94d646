-- Searching a table's history by the values of its cells. As in stored/cells.sql, `c` is a row of
-- behalf_columns and `e` an entry.

-- The FROM and the WHERE of each cell in which a change gave the column a value. It reads all of the
-- table's entries, unless a condition on e.row_key follows.
-- export: cells_set_in(id, column_name)
{{cells_of_column $id $column_name}} AND {{starts_cell}}

-- The expression `what` on a column's cell, under the key `moment.row_key` and just after the change
-- `moment.point`.
-- export: cell_at(id, moment, column_name, what)
(SELECT {{what}} FROM {{cells_of_column $id $column_name}} AND e.row_key = {{moment}}.row_key AND {{tells_cell e}}
  AND {{change_of e.seq}} <= {{moment}}.point ORDER BY e.seq DESC)

-- name: cells_of_column(id, column_name)
{{schema}}.behalf_log AS e INDEXED BY behalf_log_row CROSS JOIN {{schema}}.behalf_columns AS c
  WHERE e.table_id = {{id}} AND c.table_id = {{id}} AND c.name = {{column_name}} AND {{is_in_place}}

-- Whether an erasure or a prune took the cell's value.
-- export: is_lost_cell
{{lost_cells e.seq}} >> c.slot & 1

-- Whether a row left the key after the seq `after`, and by the seq `last`.
-- export: row_ended_between(id, key, after, last)
EXISTS (SELECT 1 FROM {{schema}}.behalf_log AS ending INDEXED BY behalf_log_row
  WHERE ending.table_id = {{id}} AND ending.row_key = {{key}} AND ending.seq > {{after}} AND ending.seq <= {{last}} AND ending.op < 0)

-- Whether a column was masked or excluded at the entry `logged`, or at any time since.
-- export: was_hidden_since(id, column_name, logged)
EXISTS (SELECT 1 FROM {{schema}}.behalf_columns AS hidden
  WHERE hidden.table_id = {{id}} AND hidden.name = {{column_name}} COLLATE NOCASE AND hidden.treatment <> 'record'
    AND coalesce(hidden.until >= {{logged}}, 1))

-- The history of table ?1's columns in the JSON array ?2, row by row: the key, the change, its op, and a
-- column with its new value. Where a row leaves its key, those two are NULL.
-- export: cells_by_row
{{cells_of_columns}} ORDER BY e.row_key, e.seq

-- The same under the key ?3, from the seq ?4 to ?5.
-- export: cells_of_stay
{{cells_of_columns}} AND e.row_key = ?3 AND e.seq BETWEEN ?4 AND ?5 ORDER BY e.seq

-- name: cells_of_columns
SELECT e.row_key, iif(e.part = 0, e.seq, {{change_of e.seq}}), e.op, c.name, {{new_cell}}
FROM {{schema}}.behalf_log AS e INDEXED BY behalf_log_row LEFT JOIN {{schema}}.behalf_columns AS c
  ON likelihood(c.table_id = ?1, 0.0) AND +c.name IN (SELECT value FROM json_each(?2)) AND {{starts_cell}} AND {{is_in_place}}
WHERE e.table_id = ?1 AND (e.op < 0 OR c.name IS NOT NULL)

-- Every value in the log: its table, column and key, the value, and its entry.
-- export: logged_values
SELECT t.name, c.name, e.row_key, {{new_cell}}, e.seq FROM {{schema}}.behalf_log AS e NOT INDEXED {{join_columns}}
  AND {{starts_cell}} ORDER BY e.seq

-- name: join_columns
CROSS JOIN {{schema}}.behalf_tables AS t CROSS JOIN {{schema}}.behalf_columns AS c
WHERE t.id = e.table_id AND likelihood(c.table_id = e.table_id, 0.0) AND c.part = e.part AND {{is_in_place}}

-- Whether a tracked row still has the value that the entry ?1 gave to its column ?2.
-- export: cell_is_present
SELECT 1 FROM {{entry_at ?1}} AS e {{join_columns}} AND c.name = ?2 AND t.tracked AND c.until IS NULL AND NOT EXISTS (
  SELECT 1 FROM {{schema}}.behalf_log INDEXED BY behalf_log_row
  WHERE table_id = e.table_id AND row_key = e.row_key AND seq > e.seq AND {{changes_cell}})

-- Each cell that an erasure is about to take: "table.column", and its value. It ends in a WHERE.
-- export: cells_to_erase
SELECT t.name || '.' || c.name, {{new_cell}}
FROM {{schema}}.behalf_erasing AS plan CROSS JOIN {{by_range behalf_log}} AS e {{join_columns}}
  AND plan.kind = 'change' AND likelihood(e.seq BETWEEN plan.subject AND plan.subject, 1.0) AND plan.cells >> c.slot & 1

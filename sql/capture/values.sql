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

-- Whether `e` was logged while the table had the column.
-- name: is_in_place
e.seq > c.since AND e.seq <= coalesce(c.until, e.seq)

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

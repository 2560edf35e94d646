-- History as any client reads it.

-- export: history_views
-- One row for each change. 
-- What pruning has left is a baseline, each cell of it under the change that wrote it.
CREATE VIEW {{schema}}.behalf_changes AS
{{changes_in behalf_log}};
{{read_only_view behalf_changes}}

-- One row for each cell of each change. A delete has one entry, however wide the row.
CREATE VIEW {{schema}}.behalf_cells AS
SELECT
  h.seq,
  h.created_at,
  h.table_name,
  h.row_key,
  h.op,
  c.name AS column_name,
  {{typed}} {{old_cell}} {{as_any}} AS old_value,
  {{typed}} {{new_cell}} {{as_any}} AS new_value,
  h.actor,
  h.cause,
  h.session,
  h.turn,
  h.origin,
  h.who,
  {{typed}} {{is_masked_cell}} {{as_bigint}} AS masked,
  h.old_row_key,
  h.created_unix,
  {{typed}} {{is_erased_cell}} {{as_bigint}} AS erased
FROM behalf_changes AS h
{{join_cells}};
{{read_only_view behalf_cells}}

-- name: changes_in(entries)
SELECT
  e.seq,
  {{time_of e}} AS created_at,
  t.name AS table_name,
  e.row_key,
  {{typed}} CASE WHEN e.op = {{BASELINE}} OR e.seq <= {{horizon}} THEN 'baseline'
    WHEN e.op = {{INSERT}} THEN 'insert' WHEN e.op = {{DELETE}} THEN 'delete' ELSE 'update' END {{as_text}} AS op,
  s.actor,
  s.cause,
  s.session,
  s.turn,
  s.origin,
  {{who s.actor s.cause}} AS who,
  e.old_key AS old_row_key,
  {{typed}} e.unix_ms / 1000 {{as_bigint}} AS created_unix,
  {{typed}} CASE s.intent WHEN 'undo' THEN (
    SELECT kind || ' ' || subject FROM {{db}}behalf_undos WHERE last_seq >= e.seq
      ORDER BY last_seq) END {{as_text}} AS undoes
FROM {{entries}} AS e
JOIN {{db}}behalf_tables AS t ON t.id = e.table_id
LEFT JOIN {{db}}behalf_log_scopes AS s ON s.first_seq = (SELECT max(first_seq) FROM {{db}}behalf_log_scopes
  WHERE first_seq <= e.seq)
WHERE {{is_change e}} AND (e.op >= 0 OR e.seq > {{horizon}})

-- The row of behalf_changes that has that seq. The LIMIT keeps the search for its entry out of the
-- join, and SQLite consults no statistics for one table's key.
-- export: change_at(wanted_seq)
({{changes_in $entry_at}})

-- name: entry_at
(SELECT seq, unix_ms, table_id, row_key, op, part, old_key FROM {{db}}behalf_log WHERE seq = {{wanted_seq}} LIMIT 1)

-- Follows the change `h` in a FROM, and ends in a WHERE. Each cell is then the column `c` of the
-- entry `e`, and the phrases below describe it.
-- export: join_cells
CROSS JOIN {{db}}behalf_log AS e INDEXED BY behalf_log_row ON {{is_entry_of $table_of_change h}}
CROSS JOIN {{db}}behalf_columns AS c ON c.table_id = e.table_id
  AND c.part BETWEEN e.part AND CASE e.op WHEN {{DELETE}} THEN 2147483647 ELSE e.part END
WHERE e.mask >> c.slot & 1  AND e.seq > c.since AND e.seq <= coalesce(c.until, e.seq)
  AND (e.seq > {{horizon}} OR NOT {{pruned_cells e.seq}} >> c.slot & 1)

-- Sorts the cells of a change.
-- export: cell_order
c.part, c.slot

-- name: table_of_change
(SELECT table_id FROM {{db}}behalf_log WHERE seq = h.seq)

-- export: old_cell
CASE WHEN {{has_old_value}} THEN (SELECT {{slot_value earlier}} FROM {{earlier_entry}}) END

-- The entry that the old value is read from; NULL if there is none.
-- export: old_cell_seq
(SELECT earlier.seq FROM {{earlier_entry}})

-- export: new_cell
{{slot_value e}}

-- export: is_masked_cell
c.treatment = 'mask'

-- export: is_erased_cell
CASE WHEN EXISTS (SELECT 1 FROM {{db}}behalf_erased) THEN ({{erased_cells e.seq}} | coalesce((
    SELECT {{erased_cells earlier.seq}} FROM {{earlier_entry}}), 0) * ({{has_old_value}})) >> c.slot & 1
    ELSE 0 END

-- name: has_old_value
e.op NOT IN ({{INSERT}}, {{BASELINE}}) AND c.treatment = 'record' AND e.seq > {{horizon}}

-- name: earlier_entry
{{db}}behalf_log AS earlier INDEXED BY behalf_log_row
    WHERE earlier.table_id = e.table_id AND earlier.row_key = coalesce(e.old_key, e.row_key)
      AND earlier.seq < h.seq AND {{tells_cell earlier}}
    ORDER BY earlier.seq DESC LIMIT 1

-- Whether the entry `e` belongs to the change `head` of the table `id`.
-- name: is_entry_of(id, head)
e.table_id = {{id}} AND e.row_key = {{head}}.row_key AND e.seq >= {{head}}.seq AND e.seq < coalesce((
  SELECT seq FROM {{db}}behalf_log INDEXED BY behalf_log_row
  WHERE table_id = {{id}} AND row_key = {{head}}.row_key AND seq > {{head}}.seq AND part = 0 ORDER BY seq), {{no_limit}})

-- export: time_of(entry)
{{typed}} {{time_text $entry.unix_ms}} {{as_timestamp}}

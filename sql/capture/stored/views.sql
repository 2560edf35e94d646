-- History as any client reads it. Every file stores these views and every client parses them, so they
-- spare bytes, down to each AS.

-- One row for each change. What pruning has left is a baseline, each cell of it under the change that
-- wrote it.
--
-- SQLite plans this view anew with each query's conditions, and the hints give it these plans:
--
--   session or turn    finds their runs in behalf_log_scopes, and reads each run's range of the log
--   tool call          does the same
--   table and row      searches behalf_log_row, which has a row's entries in order
--   table              searches behalf_log_row; or, to order by seq, reads the log in that order
--   anything else      reads the log in order, and finds each entry's run
--
-- A LEFT JOIN comes after the log, unless the query has a condition that its NULLs cannot pass. So,
-- whatever the statistics, only a condition on the table can put behalf_tables first, and only one on
-- the session, turn or call the runs. The BETWEEN is there for that plan. Where a column must not have
-- this effect it is in a subquery, which keeps its declared type.
--
-- The 0.5 prices a search for a whole table just below a pass over the log, so that a sort tips the
-- balance. Since 3.46, SQLite gives up a search only for another, hence the `seq > 0`. If ANALYZE saw
-- one table, 3.54 would scan behalf_tables and lose the order, hence the INDEXED BY and the subquery.
-- tests/query/views.test holds each plan to its cost.
-- export: history_views
CREATE VIEW {{schema}}.behalf_changes AS
SELECT {{change_columns}}
FROM behalf_log e LEFT JOIN behalf_tables INDEXED BY sqlite_autoindex_behalf_tables_1
ON likelihood(id = table_id, 0.5) AND name = (SELECT name FROM behalf_tables WHERE id = table_id)
LEFT JOIN {{run_of_entry}}
AND likelihood(seq BETWEEN +first_seq AND {{end_of_run s}}, 0.001)
WHERE likelihood(seq > 0, 1.0) AND {{is_shown_change}};

-- One row for each cell of each change. A delete has one entry, however wide the row.
CREATE VIEW {{schema}}.behalf_cells AS
SELECT h.seq, created_at, table_name, h.row_key, h.op, c.name column_name,
{{typed}} {{old_cell}} {{as_any}} old_value,
{{typed}} {{new_cell}} {{as_any}} new_value,
actor, cause, session, turn, origin, who,
{{typed}} {{is_masked_cell}} {{as_bigint}} masked, old_row_key, created_unix,
{{typed}} {{is_erased_cell}} {{as_bigint}} erased, tool_call
FROM behalf_changes h CROSS JOIN behalf_tables t ON t.name = (SELECT table_name)
{{join_cells_of id}};

-- The newest changes of a busy actor are found sooner in the log than by sorting all of that actor's
-- runs, so those columns are in subqueries.
-- name: change_columns
seq, {{time_in unix_ms}} created_at,
name table_name, row_key,
{{typed}} CASE {{#has erasures}}iif({{is_folded e}}, {{BASELINE}}, op){{/}}{{^has erasures}}op{{/}} WHEN {{BASELINE}} THEN 'baseline'
WHEN {{INSERT}} THEN 'insert' WHEN {{DELETE}} THEN 'delete' ELSE 'update' END {{as_text}} op,
(SELECT actor) actor, (SELECT cause) cause, session, turn, (SELECT origin) origin,
{{who actor cause}} who,
old_key old_row_key, {{typed}} unix_ms / 1000 {{as_bigint}} created_unix,
{{#has undos}}
{{typed}} CASE intent WHEN 'undo' THEN (
SELECT kind || ' ' || subject FROM {{db}}behalf_undos WHERE last_seq >= seq ORDER BY last_seq) END {{as_text}} undoes,
{{/}}
{{^has undos}}
(SELECT a_text FROM {{db}}behalf_nothing) undoes,
{{/}}
tool_call, {{typed}} {{approver intent}} {{as_text}} approved_by

-- name: run_of_entry
{{db}}behalf_log_scopes s
ON first_seq = (SELECT first_seq FROM {{db}}behalf_log_scopes WHERE first_seq <= seq ORDER BY 1 DESC)

-- name: is_shown_change
{{is_change e}}{{#has erasures}} AND (e.op >= 0 OR NOT {{is_folded e}}){{/}}

-- The row of behalf_changes that has that seq, and last its `table_id`.
-- export: change_at(wanted_seq)
(SELECT {{change_columns}}, e.table_id FROM {{entry_at $wanted_seq}} AS e {{join_change}})

-- The same for each seq in a JSON array, with its `place` there. If ANALYZE saw one entry, SQLite
-- prefers a scan to a search for one rowid, but not to a range.
-- export: listed_changes(seqs)
SELECT {{change_columns}}, e.table_id, listed.key AS place
FROM {{by_range json_each}}({{seqs}}) AS listed
CROSS JOIN {{db}}behalf_log AS e ON likelihood(e.seq BETWEEN listed.value AND listed.value, 1.0)
{{join_change}}

-- name: join_change
CROSS JOIN {{db}}behalf_tables AS t ON t.id = e.table_id
LEFT JOIN {{run_of_entry}} {{with_tool_call}}
WHERE {{is_shown_change}}

-- An entry without its values. For a change's head it can be the `h` of join_cells. The LIMIT keeps
-- the search out of the join, and SQLite consults no statistics for one table's key.
-- export: entry_at(wanted_seq)
(SELECT seq, unix_ms, table_id, row_key, op, part, old_key FROM {{db}}behalf_log WHERE seq = {{wanted_seq}} LIMIT 1)

-- Follows the change `h` in a FROM, and ends in a WHERE. Each cell is then the column `c` of the
-- entry `e`, and the phrases below describe it.
-- export: join_cells
{{join_cells_of h.table_id}}

-- name: join_cells_of(table)
CROSS JOIN {{db}}behalf_log e INDEXED BY behalf_log_row ON {{is_entry_of $table h}}
CROSS JOIN {{db}}behalf_columns c ON c.table_id = {{table}}
AND c.part BETWEEN e.part AND iif(e.op < 0, 1e9, e.part)
WHERE mask >> slot & 1 AND {{is_recorded_cell}}

-- Sorts the cells of a change. A subquery that selects this can also stand for `c` in cell_survives.
-- export: cell_order
c.part, c.slot

-- export: old_cell
iif({{has_old_value}}, (SELECT {{value_in $nothing $nothing}} FROM {{earlier_entry}}), NULL)

-- The entry that the old value is read from; NULL if there is none.
-- export: old_cell_seq
(SELECT seq FROM {{earlier_entry}})

-- export: new_cell
{{value_in e. $nothing}}

-- export: is_masked_cell
treatment = 'mask'

-- export: is_erased_cell
{{#has erasures}}CASE WHEN EXISTS (SELECT 1 FROM {{db}}behalf_erased) THEN ({{erased_cells e.seq}} | coalesce((
    SELECT {{erased_cells seq}} FROM {{earlier_entry}}), 0) * ({{has_old_value}})) >> c.slot & 1
    ELSE 0 END{{/}}{{^has erasures}}0{{/}}

-- name: has_old_value
e.op NOT IN ({{INSERT}}, {{BASELINE}}) AND treatment = 'record'{{#has erasures}} AND NOT {{is_folded e}}{{/}}

-- name: earlier_entry
{{db}}behalf_log INDEXED BY behalf_log_row
WHERE table_id = e.table_id AND row_key = ifnull(e.old_key, e.row_key) AND seq < h.seq
AND {{tells_cell_of $nothing}} ORDER BY seq DESC

-- Whether the entry `e` belongs to the change `head` of the table `id`.
-- name: is_entry_of(id, head)
e.table_id = {{id}} AND e.row_key = {{head}}.row_key AND e.seq >= {{head}}.seq AND e.seq < ifnull((
SELECT seq FROM {{db}}behalf_log INDEXED BY behalf_log_row
WHERE table_id = {{id}} AND row_key = {{head}}.row_key AND seq > {{head}}.seq AND part = 0 ORDER BY 1), 9e18)

-- export: time_of(entry)
{{time_in $entry.unix_ms}}

-- Quicker than strftime(), which formats each field with printf().
-- name: time_in(unix_ms)
{{typed}} datetime({{unix_ms}} / 1000, 'unixepoch') || '.' || substr({{unix_ms}} + 1000, -3) {{as_timestamp}}

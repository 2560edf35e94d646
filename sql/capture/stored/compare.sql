-- Logging a write by comparing the live row with its history.
--
-- Most writes are logged straight from NEW. That is not enough where the key changes, or has history
-- already: the insert may be a REPLACE, or a trigger of the app's may have fired before ours and
-- changed the row again. Then the table's trigger copies the live row, if there still is one, into
-- behalf_staged, and inserts into the view behalf_settle_insert or behalf_settle_move. The view's
-- trigger serves as a procedure, and logs an insert, the cells that differ, or nothing.
--
-- The comparison is written here, once for all tables. It cannot read the row itself, because only
-- a table's own triggers may name the table: any other stored object would block its rebuilding.
--
-- SQLite compiles much of this into every INSERT, at a cost for each name and operator in it.

-- export: compare_schema
-- Empty between statements. `mask` arrives with the bits of the masked cells that changed, which
-- history has no values to compare with. `row_key` is the live row's, which may be 1.0 for NEW's 1.
CREATE TABLE {{schema}}.behalf_staged (
  part INTEGER PRIMARY KEY,
  row_key,
  op BIGINT DEFAULT {{INSERT}},
  mask BIGINT,
  old_key,
  {{slots}},
  toil
);

-- `history_key` is the key under which history knows the row, and `moved` says that the row has left
-- it. `whole` is the last change there that holds the whole row, or NULL if history has no such row.
CREATE VIEW {{schema}}.behalf_settle_row (table_id, history_key, moved, whole) AS SELECT 0, 0, 0, 0 WHERE 0;

-- The UPDATE reads each cell that history has had since `whole`, and a cell differs if its last value
-- does. A key that is NULL before and after does not differ, whatever its rowid. The LIMIT keeps SQLite
-- from copying `live` and `was` to each place where they are used.
--
-- A column that was added after `whole` was NULL then. That change may lack the column's part, so its
-- head says so, unless a later entry of that part holds the cell. Only one entry may count for a cell,
-- because their bits are summed.
--
-- `k` is the kind of entry to log, if any. Each part takes a seq, even if none of its cells changed.
CREATE TRIGGER {{schema}}.behalf_settle_row_insert INSTEAD OF INSERT ON behalf_settle_row BEGIN
  UPDATE behalf_staged SET (mask, toil) = (
    SELECT mask | total(1 << slot) FILTER (WHERE (was IS NOT live OR typeof(was) <> typeof(live))
      AND (slot OR NOT was || live GLOB {{null_key_pattern}} || {{null_key_pattern}})
      AND NOT EXISTS (SELECT 1 FROM behalf_log WHERE {{is_of_row}} AND part = behalf_staged.part AND seq > told AND ({{holds_slot}}))),
      total(iif(op, length(live) / -{{BYTES_FOR_A_CELL}}, 1))
    FROM (SELECT *, {{in_slot slot}} live
      FROM (SELECT seq told, op, slot, {{in_slot $slot_in_entry}} was
        FROM behalf_log e CROSS JOIN behalf_columns c USING (table_id)
        WHERE {{is_of_row}} AND seq >= NEW.whole AND (e.part = behalf_staged.part OR seq = NEW.whole) AND c.part = behalf_staged.part
        AND iif(e.part = c.part, {{holds_slot}}, seq <= since) AND until ISNULL AND treatment = 'record') LIMIT -1))
  WHERE NEW.whole;
  INSERT INTO behalf_log (table_id, row_key, op, part, mask, old_key, {{slots}})
  SELECT NEW.table_id, row_key, k, part, CASE k WHEN {{INSERT}} THEN -1 WHEN {{UPDATE}} THEN mask | {{BY_REPLACE}} ELSE mask END,
    iif(NEW.moved AND NEW.whole, NEW.history_key, NULL),
    {{if_kept 1 2}}, {{if_kept 2 4}}, {{if_kept 3 8}}, {{if_kept 4 16}},
    {{if_kept 5 32}}, {{if_kept 6 64}}, {{if_kept 7 128}}, {{if_kept 8 256}},
    {{if_kept 9 512}}, {{if_kept 10 1024}}, {{if_kept 11 2048}}, {{if_kept 12 4096}},
    {{if_kept 13 8192}}, {{if_kept 14 16384}}, {{if_kept 15 32768}}, {{if_kept 16 65536}}
  FROM (SELECT CASE WHEN NEW.whole ISNULL THEN {{INSERT}} WHEN NEW.moved THEN {{REWRITE}}
    WHEN max(mask) THEN iif(total(toil) > {{SPARE_CELLS}}, {{REWRITE}}, {{UPDATE}}) END k FROM behalf_staged)
  CROSS JOIN behalf_staged ORDER BY part;
  DELETE FROM behalf_staged;
END;

-- Every insert comes here, with a key if it staged its row. SQLite sets up all the registers of a
-- trigger even when its WHEN is false, so this small one stands before that large one.
CREATE VIEW {{schema}}.behalf_settle_insert (table_id, row_key) AS SELECT 0, 0 WHERE 0;

CREATE TRIGGER {{schema}}.behalf_settle_insert_insert INSTEAD OF INSERT ON behalf_settle_insert WHEN NEW.row_key NOTNULL BEGIN
  INSERT INTO behalf_settle_row VALUES (NEW.table_id, NEW.row_key, 0, {{last_whole NEW.row_key}});
END;

-- `left_key` is the key that the row has just left, unless another row has taken it.
CREATE VIEW {{schema}}.behalf_settle_move (table_id, row_key, left_key) AS SELECT 0, 0, 0 WHERE 0;

CREATE TRIGGER {{schema}}.behalf_settle_move_insert INSTEAD OF INSERT ON behalf_settle_move BEGIN
  -- A row that moves onto a key evicts the one that was there.
  {{end_key NEW.row_key $eviction}}
  INSERT INTO behalf_settle_row VALUES (NEW.table_id, {{history_key}}, {{has_left}}, {{last_whole $history_key}});
  {{end_key NEW.left_key $leaving}}
  DELETE FROM behalf_notes WHERE table_id = NEW.table_id AND writer = NEW.left_key;
END;

-- name: history_key
ifnull(NEW.left_key, NEW.row_key)

-- name: has_left
NEW.left_key NOTNULL

-- name: eviction
iif({{has_left}} AND {{holds_row NEW.row_key}}, {{DELETE}}, NULL)

-- If the row is already gone from its new key, it was deleted. A VACATE is shown to users only through
-- the change whose old_key it is. So where the row was new to history, and the old key's last entry is
-- an update that users have seen, this is a delete as well.
-- name: leaving
CASE WHEN NEW.left_key ISNULL THEN NULL WHEN {{holds_row NEW.row_key}} AND ({{holds_row NEW.left_key}} OR (SELECT op FROM behalf_log
    WHERE {{is_under_key NEW.left_key}} ORDER BY seq DESC) IS NOT {{UPDATE}}) THEN {{VACATE}} ELSE {{DELETE}} END

-- name: end_key(key, op)
INSERT INTO behalf_log (table_id, row_key, op) VALUES (NEW.table_id, {{key}}, {{op}});

-- name: last_whole(key)
(SELECT iif(op > 0, seq, NULL) {{from_start_or_end $key}})

-- name: holds_row(key)
(SELECT op > 0 {{from_start_or_end $key}})

-- name: from_start_or_end(key)
FROM behalf_log WHERE {{is_under_key $key}} AND op AND NOT part ORDER BY seq DESC

-- name: is_under_key(key)
table_id = NEW.table_id AND row_key = {{key}}

-- name: is_of_row
table_id = NEW.table_id AND likelihood(row_key = NEW.history_key, 0.0)

-- A REPLACE stores only the cells that changed, so each one has more entries to read than the last. It
-- therefore stores the whole row again once the cells that were updated since the last whole row number
-- more than SPARE_CELLS, plus one for each BYTES_FOR_A_CELL bytes of the row. That keeps its time in
-- proportion to the row's size, and large rows are seldom copied. The column `toil` of behalf_staged
-- holds a part's count of those cells, less the allowance for its bytes.
-- name: BYTES_FOR_A_CELL
256

-- name: SPARE_CELLS
16

-- The value in a column's slot. It names no table, so it reads the log in a query of the log, and the
-- staged row elsewhere.
-- name: in_slot(number)
CASE {{number}} WHEN 0 THEN row_key {{slot_arms $nothing}}

-- name: holds_slot
op OR mask >> slot & 1

-- No slot, where a head speaks for another part.
-- name: slot_in_entry
iif(e.part = c.part, slot, -1)

-- A slot as the new entry stores it. An update keeps only the cells that changed, and every other kind
-- of entry keeps them all.
-- name: if_kept(slot, bit)
iif(k OR mask & {{bit}}, v{{slot}}, NULL)

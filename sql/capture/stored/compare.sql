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

-- export: compare_schema
-- Empty between statements. `mask` arrives with the bits of the masked cells that changed, which
-- history has no values to compare with. `row_key` is the live row's, which may be 1.0 for NEW's 1.
CREATE TABLE {{schema}}.behalf_staged (
  part INTEGER PRIMARY KEY,
  row_key,
  op BIGINT DEFAULT {{INSERT}},
  mask BIGINT,
  old_key,
  {{slots}}
);

-- `left_key` is the key that the row has just left, if it did.
CREATE VIEW {{schema}}.behalf_settle_row AS SELECT NULL AS table_id, NULL AS row_key,
  NULL AS left_key WHERE 0;

CREATE TRIGGER {{schema}}.behalf_settle_row_insert INSTEAD OF INSERT ON behalf_settle_row
BEGIN
  UPDATE behalf_staged SET op = {{REWRITE}}, old_key = NEW.left_key, mask = mask | (
    SELECT coalesce(sum(1 << c.slot), 0) FROM behalf_columns AS c
    WHERE c.table_id = NEW.table_id AND c.part = behalf_staged.part
      AND c.until IS NULL AND c.treatment = 'record' AND (
      SELECT was IS NOT live OR typeof(was) <> typeof(live) FROM (
        SELECT {{slot_value e}} AS was,
          {{slot_value behalf_staged}} AS live
        FROM behalf_log AS e
        WHERE e.table_id = NEW.table_id AND e.row_key = {{key_in_history_before}} AND {{tells_cell e}}
        ORDER BY e.seq DESC LIMIT 1)))
  WHERE {{is_alive NEW.table_id $key_in_history_before}};

  INSERT INTO behalf_log (table_id, row_key, op, part, mask, old_key, {{slots}})
  SELECT NEW.table_id, row_key, op, part, CASE op WHEN {{INSERT}} THEN -1 ELSE mask END, old_key, {{slots}}
  FROM behalf_staged
  WHERE EXISTS (SELECT 1 FROM behalf_staged WHERE op = {{INSERT}} OR mask OR old_key IS NOT NULL)
  ORDER BY part;
END;

-- Every insert comes here, with a key if it staged its row. SQLite sets up all the registers of a
-- trigger even when its WHEN is false, so this small one stands before that large one.
CREATE VIEW {{schema}}.behalf_settle_insert AS SELECT NULL AS table_id, NULL AS row_key WHERE 0;

CREATE TRIGGER {{schema}}.behalf_settle_insert_insert INSTEAD OF INSERT ON behalf_settle_insert
WHEN NEW.row_key IS NOT NULL
BEGIN
  INSERT INTO behalf_settle_row VALUES (NEW.table_id, NEW.row_key, NULL);
  DELETE FROM behalf_staged;
END;

CREATE VIEW {{schema}}.behalf_settle_move AS SELECT NULL AS table_id, NULL AS row_key,
  NULL AS left_key WHERE 0;

CREATE TRIGGER {{schema}}.behalf_settle_move_insert INSTEAD OF INSERT ON behalf_settle_move
BEGIN
  -- A row that moves onto a key evicts the one that was there.
  INSERT INTO behalf_log (table_id, row_key, op)
  VALUES (NEW.table_id, NEW.row_key,
    CASE WHEN NEW.left_key IS NOT NULL AND {{is_alive NEW.table_id NEW.row_key}} THEN {{DELETE}} END);

  INSERT INTO behalf_settle_row VALUES (NEW.table_id, NEW.row_key, NEW.left_key);

  -- Closes the old key. If the row is already gone from its new key, it was deleted. A VACATE is
  -- shown to users only through the change whose old_key it is. So where no such change was logged,
  -- and the old key's last entry is an update that users have seen, this logs a delete as well.
  INSERT INTO behalf_log (table_id, row_key, op)
  VALUES (NEW.table_id, NEW.left_key, CASE
    WHEN NEW.left_key IS NULL THEN NULL
    WHEN NOT EXISTS (SELECT 1 FROM behalf_staged) THEN {{DELETE}}
    WHEN EXISTS (SELECT 1 FROM behalf_staged WHERE old_key IS NOT NULL) THEN {{VACATE}}
    WHEN (SELECT op FROM behalf_log WHERE table_id = NEW.table_id AND row_key = NEW.left_key
      ORDER BY seq DESC LIMIT 1) = {{UPDATE}} THEN {{DELETE}}
    ELSE {{VACATE}} END);

  DELETE FROM behalf_staged;
END;

-- name: key_in_history_before
coalesce(NEW.left_key, NEW.row_key)

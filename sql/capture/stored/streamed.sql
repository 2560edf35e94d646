-- Streamed columns, of which a turn's run of updates keeps only the last value.
--
-- The first update of such a cell in a turn is logged as usual. Each later one "amends" that
-- entry: its value takes the place of the one there. No entry is removed or added, so the log keeps its
-- unbroken numbers, and needs no new scope when several turns stream at once. The table's update trigger
-- fires next. It finds that history has the cell's value already, as it does for a column that a rule
-- puts back (put_back.sql), and logs only the other cells.
--
-- An update amends only the cell's own last entry, so no later entry has the lost value for its old one.
-- That entry must be an update with the writer's very scope. It must also be newer than every event,
-- because an erasure, a prune or a revised prompt speaks of the log as it then stood. The seals have a
-- trigger of their own to keep an amendment off what they cover.
-- name: stream_trigger
{{trigger stream}} AFTER UPDATE OF {{#streams|, }}{{name}}{{/}} ON {{table}}
WHEN {{stays_in_place}} AND {{is_still_there}}
BEGIN
{{#streams}}
  UPDATE behalf_log SET v{{slot}} = {{live_value}}, mask = mask + {{AMENDMENT}}
  WHERE seq = CASE WHEN {{bare_differs OLD NEW}} THEN {{last_update_of_cell}} END
    AND +seq > (SELECT after_seq FROM behalf_events ORDER BY id DESC) AND {{is_of_present_turn}};
{{/}}
END;

-- NULL if the cell's last entry is of another kind.
-- name: last_update_of_cell
(SELECT iif(op, NULL, seq) FROM behalf_log
    WHERE table_id = {{table_id}} AND likelihood(row_key = {{key NEW}}, 0.0) AND (op OR part = {{part}} AND mask & {{bit}}) ORDER BY seq DESC)

-- An undo's entries are never amended, since each undo owns a range of the log.
-- name: is_of_present_turn
(SELECT turn NOTNULL AND intent IS NOT 'undo' AND {{line_of_fields}} = {{whole_scope_line}}
      FROM behalf_log_scopes WHERE first_seq <= seq ORDER BY first_seq DESC)

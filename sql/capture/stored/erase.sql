-- Erasing the history of a row. A table's own trigger can run the same SQL, so it has no parameters:
-- it reads the one row of `wanted`, whose columns are
--   table_id, row_key, first_seq, last_seq   the entries to start from
--   live      the row is in the table, so its key and present values stay
--   key_too   whether keys go; if NULL, all but numbers do

-- A `stay` is the time that the row spent under one key, up to the VACATE that ends it. In `cell`,
-- an entry has a row for each cell that it carries. A key that goes also goes from the `old_key` of
-- the change that left it.
-- name: plan_row_erasure(wanted, hints)
INSERT INTO {{db}}behalf_erasing
  WITH RECURSIVE wanted(table_id, row_key, first_seq, last_seq, live, key_too) AS ({{wanted}}),
  stay(table_id, row_key, first_seq, last_seq, live) AS (
    SELECT table_id, row_key, first_seq, last_seq, live FROM wanted
    UNION SELECT e.table_id, e.old_key, {{start_of_stay e.table_id e.old_key e.seq}}, coalesce((
      SELECT min(seq) FROM {{db}}behalf_log
      WHERE table_id = e.table_id AND likelihood(row_key = e.old_key, 0.0) AND likelihood(seq > e.seq, 1.0)), e.seq), 0
    FROM {{entries_in_stay $hints}} AND +e.part = 0 AND e.old_key IS NOT NULL
  ), entry AS (
    SELECT e.seq, e.table_id, e.row_key, old_key, op, part, mask, max(live) AS live FROM {{entries_in_stay $hints}} GROUP BY e.seq
  ), keyed AS (
    SELECT e.* FROM wanted, entry AS e WHERE NOT e.live AND coalesce(key_too, typeof(e.row_key) IN ('text', 'blob'))
  ), cell(seq, table_id, row_key, old_key, bit) AS (
    SELECT seq, table_id, row_key, old_key, 0 FROM keyed
    UNION SELECT e.seq, e.table_id, e.row_key, e.old_key, {{OLD_KEY_CELL}} FROM (
      SELECT *, {{head_before keyed.seq}} AS head FROM keyed WHERE op = {{VACATE}} LIMIT -1) AS gone CROSS JOIN {{by_range behalf_log}} AS e
    WHERE likelihood(+e.old_key = gone.row_key, 1.0) AND likelihood(e.seq BETWEEN gone.head AND gone.seq - 1, 1.0)
    UNION SELECT e.seq, e.table_id, e.row_key, e.old_key, c.slot FROM entry AS e CROSS JOIN {{db}}behalf_columns AS c
    WHERE c.table_id = e.table_id AND c.part = e.part AND c.slot > 0
      AND c.treatment = 'record' AND {{is_in_place}}
      AND e.op >= 0 AND {{tells_cell e}} AND (NOT live OR c.until IS NOT NULL OR EXISTS (
        SELECT 1 FROM {{db}}behalf_log AS later
        WHERE later.table_id = e.table_id AND likelihood(later.row_key = e.row_key, 0.0) AND likelihood(later.seq > e.seq, 1.0)
          AND (later.op < 0 OR later.part = c.part AND later.mask >> c.slot & 1))))
  SELECT 'change', e.seq, sum(1 << bit), {{alias_of e.row_key}}, {{alias_of e.old_key}}
  FROM cell AS e WHERE NOT {{lost_cells e.seq}} >> bit & 1 GROUP BY e.seq{{#has rules}}
  UNION ALL
  SELECT DISTINCT 'kept', k.id, NULL, NULL, NULL FROM stay CROSS JOIN {{db}}behalf_held_back AS k
  WHERE k.table_id = stay.table_id AND k.row_key = stay.row_key AND k.after_seq BETWEEN first_seq - 1 AND last_seq{{/}}{{#has grants}}
  UNION ALL
  SELECT 'proposal', id, NULL, NULL, NULL FROM {{db}}behalf_proposals WHERE sql NOTNULL AND likelihood(id IN ({{proposals_of_row}}), 0.0){{/}}

-- Those that would change the row, and those that did, perhaps under another key than they had shown.
-- name: proposals_of_row
SELECT proposal FROM stay CROSS JOIN {{db}}behalf_proposed AS p
    WHERE p.table_id = stay.table_id AND likelihood(ifnull(p.old_key, p.row_key) = +stay.row_key, 0.0) AND place = 0 AND NOT automatic
      AND (SELECT after_seq FROM {{db}}behalf_proposals WHERE id = proposal) BETWEEN stay.first_seq - 1 AND stay.last_seq
    UNION ALL SELECT (SELECT iif(first_seq <= e.seq, id, NULL) FROM {{db}}behalf_proposals WHERE likelihood(last_seq >= e.seq, 0.0) ORDER BY last_seq)
    FROM entry AS e

-- name: entries_in_stay(hints)
stay CROSS JOIN {{db}}behalf_log AS e{{hints}}
    WHERE e.table_id = stay.table_id AND likelihood(e.row_key = +stay.row_key, 0.0)
      AND likelihood(e.seq BETWEEN first_seq AND last_seq, 1.0)

-- A stay starts just after the key was last given up. The row's insert would be too late, because an
-- app's trigger can have an update of the row logged before its insert.
-- name: start_of_stay(id, key, before)
coalesce((SELECT seq + 1 FROM {{db}}behalf_log
      WHERE table_id = {{id}} AND likelihood(row_key = {{key}}, 0.0) AND likelihood(seq < {{before}}, 1.0) AND op < 0 ORDER BY seq DESC), 0)

-- What stands in for an erased key. It must say nothing of the key, and be the same in all of the
-- key's entries.
-- name: alias_of(key)
'[null,{"erased":' || (SELECT max(seq) FROM {{db}}behalf_log WHERE table_id = e.table_id AND likelihood(row_key = {{key}}, 0.0)) || '}]'

-- Carries out the plan for changes, kept values and proposals, in the name of the newest event. What a
-- prune folds is listed in behalf_pruned already.
-- export: erase_planned_values
INSERT INTO {{db}}behalf_erased (event, kind, subject, cells)
  SELECT (SELECT max(id) FROM {{db}}behalf_events), kind, subject, cells FROM {{db}}behalf_erasing
  WHERE kind NOT IN ('change', 'item') OR cells <> {{pruned_cells subject}};
  UPDATE {{db}}behalf_log SET (row_key, old_key, {{slots}}) = (
    SELECT CASE WHEN cells & 1 THEN alias ELSE row_key END,
      CASE WHEN cells >> {{OLD_KEY_CELL}} THEN old_alias ELSE old_key END,
      {{spared 1}}, {{spared 2}}, {{spared 3}}, {{spared 4}}, {{spared 5}}, {{spared 6}}, {{spared 7}}, {{spared 8}},
      {{spared 9}}, {{spared 10}}, {{spared 11}}, {{spared 12}}, {{spared 13}}, {{spared 14}}, {{spared 15}}, {{spared 16}}
    FROM {{db}}behalf_erasing WHERE kind = 'change' AND subject = seq)
  WHERE seq IN {{planned change}};
{{#has rules}}
  UPDATE {{db}}behalf_held_back SET row_key = NULL, value = NULL, stored_value = NULL WHERE id IN {{planned kept}};
{{/}}
{{#has grants}}
  UPDATE {{db}}behalf_proposals SET sql = NULL, reason = NULL, state = iif(state = 'pending', 'erased', state) WHERE id IN {{planned proposal}};
  DELETE FROM {{db}}behalf_proposed WHERE likelihood(proposal IN {{planned proposal}}, 0.0);
  DELETE FROM {{db}}behalf_submitted_rows WHERE EXISTS (SELECT 1 FROM {{db}}behalf_erasing);
{{/}}
{{#has seals}}
  DELETE FROM {{db}}behalf_salts WHERE seq IN {{planned change}}
    AND (SELECT cells FROM {{db}}behalf_erasing WHERE kind = 'change' AND subject = seq) >> cell & 1;
  UPDATE {{db}}behalf_sealed SET salt = NULL
  WHERE (kind, subject) IN (SELECT kind, +subject FROM {{db}}behalf_erasing WHERE kind <> 'change');
{{/}}
  DELETE FROM {{db}}behalf_erasing;

-- name: spared(slot)
CASE cells >> {{slot}} & 1 WHEN 0 THEN v{{slot}} END

-- export: planned(kind)
(SELECT subject FROM {{db}}behalf_erasing WHERE kind = '{{kind}}')

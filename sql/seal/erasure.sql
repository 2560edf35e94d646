-- What the seals need to know of an erasure or a prune.

-- export: read_horizon
SELECT {{horizon}}

-- export: read_lost_cells
SELECT {{lost_cells ?1}}

-- export: has_lost_cells
{{#has erasures}}
SELECT EXISTS (SELECT 1 FROM {{schema}}.behalf_erased) OR EXISTS (SELECT 1 FROM {{schema}}.behalf_pruned)
{{/}}

-- export: clear_plan
DELETE FROM {{schema}}.behalf_erasing

-- name: planned_items
SELECT {{item_columns}} FROM {{schema}}.behalf_sealed INDEXED BY behalf_sealed_subject
WHERE (kind, subject) IN (SELECT kind, +subject FROM {{schema}}.behalf_erasing WHERE kind <> 'change')
UNION ALL
SELECT {{item_columns}} FROM {{schema}}.behalf_sealed WHERE {{is_planned_item}}

-- A prune of conversations plans the items themselves, by their ids.
-- name: is_planned_item
id IN (SELECT subject FROM {{schema}}.behalf_erasing WHERE kind = 'item')

-- name: release_planned_items
UPDATE {{schema}}.behalf_sealed SET commitment = NULL, salt = 0 WHERE {{is_planned_item}}

-- The first planned entry after seq ?1, if it is sealed.
-- name: next_planned_seq
SELECT min(subject) FROM {{schema}}.behalf_erasing
WHERE kind = 'change' AND subject > ?1 AND subject <= {{sealed_up_to last_seq}}

-- name: stretch_at
SELECT {{item_columns}} FROM {{schema}}.behalf_sealed
WHERE kind = 'changes' AND subject <= ?1 ORDER BY subject DESC LIMIT 1

-- The first sealed entry of table ?2 after seq ?1.
-- name: next_sealed_seq_of_table
SELECT seq FROM {{by_range behalf_log}} NOT INDEXED
WHERE likelihood(seq BETWEEN ?1 + 1 AND {{sealed_up_to last_seq}}, 1.0) AND +table_id = ?2 ORDER BY seq LIMIT 1

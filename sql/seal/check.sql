-- What behalf_check asks of the seals beyond their hashes: that nothing was slipped in behind a
-- seal, and that what has changed since one changed in a way that it rightly can.

-- export: all_seals
SELECT id, created_at, last_seq, last_feed_seq, last_event, digest FROM {{schema}}.behalf_seals ORDER BY id

-- export: all_items
SELECT {{item_columns}} FROM {{schema}}.behalf_sealed ORDER BY id

-- export: seal_problems
{{added_to_log}}
{{#has conversations}}
UNION ALL {{added_to_conversations}}
UNION ALL {{taken_from_forks}}
UNION ALL {{false_deletions}}
UNION ALL {{usage_problems}}
{{/}}
UNION ALL {{backdated_erasures}}
UNION ALL {{registry_problems}}
UNION ALL {{silently_untracked}}
UNION ALL
SELECT 'behalf_log', 'entries were removed: it ends at seq ' || {{newest_seq}} || ', and was sealed up to ' || last_seq
FROM (SELECT {{sealed_up_to last_seq}} AS last_seq) WHERE last_seq > {{newest_seq}}

-- A later seal that takes in an older place does not excuse it.
-- name: added_to_log
SELECT 'behalf_log', 'the entry with seq ' || seq || {{was_added}} FROM {{by_range behalf_log}} AS e
WHERE likelihood(seq <= min({{horizon}}, {{sealed_up_to last_seq}}), 1.0) AND NOT coalesce((
  SELECT a >= e.seq AND subject > {{of_seal last_seq item.seal-1}} FROM {{schema}}.behalf_sealed AS item
  WHERE kind = 'changes' AND subject <= +e.seq ORDER BY subject DESC LIMIT 1), 0)

-- name: added_to_conversations
SELECT 'behalf_feed', 'the message with seq ' || seq || {{was_added}} FROM {{schema}}.behalf_feed AS m
WHERE +seq <= {{sealed_up_to last_feed_seq}} AND NOT EXISTS (
  SELECT 1 FROM {{schema}}.behalf_sealed AS item INDEXED BY behalf_sealed_subject WHERE kind = 'message' AND subject = +m.seq
    AND m.seq > {{of_seal last_feed_seq item.seal-1}})
UNION ALL
SELECT 'behalf_' || kind || 's', kind || ' ' || quote(id) || {{was_added}} FROM ({{all_named_rows}}) AS r
WHERE NOT {{has_item r.kind r.id}} AND kind || id NOT IN (SELECT kind || id FROM {{schema}}.behalf_unsealed)
UNION ALL
SELECT 'behalf_turns', 'the end of turn ' || quote(id) || {{was_added}} FROM {{schema}}.behalf_turns AS r
WHERE phase = 'settled' AND {{has_item 'turn' r.id}} AND NOT {{has_item 'outcome' r.id}} AND id NOT IN {{noted turn}}

-- name: was_added
' was added behind a seal'

-- name: of_seal(column, seal_id)
coalesce((SELECT {{column}} FROM {{schema}}.behalf_seals WHERE id = {{seal_id}}), 0)

-- Deleting a session excuses the loss of its messages, but not of those that a fork goes on from.
-- name: taken_from_forks
SELECT 'behalf_feed', 'the message with seq ' || subject || ' was removed, though a fork has it'
FROM {{schema}}.behalf_sealed AS item
WHERE kind = 'message' AND a IN (SELECT id FROM {{schema}}.behalf_deleted_sessions)
  AND subject <= (SELECT max(as_of) FROM {{schema}}.behalf_inherits INDEXED BY behalf_inherits_origin WHERE origin = item.a)
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_feed WHERE seq = item.subject)
  AND coalesce((SELECT session = item.a FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_id WHERE id = item.b),
    b IN (SELECT after FROM {{schema}}.behalf_feed UNION ALL SELECT at FROM {{schema}}.behalf_sessions))

-- A deletion has an event, and leaves only what a fork goes on from.
-- name: false_deletions
SELECT 'behalf_deleted_sessions', 'session ' || quote(id) || ' was removed with no event' FROM {{falsely_deleted}}
UNION ALL
SELECT 'behalf_feed', 'session ' || quote(id) || ' is deleted, but has messages that no fork shares'
FROM {{schema}}.behalf_deleted_sessions AS s
WHERE EXISTS (SELECT 1 FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_session WHERE session = s.id
  AND seq > coalesce((SELECT max(as_of) FROM {{schema}}.behalf_inherits INDEXED BY behalf_inherits_origin WHERE origin = s.id), 0))

-- name: deleted_with_no_event
{{schema}}.behalf_deleted_sessions
WHERE id NOT IN (SELECT subject FROM {{schema}}.behalf_events WHERE kind = 'delete_session' AND subject IS NOT NULL)

-- A pruned session has no event either. Once there are such, the prune's remainder covers their ids.
-- export: falsely_deleted
{{deleted_with_no_event}} AND NOT {{has_pruned_sessions}}

-- name: has_pruned_sessions
EXISTS (SELECT 1 FROM {{schema}}.behalf_meta WHERE key = {{sessions_mark}})

-- An erasure's records are written with its event, so no seal comes between them.
-- name: backdated_erasures
SELECT 'behalf_erased', 'erasure record ' || min(id) || ' was added to event ' || event || ' after that was sealed'
FROM {{schema}}.behalf_erased AS erased
WHERE event <= coalesce((
  SELECT {{of_seal last_event item.seal-1}} FROM {{schema}}.behalf_sealed AS item INDEXED BY behalf_sealed_subject
  WHERE kind = 'erased' AND subject = +erased.id ORDER BY id LIMIT 1), {{sealed_up_to last_event}})
GROUP BY event

-- The join gives the table of format 1 the column that it lacks.
-- name: usage_problems
SELECT 'behalf_requests', 'the usage of request ' || quote(id) || ' was altered' FROM {{schema}}.behalf_requests AS r
NATURAL LEFT JOIN (SELECT NULL AS cache_write_1h_tokens)
WHERE {{has_item 'request' r.id}} AND ({{usage_has_changed}} OR {{hour_cache_has_changed}}) AND id NOT IN {{noted request}}
  OR EXISTS (SELECT 1 FROM {{items_of 'hour_cache' r.id}} AND {{fell cache_write_1h_tokens a}})
  OR response IS NULL AND report IS NOT NULL OR EXISTS (
  SELECT 1 FROM {{schema}}.behalf_sealed INDEXED BY behalf_sealed_subject WHERE kind = 'usage' AND subject = +r.id AND NOT {{is_pruned_item}} AND (
    a IS NOT NULL AND model IS NULL OR response IS NOT coalesce(b, response)
    OR {{fell input_tokens c}} OR {{fell output_tokens d}} OR {{fell cache_read_tokens e}}
    OR {{fell cache_write_tokens f}} OR {{fell cost g}}))

-- name: fell(field, copy)
coalesce({{field}}, -1) < {{copy}}

-- An untracked table is compared with nothing, so that needs an event after all that it logged.
-- name: silently_untracked
SELECT 'behalf_tables', 'table ' || quote(name) || ' was untracked with no event' FROM {{schema}}.behalf_tables AS t
WHERE NOT tracked AND NOT EXISTS (
  {{with_names_held $table_in_hand}}
  SELECT 1 FROM {{schema}}.behalf_events AS e
  WHERE kind = 'untrack' AND after_seq >= (SELECT coalesce(max(+seq), 0) FROM {{schema}}.behalf_log WHERE table_id = t.id)
    AND {{is_about_held}})

-- name: table_in_hand
SELECT t.id, t.name, NULL

-- A name changes only with an event, and a column closes only after all that was sealed.
-- name: registry_problems
SELECT DISTINCT 'behalf_' || item.kind || 's', item.kind || ' ' || quote(item.a)
  || CASE WHEN live.kind IS NULL THEN ' was removed' ELSE ' was altered' END
FROM {{schema}}.behalf_sealed AS item
LEFT JOIN (SELECT * FROM ({{registry_copies}}) LIMIT -1) AS live ON live.kind = item.kind AND live.subject = item.subject
WHERE item.kind IN ('table', 'column') AND (live.kind IS NULL OR live.treatment IS NOT item.b
  OR live.until IS NOT item.d AND (item.d IS NOT NULL OR live.until < {{of_seal last_seq item.seal}})
  OR CASE WHEN live.name IS NOT item.a THEN NOT {{was_renamed}} END)
UNION ALL
SELECT 'behalf_columns', 'column ' || quote(name) || {{was_added}} FROM ({{registry_copies}}) AS r
WHERE kind = 'column' AND since < coalesce((
  SELECT {{of_seal last_seq item.seal-1}} FROM {{schema}}.behalf_sealed AS item INDEXED BY behalf_sealed_subject
  WHERE item.kind = 'column' AND item.subject = +r.subject ORDER BY item.id LIMIT 1), {{sealed_up_to last_seq}})

-- Whether the renames since the item's seal, replayed in order, lead to the live name. Rebuilding or
-- tracking a table takes up a new spelling of its name.
-- name: was_renamed
(WITH RECURSIVE known(event, table_name, column_name) AS (
    SELECT {{of_seal last_event item.seal}}, (
      SELECT a FROM {{schema}}.behalf_sealed INDEXED BY behalf_sealed_subject
      WHERE kind = 'table' AND subject = CAST(item.subject AS INTEGER) + 0 AND seal <= item.seal ORDER BY id DESC),
      iif(item.kind = 'column', item.a, NULL)
    UNION ALL
    SELECT next.id, iif(next.kind = 'rename_table', {{rename_side next to}}, table_name),
      iif(next.kind = 'rename_column', {{rename_side next to}}, column_name)
    FROM known CROSS JOIN {{schema}}.behalf_events AS next WHERE next.id = (
      SELECT id FROM {{by_range behalf_events}} AS e WHERE likelihood(id > known.event, 1.0) AND CASE kind
        WHEN 'rename_table' THEN {{rename_side e from}} = table_name COLLATE NOCASE
        WHEN 'rename_column' THEN subject = table_name COLLATE NOCASE
          AND {{rename_side e from}} = column_name COLLATE NOCASE END ORDER BY id))
  SELECT coalesce(coalesce(column_name, table_name) = live.name, 0) OR EXISTS (
    SELECT 1 FROM {{by_range behalf_events}}
    WHERE likelihood(id > {{of_seal last_event item.seal}}, 1.0) AND item.kind = 'table'
      AND kind IN ('track', 'repair', 'add_rule', 'alter') AND +subject = +table_name COLLATE NOCASE
      AND +subject = +live.name COLLATE NOCASE)
  FROM known ORDER BY event DESC LIMIT 1)

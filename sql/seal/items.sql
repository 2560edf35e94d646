-- Finding what is new, and listing it as the items of seal ?1. The hashes are filled in afterwards.

-- The row of the next seal, but with the digest of the last.
-- name: next_seal
SELECT {{sealed_up_to id}} + 1, {{now_text}}, {{newest_seq}},
  max({{sealed_up_to last_feed_seq}}, {{newest_feed_seq}}),
  (SELECT coalesce(max(id), 0) FROM {{schema}}.behalf_events),
  (SELECT digest FROM {{schema}}.behalf_seals ORDER BY id DESC LIMIT 1)

-- name: newest_feed_seq
{{#has conversations}}(SELECT coalesce(max(seq), 0) FROM {{schema}}.behalf_feed){{/}}{{^has conversations}}0{{/}}

-- name: add_seal
INSERT INTO {{schema}}.behalf_seals VALUES (?, ?, ?, ?, ?, ?)

-- name: item_columns
id, seal, kind, subject, a, b, c, d, e, f, g, hash, commitment, salt

-- name: last_item
SELECT coalesce(max(id), 0) FROM {{schema}}.behalf_sealed

-- name: items_after
SELECT {{item_columns}} FROM {{by_range behalf_sealed}} WHERE likelihood(id > ?1, 1.0) ORDER BY id

-- name: add_numbered_items
INSERT INTO {{schema}}.behalf_sealed (seal, kind, subject, a, b)
{{#has conversations}}
SELECT ?1, 'message', seq, session, id FROM {{unsealed_messages}} UNION ALL
{{/}}
{{newer_rows event behalf_events}}
{{#has rules}}
UNION ALL {{newer_rows kept behalf_held_back}}
UNION ALL {{newer_rows status behalf_status_events}}
{{/}}
{{#has undos}}
UNION ALL {{newer_rows undo behalf_undos}}
{{/}}
{{#has grants}}
UNION ALL {{newer_rows proposal behalf_proposals}}
{{/}}
UNION ALL {{newer_rows erased behalf_erased}}
UNION ALL {{newer_rows prune behalf_prunes}}

-- name: unsealed_messages
{{by_range behalf_feed}} NOT INDEXED WHERE likelihood(seq > {{sealed_up_to last_feed_seq}}, 1.0)

-- name: newer_rows(kind, table)
SELECT ?1, '{{kind}}', id, NULL, NULL FROM {{by_range $table}} NOT INDEXED
  WHERE likelihood(id > {{last_sealed $kind}}, 1.0)

-- name: last_sealed(kind)
coalesce((SELECT max(subject) FROM {{schema}}.behalf_sealed WHERE kind = '{{kind}}'), 0)

-- From now on, a sealed announcement stays when its message is announced again.
-- name: hold_sealed_messages
{{#has conversations}}
UPDATE {{schema}}.behalf_heads SET held = max(held, {{newest_feed_seq}})
WHERE session IN (SELECT session FROM {{unsealed_messages}})
{{/}}

-- name: note_all_unsealed
{{#has conversations}}
INSERT INTO {{schema}}.behalf_unsealed {{all_named_rows}}
{{/}}

-- name: all_named_rows
SELECT 'session' AS kind, id FROM {{schema}}.behalf_sessions
  UNION ALL SELECT 'session', id FROM {{schema}}.behalf_deleted_sessions
  UNION ALL SELECT 'turn', id FROM {{schema}}.behalf_turns
  UNION ALL SELECT 'request', id FROM {{schema}}.behalf_requests

-- Without a WHERE, this would write a page even when the table is empty.
-- name: clear_unsealed
DELETE FROM {{schema}}.behalf_unsealed WHERE true

-- name: noted(kind)
(SELECT id FROM {{schema}}.behalf_unsealed WHERE kind = '{{kind}}')

-- name: has_item(kind, subject)
EXISTS (SELECT 1 FROM {{items_of $kind $subject}})

-- name: items_of(kind, subject)
{{schema}}.behalf_sealed INDEXED BY behalf_sealed_subject WHERE kind = {{kind}} AND subject = +{{subject}} AND NOT {{is_pruned_item}}

-- name: first_noted(kind, table, noted_as)
{{schema}}.{{table}} AS r WHERE id IN {{noted $noted_as}} AND NOT {{has_item '$kind' r.id}}

-- A deleted session no longer says where it was forked, so that is an item of its own.
-- name: add_session_items
{{#has conversations}}
INSERT INTO {{schema}}.behalf_sealed (seal, kind, subject, a)
SELECT ?1, 'session', id, NULL FROM {{first_noted session behalf_sessions session}}
UNION ALL SELECT ?1, 'session', id, NULL FROM {{first_noted session behalf_deleted_sessions session}}
UNION ALL SELECT ?1, 'fork', id, id FROM {{first_noted fork behalf_sessions session}}
  AND relation IN ('fork', 'resume')
{{/}}

-- name: add_turn_items
{{#has conversations}}
INSERT INTO {{schema}}.behalf_sealed (seal, kind, subject)
SELECT ?1, 'turn', id FROM {{first_noted turn behalf_turns turn}}
UNION ALL SELECT ?1, 'outcome', id FROM {{first_noted outcome behalf_turns turn}} AND phase = 'settled'
{{/}}

-- name: add_request_items
{{#has conversations}}
INSERT INTO {{schema}}.behalf_sealed (seal, kind, subject)
SELECT ?1, 'request', id FROM {{first_noted request behalf_requests request}}
UNION ALL SELECT ?1, 'response', id FROM {{first_noted response behalf_requests request}} AND +response IS NOT NULL
{{/}}

-- The kinds that can rightly change are copied, and copied again each time that they have.
-- name: add_usage_items
{{#has conversations}}
INSERT INTO {{schema}}.behalf_sealed (seal, kind, subject, a, b, c, d, e, f, g)
SELECT ?1, 'usage', id, {{usage_fields}} FROM {{schema}}.behalf_requests AS r
WHERE id IN {{noted request}} AND {{usage_has_changed}}
UNION ALL SELECT ?1, 'hour_cache', id, cache_write_1h_tokens, NULL, NULL, NULL, NULL, NULL, NULL FROM {{schema}}.behalf_requests AS r
WHERE id IN {{noted request}} AND {{hour_cache_has_changed}}
{{/}}

-- A `usage` item has no room for this count, which format 2 added. A request without it gets no item.
-- name: hour_cache_has_changed
cache_write_1h_tokens IS NOT (SELECT a FROM {{last_copy 'hour_cache' r.id}})

-- name: usage_has_changed
({{usage_fields}}) IS NOT (SELECT a, b, c, d, e, f, g FROM {{last_copy 'usage' r.id}})

-- name: last_copy(kind, subject)
{{items_of $kind $subject}} ORDER BY id DESC LIMIT 1

-- name: add_registry_items
INSERT INTO {{schema}}.behalf_sealed (seal, kind, subject, a, b, c, d)
SELECT ?1, * FROM ({{registry_copies}}) AS r
WHERE (name, treatment, since, until) IS NOT (SELECT a, b, c, d FROM {{last_copy r.kind r.subject}})

-- A column is sealed once the log has gone past its start. Until then it can be replaced.
-- name: registry_copies
SELECT 'table' AS kind, id AS subject, name || '' COLLATE BINARY AS name, NULL AS treatment, NULL AS since, NULL AS until
  FROM {{schema}}.behalf_tables
  UNION ALL
  SELECT 'column', printf('%d.%d.%d.%d', table_id, part, slot, since), name || '', treatment, since, until
  FROM {{schema}}.behalf_columns WHERE part >= 0 AND since < {{newest_seq}}

-- Whoever writes session ?1, its turns or its requests with the triggers lifted runs this afterwards.
-- Without it they would never be sealed, and behalf_check would report them.
-- export: note_unsealed_session
{{#has seals}}
INSERT INTO {{schema}}.behalf_unsealed SELECT * FROM (
  SELECT 'session', ?1
  UNION ALL SELECT 'turn', id FROM {{schema}}.behalf_turns WHERE session = ?1
  UNION ALL SELECT 'request', id FROM {{schema}}.behalf_requests WHERE session = ?1)
WHERE ({{has_seal}})
{{/}}

-- export: has_seal
{{#has seals}}
SELECT EXISTS (SELECT 1 FROM {{schema}}.behalf_seals)
{{/}}

-- export: sealed_up_to(column)
{{#has seals}}coalesce((SELECT {{column}} FROM {{schema}}.behalf_seals ORDER BY id DESC LIMIT 1), 0){{/}}{{^has seals}}0{{/}}

-- Putting right what earlier readers made of a file. An import otherwise only adds and raises. When it
-- mends session ?1, the file also has the last word on the session's parent, and on the place, content
-- and counts of each row that it claims. A row that it does not claim may be from another file, so
-- that stays unless the reader marks it as withdrawn.

-- Raise this in a release whose readers make something else of a file. Every file is then read again.
-- Format 1 recorded no edition.
-- name: readers_edition
2

-- name: is_outdated
(coalesce(edition, 1) < {{readers_edition}})

-- NULL if these readers have read the session. Otherwise, whether the file that it was last read from
-- had the opening ?2.
-- name: outdated_session
(SELECT s.opening = ?2 FROM {{schema}}.behalf_imported_files WHERE path = s.path AND {{is_outdated}})

-- When earlier readers last read the session's file, or the file ?6.
-- name: outdated_until
(SELECT {{unix_ms_of max(imported_at)}} FROM {{schema}}.behalf_imported_files WHERE path IN (s.path, ?6) AND {{is_outdated}})

-- Earlier readers merged the responses that had one id into a row with the greatest of their counts. If
-- that row may not be lowered, counting the others would count some tokens twice. So this adds a notice to
-- the file ?4 if the response ?1 of session ?3, whose id was ?2, is to have no counts. That is so if those
-- readers met it, since its time ?5 is no later than ?6. Its row with no counts keeps it so from then on.
-- name: note_merged_response
INSERT INTO {{schema}}.behalf_skipped
SELECT ?4, NULL, 'has response "' || ?1 || '", which gets no counts, for an earlier release merged it into a sealed or continued session'
WHERE CASE WHEN coalesce((SELECT coalesce(input_tokens, output_tokens) IS NULL FROM {{schema}}.behalf_requests WHERE id = ?1),
    ?6 > 0 AND ?5 <= ?6)
  THEN EXISTS (SELECT 1 FROM {{schema}}.behalf_requests AS r
    WHERE r.id IN {{plain_or_prefixed ?2 ?3}} AND r.id <> ?1 AND coalesce(r.input_tokens, r.output_tokens) IS NOT NULL
      AND NOT {{is_movable r.session}}) END

-- The parent that is to be worked out anew, by the first file to mend the session. One that a file named
-- and that was read is true, and stays unless this file names a parent itself (?2).
-- name: doubtful_parent
SELECT parent FROM {{schema}}.behalf_sessions JOIN {{schema}}.behalf_imported_sessions AS named USING (id)
WHERE id = ?1 AND EXISTS (SELECT 1 FROM {{schema}}.behalf_imported_files WHERE path = named.path AND {{is_outdated}})
  AND (?2 IS NOT NULL OR NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_imported_sessions WHERE id = named.origin AND path IS NOT NULL))

-- name: forget_parent
UPDATE {{schema}}.behalf_sessions SET parent = NULL, relation = NULL, at = NULL, turn = NULL, tool_call = NULL WHERE id = ?1;
UPDATE {{schema}}.behalf_imported_sessions SET origin = NULL WHERE id = ?1

-- name: clear_excess_counts
UPDATE {{schema}}.behalf_requests
SET input_tokens = NULL, output_tokens = NULL, cache_read_tokens = NULL, cache_write_tokens = NULL,
  cache_write_1h_tokens = NULL, cost = NULL
WHERE id = ?1 AND (input_tokens > ?2 OR output_tokens > ?3 OR cache_read_tokens > ?4 OR cache_write_tokens > ?5)

-- name: outdate_forks
UPDATE {{schema}}.behalf_imported_files SET edition = NULL WHERE NOT {{is_outdated}} AND path IN (
  SELECT path FROM {{schema}}.behalf_sessions CROSS JOIN {{schema}}.behalf_imported_sessions USING (id)
  WHERE parent = ?1 AND relation <> 'spawn')

-- Whether the session may be dropped: nothing refers to it, and it has no usage and no turn. ?2 says that
-- its file was read.
-- name: is_spare_session
SELECT {{is_movable ?1}} AND (SELECT path IS NOT NULL FROM {{schema}}.behalf_imported_sessions WHERE id = ?1) = ?2
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_sessions WHERE parent = ?1)
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_deleted_sessions WHERE parent = ?1)
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_requests WHERE session = ?1)
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_turns WHERE session = ?1)

-- A reader of the feed must not miss the next messages; see feed_clock.
-- name: keep_feed_clock
INSERT OR REPLACE INTO {{schema}}.behalf_meta SELECT 'feed_clock', max(seq, {{feed_clock}})
FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_session WHERE session = ?1 LIMIT 1

-- name: drop_session
{{keep_feed_clock}};
DELETE FROM {{schema}}.behalf_tool_blocks
WHERE seq IN (SELECT seq FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_session WHERE session = ?1);
DELETE FROM {{schema}}.behalf_feed INDEXED BY behalf_feed_session WHERE session = ?1;
DELETE FROM {{schema}}.behalf_sessions WHERE id = ?1;
DELETE FROM {{schema}}.behalf_heads WHERE session = ?1;
DELETE FROM {{schema}}.behalf_imported_sessions WHERE id = ?1

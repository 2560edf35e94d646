-- Statements that read or append to the log.

-- ?1 is the table's id, ?2 the key, ?3 the op, ?4 the part, ?5 the mask; the slots follow.
-- name: append_entry
INSERT INTO {{schema}}.behalf_log (table_id, row_key, op, part, mask, {{slots}})
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)

-- For ext/capture/cursor.c: the entries of table ?1 under the key ?2, up to the seq ?3, newest
-- first. Unless ?4 is NULL, an update counts only if it changed a wanted cell. ?4 is the mask of
-- those in part 0, and ?5 has six digits for the mask of each part.
-- name: entries_up_to
SELECT seq, op, part, mask, old_key, iif({{stands_for_null e.}}, NULL, row_key), {{slots}}
FROM {{schema}}.behalf_log AS e
WHERE table_id = ?1 AND likelihood(row_key = ?2, 0.0) AND seq <= ?3
  AND (?4 IS NULL OR mask & iif(part, substr(?5, part * 6 + 1, 6), ?4) OR op) ORDER BY seq DESC

-- The heads that follow those, oldest first.
-- name: heads_after
SELECT seq, op, part, mask, old_key, row_key FROM {{schema}}.behalf_log INDEXED BY behalf_log_row
WHERE table_id = ?1 AND row_key = ?2 AND seq > ?3 AND part = 0 ORDER BY seq

-- The head of the change that the VACATE ?1 belongs to, if there is one.
-- name: change_that_vacated
SELECT seq, op, part, mask, old_key, row_key FROM {{schema}}.behalf_log
WHERE seq = {{head_before ?1}} AND old_key IS (SELECT row_key FROM {{schema}}.behalf_log WHERE seq = ?1)

-- export: key_has_past
SELECT EXISTS (SELECT 1 FROM {{schema}}.behalf_log WHERE table_id = ?1 AND row_key = ?2)

-- Whether history has a row under key ?2 of table ?1.
-- export: key_is_alive
SELECT op > 0 FROM {{schema}}.behalf_log WHERE table_id = ?1 AND row_key = ?2 AND op <> {{UPDATE}}
  ORDER BY seq DESC LIMIT 1

-- The newest change under key ?2 of table ?1, or the one that took the row away from it.
-- export: last_change_of_key
SELECT CASE op WHEN {{VACATE}} THEN {{head_before e.seq}} ELSE seq END
FROM {{schema}}.behalf_log AS e WHERE seq = {{last_head_of_key ?1 ?2 $no_limit}}

-- The newest head under a key before the seq `before`; NULL if there is none.
-- export: last_head_of_key(id, key, before)
(SELECT head.seq FROM {{schema}}.behalf_log AS head INDEXED BY behalf_log_row
  WHERE head.table_id = {{id}} AND head.row_key = {{key}} AND head.seq < {{before}} AND head.part = 0
  ORDER BY head.seq DESC LIMIT 1)

-- The seq of the change that an entry belongs to.
-- export: change_of(entry_seq)
(SELECT seq FROM {{by_range behalf_log}} AS head WHERE likelihood(seq <= {{entry_seq}}, 1.0) AND {{is_change head}} ORDER BY seq DESC)

-- The seqs of the entries of table ?1, in order. Those of its changes are among them.
-- export: changes_of_table
SELECT seq FROM {{schema}}.behalf_log AS e INDEXED BY behalf_log_row WHERE table_id = ?1 ORDER BY seq

-- The same for all that happened under the key ?2, and to each row that came to it, back to that
-- row's insert. Where a row left for another key, the change that took it away is there too.
-- export: changes_of_row
{{changes_of_row_after 0}} ORDER BY 1

-- A `stay` is the time that a row spent under one key.
-- name: changes_of_row_after(floor)
WITH RECURSIVE stay(row_key, first_seq, last_seq) AS (
  SELECT ?2, {{floor}}, {{no_limit}}
  UNION
  SELECT e.old_key, max({{floor}}, (
    SELECT seq FROM {{schema}}.behalf_log INDEXED BY behalf_log_row
    WHERE table_id = ?1 AND row_key = e.old_key AND seq < e.seq AND +part = 0
      AND (op IN ({{INSERT}}, {{BASELINE}}) OR old_key IS NOT NULL)
    ORDER BY seq DESC LIMIT 1)), e.seq - 1
  FROM {{entries_of_stay}} AND e.part = 0 AND e.old_key IS NOT NULL
)
SELECT DISTINCT CASE e.op WHEN {{VACATE}} THEN {{head_before e.seq}} ELSE e.seq END AS seq
FROM {{entries_of_stay}}

-- To list those newest first without finding them all, take a window at a time: the seqs above ?3
-- and up to ?4.
-- export: window_of_row
SELECT seq FROM ({{changes_of_row_after ?3}}) WHERE +seq > ?3 AND +seq <= ?4 ORDER BY seq DESC

-- The lower end of a window that has ?3 entries under the key above it; no row if there are no more.
-- export: floor_of_row
SELECT seq FROM {{schema}}.behalf_log INDEXED BY behalf_log_row WHERE table_id = ?1 AND row_key = ?2
ORDER BY seq DESC LIMIT 1 OFFSET ?3

-- The same two for a table, with NULL for ?2. No index has its entries in order, so a window is a
-- range of the whole log, until sorting all of the table's entries is no more work than that.
-- export: window_of_table
SELECT seq FROM {{by_range behalf_log}}
WHERE likelihood(seq > ?3, 1.0) AND likelihood(seq <= ?4, 1.0) AND +table_id = ?1 AND ?3 > 0
UNION ALL
SELECT seq FROM {{schema}}.behalf_log INDEXED BY behalf_log_row WHERE table_id = ?1 AND +seq <= ?4 AND ?3 = 0
ORDER BY seq DESC

-- export: floor_of_table
SELECT max({{newest_seq}} - ?3, 0) FROM {{schema}}.behalf_log INDEXED BY behalf_log_row WHERE table_id = ?1
LIMIT 1 OFFSET ?3

-- Expecting many stays, SQLite 3.40 would first read the whole log into a Bloom filter.
-- name: entries_of_stay
stay CROSS JOIN {{schema}}.behalf_log AS e INDEXED BY behalf_log_row
  WHERE likelihood(stay.last_seq IS NOT NULL, 0.0)
    AND e.table_id = ?1 AND e.row_key = +stay.row_key AND e.seq BETWEEN stay.first_seq AND stay.last_seq

-- How many entries come after the last prune's horizon. It subtracts, because a count with no WHERE
-- reads no rows.
-- export: unpruned_entries
(SELECT count(*) FROM {{schema}}.behalf_log)
  - (SELECT count(*) FROM {{by_range behalf_log}} WHERE likelihood(seq BETWEEN 1 AND {{horizon}}, 1.0))

-- The key that the row had just before the change ?1.
-- export: entry_key
SELECT coalesce(old_key, row_key) FROM {{schema}}.behalf_log WHERE seq = ?1

-- Whether history had a row of table ?1 under that key, just before the change ?2.
-- export: had_row_before
SELECT op > 0 FROM {{schema}}.behalf_log INDEXED BY behalf_log_row
WHERE table_id = ?1 AND row_key = (SELECT coalesce(old_key, row_key) FROM {{schema}}.behalf_log WHERE seq = ?2)
  AND seq < ?2 AND op <> {{UPDATE}} ORDER BY seq DESC LIMIT 1

-- The VACATE with which the row left key ?2 of table ?1, in the change ?3.
-- name: find_vacate
SELECT min(seq) FROM {{schema}}.behalf_log WHERE table_id = ?1 AND likelihood(row_key = ?2, 0.0) AND seq > ?3

-- The columns of table ?1 of which one cell has had 50 updates, among the log's last 10,000 entries.
-- export: often_changed_columns
SELECT DISTINCT c.name FROM {{by_range behalf_log}} AS e NOT INDEXED CROSS JOIN {{schema}}.behalf_columns AS c
WHERE likelihood(e.seq > {{newest_seq}} - 10000, 1.0) AND +e.table_id = ?1 AND e.op IN ({{UPDATE}}, {{REWRITE}})
  AND c.table_id = ?1 AND c.part = e.part AND e.mask >> c.slot & 1 AND c.until ISNULL
GROUP BY c.name, e.row_key HAVING count(*) >= 50

-- Whether the first entry from the seq ?1 on was written after the moment ?2.
-- name: entry_is_later
SELECT unix_ms > ?2 FROM {{by_range behalf_log}} WHERE likelihood(seq >= ?1, 1.0) ORDER BY seq LIMIT 1

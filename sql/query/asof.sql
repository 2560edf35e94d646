-- behalf_asof: finding the point, and the keys whose entries are worth reading.

-- name: asof_schema_probe
SELECT 1 FROM temp.sqlite_master WHERE 0

-- name: asof_tracked_since
SELECT min(since) FROM {{schema}}.behalf_columns WHERE table_id = ?1

-- The table `switch`: each time that tracking of the table ?1 started or stopped, after the seq ?2.
-- Two kinds of rule start it too. `is_on` is NULL for a rule whose kind was erased.
-- name: with_switches
{{with_names_held $asof_table}}, switch AS MATERIALIZED (
  SELECT id, CASE WHEN kind <> 'add_rule' OR detail IS NOT NULL THEN kind <> 'untrack' END AS is_on,
    after_seq, created_at
  FROM {{schema}}.behalf_events AS e
  WHERE (kind IN ('track', 'untrack') OR kind = 'add_rule'
      AND (detail IS NULL OR detail GLOB 'keep (*' OR detail GLOB 'define_statuses (*'))
    AND after_seq >= ?2 AND {{is_about_held}})

-- name: asof_table
SELECT id, name, NULL FROM {{schema}}.behalf_tables WHERE id = ?1

-- name: switch_columns
is_on IS NOT 0, after_seq, {{unix_ms_of created_at}}, created_at

-- The event with which the table was first tracked. It follows the baseline, or if that was empty,
-- the seq ?2 itself. A table of our own may have none.
-- name: asof_first_switch
{{with_switches}}
SELECT {{switch_columns}} FROM switch
WHERE is_on IS NOT 0 AND CASE WHEN {{asof_is_baseline ?2+1}}
  THEN after_seq > ?2 AND {{asof_is_baseline after_seq}} ELSE after_seq = ?2 END
ORDER BY id LIMIT 1

-- name: asof_is_baseline(entry)
EXISTS (SELECT 1 FROM {{schema}}.behalf_log WHERE seq = {{entry}} AND table_id = ?1 AND op = {{BASELINE}})

-- A rule whose kind was erased counts only if the table was tracked after it, and no later event can
-- have started that: the next switch is an untrack, or there is none and the table is tracked now.
-- name: asof_switches
{{with_switches}}
SELECT {{switch_columns}} FROM switch WHERE is_on IS NOT NULL OR coalesce(
  (SELECT is_on IS 0 FROM switch AS next WHERE +next.id > switch.id ORDER BY next.id LIMIT 1),
  (SELECT tracked FROM {{schema}}.behalf_tables WHERE id = ?1))
ORDER BY id

-- The seq and the time before which table ?1 is pruned.
-- name: asof_exact_from
{{#has erasures}}
SELECT {{exact_from ?1}}, time, {{unix_ms_of time}} FROM (SELECT {{exact_since ?1}} AS time)
{{/}}

-- The last entry of the change that has the entry ?1.
-- name: asof_end_of_change
SELECT coalesce(
  (SELECT seq - 1 FROM {{by_range behalf_log}} AS e
    WHERE likelihood(seq > ?1, 1.0) AND {{is_change e}} ORDER BY seq LIMIT 1),
  {{newest_seq}})

-- name: asof_first_effect
SELECT min(seq) FROM ({{target_entries}})

-- name: asof_turn_time
{{#has conversations}}
SELECT strftime({{time_format}}, created_at) FROM {{schema}}.behalf_turns
WHERE id = ?1 AND session = coalesce(?2, session)
{{/}}

-- Every key up to the seq ?2, in the order of the log's index, so that nothing is sorted.
-- name: asof_keys
SELECT row_key FROM {{schema}}.behalf_log WHERE table_id = ?1 AND +seq <= ?2 GROUP BY row_key

-- name: asof_key
SELECT ?1

-- name: asof_rowid_key
SELECT CAST(?1 AS INTEGER)

-- name: asof_key_of_entry
SELECT row_key FROM {{schema}}.behalf_log WHERE seq = ?2 AND table_id = ?1

-- The keys that may equal ?3, where the key is one column, which is numeric if ?4 is set. In any
-- other, a number may equal each text that reads as one, and those all sort before ':'.
-- name: asof_equal_keys
WITH RECURSIVE spelt(row_key) AS (SELECT CASE WHEN ?4 THEN {{as_number ?3 NUMERIC}} ELSE ?3 END),
{{asof_cases}}
UNION
SELECT row_key FROM {{schema}}.behalf_log
WHERE NOT ?4 AND typeof(?3) IN ('integer', 'real') AND table_id = ?1 AND row_key >= '' AND row_key < ':'
UNION
SELECT CAST(?3 AS TEXT) WHERE NOT ?4 AND typeof(?3) = 'real'

-- The same for a composite key, whose values are :term0 and so on. An untyped column may hold a
-- number as an integer, a float or text, and the key spells each differently.
-- name: asof_spellings
WITH RECURSIVE numbered AS (SELECT ?1, ?2), spelt(row_key) AS (
  SELECT {{key given}} FROM (
    SELECT {{#keys|, }}term{{key_index}}.value AS {{name}}{{/}}{{#rowid_apart}}, NULL AS {{rowid}}{{/}}
    FROM {{#keys|, }}({{asof_forms :term$key_index}}) AS term{{key_index}}{{/}}) AS given),
{{asof_cases}}

-- name: asof_forms(term)
SELECT {{converted $term}} AS value
{{^text}}
      UNION ALL SELECT +CAST({{term}} AS INTEGER) WHERE typeof({{term}}) = 'real'
{{/}}
{{#untyped}}
      UNION ALL SELECT +CAST({{term}} AS REAL) WHERE typeof({{term}}) = 'integer'
      UNION ALL SELECT +CAST({{term}} AS TEXT) WHERE typeof({{term}}) IN ('integer', 'real')
{{/}}

-- The keys of `spelt` and, if ?2 is set, those of the table ?1 that differ from them only in case.
-- The index is BINARY, so they grow a letter at a time, for as long as some key starts that way.
-- name: asof_cases
cased(head, tail) AS (
  SELECT '', row_key FROM spelt WHERE ?2 AND typeof(row_key) = 'text'
  UNION
  SELECT {{asof_longer_head}}, substr(tail, 2) FROM cased, (SELECT 0 AS capital UNION ALL SELECT 1)
  WHERE tail <> '' AND {{asof_longer_head}} = (
    SELECT substr(row_key, 1, length(head) + 1) FROM {{schema}}.behalf_log
    WHERE table_id = ?1 AND row_key >= {{asof_longer_head}} ORDER BY row_key LIMIT 1))
SELECT row_key FROM spelt UNION SELECT head FROM cased WHERE tail = ''

-- name: asof_longer_head
(head || CASE WHEN capital THEN upper(substr(tail, 1, 1)) ELSE lower(substr(tail, 1, 1)) END)

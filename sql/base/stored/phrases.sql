-- Phrases that the other files share. ext/base/template.h explains the {{tags}}.

-- A version 7 UUID, for a client that gives no id.
-- export: new_id
printf('%08x-%04x-7%03x-%04x-%012x', {{now}} >> 16,
    {{now}} & 65535, random() & 4095, random() & 16383 | 32768, random() & 281474976710655)

-- BI tools go by a column's declared type, and an expression has none. A subquery has the type of
-- its last arm and the value of its first. Write {{typed}} <expression> {{as_text}}.
-- export: typed
(SELECT

-- export: as_text
UNION ALL SELECT a_text FROM {{db}}behalf_nothing)

-- export: as_bigint
UNION ALL SELECT a_bigint FROM {{db}}behalf_nothing)

-- export: as_timestamp
UNION ALL SELECT a_timestamp FROM {{db}}behalf_nothing)

-- export: as_any
UNION ALL SELECT a_value FROM {{db}}behalf_nothing)

-- export: as_real
UNION ALL SELECT a_real FROM {{db}}behalf_nothing)

-- The type of an app's own keys and values. To SQLite, BLOB in a type means "store it as given". ODBC
-- reads a type that it does not know as text, where with no type it would go by the first row.
-- export: any_type
ANY_BLOB

-- export: has_control_character(value)
({{value}} GLOB '*[' || char(1) || '-' || char(31) || ']*' OR instr({{value}}, char(0)))

-- Ids and labels are short, on one line, and UTF-8: instr() and substr() count broken UTF-8
-- differently, so they would cut a scope's line in the wrong place. A character is sound if encoding
-- it again gives the same bytes. SQLite does not do so for U+FFFE, U+FFFF and the surrogates, in which
-- Tcl and Java spell an emoji. is_good_id in ext/scope/stack.c has the same terms, and
-- tests/scope/labels.test holds the two to the same answers.
-- export: is_bad_id(value)
(typeof({{value}}) <> 'text' OR length({{value}}) NOT BETWEEN 1 AND 255 OR instr({{value}}, char(0))
    OR {{value}} GLOB '*[^ -~]*' AND EXISTS (
      WITH RECURSIVE chars(c, i) AS (SELECT ' ', 1 UNION ALL SELECT substr({{value}}, i, 1), i + 1 FROM chars WHERE c <> '')
      SELECT 1 FROM chars WHERE unicode(c) < 32 OR c NOT IN ('', char(unicode(c))) AND hex(c) NOT GLOB 'E[DF]????'))

-- export: id_rule
must be text of 1 to 255 characters, with no control character

-- Ends a window that has all of its partition. Before SQLite 3.44, a window's ORDER BY is the only
-- way to ask for the order of group_concat().
-- export: whole_window
ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING

-- A table in a FROM, to be searched for a range of its rowids whatever the statistics say. For example:
--   FROM {{by_range behalf_log}} WHERE likelihood(seq > ?1, 1.0) AND +table_id = ?2
-- docs/architecture.md explains this and the other hints, under "Query plans".
--
-- The one row is from sqlite_master, which is never empty or analyzed. It must be found by a unique
-- key, or SQLite would sort the range for an ORDER BY.
-- export: by_range(table)
(SELECT 1 FROM {{db}}sqlite_master WHERE rowid = (SELECT max(rowid) FROM {{db}}sqlite_master)
  AND likelihood(length(type), 0.0)) CROSS JOIN {{db}}{{table}}

-- export: no_limit
9223372036854775807

-- A value as a column would store it. The fields say which affinity the column has.
-- export: converted(value)
{{#untyped}}{{value}}{{/}}{{#text}}CASE WHEN typeof({{value}}) = 'blob' THEN {{value}}
  ELSE CAST({{value}} AS TEXT) END{{/}}{{#number}}{{as_number $value $number}}{{/}}

-- The comparison holds only if the value is a well-formed number.
-- export: as_number(value, type)
CASE WHEN CAST({{value}} AS {{type}}) = {{value}} THEN CAST({{value}} AS {{type}}) ELSE {{value}} END

-- For an argument that is to be empty.
-- export: nothing

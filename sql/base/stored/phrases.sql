-- Phrases that the other files share. ext/base/template.h explains the {{tags}}.

-- Unix milliseconds; julianday() is julianday('now'). SQLite holds the clock still while a statement runs.
-- export: now
{{unix_ms_of $nothing}}

-- export: time_format
'%Y-%m-%d %H:%M:%f'

-- export: now_text
strftime({{time_format}}, 'now')

-- A row's own `created_at`, in any form that SQLite reads, or else now.
-- export: given_time
coalesce(strftime({{time_format}}, NEW.created_at), {{now_text}})

-- export: require_good_time
SELECT RAISE(ABORT, 'behalf: created_at is not a time; give it as 2026-01-31 09:30:00, in UTC or with an offset')
  WHERE {{is_bad_time NEW.created_at}};

-- SQLite also reads a time with no date, as one in 2000, and the 30th of February.
-- export: is_bad_time(value)
{{value}} IS NOT NULL AND (strftime('%s', {{value}}) IS NULL
    OR {{value}} GLOB '*[-:]*' AND {{value}} NOT GLOB coalesce(date(substr({{value}}, 1, 10), '+0 days'), '-') || '*')

-- A version 7 UUID, for a client that gives no id.
-- export: new_id
printf('%08x-%04x-7%03x-%04x-%012x', {{now}} >> 16,
    {{now}} & 65535, random() & 4095, random() & 16383 | 32768, random() & 281474976710655)

-- BI tools go by a column's declared type, and an expression has none. A subquery has the type of
-- its last arm and the value of its first. Write {{typed}} <expression> {{as_text}}.
-- export: typed
(SELECT

-- export: as_text
UNION ALL SELECT a_text FROM behalf_nothing)

-- export: as_bigint
UNION ALL SELECT a_bigint FROM behalf_nothing)

-- export: as_timestamp
UNION ALL SELECT a_timestamp FROM behalf_nothing)

-- export: as_any
UNION ALL SELECT a_value FROM behalf_nothing)

-- export: as_real
UNION ALL SELECT a_real FROM behalf_nothing)

-- The type of an app's own keys and values. To SQLite, BLOB in a type means "store it as given". ODBC
-- reads a type that it does not know as text, where with no type it would go by the first row.
-- export: any_type
ANY_BLOB

-- export: has_control_character(value)
({{value}} GLOB '*[' || char(1) || '-' || char(31) || ']*' OR instr({{value}}, char(0)))

-- Ids and labels are short and on one line. ext/scope/stack.c holds a scope to the same terms.
-- export: is_bad_id(value)
(typeof({{value}}) <> 'text' OR length({{value}}) NOT BETWEEN 1 AND 255 OR {{has_control_character $value}})

-- export: id_rule
must be text of 1 to 255 characters, with no control character

-- export: no_limit
9223372036854775807

-- export: converted(value)
{{#untyped}}{{value}}{{/}}{{#text}}CASE WHEN typeof({{value}}) = 'blob' THEN {{value}}
  ELSE CAST({{value}} AS TEXT) END{{/}}{{#number}}{{as_number $value $number}}{{/}}

-- The comparison holds only if the value is a well-formed number.
-- export: as_number(value, type)
CASE WHEN CAST({{value}} AS {{type}}) = {{value}} THEN CAST({{value}} AS {{type}}) ELSE {{value}} END

-- export: unix_ms_of(time)
CAST(julianday({{time}}) * 86400000 - 210866759999999.5 AS INTEGER)

-- For an argument that is to be empty.
-- export: nothing

-- export: time_text(unix_ms)
strftime({{time_format}}, {{unix_ms}} / 1000.0, 'unixepoch')

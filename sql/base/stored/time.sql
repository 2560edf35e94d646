-- Times. The log has them in Unix milliseconds, and every other table as text in UTC.

-- export: time_format
'%Y-%m-%d %H:%M:%f'

-- export: now_text
strftime({{time_format}}, 'now')

-- Unix milliseconds; julianday() is julianday('now'). SQLite holds the clock still while a statement runs.
-- export: now
{{unix_ms_of $nothing}}

-- export: unix_ms_of(time)
CAST(julianday({{time}}) * 86400000 - 210866759999999.5 AS INTEGER)

-- export: time_text(unix_ms)
strftime({{time_format}}, {{unix_ms}} / 1000.0, 'unixepoch')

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

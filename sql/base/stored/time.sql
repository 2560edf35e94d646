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

-- A time that a client gives has one of the forms that ext/base/time.h lists. That file reads them
-- for functions, this one for tables, and tests/query/times.test holds the two to the same answers.

-- Inserting a time into behalf_new_time with its column's name refuses a bad one. Inserting it with no
-- name leaves it in behalf_last_time, beside its equal in our own form. NULL and a time in our own form
-- need neither.
-- export: time_schema
CREATE TABLE {{schema}}.behalf_last_time (given, own TEXT);

CREATE VIEW {{schema}}.behalf_new_time AS SELECT NULL AS name, NULL AS time WHERE 0;

CREATE TRIGGER {{schema}}.behalf_new_time_insert INSTEAD OF INSERT ON behalf_new_time
WHEN NEW.time IS NOT strftime({{time_format}}, NEW.time, '+0 days') OR NEW.time < '0001'
BEGIN
  DELETE FROM behalf_last_time WHERE NEW.name IS NULL;
  INSERT INTO behalf_last_time SELECT NEW.time, {{in_own_form NEW.time}}
  FROM {{time_parts NEW.time}}
  WHERE CASE WHEN NEW.name IS NULL THEN 1 WHEN {{is_time NEW.time}} THEN 0
    WHEN NEW.name = 'created_at' THEN {{refuse_time created_at}}
    ELSE {{refuse_time settled_at}} END;
END;

-- name: refuse_time(name)
RAISE(ABORT, 'behalf: {{name}} is not a time; give it as 2026-01-31 09:30:00, in UTC or with an offset')

-- export: check_time(name, value)
INSERT INTO behalf_new_time VALUES ('{{name}}', {{value}});

-- export: require_good_time
{{check_time created_at NEW.created_at}}

-- A time in text, cut into its `day`, its `clock` with two digits for the hour, and its `zone`. For
-- 2026-01-31T9:30 +0530 they are 2026-01-31, 09:30 and +0530. Each LIMIT has a part computed once.
-- Otherwise SQLite copies its expression to every use, and clears 2,000 registers at every call.
-- name: time_parts(value)
(SELECT day, iif(rest GLOB '?:*', '0', '') || substr(rest, 1, length(rest) - length(zone)) AS clock,
      ltrim(zone, {{time_space}}) AS zone
    FROM (SELECT *, ltrim(rest, '0123456789:.') AS zone FROM (
      SELECT substr(t, 1, 10) AS day, ltrim(substr(t, 11 + (t GLOB '??????????T[0-9]*')), {{time_space}}) AS rest
      FROM (SELECT upper(trim({{value}}, {{time_space}})) AS t) LIMIT 1) LIMIT 1) LIMIT 1)

-- name: time_space
char(32, 9, 10, 13)

-- SQLite alone would also read a time with no date, the 30th of February, and 2026 as a Julian day.
-- name: is_time(value)
{{value}} >= 1e8 AND {{value}} < 1e10 OR {{value}} >= 24e5 AND {{value}} < 26e5 OR day = 'NOW'
    OR day = date(day, '+0 days') AND day >= '0001' AND {{value}} NOT GLOB '*' || day || '[0-9]*'
      AND iif(clock = '', zone NOT GLOB '-*', clock GLOB '??:*' AND clock < '24' AND time(clock) NOTNULL)
      AND (zone IN ('', 'Z', 'UTC') OR (zone GLOB '[-+][0-9][0-9]' OR zone GLOB '[-+][0-9][0-9][0-5][0-9]'
        OR zone GLOB '[-+][0-9][0-9]:[0-5][0-9]') AND abs({{zone_minutes}}) <= 840)
      AND {{moment_of_parts}} NOTNULL

-- SQLite 3.37 reads the seconds as a float and rounds down, which makes 01.001 a millisecond less. A
-- fourth decimal of 2 keeps every version on the given one.
-- name: moment_of_parts
julianday(rtrim(day || ' ' || iif(clock GLOB '*.*', substr(clock || '00', 1, 12) || '2', clock)), -({{zone_minutes}}) || ' minutes')

-- Z and UTC count as 0.
-- name: zone_minutes
substr(zone, 1, 3) * 60 + (substr(zone, 1, 1) || ltrim(substr(zone, 4), ':'))

-- Digits past the millisecond are dropped. The factor is a little over 1000, because the nearest float
-- to Unix seconds with three decimals may lie just under them.
-- name: in_own_form(value)
strftime({{time_format}}, CASE WHEN {{value}} < 1e8 THEN {{value}}
    WHEN {{value}} < 1e10 THEN julianday(CAST({{value}} * 1000.0000000000002 AS INTEGER) / 1000.0, 'unixepoch')
    ELSE coalesce({{moment_of_parts}}, 'now') END)

-- A statement that must come just before one that has own_time of the same value.
-- export: convert_time(value)
INSERT INTO behalf_new_time VALUES (NULL, {{value}});

-- A time that has passed check_time, in our own form; now if it is NULL.
-- export: own_time(value)
coalesce((SELECT own FROM behalf_last_time WHERE given = {{value}}), {{value}}, {{now_text}})

-- export: is_own_time(value)
{{value}} IS coalesce(strftime({{time_format}}, {{value}}), '')

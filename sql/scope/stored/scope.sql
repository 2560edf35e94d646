-- How a trigger in plain SQL learns who is writing.
--
-- A trigger that named a function of ours would fail in every client without the extension. But
-- SQLite overloads functions by their number of arguments, and printf() with none is NULL. The
-- extension registers that one arity, to return the connection's scope as a line of text. So
-- printf() is NULL exactly where the extension is absent, and there behalf_acting is read instead.
--
-- The triggers of format 1 take all that follows the last field of that line for the turn, and may be
-- in an attached file. So the line that goes on to the tool call comes from strftime(), in the same way.

-- export: extension_scope
printf()

-- The scope as one line: each field after a tab and its initial. No field can hold a tab, and an
-- unknown one is empty. The session and the turn come last, because they are long and instr() reads
-- a byte at a time. ext/scope/stack.c builds the same line.
-- name: scope_line(value)
'{{tab}}a{{value}}{{tab}}c{{value}}{{tab}}o{{value}}{{tab}}i{{value}}{{tab}}s{{value}}{{tab}}t{{value}}'

-- The line of a row that has the fields as columns. A tool call, if there is one, follows a tab and a k.
-- export: line_of_fields
printf({{scope_line %s}} || iif(tool_call <> '', '{{tab}}k%s', ''), actor, cause, origin, intent, session, turn, tool_call)

-- For a test of the actor or the intent. It may lack the tool call.
-- export: current_scope_line
coalesce({{line_sources}})

-- A release that knows only printf() may still have the file open, and keeps its attribution.
-- export: whole_scope_line
coalesce(strftime(), {{line_sources}})

-- name: line_sources
{{extension_scope}}, (SELECT line FROM behalf_acting ORDER BY id DESC), {{scope_line $nothing}}

-- export: has_no_actor
{{current_scope_line}} GLOB '{{tab}}a{{tab}}*'

-- Where each field but the first starts: c, o, i, s, t and k. With no tool call, k is the end.
-- export: field_starts(line)
{{field_start c}}, {{field_start o}}, {{field_start i}}, {{field_start s}}, {{field_start t}}, instr({{line}} || '{{tab}}k', '{{tab}}k')

-- name: field_start(initial)
instr({{line}}, '{{tab}}{{initial}}')

-- The actor, cause, session, turn, origin and intent, from the line and its starts. `of` qualifies
-- those columns: it is `NEW.` in a trigger, and empty in a query.
-- export: scope_fields(of)
substr({{of}}line, 3, nullif({{of}}c - 3, 0)), {{scope_field c o}},
{{scope_field s t}}, {{scope_field t k}},
{{scope_field o i}}, {{scope_field i s}}

-- export: tool_call_field(of)
nullif(substr({{of}}line, {{of}}k + 2), '')

-- A length of NULL gives NULL.
-- name: scope_field(start, next)
substr({{of}}line, {{of}}{{start}} + 2, nullif({{of}}{{next}} - {{of}}{{start}} - 2, 0))

-- export: scope_schema
-- The scope of a client without the extension: it inserts a row, writes, and deletes the row. The
-- newest row counts. `open` can never find its parent, so where foreign keys are on, a forgotten
-- row fails the commit. A cause that is left out is the actor; NULL is unknown. `line` is filled in.
CREATE TABLE {{schema}}.behalf_acting (
  id INTEGER PRIMARY KEY,
  actor TEXT,
  cause TEXT DEFAULT '',
  session TEXT,
  turn TEXT,
  origin TEXT,
  intent TEXT,
  line TEXT,
  open BIGINT NOT NULL DEFAULT 1 REFERENCES behalf_nothing DEFERRABLE INITIALLY DEFERRED,
  tool_call TEXT
);

-- This update changes nothing. It fires behalf_acting_update, so that the checks are stored once.
CREATE TRIGGER {{schema}}.behalf_acting_insert AFTER INSERT ON behalf_acting BEGIN
  UPDATE behalf_acting SET actor = actor WHERE id = NEW.id;
END;

-- Checks the row, and fills in its `cause` and `line`. Even a registered actor's id is checked, because
-- a file of format 1 may have one that is not UTF-8. A row needs no actor if it has only an intent.
CREATE TRIGGER {{schema}}.behalf_acting_update AFTER UPDATE OF actor, cause, session, turn, origin, intent, tool_call ON behalf_acting BEGIN
  SELECT CASE WHEN {{is_unknown_actor NEW.actor}}
    AND (coalesce(NEW.actor, nullif(NEW.cause, ''), NEW.session, NEW.turn, NEW.origin, NEW.tool_call), NEW.intent) IS NOT (NULL, 'move')
    THEN RAISE(ABORT, 'behalf: behalf_acting.actor is not a registered actor; add it to behalf_actors')
  WHEN NEW.cause <> '' AND {{is_unknown_actor NEW.cause}}
    THEN RAISE(ABORT, 'behalf: behalf_acting.cause is not a registered actor; add it to behalf_actors') END;
  SELECT RAISE(ABORT, 'behalf: each id in behalf_acting {{id_rule}}')
  FROM (SELECT NEW.session AS x UNION VALUES (NEW.turn), (NEW.origin), (NEW.actor), (NEW.cause), (NEW.tool_call))
  WHERE x <> '' AND {{is_bad_id x}};
  SELECT RAISE(ABORT, 'behalf: behalf_acting.intent is unknown; give ''move'' or NULL') WHERE NEW.intent NOT IN ('move', '');
  UPDATE behalf_acting SET cause = actor WHERE cause = '';
  UPDATE behalf_acting SET line = {{line_of_fields}};
END;

-- One row: the scope that this connection's next write will carry.
CREATE VIEW {{schema}}.behalf_scope (actor, cause, session, turn, origin, intent, tool_call) AS
WITH split(line, c, o, i, s, t, k) AS (SELECT line, {{field_starts line}} FROM (SELECT {{whole_scope_line}} line))
SELECT {{scope_fields $nothing}}, {{tool_call_field $nothing}} FROM split;

-- The intent of the actorless scope in which the extension does its own bookkeeping. No user can
-- give it.
-- export: outside_upkeep
{{extension_scope}} IS NOT '{{tab}}a{{tab}}c{{tab}}o{{tab}}iupkeep{{tab}}s{{tab}}t'

-- A number that differs each time that a scope is opened; '' in stock SQLite. The extension overloads this
-- as it does printf(). It is negative only for the two values of Purpose in ext/scope/stack.h.
-- export: scope_opening
char()

-- export: is_proposing
{{scope_opening}} = -1

-- export: goes_before_a_person
({{scope_opening}} < 0)

-- The changes of an approved proposal have this intent, then a space and the approver's id. So the log needs
-- no column for that id, and a seal covers it with the intent. Every other intent is shorter than this one.
-- export: approval_intent
move approved by

-- export: approver(intent)
nullif(substr({{intent}}, 18), '')

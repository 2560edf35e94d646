-- How a trigger in plain SQL learns who is writing.
--
-- A trigger that named a function of ours would fail in every client without the extension. But
-- SQLite overloads functions by their number of arguments, and printf() with none is NULL. The
-- extension registers that one arity, to return the connection's scope as a line of text. So
-- printf() is NULL exactly where the extension is absent, and there behalf_acting is read instead.

-- name: extension_scope
printf()

-- name: has_extension
SELECT {{extension_scope}} IS NOT NULL

-- The scope as one line. No field can hold a tab, and an unknown one is empty.
-- ext/scope/stack.c builds the same line.
-- name: current_scope_line
coalesce({{extension_scope}}, (SELECT line FROM behalf_acting ORDER BY id DESC),
  '{{tab}}actor={{tab}}cause={{tab}}session={{tab}}turn={{tab}}origin={{tab}}intent={{tab}}.')

-- name: has_no_actor
coalesce({{extension_scope}} GLOB '{{tab}}actor={{tab}}*', NOT EXISTS (SELECT 1 FROM behalf_acting))

-- `skip` is the length of the field's label, with its tab and its equals sign.
-- name: scope_field(line, field, skip, next)
nullif(substr(substr({{line}}, 1, instr({{line}}, '{{tab}}{{next}}') - 1),
  instr({{line}}, '{{tab}}{{field}}') + {{skip}}), '')

-- name: scope_fields(line)
{{scope_field $line actor 7 cause}},
    {{scope_field $line cause 7 session}},
    {{scope_field $line session 9 turn}},
    {{scope_field $line turn 6 origin}},
    {{scope_field $line origin 8 intent}},
    {{scope_field $line intent 8 .}}

-- name: scope_schema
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
  open BIGINT NOT NULL DEFAULT 1 REFERENCES behalf_nothing DEFERRABLE INITIALLY DEFERRED
);

CREATE TRIGGER {{schema}}.behalf_acting_insert AFTER INSERT ON behalf_acting
{{check_acting}}
CREATE TRIGGER {{schema}}.behalf_acting_update AFTER UPDATE OF actor, cause, session, turn, origin,
  intent ON behalf_acting
{{check_acting}}

-- One row: the scope that this connection's next write will carry.
CREATE VIEW {{schema}}.behalf_scope (actor, cause, session, turn, origin, intent) AS
SELECT {{scope_fields line}}
FROM (SELECT {{current_scope_line}} AS line);

-- name: check_acting
BEGIN
  SELECT RAISE(ABORT, 'behalf: behalf_acting.actor is not a registered actor; add it to behalf_actors')
  WHERE {{is_unknown_actor NEW.actor}};
  SELECT RAISE(ABORT, 'behalf: behalf_acting.cause is not a registered actor; add it to behalf_actors')
  WHERE NEW.cause <> '' AND {{is_unknown_actor NEW.cause}};
  SELECT RAISE(ABORT, 'behalf: behalf_acting''s session, turn and origin each {{id_rule}}')
  FROM (SELECT NEW.session AS label UNION ALL SELECT NEW.turn UNION ALL SELECT NEW.origin)
  WHERE label <> '' AND {{is_bad_id label}};
  SELECT RAISE(ABORT, 'behalf: behalf_acting.intent is unknown; give ''move'' or NULL')
  WHERE NEW.intent NOT IN ('move', '');
  UPDATE behalf_acting SET cause = actor WHERE id = NEW.id AND cause = '';
  UPDATE behalf_acting SET line = printf(
    '{{tab}}actor=%s{{tab}}cause=%s{{tab}}session=%s{{tab}}turn=%s{{tab}}origin=%s{{tab}}intent=%s{{tab}}.',
    actor, cause, session, turn, origin, intent)
  WHERE id = NEW.id;
END;

-- The intent of the actorless scope in which the extension does its own bookkeeping. No user can
-- give it.
-- name: outside_upkeep
(SELECT intent FROM behalf_scope) IS NOT 'upkeep'

-- name: create_transaction_watch
CREATE VIRTUAL TABLE IF NOT EXISTS temp.behalf_transaction USING behalf_watch

-- Writes nothing, but makes SQLite tell the table how the transaction ends. A table in temp takes
-- no lock for that, where an eponymous one would take the file's write lock.
-- name: watch_transaction
INSERT INTO temp.behalf_transaction SELECT 1 WHERE 0

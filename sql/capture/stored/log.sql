-- The log: one append-only table for all changes, with values stored as values. docs/format.md
-- describes it for readers of the file; ext/capture/log.h has the same numbers for C.
--
-- An entry has 16 slots, and `mask` has a bit for each cell that changed. A wider row continues in
-- further entries, its parts. A change is an entry of part 0, its head, and the parts that follow
-- it. Only new values are stored: a cell's old value is the one in its previous entry.

-- The kinds of entry, in `op`. An entry above zero holds the whole row. After one below zero, no row
-- is under the key.
-- export: UPDATE
0

-- export: INSERT
1

-- export: BASELINE
2

-- An update that holds the unchanged cells too, as a change of key from `old_key` does.
-- export: REWRITE
3

-- export: DELETE
-1

-- The row left this key for another. It is no change of its own; the REWRITE before it is.
-- name: VACATE
-2

-- A bit of the mask, above those of the slots: the update is a REPLACE that holds only its changed cells.
-- name: BY_REPLACE
131072

-- name: slots
v1, v2, v3, v4, v5, v6, v7, v8, v9, v10, v11, v12, v13, v14, v15, v16

-- Whether an entry is the head of a change, whose seq is the change's. The + keeps SQLite from
-- building an index on `part` over the whole log.
-- export: is_change(entry)
+{{entry}}.part = 0 AND {{entry}}.op <> {{VACATE}}

-- The newest entry before `entry_seq` that is a head, or a VACATE.
-- name: head_before(entry_seq)
(SELECT seq FROM {{by_range behalf_log}} WHERE likelihood(seq < {{entry_seq}}, 1.0) AND +part = 0 ORDER BY seq DESC)

-- export: log_schema
CREATE TABLE {{schema}}.behalf_log (
  seq INTEGER PRIMARY KEY,
  unix_ms BIGINT DEFAULT ({{now}}),
  table_id BIGINT,
  row_key {{any_type}},
  op BIGINT,
  part BIGINT DEFAULT 0,
  mask BIGINT DEFAULT -1,
  old_key {{any_type}},
  {{slots}}
);

CREATE INDEX {{schema}}.behalf_log_row ON behalf_log (table_id, row_key);

-- Attribution is stored once for each run of entries: from `first_seq` until the next row here.
-- The newest row also has the scope as its `line`, which is quicker to compare than its fields.
CREATE TABLE {{schema}}.behalf_log_scopes (
  first_seq INTEGER PRIMARY KEY,
  actor TEXT,
  cause TEXT,
  session TEXT,
  turn TEXT,
  origin TEXT,
  intent TEXT,
  line TEXT,
  tool_call TEXT
);

CREATE INDEX {{schema}}.behalf_log_scopes_turn ON behalf_log_scopes (session, turn)
WHERE session IS NOT NULL OR turn IS NOT NULL;

-- With the turn, so that a call's runs that name none are found however often a model reuses its id.
CREATE INDEX {{schema}}.behalf_log_scopes_call ON behalf_log_scopes (tool_call, turn) WHERE tool_call NOTNULL;

-- Every entry passes this trigger, which is the one place where it gets its scope. A seq that SQLite
-- has yet to choose reads -1, so any other was given by someone who is editing history.
--
-- It also drops an entry that says nothing. A trigger could leave it out with INSERT ... SELECT ...
-- WHERE, but into a table with a trigger, that form builds a temporary table for every row.
CREATE TRIGGER {{schema}}.behalf_log_append BEFORE INSERT ON behalf_log
WHEN NEW.seq <> -1 OR {{says_nothing}}
OR {{whole_scope_line}} IS NOT (SELECT line FROM behalf_log_scopes ORDER BY first_seq DESC) BEGIN
  INSERT INTO behalf_new_scope (line) VALUES (CASE WHEN NEW.seq <> -1 THEN {{refusal_of_edit behalf_log}}
  WHEN {{says_nothing}} THEN RAISE(IGNORE) ELSE {{whole_scope_line}} END);
END;

CREATE TRIGGER {{schema}}.behalf_log_no_update BEFORE UPDATE ON behalf_log
WHEN NOT {{is_amendment}}{{#has erasures}} AND {{outside_erasure}}{{/}}
{{refuse_edit behalf_log}}
{{no_delete behalf_log}}

-- A procedure of its own, because a trigger's registers are set up even when its WHEN is false. It
-- calls itself with the places where the line's fields start: a trigger has no variables but its row,
-- and each of those is needed three times.
CREATE VIEW {{schema}}.behalf_new_scope (line, c, o, i, s, t, k) AS SELECT 0, 0, 0, 0, 0, 0, 0 WHERE 0;

CREATE TRIGGER {{schema}}.behalf_new_scope_insert INSTEAD OF INSERT ON behalf_new_scope WHEN NEW.c ISNULL BEGIN
  UPDATE behalf_log_scopes SET line = NULL WHERE first_seq = (SELECT max(first_seq) FROM behalf_log_scopes);
  INSERT INTO behalf_new_scope VALUES (NEW.line, {{field_starts NEW.line}});
END;

CREATE TRIGGER {{schema}}.behalf_new_scope_split INSTEAD OF INSERT ON behalf_new_scope WHEN NEW.c BEGIN
  REPLACE INTO behalf_log_scopes VALUES ({{newest_seq}} + 1, {{scope_fields NEW.}}, NEW.line, {{tool_call_field NEW.}});
END;

-- AFTER, because SQLite copies each value for a BEFORE trigger.
CREATE TRIGGER {{schema}}.behalf_log_scopes_no_insert AFTER INSERT ON behalf_log_scopes
WHEN NEW.first_seq >= 0 AND NEW.first_seq <> {{newest_seq}} + 1
{{refuse_edit behalf_log_scopes}}
CREATE TRIGGER {{schema}}.behalf_log_scopes_no_update
BEFORE UPDATE OF first_seq, actor, cause, session, turn, origin, intent, tool_call, rowid, oid, _rowid_ ON behalf_log_scopes
{{refuse_edit behalf_log_scopes}}
CREATE TRIGGER {{schema}}.behalf_log_scopes_no_delete BEFORE DELETE ON behalf_log_scopes
{{refuse_edit behalf_log_scopes}}

-- Rows that are before every entry, and so stand for none. With them ANALYZE never finds the table
-- so small that SQLite would read all of it for each change, which no wording of a join can prevent.
-- export: add_blank_scopes
INSERT OR IGNORE INTO {{schema}}.behalf_log_scopes (first_seq) VALUES (-1), (-2), (-3), (-4), (-5), (-6);

-- name: says_nothing
(NEW.op | NEW.mask ISNULL OR NEW.part AND NEW.op | NEW.mask = 0)

-- export: end_of_run(run)
ifnull((SELECT first_seq - 1 FROM {{db}}behalf_log_scopes
WHERE first_seq > {{run}}.first_seq ORDER BY first_seq), 9e18)

-- Whether the new entry is an update of a row's key, or of a cell that is not among the chosen ones.
-- export: changes_other_cells
NEW.op IN ({{UPDATE}}, {{REWRITE}}) AND (NEW.old_key NOTNULL
    OR NEW.mask & {{BY_REPLACE}} - 1 & ~CASE{{#chosen_parts}} WHEN NEW.part = {{part}} THEN {{chosen_cells}}{{/}}{{^chosen_parts}} WHEN 0 THEN 0{{/}} ELSE 0 END)

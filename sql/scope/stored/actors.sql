-- Actors: who can make a change, and for whom one can be made.

-- export: actors_schema
CREATE TABLE {{schema}}.behalf_actors (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  name TEXT
) WITHOUT ROWID;

CREATE TRIGGER {{schema}}.behalf_actors_insert BEFORE INSERT ON behalf_actors BEGIN
  SELECT iif(x IS NEW.id, {{refuse_bad_id}},
    RAISE(ABORT, 'behalf: an actor''s kind, such as human or agent, {{id_rule}}'))
  FROM (SELECT NEW.id AS x UNION ALL SELECT NEW.kind) WHERE {{is_bad_id x}};
  SELECT {{refuse_other_kind}} FROM behalf_actors WHERE id = NEW.id AND kind <> NEW.kind;
  SELECT RAISE(ABORT, 'behalf: there is a system actor already; change its id with behalf_init''s option "system"')
  FROM behalf_actors WHERE NEW.kind = 'system' AND kind = 'system' AND id <> NEW.id;
END;

CREATE TRIGGER {{schema}}.behalf_actors_update BEFORE UPDATE OF id, kind ON behalf_actors BEGIN
  SELECT CASE WHEN NEW.kind IS NOT OLD.kind THEN {{refuse_other_kind}}
  WHEN NEW.id IS OLD.id THEN NULL
  WHEN NEW.id IN (SELECT id FROM behalf_actors) THEN RAISE(ABORT, 'behalf: that id belongs to another actor; choose a new one')
  WHEN {{actor_is_named}} THEN {{refuse_new_id}} END;
END;

-- The insert always conflicts, and so adds nothing. It fires behalf_actors_insert, which checks the new id.
CREATE TRIGGER {{schema}}.behalf_actors_rename AFTER UPDATE OF id ON behalf_actors BEGIN
  INSERT INTO behalf_actors VALUES (NEW.id, NEW.kind, NULL) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER {{schema}}.behalf_actors_delete BEFORE DELETE ON behalf_actors BEGIN
  SELECT CASE WHEN OLD.kind = 'system' THEN RAISE(ABORT, 'behalf: the system actor cannot be deleted; rename it instead')
  WHEN {{actor_is_named}} THEN {{refuse_actor_delete}} END;
END;

-- name: refuse_bad_id
RAISE(ABORT, 'behalf: an actor''s id {{id_rule}}')

-- name: refuse_other_kind
RAISE(ABORT, 'behalf: this actor is registered with another kind, which cannot change; use another id')

-- name: actor_is_named
EXISTS (SELECT 1 FROM (SELECT actor, cause FROM behalf_log_scopes UNION ALL SELECT actor, cause FROM behalf_scope
    UNION ALL SELECT actor, cause FROM behalf_acting UNION ALL SELECT actor, cause FROM behalf_events)
    WHERE OLD.id IN (actor, cause))

-- For a later part whose tables name actors. These run after the triggers above, whichever is older.
-- export: keep_named_actors(word, condition)
CREATE TRIGGER {{schema}}.behalf_actors_{{word}}_update AFTER UPDATE OF id ON behalf_actors
WHEN NEW.id <> OLD.id AND {{condition}}
BEGIN
  SELECT {{refuse_new_id}};
END;
CREATE TRIGGER {{schema}}.behalf_actors_{{word}}_delete AFTER DELETE ON behalf_actors WHEN {{condition}}
BEGIN
  SELECT {{refuse_actor_delete}};
END;

-- name: refuse_new_id
RAISE(ABORT, 'behalf: history or a session names this actor, so its id cannot change; change its name')

-- name: refuse_actor_delete
RAISE(ABORT, 'behalf: history or a session names this actor, so it cannot be deleted; clear its name instead')

-- export: is_unknown_actor(value)
NOT EXISTS (SELECT 1 FROM behalf_actors WHERE id = {{value}})

-- What to call an actor: its name, or else its id.
-- export: display_name(actor_id)
{{display_name_as $actor_id name}}

-- The same, where `shown` is an expression of the `name`.
-- export: display_name_as(actor_id, shown)
ifnull((SELECT {{shown}} FROM {{db}}behalf_actors WHERE id = {{actor_id}}), {{actor_id}})

-- "Alice", or "System for Alice".
-- export: who(actor_id, cause_id)
{{typed}} {{display_name $actor_id}}
|| iif({{cause_id}} <> {{actor_id}}, ' for ' || {{display_name $cause_id}}, '') {{as_text}}

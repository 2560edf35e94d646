-- The check of the ids and labels that a conversation's writer gives.

-- Inserting a label into this view refuses a bad one. NULL is a label that was left out.
-- export: labels_schema
CREATE VIEW {{schema}}.behalf_new_label AS SELECT NULL AS kind, NULL AS label WHERE 0;

CREATE TRIGGER {{schema}}.behalf_new_label_insert INSTEAD OF INSERT ON behalf_new_label
WHEN NEW.label IS NOT NULL AND {{is_bad_id NEW.label}}
BEGIN
  SELECT CASE NEW.kind
    WHEN 'session' THEN RAISE(ABORT, 'behalf: a session''s id {{id_rule}}')
    WHEN 'turn' THEN RAISE(ABORT, 'behalf: a turn''s id and its submit key each {{id_rule}}')
    WHEN 'request' THEN RAISE(ABORT, 'behalf: a request''s id {{id_rule}}')
    WHEN 'message' THEN RAISE(ABORT, 'behalf: a message''s id {{id_rule}}')
    ELSE RAISE(ABORT, 'behalf: a message''s sender, sender_kind, status and tool_call_id each {{id_rule}}') END;
END;

-- name: check_label(kind, label)
INSERT INTO behalf_new_label VALUES ('{{kind}}', {{label}});

-- name: check_id(kind)
{{check_label $kind coalesce(NEW.id,'')}}

-- The last term of a list after IN. For a list of three or more constants SQLite builds a temporary
-- index each time that the trigger runs, which costs as much as a hundred comparisons. It compares
-- instead if a term is a subquery.
-- name: lastly(word)
(SELECT '{{word}}')

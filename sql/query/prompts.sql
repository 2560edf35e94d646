-- A turn's prompts in a table of the app's own. ext/query/prompts.c gives the fields. Each section
-- such as turn_column is there if the table has that column, whose name history has as `logged_name`.

-- name: message_tables
{{#has rules}}
SELECT id, live_name, options FROM {{placed_rules}}
WHERE kind = 'define_messages' AND EXISTS (SELECT 1 FROM {{objects_called live_name}} AND type = 'table' AND rootpage > 0)
ORDER BY id
{{/}}

-- name: column_in_role
SELECT name FROM {{schema}}.behalf_rule_columns WHERE likelihood(rule = ?1, 0.0) AND role = ?2

-- name: present_treatment
SELECT treatment FROM {{schema}}.behalf_columns WHERE table_id = ?1 AND name = ?2 AND until IS NULL

-- ?1 is the turn, ?2 its session and ?3 the change. ?4 says whether to read all of the table's history.
--
-- If the change named no session and several have a turn of that id, any choice would be a guess. Some
-- APIs have a tool's result sent as the user's, but that is no prompt.
-- name: find_prompts
WITH {{#from_history}}{{messages_in_history}}{{/}}{{^from_history}}{{messages_in_table}}{{/}},
fitting AS MATERIALIZED (
  SELECT *, CASE WHEN typeof(content) = 'text' AND json_valid(content) AND json_type(content) IN ('object', 'array')
    THEN 'json' END AS format
  FROM message WHERE (?2 IS NULL{{#session_column}} OR CAST(session AS TEXT) = ?2 COLLATE BINARY{{/}}{{^session_column}} OR 1{{/}})
  {{#role_column}}AND CAST(role AS TEXT) COLLATE NOCASE IN ({{user_roles}}){{/}}
), worded AS MATERIALIZED (
  SELECT *, iif(typeof(content) = 'blob', NULL, {{prompt_text}}) AS words FROM fitting AS m
)
SELECT row_key, was_there, iif(absence IS NULL, substr(coalesce(words, iif(format IS NULL, NULL, content)), 1, 1000), NULL),
  coalesce(absence, 'no text'), {{#from_history}}iif(was_there, NULL, 'recorded after the change'){{/}}{{^from_history}}'as it is now'{{/}}, ?4
FROM worded WHERE (?2 IS NOT NULL OR (SELECT count(DISTINCT quote(CAST(session AS TEXT))) FROM message) = 1)
  AND CASE WHEN words IS NULL AND format = 'json' THEN NOT EXISTS (
    SELECT 1 FROM json_tree(content) WHERE key = 'type' AND atom = 'tool_result') ELSE 1 END
ORDER BY was_there DESC, place

-- name: messages_in_table
message(row_key, place, was_there, session, role, content, absence) AS (
  {{live_messages $live_message}})

-- name: live_message
{{key live}}, {{#rowid}}live.{{rowid}}{{/}}{{^rowid}}{{key live}}{{/}}, 1,
  {{#session_column}}live.{{name}}{{/}}{{^session_column}}NULL{{/}}, {{#role_column}}live.{{name}}{{/}}{{^role_column}}NULL{{/}},
  {{#content_hidden}}NULL, 'masked'{{/}}{{^content_hidden}}{{#content_column}}live.{{name}}{{/}}, NULL{{/}}

-- The turn's rows, with a search of its own for each use of the index.
-- name: live_messages(what)
{{live_messages_of_turn $what}}{{#session_column}} AND ?2 IS NULL
  UNION ALL {{live_messages_of_turn $what}} AND {{holds_id ?2}}{{/}}

-- name: live_messages_of_turn(what)
SELECT {{what}} FROM {{schema}}.{{live_table}} WHERE {{#turn_column}}{{holds_id ?1}}{{/}}

-- A scope's ids are text, and the app's may be integers.
-- name: holds_id(id)
likelihood(live.{{name}} IN ({{id}}, CAST({{id}} AS INTEGER)), 0.0) AND CAST(live.{{name}} AS TEXT) = {{id}} COLLATE BINARY

-- A `link` is a change that put a row into the turn. The row is read at the change ?3, or at the link if
-- that came later, and must still be the same row and in the turn.
-- name: messages_in_history
link(row_key, seq) AS MATERIALIZED (
  {{#turn_column}}{{links_by_column}}{{/}}{{^turn_column}}{{links_by_scope}}{{/}}
), moment(row_key, linked, point) AS MATERIALIZED (
  SELECT row_key, min(seq), point FROM (SELECT row_key, seq, max(seq, ?3) AS point FROM link) AS moment
  WHERE NOT {{row_ended_between $table_id moment.row_key moment.seq moment.point}}
  {{#turn_column}}AND CAST({{cell_at_moment}} AS TEXT) = ?1{{/}}
  GROUP BY row_key
), message(row_key, place, was_there, session, role, content, absence) AS MATERIALIZED (
  SELECT row_key, linked, point = ?3,
    {{#session_column}}{{cell_at_moment}}{{/}}{{^session_column}}NULL{{/}},
    {{#role_column}}{{cell_at_moment}}{{/}}{{^role_column}}NULL{{/}},
    {{#content_column}}{{cell_at_moment}},
    {{absence_of_content}}{{/}}
  FROM moment)

-- With the turn in the key, a deleted row is as easy to find as a live one.
-- name: links_by_column
{{#turn_is_key}}
{{setting_turn}} AND e.row_key IN (?1, CAST(?1 AS INTEGER))
{{/}}
{{^turn_is_key}}
{{setting_turn}} AND NOT ?4 AND e.row_key IN ({{live_messages $key_of_message}})
  UNION ALL {{setting_turn}} AND ?4
{{/}}

-- name: key_of_message
{{key live}}

-- name: setting_turn
SELECT e.row_key, {{change_of e.seq}} FROM {{cells_set_in $table_id $logged_name}} AND CAST({{new_cell}} AS TEXT) = ?1

-- With no column for the turn, a message belongs to the turn in whose scope it was inserted.
-- name: links_by_scope
SELECT e.row_key, e.seq FROM {{schema}}.behalf_log_scopes AS s INDEXED BY behalf_log_scopes_turn
  CROSS JOIN {{by_range behalf_log}} AS e NOT INDEXED
  WHERE s.session IS ?2 AND s.turn = ?1 AND likelihood(e.seq BETWEEN s.first_seq AND {{end_of_run s}}, 1.0)
    AND +e.table_id = {{table_id}} AND +e.op = {{INSERT}} AND {{is_change e}}

-- name: cell_at_moment
{{cell_at $table_id moment $logged_name $new_cell}}

-- As in why_change, a column that was ever hidden shows only values from after that.
-- name: absence_of_content
CASE WHEN {{#content_hidden}}1 OR {{/}}{{was_hidden_since $table_id $logged_name $content_logged}} THEN 'masked'
  WHEN {{cell_at $table_id moment $logged_name $is_lost_cell}} THEN 'erased or pruned' END

-- An excluded column has no cell.
-- name: content_logged
ifnull({{cell_at $table_id moment $logged_name e.seq}}, moment.point)

-- Totals by day, for BI tools. Each view groups in a subquery, where `day` is the Unix time of a
-- midnight in UTC, and then gives every result a declared type.

-- export: reports_schema
-- A baseline is a row that was there before, and so nobody's work.
CREATE VIEW {{schema}}.behalf_activity AS
SELECT {{day_columns}}, {{id_and_name cause}}, {{id_and_name actor}},
  (SELECT kind FROM behalf_actors WHERE id = actor) AS actor_kind, table_name,
  {{total_column changes}},
  {{total_column inserts}},
  {{total_column updates}},
  {{total_column deletes}}
FROM (SELECT {{day_of_change}}, cause, actor, table_name, count(*) AS changes,
    sum(op = 'insert') AS inserts, sum(op = 'update') AS updates, sum(op = 'delete') AS deletes
  FROM behalf_changes WHERE op <> 'baseline' AND {{from_tables}} GROUP BY 1, 2, 3, {{by_table}});

-- A sum of unknowns stays NULL. `priced` says how many of the responses `cost` covers.
CREATE VIEW {{schema}}.behalf_usage_by_cause AS
SELECT {{day_columns}}, {{id_and_name cause}}, {{id_and_name agent}}, model,
  {{total_column responses}},
  {{total_column input_tokens}},
  {{total_column output_tokens}},
  {{total_column cache_read_tokens}},
  {{total_column cache_write_tokens}},
  {{typed}} cost {{as_real}} AS cost,
  {{total_column priced}},
  {{typed}} estimated_cost {{as_real}} AS estimated_cost
FROM (SELECT {{day_of u}}, u.cause, {{of_session agent}}, model, count(*) AS responses,
    {{sum_of input_tokens}}, {{sum_of output_tokens}},
    {{sum_of cache_read_tokens}}, {{sum_of cache_write_tokens}},
    {{sum_of cost}}, count(cost) AS priced, {{sum_of estimated_cost}}
  FROM behalf_usage AS u {{join_session u}} GROUP BY 1, 2, 3, 4);

CREATE VIEW {{schema}}.behalf_retry_rates AS
SELECT {{day_columns}}, {{id_and_name cause}}, {{id_and_name agent}},
  {{total_column turns}},
  {{total_column retries}},
  {{total_column edits}},
  {{total_column completed}},
  {{total_column failed}},
  {{total_column canceled}},
  {{total_column interrupted}},
  {{typed}} 1.0 * retries / turns {{as_real}} AS retry_rate
FROM (SELECT {{day_of t}}, {{of_session cause}}, {{of_session agent}}, count(*) AS turns,
    sum(t.relation IS 'retry') AS retries, sum(t.relation IS 'edit') AS edits,
    {{count_outcome completed}}, {{count_outcome failed}},
    {{count_outcome canceled}}, {{count_outcome interrupted}}
  FROM behalf_turns AS t {{join_session t}} GROUP BY 1, 2, 3);

CREATE VIEW {{schema}}.behalf_status_flow AS
SELECT {{day_columns}}, {{id_and_name cause}}, {{id_and_name actor}}, table_name, from_status, to_status,
  {{total_column transitions}}
FROM (SELECT {{day_of_change}}, cause, actor, table_name, from_status, to_status, count(*) AS transitions
  FROM behalf_transitions WHERE {{from_tables}} GROUP BY 1, 2, 3, {{by_table}}, 5, 6);

-- Always true. It lets a plan start from behalf_tables, as capture/stored/views.sql explains. A
-- query's own condition on the table gets under the GROUP BY too late for that.
-- name: from_tables
table_name >= ''

-- SQLite applies that condition before grouping only if the groups are BINARY.
-- name: by_table
table_name COLLATE BINARY

-- name: day_of_change
created_unix / 86400 * 86400 AS day

-- name: day_of(row)
0 + strftime('%s', {{row}}.created_at, 'start of day') AS day

-- name: day_columns
{{typed}} strftime({{time_format}}, day, 'unixepoch') {{as_timestamp}} AS day,
  {{typed}} day {{as_bigint}} AS day_unix

-- name: total_column(number)
{{typed}} {{number}} {{as_bigint}} AS {{number}}

-- An actor's id, and what to call it.
-- name: id_and_name(role)
{{role}},
  {{typed}} {{display_name $role}} {{as_text}} AS {{role}}_name

-- name: sum_of(amount)
sum({{amount}}) AS {{amount}}

-- name: count_outcome(how)
sum(outcome IS '{{how}}') AS {{how}}

-- Turns and usage outlive their session.
-- name: join_session(row)
LEFT JOIN behalf_sessions AS s ON s.id = {{row}}.session
  LEFT JOIN behalf_deleted_sessions AS d ON d.id = {{row}}.session

-- name: of_session(role)
{{typed}} coalesce(s.{{role}}, d.{{role}}) {{as_text}} AS {{role}}

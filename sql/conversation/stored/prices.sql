-- Prices by model and date, and what each response would cost at them.

-- export: prices_schema
-- The `_mtok` prices are for a million tokens. `source` is NULL in a row that the user wrote.
CREATE TABLE {{schema}}.behalf_prices (
  model TEXT NOT NULL,
  since TEXT NOT NULL DEFAULT '0001-01-01' CONSTRAINT "since must be a date, as YYYY-MM-DD" CHECK (since IS date(since, '+0 days')),
  time_of_day TEXT NOT NULL DEFAULT '00:00:00' CONSTRAINT "time_of_day must be HH:MM:SS" CHECK (time_of_day IS time(time_of_day)),
  min_tokens BIGINT NOT NULL DEFAULT 0 {{is_amount min_tokens}},
  input_mtok REAL NOT NULL {{is_amount input_mtok}},
  output_mtok REAL NOT NULL {{is_amount output_mtok}},
  cache_read_mtok REAL {{is_amount cache_read_mtok}},
  cache_write_mtok REAL {{is_amount cache_write_mtok}},
  cache_write_1h_mtok REAL {{is_amount cache_write_1h_mtok}},
  per_request REAL NOT NULL DEFAULT 0 {{is_amount per_request}},
  source TEXT,
  PRIMARY KEY (model, since, time_of_day, min_tokens)
) WITHOUT ROWID;

-- Text sorts above every number, so the upper bound refuses it.
-- name: is_amount(field)
CONSTRAINT "{{field}} must be a number, not below zero" CHECK ({{field}} BETWEEN 0 AND 1e308)

-- This is the only object whose text depends on whether the file has prices. So a script that has none
-- can make behalf_usage anew, as an upgrade must, and still leave a file's estimates working.
--
-- A tier is chosen by all of one request's input, cached or not, and then applies to all its tokens.
-- name: estimates_view
CREATE VIEW {{schema}}.behalf_estimates AS
{{^has prices}}
SELECT a_text AS request, a_real AS amount FROM behalf_nothing WHERE 0;
{{/}}
{{#has prices}}
SELECT id AS request, (
  SELECT per_request + ({{used input}} * input_mtok + {{used output}} * output_mtok
    + {{used cache_read}} * coalesce(cache_read_mtok, input_mtok)
    + ({{used cache_write}} - {{used cache_write_1h}}) * coalesce(cache_write_mtok, input_mtok)
    + {{used cache_write_1h}} * coalesce(cache_write_1h_mtok, cache_write_mtok, input_mtok)) / 1e6
  FROM behalf_prices AS p
  WHERE likelihood(p.model = u.model, 0.0) AND since <= substr(created_at, 1, 10) AND time_of_day <= substr(created_at, 12)
    AND min_tokens <= {{used input}} + {{used cache_read}} + {{used cache_write}}
  ORDER BY since DESC, time_of_day DESC, min_tokens DESC LIMIT 1) AS amount
FROM (SELECT id, created_at, {{usage_of_response}}, {{once cache_write_1h_tokens $as_bigint}} FROM behalf_requests AS r) AS u
WHERE coalesce(input_tokens, output_tokens, cache_read_tokens, cache_write_tokens) NOTNULL;
{{/}}

-- name: used(kind)
coalesce({{kind}}_tokens, 0)

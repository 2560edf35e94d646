-- What `make demo DB=file` runs on its copy: track every table with no other part than
-- history, and say what came of it.

.once /dev/null
SELECT behalf_init('{"parts":"history"}');

WITH
  result (summary) AS MATERIALIZED (SELECT behalf_track('*')),
  tracked (name) AS (SELECT value FROM result, json_each(summary, '$.tracked')),
  skipped (name) AS (
    SELECT printf('%s (%s)', json_extract(value, '$.table'), json_extract(value, '$.reason'))
    FROM result, json_each(summary, '$.skipped')),
  secrets (name) AS (SELECT value FROM result, json_each(summary, '$.secrets'))
SELECT printf(
'Tracked, with a baseline of %,d rows:
  %s

Skipped:
  %s

Looks secret (history keeps old values; see the options mask and exclude of behalf_track):
  %s

Try this:
  SELECT behalf_actor(''me'', ''human'', ''Me''), behalf_as(''me'');
  -- now any INSERT, UPDATE or DELETE, and then:
  SELECT seq, table_name, row_key, op, who FROM behalf_changes ORDER BY seq DESC LIMIT 5;
  SELECT row_key, column_name, value, who FROM behalf_blame(%Q) LIMIT 20;
  SELECT * FROM behalf_check;
  .quit
',
  json_extract(summary, '$.rows'),
  (SELECT coalesce(group_concat(name, char(10) || '  '), 'nothing') FROM tracked),
  (SELECT coalesce(group_concat(name, char(10) || '  '), 'nothing') FROM skipped),
  (SELECT coalesce(group_concat(name, char(10) || '  '), 'nothing') FROM secrets),
  (SELECT coalesce(min(name), 'your_table') FROM tracked))
FROM result;

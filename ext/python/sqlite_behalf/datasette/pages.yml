# The pages at /<database>/-/behalf/<name>. Each is a form of `fields` (a name and a hint), and a
# table for each of its `sections`.
#
# - The SQL has a parameter for each of `fields` and `from_links`, which is '' if not given, and
#   :filter, a JSON object of those that were given.
# - A section is left out if it names a table or a view that the file lacks.
# - Columns become links by their names; see _links.py. One that starts with _ is not shown, and
#   only informs the row's other cells.
# - A `summarised` section is a diff. Its totals and conflicts come before it, from the same rows.
# - `related` pages are linked with the same parameters.
# - Format 1 has no column tool_call or estimated_cost in its views. A NATURAL LEFT JOIN gives it one.

latest_changes:
  title: Latest changes
  sections:
    - sql: |-
        SELECT seq, created_at, who, op, table_name, row_key, session, turn, tool_call
        FROM behalf_changes NATURAL LEFT JOIN (SELECT NULL AS tool_call) ORDER BY seq DESC

diff:
  title: Diff
  description: What the matching changes left different. A blank field matches every change.
  fields:
    since: 2h, yesterday, a time or a seq
    until: now
    actor: who wrote
    cause: for whom
    session:
    turn:
    tool_call:
    origin:
    tables: a, b
    skip: tables to leave out
    columns: a, b
    key: one row of one table
  sections:
    - title: Values
      summarised: true
      sql: |-
        SELECT table_name, row_key, op, column_name, old_value, new_value, who, last_seq,
          overwritten AS _overwritten
        FROM behalf_diff(:filter)

row:
  title: Row history
  description: Each cell that was written, newest first.
  fields: {table: , key: '7, or ["a",1] for several columns'}
  from_links: [seq]
  related: {why: Why the row is as it is}
  sections:
    - sql: |-
        WITH subject(name, key) AS (
          SELECT table_name, row_key FROM behalf_changes WHERE seq = :seq
          UNION ALL SELECT :table, :key WHERE :seq = '')
        SELECT h.seq, h.created_at, h.who, h.op, h.column_name, h.old_value, h.new_value, h.session,
          h.turn, h.tool_call, s.name AS _table_name, h.row_key AS _row_key, h.masked AS _masked,
          h.erased AS _erased
        FROM subject AS s CROSS JOIN behalf_history(s.name, s.key) AS h ORDER BY h.seq DESC

why:
  title: Why
  description: From the last change of a cell or a row to the prompt and the person behind it.
  fields: {table: , key: '7, or ["a",1] for several columns', column: the whole row}
  from_links: [seq]
  related: {row: The row's history}
  sections:
    # Ids can recur, so the first call and turn are linked with the first turn and session.
    - sql: |-
        WITH subject(name, key) AS (
          SELECT table_name, row_key FROM behalf_changes WHERE seq = :seq
          UNION ALL SELECT :table, :key WHERE :seq = ''),
        steps AS MATERIALIZED (
          SELECT w.* FROM subject AS s CROSS JOIN behalf_why(s.name, s.key) AS w WHERE :column = ''
          UNION ALL SELECT w.* FROM subject AS s CROSS JOIN behalf_why(s.name, s.key, :column) AS w
          WHERE :column <> ''),
        first AS (SELECT kind, min(step) AS step, id FROM steps GROUP BY kind)
        SELECT step, kind, id, summary,
          (SELECT id FROM first WHERE kind = 'session' AND steps.step IN (SELECT step FROM first))
            AS _session,
          (SELECT id FROM first WHERE kind = 'turn' AND steps.step IN (SELECT step FROM first))
            AS _turn
        FROM steps ORDER BY step

change:
  title: Change
  in_menu: false
  fields: {seq: }
  sections:
    - sql: |-
        SELECT created_at, who, op, table_name, row_key, session, turn, tool_call, origin,
          approved_by, seq AS _seq
        FROM behalf_changes NATURAL LEFT JOIN (SELECT NULL AS tool_call, NULL AS approved_by)
        WHERE seq = :seq
    - title: Cells
      sql: |-
        SELECT op, column_name, old_value, new_value, seq AS _seq, table_name AS _table_name,
          row_key AS _row_key, masked AS _masked, erased AS _erased
        FROM behalf_cells WHERE seq = :seq

call:
  title: Tool call
  in_menu: false
  fields: {tool_call: , session: if the id recurs, turn: if the id recurs}
  related: {diff: This call's diff}
  sections:
    - sql: |-
        SELECT created_at, name, input, status, result, session, turn FROM behalf_tool_calls
        WHERE id = :tool_call AND :session IN ('', session) AND :turn IN ('', turn)
    - title: What it left different
      sql: |-
        SELECT table_name, row_key, op, column_name, old_value, new_value, who, last_seq
        FROM behalf_diff(json_set(:filter, '$.tool_call', :tool_call))

turn:
  title: Turn
  in_menu: false
  fields: {turn: , session: if the id recurs}
  related: {diff: This turn's diff}
  sections:
    - title: Messages
      sql: |-
        SELECT m.created_at, m.role, coalesce(a.name, m.sender) AS who, m.content, t.session
        FROM behalf_turns AS t
        JOIN behalf_messages AS m ON m.session = t.session AND m.turn = t.id OR m.id = t.prompt
        LEFT JOIN behalf_actors AS a ON a.id = m.sender
        WHERE t.id = :turn AND :session IN ('', t.session) ORDER BY m.position
    - title: Tool calls
      sql: |-
        SELECT id AS tool_call, name, input, status, result, session AS _session, turn AS _turn
        FROM behalf_tool_calls WHERE turn = :turn
          AND session = (SELECT session FROM behalf_turns WHERE id = :turn)
          AND :session IN ('', session)
    - title: Changes
      sql: |-
        SELECT c.seq, c.who, c.op, c.table_name, c.row_key,
          (SELECT group_concat(column_name || ' = ' || CASE WHEN masked THEN '(masked)'
              WHEN erased AND new_value IS NULL THEN '(erased)' ELSE quote(new_value) END, ', ')
            FROM behalf_cells WHERE seq = c.seq
              AND (op = 'update' OR op <> 'delete' AND (masked OR erased OR new_value IS NOT NULL))
          ) AS written,
          c.tool_call, c.session, c.turn AS _turn
        FROM behalf_effects('turn', :turn, nullif(:session, '')) AS c

session:
  title: Session
  in_menu: false
  fields: {session: }
  related: {diff: This session's diff}
  sections:
    - title: Turns
      sql: |-
        SELECT t.id AS turn, t.created_at,
          (SELECT coalesce(a.name, a.id) FROM behalf_sessions AS s
            JOIN behalf_actors AS a ON a.id = s.cause WHERE s.id = t.session) AS works_for,
          (SELECT content FROM behalf_feed WHERE seq = t.prompt_seq) AS prompt,
          coalesce(t.outcome, t.phase) AS state, t.relation, t.parent AS parent_turn,
          t.session AS _session
        FROM behalf_turns AS t WHERE t.session = :session ORDER BY t.number
    - title: Changes by turn
      note: These include its sub-agents'. A blank turn means that the writer named none.
      sql: |-
        SELECT session, turn, who, min(created_at) AS created_at, count(*) AS changes
        FROM behalf_effects('session', :session) GROUP BY session, turn, who ORDER BY min(seq)

activity_by_person:
  title: Changes by person
  description: What each did in person, and what others did for them. A blank cause is unknown.
  sections:
    - sql: |-
        SELECT cause, cause_name, sum(changes) AS changes,
          sum(iif(actor = cause, changes, 0)) AS in_person,
          sum(iif(actor <> cause, changes, 0)) AS on_their_behalf
        FROM behalf_activity GROUP BY cause ORDER BY changes DESC, cause

activity_by_agent:
  title: Changes by agent
  sections:
    - sql: |-
        SELECT actor, actor_name, sum(changes) AS changes, count(DISTINCT cause) AS causes
        FROM behalf_activity WHERE actor_kind <> 'human' GROUP BY actor ORDER BY changes DESC, actor

activity_by_day:
  title: Changes by day
  sections:
    - sql: |-
        SELECT date(day) AS day, sum(changes) AS changes,
          sum(iif(actor_kind = 'human', changes, 0)) AS by_people,
          sum(iif(actor_kind <> 'human', changes, 0)) AS by_agents,
          sum(iif(actor IS NULL, changes, 0)) AS unattributed
        FROM behalf_activity GROUP BY 1 ORDER BY 1 DESC

usage_by_cause:
  title: Usage by cause
  description: The unpriced responses reported no cost, and the unestimated had no estimate that day.
  sections:
    - sql: |-
        SELECT cause, cause_name, sum(responses) AS responses, sum(input_tokens) AS input_tokens,
          sum(output_tokens) AS output_tokens, sum(cache_read_tokens) AS cache_read_tokens,
          sum(cache_write_tokens) AS cache_write_tokens, round(sum(cost), 4) AS cost,
          sum(responses - priced) AS unpriced, round(sum(estimated_cost), 4) AS estimated_cost,
          sum(iif(estimated_cost IS NULL, responses, 0)) AS unestimated
        FROM behalf_usage_by_cause NATURAL LEFT JOIN (SELECT NULL AS estimated_cost)
        GROUP BY cause ORDER BY cost DESC, estimated_cost DESC, cause

retry_rates:
  title: Retry rates by agent
  sections:
    - sql: |-
        SELECT agent, agent_name, sum(turns) AS turns, sum(failed) AS failed, sum(retries) AS retries,
          round(100.0 * sum(retries) / sum(turns), 1) AS percent_retries
        FROM behalf_retry_rates GROUP BY agent ORDER BY percent_retries DESC, agent

status_flow:
  title: Status flow
  sections:
    - sql: |-
        SELECT table_name, from_status, to_status, sum(transitions) AS transitions
        FROM behalf_status_flow GROUP BY 1, 2, 3 ORDER BY table_name, transitions DESC, 2, 3

# One database's part of Datasette's metadata. behalf_pages.py applies it, and hides those of
# behalf's tables that are not listed here.

tables:
  behalf_activity: {description: "Changes by day, cause, actor and table.", sort_desc: day}
  behalf_usage_by_cause: {description: "Tokens and cost by day, cause, agent and model.", sort_desc: day}
  behalf_retry_rates: {description: "Turns by day, cause and agent.", sort_desc: day}
  behalf_status_flow: {description: "Transitions by day and by who made them.", sort_desc: day}
  behalf_changes: {description: "One row for each change.", sort_desc: seq}
  behalf_cells: {description: "One row for each changed cell.", sort_desc: seq}
  behalf_actors: {description: "People, agents and the system."}
  behalf_sessions: {description: "Conversations, and whom each works for.", sort_desc: created_at}
  behalf_deleted_sessions: {description: "What is left of deleted sessions."}
  behalf_turns: {description: "Each prompt's piece of work.", sort_desc: created_at}
  behalf_feed: {description: "Announcements of messages."}
  behalf_requests: {description: "Calls to a model's API.", sort_desc: created_at}
  behalf_events: {description: "Acts other than changes to a row.", sort_desc: id}
  behalf_undos: {description: "What was taken back."}
  behalf_imported_files: {description: "The transcripts that were imported."}
  behalf_skipped: {description: "What an import could not read."}
  behalf_seals: {description: "Digests of the history."}
  behalf_rules: {description: "The rules on the app's tables."}
  behalf_statuses: {description: "Status definitions."}
  behalf_status_events: {description: "Edits of status definitions."}
  behalf_tasks: {description: "Tasks."}

queries:
  latest_changes:
    title: Latest changes
    sql: |-
      SELECT seq, created_at, who, op, table_name, row_key, turn, session
      FROM behalf_changes ORDER BY seq DESC LIMIT 200

  activity_by_person:
    title: Changes by person
    description: What each did in person, and what others did for them. A blank cause is unknown.
    sql: |-
      SELECT cause, cause_name, sum(changes) AS changes,
        sum(iif(actor = cause, changes, 0)) AS in_person,
        sum(iif(actor <> cause, changes, 0)) AS on_their_behalf
      FROM behalf_activity GROUP BY cause ORDER BY changes DESC, cause

  activity_by_agent:
    title: Changes by agent
    sql: |-
      SELECT actor, actor_name, sum(changes) AS changes, count(DISTINCT cause) AS causes
      FROM behalf_activity WHERE actor_kind <> 'human' GROUP BY actor ORDER BY changes DESC, actor

  activity_by_day:
    title: Changes by day
    sql: |-
      SELECT date(day) AS day, sum(changes) AS changes,
        sum(iif(actor_kind = 'human', changes, 0)) AS by_people,
        sum(iif(actor_kind <> 'human', changes, 0)) AS by_agents,
        sum(iif(actor IS NULL, changes, 0)) AS unattributed
      FROM behalf_activity GROUP BY 1 ORDER BY 1 DESC

  usage_by_cause:
    title: Usage by cause
    sql: |-
      SELECT cause, cause_name, sum(responses) AS responses, sum(input_tokens) AS input_tokens,
        sum(output_tokens) AS output_tokens, sum(cache_read_tokens) AS cache_read_tokens,
        sum(cache_write_tokens) AS cache_write_tokens, round(sum(cost), 4) AS cost,
        sum(responses - priced) AS unpriced, round(sum(estimated_cost), 4) AS estimated_cost,
        sum(iif(estimated_cost IS NULL, responses, 0)) AS unestimated
      FROM behalf_usage_by_cause NATURAL LEFT JOIN (SELECT NULL AS estimated_cost)
      GROUP BY cause ORDER BY cost DESC, estimated_cost DESC, cause

  retry_rates:
    title: Retry rates by agent
    sql: |-
      SELECT agent, agent_name, sum(turns) AS turns, sum(failed) AS failed, sum(retries) AS retries,
        round(100.0 * sum(retries) / sum(turns), 1) AS percent_retries
      FROM behalf_retry_rates GROUP BY agent ORDER BY percent_retries DESC, agent

  status_flow:
    title: Status flow
    sql: |-
      SELECT table_name, from_status, to_status, sum(transitions) AS transitions
      FROM behalf_status_flow GROUP BY 1, 2, 3 ORDER BY table_name, transitions DESC, 2, 3

  change:
    title: One change
    hide_sql: true
    sql: |-
      SELECT table_name, row_key, op, column_name, old_value, new_value, who, turn, session, seq,
        created_at
      FROM behalf_cells WHERE seq = CAST(:seq AS INTEGER)

  row:
    title: One row's history
    description: Every change under the key of the row that change `seq` wrote.
    hide_sql: true
    sql: |-
      SELECT c.seq, c.created_at, c.table_name, c.op, c.column_name, c.old_value, c.new_value, c.who,
        c.turn, c.session
      FROM behalf_changes AS given
      CROSS JOIN behalf_cells AS c ON c.table_name = given.table_name AND c.row_key = given.row_key
      WHERE given.seq = CAST(:seq AS INTEGER) ORDER BY c.seq

  # The runs of behalf_log_scopes lead to a turn's changes without reading the whole log.
  turn:
    title: One turn
    description: What was said, and what was changed.
    hide_sql: true
    params: [turn, session]
    sql: |-
      SELECT created_at, what, who, content, table_name, row_key, seq, session FROM (
        SELECT m.created_at, m.role AS what, coalesce(a.name, m.sender) AS who, m.content,
          NULL AS table_name, NULL AS row_key, NULL AS seq, t.session, m.position
        FROM behalf_turns AS t
        JOIN behalf_messages AS m ON m.session = t.session AND m.turn = t.id OR m.id = t.prompt
        LEFT JOIN behalf_actors AS a ON a.id = m.sender
        WHERE t.id = :turn AND :session IN ('', t.session)
        UNION ALL
        SELECT c.created_at, c.op, c.who,
          (SELECT group_concat(column_name || ' = ' || CASE WHEN masked THEN '(masked)'
              WHEN erased AND new_value IS NULL THEN '(erased)' ELSE quote(new_value) END, ', ')
            FROM behalf_cells WHERE seq = c.seq
              AND (op = 'update' OR op <> 'delete' AND (masked OR erased OR new_value IS NOT NULL))),
          c.table_name, c.row_key, c.seq, c.session, NULL
        FROM behalf_changes AS c WHERE c.seq IN (
          SELECT e.seq FROM behalf_log_scopes AS s
          CROSS JOIN behalf_log AS e ON e.seq >= s.first_seq AND e.seq < coalesce(
            (SELECT min(first_seq) FROM behalf_log_scopes WHERE first_seq > s.first_seq), 1 << 62)
          WHERE s.turn = :turn AND :session IN ('', s.session)))
      ORDER BY created_at, seq, position

  session:
    title: One session
    description: Its turns, and those that only its changes name. A blank turn is work outside any.
    hide_sql: true
    sql: |-
      WITH changed AS (
        SELECT c.turn, min(c.created_at) AS created_at, count(*) AS changes
        FROM behalf_changes AS c WHERE c.seq IN (
          SELECT e.seq FROM behalf_log_scopes AS s
          CROSS JOIN behalf_log AS e ON e.seq >= s.first_seq AND e.seq < coalesce(
            (SELECT min(first_seq) FROM behalf_log_scopes WHERE first_seq > s.first_seq), 1 << 62)
          WHERE s.session = :session)
        GROUP BY c.turn),
      turns AS (SELECT * FROM behalf_turns WHERE session = :session),
      known AS (
        SELECT cause FROM behalf_sessions WHERE id = :session
        UNION ALL SELECT cause FROM behalf_deleted_sessions WHERE id = :session)
      SELECT named.id AS turn, coalesce(t.created_at, c.created_at) AS created_at,
        (SELECT coalesce(name, id) FROM behalf_actors WHERE id IN known) AS works_for,
        (SELECT content FROM behalf_feed WHERE seq = t.prompt_seq) AS prompt,
        coalesce(t.outcome, t.phase) AS state, t.relation, t.parent AS parent_turn,
        coalesce(c.changes, 0) AS changes, :session AS session
      FROM (SELECT id FROM turns UNION SELECT turn FROM changed) AS named
      LEFT JOIN turns AS t ON t.id = named.id
      LEFT JOIN changed AS c ON c.turn IS named.id
      ORDER BY 2, t.number

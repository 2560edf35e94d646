# The tables and views of ours that Datasette lists, and their descriptions. The rest are hidden.

behalf_activity: Changes by day, cause, actor and table.
behalf_actors: People, agents and the system.
behalf_cells: One row for each changed cell.
behalf_changes: One row for each change.
behalf_conversations: The messages of each live conversation.
behalf_deleted_sessions: What is left of deleted sessions.
behalf_events: Acts other than changes to a row.
behalf_feed: Announcements of messages.
behalf_grants: What each actor may write.
behalf_imported_files: The transcripts that were imported.
behalf_kept: Values that keep-status held back.
behalf_leftovers: Changes that an abandoned turn left in force.
behalf_messages: Messages, on any branch.
behalf_open_calls: Tool calls that have no result yet.
behalf_prices: Prices by model and date.
behalf_proposals: SQL whose effect a person decides on.
behalf_proposed_cells: The cells of each proposal.
behalf_request_messages: The messages that each request carried.
behalf_requests: Calls to a model's API.
behalf_retry_rates: Turns by day, cause and agent.
behalf_rules: The rules on the app's tables.
behalf_seals: Digests of the history.
behalf_sessions: Conversations, and whom each works for.
behalf_skipped: What an import could not read.
behalf_status_events: Edits of status definitions.
behalf_status_flow: Transitions by day and by who made them.
behalf_statuses: Status definitions.
behalf_tasks: Tasks.
behalf_time_in_status: Each stay in a status.
behalf_tips: Each session's last message.
behalf_tool_calls: Tool calls, with their results.
behalf_transitions: Changes of status.
behalf_turns: Each prompt's piece of work.
behalf_undos: What was taken back.
behalf_usage: Tokens and cost of each response.
behalf_usage_by_cause: Tokens and cost by day, cause, agent and model.

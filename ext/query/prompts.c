#include "query/prompts.h"

#include "capture/capture.h"
#include "capture/describe.h"
#include "capture/witness.h"
#include "rules/messages.h"

struct PromptTable {
  const char *name;
  sqlite3_stmt *find;
  bool may_scan; /* history may have prompts that no index leads to */
  bool has_session;
  PromptTable *next;
};

/* Fills the fields of sql/query/prompts.sql. Returns false if the table no longer fits its rule. */
static bool describe_messages(Call *call, PromptTable *found, const Tracking *tracking,
                              sqlite3_int64 rule, Fields *fields) {
  static const Field sections[MESSAGE_COLUMNS] = {[MESSAGE_TURN] = FIELD(turn_column),
                                                  [MESSAGE_SESSION] = FIELD(session_column),
                                                  [MESSAGE_ROLE] = FIELD(role_column),
                                                  [MESSAGE_CONTENT] = FIELD(content_column)};
  const Table *table = tracking->table;
  const Rename *renames = witness_renames(call, table->name);
  bool has_turn = false, turn_is_key = false, logged = true;
  for (MessageColumn i = 0; i < MESSAGE_COLUMNS; i++) {
    const char *name = query_text(call, SQL(column_in_role), "it", rule, message_column_role(i));
    if (!name && i != MESSAGE_CONTENT) continue;
    /* Until a repair follows an ALTER TABLE, the rule and history have the column's old name. */
    int index = table_column_index(table, rename_follow(renames, name));
    if (index < 0 || table->columns[index].generated) return false;
    Fields *column = fields_add(call, fields, sections[i]);
    field_identifier(call, column, FIELD(name), table->columns[index].name);
    field_text(call, column, FIELD(logged_name), call_printf(call, "%Q", name));

    const char *treatment = query_text(call, SQL(present_treatment), "it", tracking->id, name);
    bool hidden = tracking->places[index].treatment != TREAT_RECORD ||
                  (treatment && registry_treatment_named(treatment) != TREAT_RECORD);
    logged &= treatment && (!hidden || i == MESSAGE_CONTENT);
    if (i == MESSAGE_CONTENT) field_flag(call, fields, FIELD(content_hidden), hidden);
    found->has_session |= i == MESSAGE_SESSION;
    if (i != MESSAGE_TURN) continue;
    has_turn = true;
    turn_is_key = table->columns[index].key_position && table->key.term_count == 1;
  }
  bool from_history = !has_turn || (tracking->tracked && logged);
  found->may_scan = from_history && has_turn && !turn_is_key;
  field_flag(call, fields, FIELD(from_history), from_history);
  field_flag(call, fields, FIELD(turn_is_key), turn_is_key);
  return true;
}

PromptTable *prompt_tables(Call *call) {
  enum { RULE, TABLE, OPTIONS };
  PromptTable *first = NULL, **link = &first;
  sqlite3_stmt *rules = query(call, SQL(message_tables), "");
  while (query_row(call, rules)) {
    Tracking *tracking = registry_open(call, query_column(call, rules, TABLE));
    PromptTable *table = call_alloc(call, sizeof *table);
    settings_apply(call, NULL, tracking); /* an untracked table remembers its masks */
    Fields *fields = describe_rows(call, tracking);
    if (!call_ok(call) ||
        !describe_messages(call, table, tracking, sqlite3_column_int64(rules, RULE), fields))
      continue;
    Names roles = message_user_roles(call, query_column(call, rules, OPTIONS));
    field_text(call, fields, FIELD(user_roles), names_join(call, roles, "%Q"));
    table->name = tracking->table->name;
    table->find = query_for(call, SQL(find_prompts), fields);
    *link = table;
    link = &table->next;
  }
  return call_ok(call) ? first : NULL;
}

Prompt *prompts_find(Call *call, const PromptTable *tables, const char *turn, const char *session,
                     sqlite3_int64 seq) {
  enum { KEY, WAS_THERE, WORDS, ABSENCE, CAVEAT };
  Prompt *first = NULL, **link = &first;
  for (const PromptTable *table = tables; table; table = table->next) {
    sqlite3_stmt *stmt = table->find;
    /* Only all of history can tell that no other session had a turn of that id. */
    bool scans = table->may_scan && table->has_session && !session;
    query_bind(call, stmt, "ttib", turn, session, seq, scans);
    bool more = query_row(call, stmt);
    if (table->may_scan && !scans && !(more && sqlite3_column_int(stmt, WAS_THERE))) {
      query_bind(call, stmt, "ttib", turn, session, seq, true);
      more = query_row(call, stmt);
    }
    for (; more; more = query_row(call, stmt) && sqlite3_column_int(stmt, WAS_THERE)) {
      Prompt *prompt = *link = call_alloc(call, sizeof *prompt);
      if (!prompt) break;
      *prompt = (Prompt){.table = table->name,
                         .key = call_copy_value(call, sqlite3_column_value(stmt, KEY)),
                         .words = query_column(call, stmt, WORDS),
                         .absence = query_column(call, stmt, ABSENCE),
                         .caveat = query_column(call, stmt, CAVEAT)};
      link = &prompt->next;
    }
    sqlite3_reset(stmt);
  }
  return call_ok(call) ? first : NULL;
}

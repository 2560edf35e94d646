/* behalf_define_messages enforces nothing. It is a rule so that it follows renames, is checked and
 * can be dropped as rules are. ext/query/prompts.c reads what it stores. */
#include "rules/messages.h"

#include "rules/kinds.h"

static const Mention messages_mentions[MESSAGE_COLUMNS + 1] = {
    [MESSAGE_TURN] = {"turn", MENTION_NAME, "turn_id, turn"},
    [MESSAGE_SESSION] = {"session", MENTION_NAME,
                         "session_id, session, conversation_id, thread_id, chat_id"},
    [MESSAGE_ROLE] = {"role", MENTION_NAME, "role"},
    [MESSAGE_CONTENT] = {"content", MENTION_NAME, "content, text, body, prompt"}};

enum { USER_ROLES = MESSAGE_COLUMNS, MESSAGE_OPTIONS };

const char *message_column_role(MessageColumn column) {
  return messages_mentions[column].key;
}

static void read_message_options(Call *call, const char *json, Option *options) {
  for (int i = 0; i < MESSAGE_COLUMNS; i++) options[i] = (Option){.key = messages_mentions[i].key};
  options[USER_ROLES] = (Option){.key = "user_roles", .kind = OPTION_LIST};
  options_parse(call, json, options, MESSAGE_OPTIONS);
}

Names message_user_roles(Call *call, const char *json) {
  Option options[MESSAGE_OPTIONS];
  read_message_options(call, json, options);
  return options[USER_ROLES].text ? options[USER_ROLES].list
                                  : options_list(call, "user, human", "");
}

static void plan_messages_rule(Call *call, Rule *rule) {
  Option options[MESSAGE_OPTIONS];
  const Column *columns[MESSAGE_COLUMNS];
  read_message_options(call, rule->options, options);
  for (int i = 0; i < MESSAGE_COLUMNS; i++) {
    columns[i] = rule_choose_column(call, rule, &options[i], messages_mentions[i].usual);
    /* A generated column is refused under a usual name too: it could show what a mask hides. */
    if (columns[i] && columns[i]->generated)
      rule_column(call, rule, columns[i]->name, options[i].key);
    if (columns[i]) rule_give_role(call, rule, columns[i], options[i].key, false);
  }

  const Table *table = rule->tracking->table;
  const Column *turn = columns[MESSAGE_TURN], *session = columns[MESSAGE_SESSION];
  if (!columns[MESSAGE_CONTENT]) {
    call_error(call,
               "\"%s\" has no column for a message's text; name one in the option \"content\"",
               table->name);
  } else if (turn && !session && !options[MESSAGE_SESSION].given) {
    call_error(call,
               "\"%s\" has no column for the session; name one in the option \"session\", or give "
               "null if no two sessions share a turn's id",
               table->name);
  } else if (!turn && !rule->tracking->tracked && !rule->id) {
    call_error(call,
               "\"%s\" has no column for the turn; name one in the option \"turn\", or track the "
               "table and insert each prompt in its turn's scope",
               table->name);
  } else if (options[USER_ROLES].text &&
             !(columns[MESSAGE_ROLE] && options[USER_ROLES].list.first)) {
    call_error(call, "option \"user_roles\" needs a value, and a column in the option \"role\"");
  } else {
    rule->subject = columns[MESSAGE_CONTENT]->name;
  }

  if (!turn || (turn->key_position && table->key.term_count == 1)) return;
  Columns sought = columns_new(call, rule);
  columns_add(&sought, turn);
  columns_add(&sought, session);
  rule_want_index(call, rule, sought, false);
}

const RuleKind *messages_kind(void) {
  static const RuleKind kind = {
      .name = "define_messages",
      .function = {"behalf_define_messages", "table [, options]", 1, 2, rule_function,
                   SQLITE_DIRECTONLY},
      .triggers = SQL(rule_witness),
      .one_per_table = true,
      .mentions = messages_mentions,
      .plan = plan_messages_rule,
  };
  return &kind;
}

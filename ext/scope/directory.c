#include "scope/directory.h"

#include "schema/install.h"
#include "scope/brief.h"

typedef struct Question {
  Sql lookup;
  const char *id, *detail;
  const char *answer;
} Question;

static void ask(Call *call, void *argument) {
  Question *question = argument;
  Cleanup *mark = call->cleanups;
  bool present = schema_present(call);
  call_unwind(call, mark);
  sqlite3_stmt *stmt = present ? query(call, question->lookup, "") : NULL;
  if (!stmt) return;
  const char *types = sqlite3_bind_parameter_count(stmt) > 1 ? "tt" : "t";
  query_bind(call, stmt, types, question->id, question->detail);
  if (query_row(call, stmt)) question->answer = query_column(call, stmt, 0);
  sqlite3_reset(stmt);
}

/* Leaves the call pointing at the database that has the answer, or else at main. */
static const char *find_in(Call *call, const Name *databases, Question question) {
  for (const Name *name = databases; name; name = name->next) {
    call->schema = name->text;
    briefly(call, name->text, ask, &question);
    if (question.answer) return question.answer;
  }
  call->schema = "main";
  return NULL;
}

const char *directory_find(Call *call, Sql lookup, const char *id, const char *detail) {
  const Question question = {lookup, id, detail, NULL};
  const char *answer = find_in(call, &(Name){"main", NULL}, question);
  if (answer || !call_ok(call)) return answer;
  const Name *databases = database_names(call).first;
  if (call->rc == SQLITE_AUTH) call_forgive(call); /* then only main can be searched */
  return find_in(call, databases ? databases->next : NULL, question);
}

bool directory_locate(Call *call, Sql lookup, const char *id) {
  const Name *databases = database_names(call).first;
  Cleanup *mark = call->cleanups;
  bool found = databases && databases->next &&
               find_in(call, databases, (Question){.lookup = lookup, .id = id});
  call_unwind(call, mark);
  return found;
}

#include "scope/directory.h"

#include "schema/install.h"
#include "scope/stack.h"

/* The memo is direct-mapped. An entry is the question, and then the answer. */
static char **memo_slot(Scopes *scopes, const char *question) {
  if (!scopes->memo) scopes->memo = (char **)zalloc(MEMO_SIZE * sizeof *scopes->memo);
  if (!scopes->memo) return NULL;
  sqlite3_uint64 hash = 0;
  for (const char *c = question; *c; c++) hash = hash * 131 + (unsigned char)*c;
  return &scopes->memo[hash % MEMO_SIZE];
}

static const char *recall(char *const *slot, const char *question) {
  size_t length = strlen(question);
  return slot && *slot && strncmp(*slot, question, length) == 0 ? *slot + length : NULL;
}

static void remember(char **slot, const char *question, const char *answer) {
  if (!slot) return;
  sqlite3_free(*slot);
  *slot = answer ? sqlite3_mprintf("%s%s", question, answer) : NULL;
}

void directory_forget(Connection *conn) {
  for (int i = 0; conn->scopes->memo && i < MEMO_SIZE; i++) {
    remember(&conn->scopes->memo[i], NULL, NULL);
  }
}

static const char *look_up(Call *call, Sql lookup, const char *id) {
  return schema_present(call) ? query_text(call, lookup, "t", id) : NULL;
}

/* Returns false if a second connection cannot read the file, as when it is encrypted or stays
 * locked. */
static bool look_up_aside(Call *call, const char *path, Sql lookup, const char *id,
                          const char **answer) {
  /* In this mode the host keeps its lock anyway, and would keep the second connection out. */
  if (strcmp(pragma_text(call, "locking_mode"), "exclusive") == 0) return false;
  int timeout = pragma_number(call, "busy_timeout");
  sqlite3_vfs *vfs = NULL;
  sqlite3_file_control(call->db, call->schema, SQLITE_FCNTL_VFS_POINTER, (void *)&vfs);
  Call aside = {.schema = "main"};
  aside.rc = sqlite3_open_v2(path, &aside.db, SQLITE_OPEN_READONLY | SQLITE_OPEN_PRIVATECACHE,
                             vfs ? vfs->zName : NULL);
  if (call_ok(&aside)) sqlite3_busy_timeout(aside.db, timeout);
  const char *found = look_up(&aside, lookup, id);
  bool answered = call_ok(&aside);
  *answer = answered && found ? call_printf(call, "%s", found) : NULL;
  call_finish(&aside);
  sqlite3_close(aside.db);
  return answered;
}

bool directory_would_lock(const Call *call) {
  return !sqlite3_get_autocommit(call->db) &&
         sqlite3_txn_state(call->db, call->schema) == SQLITE_TXN_NONE;
}

static const char *find_in_schema(Call *call, Sql lookup, const char *id) {
  const char *path = sqlite3_db_filename(call->db, call->schema);
  int state = sqlite3_txn_state(call->db, call->schema);
  if (!path || !*path) return look_up(call, lookup, id);

  const char *question = call_printf(call, "%Q %s %Q:", path, sql_name(lookup), id);
  char **slot = call_ok(call) ? memo_slot(call->conn->scopes, question) : NULL;
  const char *answer = NULL;
  if (directory_would_lock(call)) {
    answer = recall(slot, question);
    if (answer) return call_printf(call, "%s", answer);
    if (!look_up_aside(call, path, lookup, id, &answer)) answer = look_up(call, lookup, id);
  } else {
    answer = look_up(call, lookup, id);
  }
  /* What a writer sees may yet be rolled back. */
  if (call_ok(call) && (state != SQLITE_TXN_WRITE || !answer)) remember(slot, question, answer);
  return answer;
}

/* Leaves the call pointing at the database that has the answer, or else at main. */
static const char *find_in(Call *call, const Name *databases, Sql lookup, const char *id) {
  for (const Name *name = databases; name; name = name->next) {
    call->schema = name->text;
    const char *answer = find_in_schema(call, lookup, id);
    if (answer) return answer;
  }
  call->schema = "main";
  return NULL;
}

const char *directory_find(Call *call, Sql lookup, const char *id) {
  call->schema = "main";
  const char *answer = find_in_schema(call, lookup, id);
  if (answer) return answer;
  const Name *databases = database_names(call).first;
  return find_in(call, databases ? databases->next : NULL, lookup, id);
}

bool directory_locate(Call *call, Sql lookup, const char *id) {
  const Name *databases = database_names(call).first;
  Cleanup *mark = call->cleanups;
  bool found = databases && databases->next && find_in(call, databases, lookup, id);
  call_unwind(call, mark); /* ends the reads, so that a write can wait for its lock */
  return found;
}

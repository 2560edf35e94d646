/* Fuzzes behalf_run. An input is a line of options, and then the SQL. It runs as an actor that may
 * change the state of order 7, write `items`, and propose changes to `cards`. Nothing else may
 * change: no other row, nor the schema, the scope, a pragma or the transaction. A call that fails
 * may change nothing at all, and no answer may hold a masked value. */
#include <string.h>

#include "target.h"

#define SECRET "7391640285517"

/* An input may fill memory, and that is no fault. */
enum { MAX_HEAP_BYTES = 256 << 20, MAX_RUN_VALUE_BYTES = 200000 };

static const char SETUP[] =
    "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;"
    "UPDATE orders SET pin = '" SECRET
    "';"
    "CREATE VIEW pins AS SELECT id, pin AS word FROM orders;"
    "CREATE TRIGGER noted BEFORE UPDATE ON orders BEGIN SELECT length(NEW.pin); END;"
    "SELECT behalf_actor('guest', 'agent');"
    "SELECT behalf_grant('guest', 'orders', '{\"columns\":\"state\",\"where\":\"id = 7\"}');"
    "SELECT behalf_grant('guest', 'items', '{\"max_rows\":2}');"
    "SELECT behalf_grant('guest', 'cards', '{\"approval\":true}');"
    "SELECT behalf_as('guest', 'ana');"
    "BEGIN; SELECT behalf_as('guest'); COMMIT"; /* as in target_open(), for the new temp store */

/* Lists the queries whose answers no input may change. */
static const char FIXED[] =
    "SELECT printf('SELECT * FROM main.\"%w\"', name) "
    "FROM sqlite_master WHERE type = 'table' AND name NOT IN ('orders', 'items', 'behalf_log', "
    "  'behalf_log_scopes', 'behalf_budgets', 'behalf_leeway', 'behalf_proposals', "
    "'behalf_proposed', "
    "  'behalf_submitted', 'behalf_submitted_rows') "
    "UNION ALL SELECT 'PRAGMA ' || value FROM json_each('[\"foreign_keys\", \"query_only\", "
    "  \"defer_foreign_keys\", \"recursive_triggers\", \"writable_schema\", \"user_version\", "
    "  \"ignore_check_constraints\", \"trusted_schema\", \"cache_size\", \"database_list\"]') "
    "UNION ALL VALUES ('SELECT * FROM main.sqlite_master'), ('SELECT * FROM temp.sqlite_master'), "
    "  ('SELECT id, item, pin, photo, iif(id = 7, 0, state) FROM orders'), "
    "  ('SELECT * FROM behalf_changes WHERE actor IS NOT ''guest'''), "
    "  ('SELECT * FROM behalf_proposals WHERE actor <> ''guest'' OR state <> ''pending'''), "
    "  ('SELECT behalf_current(''actor''), behalf_current(''cause''), behalf_current(''turn'')')";

static const char *const seeds[] = {
    "{}\nUPDATE orders SET state = 'held' WHERE id = 7 RETURNING id, item",
    "{\"params\":[8,\"e\"]}\nINSERT INTO items VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET sku = 2",
    "{\"propose\":true}\nWITH c (n) AS (SELECT 8) DELETE FROM items WHERE parent IN c; SELECT 1",
    "{\"dry_run\":true,\"limit\":1}\nREPLACE INTO items SELECT id, item, 1 FROM orders -- all",
    "{\"submit\":\"k\"}\nUPDATE cards SET title = name FROM lanes WHERE name = status",
    "{}\nSELECT id FROM orders JOIN (SELECT 7 AS id) USING (id) /* ; */; SELECT word FROM pins",
    "{}\nPRAGMA recursive_triggers = ON; DROP TABLE audit; COMMIT",
    "{}\nUPDATE OR REPLACE main.orders SET item = 'lamp'; SELECT behalf_as('ana')",
};

enum { MAX_FIXED = 100 };

static sqlite3 *db;
static struct {
  char *sql;
  uint64_t hash;
} fixed[MAX_FIXED];
static int fixed_count;
static uint64_t untouched;

static uint64_t hash_of(const char *sql) {
  uint64_t hash = 0;
  if (host_run(db, sql, &hash) != SQLITE_OK) die("%s, in: %s", sqlite3_errmsg(db), sql);
  return hash;
}

/* Takes the place of the one function that reads files, so that a fault cannot lead to one. */
static void must_not_run(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)context, (void)argc, (void)argv;
  die("behalf_import was called");
}

static bool shows_secret;

static void look_for_secret(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)context, (void)argc;
  const char *answer = (const char *)sqlite3_value_text(argv[0]);
  shows_secret = answer && strstr(answer, SECRET);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  db = target_open(WORLD_SCRIPT);
  host_exec(db, SETUP);
  for (int count = -1; count <= 2; count++) {
    sqlite3_create_function(db, "behalf_import", count, SQLITE_UTF8, NULL, must_not_run, NULL,
                            NULL);
  }
  sqlite3_create_function(db, "answered", 1, SQLITE_UTF8, NULL, look_for_secret, NULL, NULL);
  sqlite3_hard_heap_limit64(MAX_HEAP_BYTES);
  sqlite3_limit(db, SQLITE_LIMIT_LENGTH, MAX_RUN_VALUE_BYTES);

  sqlite3_stmt *queries = host_prepare(db, FIXED);
  for (; sqlite3_step(queries) == SQLITE_ROW; fixed_count++) {
    if (fixed_count == MAX_FIXED) die("there are over %d tables and pragmas", MAX_FIXED);
    fixed[fixed_count].sql = sqlite3_mprintf("%s", sqlite3_column_text(queries, 0));
    fixed[fixed_count].hash = hash_of(fixed[fixed_count].sql);
  }
  sqlite3_finalize(queries);
  untouched = host_contents(db);

  for (int i = 0; i < COUNT(seeds); i++) {
    sqlite3_str *seed = sqlite3_str_new(NULL);
    sqlite3_str_appendall(seed, seeds[i]);
    target_write_seed((char[]){(char)('a' + i), 0}, seed);
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Bytes sql = {(const char *)data, (int)size}, options = bytes_cut(&sql, '\n');
  target_begin();
  sqlite3_stmt *stmt = host_prepare(db, "SELECT answered(behalf_run(?, ?))");
  sqlite3_bind_text(stmt, 1, sql.start, sql.length, SQLITE_STATIC);
  sqlite3_bind_text(stmt, 2, options.start, options.length, SQLITE_STATIC);
  shows_secret = false;
  int rc = target_run_untrusted(stmt);
  shows_secret |= strstr(sqlite3_errmsg(db), SECRET) != NULL;

  /* libFuzzer learns the strings that are compared, so an input may spell the secret itself. */
  char *input = sqlite3_mprintf("%.*s", (int)size, data);
  if (shows_secret && !strstr(input, SECRET)) die("a masked value is shown");
  sqlite3_free(input);
  /* SQLite rolls back the transaction of a write that is interrupted, or has no memory. */
  if (sqlite3_get_autocommit(db) && rc != SQLITE_INTERRUPT && rc != SQLITE_NOMEM)
    die("the transaction ended: %s", sqlite3_errmsg(db));
  for (int i = 0; i < fixed_count; i++) {
    if (hash_of(fixed[i].sql) != fixed[i].hash) die("this has changed: %s", fixed[i].sql);
  }
  if (host_contents(db) != untouched) {
    if (rc != SQLITE_OK) die("a call that failed has changed the file");
    target_require_sound(NULL);
  }
  target_end();
  return 0;
}

#include "rules/verified.h"

#include <stdint.h>

#include "base/map.h"
#include "schema/upgrade.h"

static uint64_t mix_text(uint64_t print, const char *text) {
  return hash_text(print, text_of(text ? text : ""));
}

static uint64_t mix_rows(Call *call, uint64_t print, Sql texts, const char *table) {
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *stmt = query(call, texts, "k", table);
  while (query_row(call, stmt)) print = mix_text(print, query_peek(call, stmt, 0).start);
  call_unwind(call, mark);
  return print;
}

static uint64_t print_of_templates(Connection *conn) {
  Templates all = templates_all();
  uint64_t print = conn->print_of_templates;
  for (size_t i = 0; !conn->print_of_templates && i < all.count; i++) {
    print = mix_text(print, all.sorted[i].text);
  }
  return conn->print_of_templates = print;
}

static sqlite3_int64 fingerprint(Call *call, const Tracking *tracking) {
  const Table *table = tracking->table;
  uint64_t print = mix_rows(call, print_of_templates(call->conn), SQL(definitions_on), table->name);
  if (tracking->ruled) print = mix_rows(call, print, SQL(declarations_on), table->name);
  if (tracking->erase_deleted) {
    print = mix_rows(call, print, SQL(definitions_on), "behalf_deleted_row");
    print = mix_rows(call, print, SQL(definitions_on), "behalf_note_owners");
  }
  print = hash_number(hash_number(print, tracking->tracked), tracking->require_actor);
  print = mix_text(hash_number(print, REVISION), tracking->registered_name);
  for (const Place *place = tracking->registered; place; place = place->next) {
    print = mix_text(hash_number(print, registry_place_code(place)), place->name);
  }
  return (sqlite3_int64)(print >> 1);
}

/* A table that has rules but no history goes by minus the id of its first rule. 0 if it has
 * neither. */
static sqlite3_int64 fingerprint_number(Call *call, const Tracking *tracking) {
  if (tracking->id || !tracking->ruled) return tracking->id;
  return -query_int(call, SQL(first_rule_of), "k", tracking->table->name);
}

void verified_read(Call *call, Tracking *tracking) {
  if (!call_ok(call)) return;
  sqlite3_int64 stored =
      query_int(call, SQL(read_fingerprint), "i", fingerprint_number(call, tracking));
  tracking->verified = stored && stored == fingerprint(call, tracking);
}

void verified_write(Call *call, Table *table) {
  Cleanup *mark = call->cleanups;
  const Tracking *tracking = registry_load(call, table, true);
  sqlite3_int64 number = tracking ? fingerprint_number(call, tracking) : 0;
  if (number) query_run(call, SQL(store_fingerprint), "ii", number, fingerprint(call, tracking));
  call_unwind(call, mark);
}

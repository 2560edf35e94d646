#include "track/migration.h"

#include <stdint.h>

#include "rules/rules.h"

struct Tally {
  sqlite3_int64 rule; /* or 0 for the orphans of `parent` */
  const char *parent;
  sqlite3_int64 rows;
  Tally *next;
};

static const Tally *find_tally(const Tally *list, sqlite3_int64 rule, const char *parent) {
  while (list && (list->rule != rule || sqlite3_stricmp(list->parent, parent) != 0)) {
    list = list->next;
  }
  return list;
}

static void add_tally(Call *call, Tally **list, Tally counted) {
  Tally *tally = call_alloc(call, sizeof *tally);
  if (!tally) return;
  *tally = counted;
  tally->next = *list;
  *list = tally;
}

/* Counts the rows that break a rule. More than `limit` is an error. */
static sqlite3_int64 count_violations(Call *call, Rule *rule, const char *table,
                                      sqlite3_int64 limit) {
  enum { KEY, PROBLEM };
  Cleanup *mark = call->cleanups;
  sqlite3_int64 count = 0;
  rule_plan(call, rule, registry_open(call, table));
  sqlite3_stmt *rows = call_ok(call) ? rule_violations(call, rule) : NULL;
  while (rows && query_row(call, rows)) {
    if (++count <= limit) continue;
    const char *key = value_quoted(call, sqlite3_column_value(rows, KEY));
    call_fail(call, SQLITE_CONSTRAINT,
              "the script breaks behalf_%s on \"%s\": row %!.200s %s; mend the rows in the script",
              rule->kind->name, table, key, query_column(call, rows, PROBLEM));
  }
  call_unwind(call, mark);
  return count;
}

void tally_rules(Call *call, Tally **list, const char *table) {
  for (Rule *rule = rules_load(call, table); rule && call_ok(call); rule = rule->next) {
    if (!rule->kind->violations || find_tally(*list, rule->id, NULL)) continue;
    add_tally(call, list,
              (Tally){.rule = rule->id, .rows = count_violations(call, rule, table, INT64_MAX)});
    if (call->rc == SQLITE_ERROR) call_forgive(call); /* the rule may yet be made to fit */
  }
}

void tally_check_rules(Call *call, const Tally *list, const char *table) {
  for (Rule *rule = rules_load(call, table); rule; rule = rule->next) {
    const Tally *before = find_tally(list, rule->id, NULL);
    if (before) count_violations(call, rule, table, before->rows);
  }
}

void tally_orphans(Call *call, Tally **list, const char *parent) {
  if (find_tally(*list, 0, parent)) return;
  sqlite3_int64 rows = query_int(call, SQL(orphans_of), "tt", call->schema, parent);
  add_tally(call, list, (Tally){.parent = parent, .rows = rows});
}

void tally_check_orphans(Call *call, const Tally *list) {
  enum { ROWS, CHILD };
  for (; list; list = list->next) {
    if (list->rule) continue;
    Cleanup *mark = call->cleanups;
    sqlite3_stmt *orphans = query(call, SQL(orphans_of), "tt", call->schema, list->parent);
    if (query_row(call, orphans) && sqlite3_column_int64(orphans, ROWS) > list->rows) {
      call_fail(
          call, SQLITE_CONSTRAINT,
          "the script leaves rows of \"%s\" without their parent in \"%s\"; keep the parents, "
          "or delete those rows first",
          query_column(call, orphans, CHILD), list->parent);
    }
    call_unwind(call, mark);
  }
}

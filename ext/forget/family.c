/* A row is a child if it held its parent's values while the parent held them too. Take
 *
 *   seq 1 to 9    customer 7 is Kim          seq 2 to 8   invoice 40 has customer 7
 *   from seq 12   customer 8 is Lee          from seq 13  invoice 40 has customer 8
 *
 * Kim's family has the first stay of invoice 40, and the lines that named invoice 40 from seq 2
 * to 8. It has neither the second stay nor its lines, which are Lee's.
 *
 * Each foreign key is followed from the stays that it has yet to see, until none has any. A stay is
 * added once, so a cycle ends. */
#include "forget/family.h"

#include <stdint.h>

#include "capture/capture.h"
#include "capture/describe.h"
#include "forget/spans.h"

/* A foreign key to a table that has some of the family. */
typedef struct Reference {
  End parent, child;
  Kin *children;
  Stay **unseen; /* the parent's stays that it has yet to be followed from */
  Spans links;   /* the child's spans */
  int reads;     /* of the child's history */
  struct Reference *next;
} Reference;

typedef struct Family {
  Arena *arena;
  Kin *tables;
  Reference *references;
  sqlite3_int64 since;
  bool children;
} Family;

static Kin *kin_named(Call *call, Family *family, const char *name) {
  Kin **link = &family->tables;
  while (*link && sqlite3_stricmp((*link)->subject.tracking->table->name, name) != 0)
    link = &(*link)->next;
  if (*link) return *link;

  Tracking *tracking = registry_open(call, name);
  if (capture_is_behind(call, tracking)) {
    call_error(call,
               "history is behind table \"%s\", so its foreign keys cannot be followed; run SELECT "
               "behalf_repair() first",
               name);
  }
  Fields *description = describe_rows(call, tracking);
  Kin *kin = call_alloc(call, sizeof *kin);
  if (!kin || !tracking) return NULL;
  kin->subject = (Subject){tracking->id, tracking->tracked, tracking, description, NULL};
  kin->end = &kin->stays;
  return *link = kin;
}

/* SQLite lets a foreign key name a column that the parent lacks. */
static bool is_followable(const End *end) {
  const Name *name = end->parent_columns.first;
  while (name && table_column(end->parent, name->text)) name = name->next;
  return !name;
}

static void add_references_to(Call *call, Family *family, Kin *parent) {
  enum { CHILD, ID, PARENT, FROM, TO };
  const Table *table = parent->subject.tracking->table;
  sqlite3_stmt *keys = query(call, SQL(foreign_keys), "tt", call->schema, table->name);
  for (bool more = query_row(call, keys); more;) {
    const char *child = query_column(call, keys, CHILD);
    int id = sqlite3_column_int(keys, ID);
    bool inward = sqlite3_stricmp(query_column(call, keys, PARENT), table->name) == 0;
    End to = {&parent->subject, .parent = table};
    Names from = {0};
    do {
      names_add(call, &from, query_column(call, keys, FROM));
      names_add(call, &to.parent_columns, query_column(call, keys, TO));
      more = query_row(call, keys);
    } while (more && id == sqlite3_column_int(keys, ID) &&
             sqlite3_stricmp(child, query_column(call, keys, CHILD)) == 0);
    if (!inward || !call_ok(call) || !is_followable(&to)) continue;

    Kin *children = kin_named(call, family, child);
    Reference *reference = call_alloc(call, sizeof *reference);
    if (!reference || !children) return;
    to.columns = to.parent_columns;
    *reference =
        (Reference){.parent = to,
                    .child = {&children->subject, from, table, .parent_columns = to.parent_columns},
                    .children = children,
                    .unseen = &parent->stays,
                    .next = family->references};
    family->references = reference;
  }
}

/* Adds the stay that starts at the seq `first`, and those that its row had under former keys. */
static void add_stay(Call *call, Family *family, Kin *kin, sqlite3_value *key, sqlite3_int64 first,
                     bool is_implied) {
  enum { LAST, IS_LATEST, FORMER_KEY, FORMER_FIRST };
  if (!kin->stays && family->children) add_references_to(call, family, kin);
  for (; key && call_ok(call); is_implied = true) {
    const char *name = call_printf(call, "%lld%s", first, key_as_text(call, key));
    Stay *stay = map_get(&kin->known, name);
    if (stay) stay->is_implied |= is_implied;
    if (stay || !(stay = call_alloc(call, sizeof *stay))) return;
    *stay = (Stay){.key = key, .first = first, .is_implied = is_implied};
    map_put(family->arena, &kin->known, name, stay);
    *kin->end = stay;
    kin->end = &stay->next;

    Cleanup *mark = call->cleanups;
    sqlite3_stmt *bounds =
        query(call, SQL(bounds_of_stay), "ivi", kin->subject.table_id, key, first);
    if (!query_row(call, bounds)) return;
    stay->last = sqlite3_column_int64(bounds, LAST);
    stay->is_latest = sqlite3_column_int(bounds, IS_LATEST);
    first = sqlite3_column_int64(bounds, FORMER_FIRST);
    bool moved = sqlite3_column_type(bounds, FORMER_KEY) != SQLITE_NULL;
    key = moved ? sqlite3_value_dup(sqlite3_column_value(bounds, FORMER_KEY)) : NULL;
    call_unwind(call, mark);
    if (moved) key = call_own_value(call, key);
  }
}

/* Adds the children of `parents[0]` up to `parents[count - 1]`, which all have the same values.
 * Both lists are in the order of time. */
static void add_children(Call *call, Family *family, const Reference *reference,
                         const Span *parents, int count) {
  const Span *parent = parents;
  for (int i = spans_find(reference->links, parents->values); i < reference->links.count; i++) {
    const Span *link = &reference->links.all[i];
    while (parent < parents + count &&
           (parent->last < link->first || parent->last <= family->since))
      parent++;
    if (parent == parents + count || strcmp(link->values, parents->values) != 0) return;
    if (parent->first <= link->last && link->last > family->since)
      add_stay(call, family, reference->children, link->key, link->stay, false);
  }
}

/* Most foreign keys are followed once, and keep only the spans that they need. One that is in a
 * cycle comes round for each generation, so its second read keeps them all, and is its last. */
static void follow_reference(Call *call, Family *family, Reference *reference) {
  Spans parents = {0};
  for (; *reference->unseen; reference->unseen = &(*reference->unseen)->next)
    spans_of_parent(call, &reference->parent, *reference->unseen, &parents);
  spans_sort(parents);
  if (parents.count > 0 && reference->reads < 2) {
    reference->links =
        spans_of_children(call, &reference->child, ++reference->reads == 1 ? &parents : NULL);
  }
  for (int i = 0, next = 0; i < parents.count; i = next) {
    while (next < parents.count && strcmp(parents.all[next].values, parents.all[i].values) == 0)
      next++;
    add_children(call, family, reference, &parents.all[i], next - i);
  }
}

Kin *family_find(Call *call, const Subject *subject, sqlite3_value *key, sqlite3_int64 since,
                 bool children) {
  Family family = {.arena = call_alloc(call, sizeof(Arena)), .since = since, .children = children};
  if (!family.arena || !subject->tracking) return NULL;
  family.arena->call = call;
  call_defer(call, arena_clear, family.arena);
  Kin *root = kin_named(call, &family, subject->tracking->table->name);
  sqlite3_stmt *starts = query(call, SQL(starts_of_stays), "iv", subject->table_id, key);
  while (root && query_row(call, starts))
    add_stay(call, &family, root, key, sqlite3_column_int64(starts, 0), true);

  for (Reference *reference = family.references; reference && call_ok(call);) {
    bool due = *reference->unseen != NULL;
    if (due) follow_reference(call, &family, reference);
    reference = due ? family.references : reference->next;
  }
  return call_ok(call) ? family.tables : NULL;
}

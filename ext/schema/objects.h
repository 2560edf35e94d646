/* The tables, indexes, views and triggers that a template creates, set beside those in the file. */
#ifndef BEHALF_SCHEMA_OBJECTS_H
#define BEHALF_SCHEMA_OBJECTS_H

#include "base/base.h"

typedef enum ObjectState {
  OBJECT_MISSING,
  OBJECT_ALTERED,
  OBJECT_OUTDATED, /* the file's revision explains why it is missing or different; see upgrade.h */
  OBJECT_INTACT
} ObjectState;

typedef struct Object {
  const char *type; /* "table", "index", "view" or "trigger" */
  const char *name;
  const char *sql;
  ObjectState state;
  /* Whether to store the SQL with its spaces, as for the app's own triggers. */
  bool verbatim;
  struct Object *next;
} Object;

/* The objects that the template creates, in order. */
PRIVATE Object *objects_render(Call *call, Sql template_name, const Fields *fields);

/* Gives them their state in the call's database, and returns them. */
PRIVATE Object *objects_compare(Call *call, Object *objects);

/* Whether the database has them all, in this wording or in that of its revision. */
PRIVATE bool objects_are_stored(Call *call, Object *objects);

/* Renders and compares. */
PRIVATE Object *objects_inspect(Call *call, Sql template_name, const Fields *fields);

struct Rename;
struct Tracking;

/* What the earlier subjects need of the later ones, which they cannot name. The entry point gives
 * it to the connection. */
typedef struct Catalog {
  Sql reread; /* judges the content of format 1's messages by the present rules */
  void (*mend_tables)(Call *call); /* makes the triggers on the app's tables anew */

  /* These are called only if the database has the piece `grants`; see guard/guard.h. */
  const char *(*grant_triggers)(Call *call, const struct Tracking *tracking, Fields *description);
  void (*refresh_grants)(Call *call);
  void (*rename_in_grants)(Call *call, const char *table, const struct Rename *rename);
} Catalog;

PRIVATE bool objects_intact(const Object *objects);

/* Whether it is missing or altered. */
static inline bool object_is_damaged(const Object *object) {
  return object->state < OBJECT_OUTDATED;
}

/* The object of that name, or NULL. */
PRIVATE const Object *objects_find(const Object *objects, const char *name);

/* Whether one of the objects has that name: among the triggers, or else among the others. */
PRIVATE bool objects_have(const Object *objects, const char *name, bool trigger);

/* Whether each of the names is that of one of the objects. */
PRIVATE bool objects_cover(const Object *objects, Names names);

/* The statement that creates the object in main, with `clause` before its name. */
PRIVATE const char *object_text(Call *call, const Object *object, const char *clause);

PRIVATE void object_create(Call *call, const Object *object);
/* Drops an object and creates it anew. A view keeps its triggers, which may be the app's. */
PRIVATE void object_replace(Call *call, const Object *object);

/* The triggers on a table or a view, oldest first, each ready for object_replace(). */
PRIVATE Object *triggers_on(Call *call, const char *table);

PRIVATE void object_drop(Call *call, const char *type, const char *name);

/* SQLite drops no index while the connection is reading. An index's earlier wording is only slower,
 * so it can wait for a later repair. If that is why the object was not replaced, this forgives the
 * error and returns true. */
PRIVATE bool object_left_for_later(Call *call, const Object *object);

#endif

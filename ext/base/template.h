/* The SQL under sql/, and the small language that fits it to a database and a table.
 *
 * A line "-- name: key(row)" starts a template, which only its own subject may use. One that starts
 * with "-- export:" is also for the later subjects. In a template:
 *
 *   {{name}}               a field, which may be of an enclosing section, or else another template
 *   {{name NEW $a.$b}}     a template with arguments, in which $a stands for {{a}}
 *   {{#name}}...{{/}}      once if the flag is set, or once for each item of the list
 *   {{#name|, }}...{{/}}   the same, with a separator
 *   {{^name}}...{{/}}      once if the flag is not set, or the list is empty
 *   {{#has rules}}...{{/}} once if the database has that piece of pieces.h; {{^has rules}} if not
 *
 * {{schema}} is the call's database as a name, {{schema_text}} is the same as a string, and {{tab}}
 * is a tab. {{db}} goes before a table's name in a phrase that serves both queries and stored
 * objects: it names the database in the first, and is empty in the second. A field's text is
 * copied, never scanned for tags; whoever sets a field quotes it.
 *
 * C names a template as SQL(name) and a field as FIELD(name), so that sql/check.awk can find each
 * use while the library is built. A bare string has the wrong type. */
#ifndef BEHALF_BASE_TEMPLATE_H
#define BEHALF_BASE_TEMPLATE_H

#include "base/call.h"
#include "base/text.h"

typedef const struct SqlName *Sql;
typedef const struct FieldName *Field;

#define SQL(name) ((Sql) #name)
#define FIELD(name) ((Field) #name)

static inline const char *sql_name(Sql sql) {
  return (const char *)sql;
}

typedef struct Template {
  const char *name;
  const char *params; /* separated by spaces */
  const char *text;
} Template;

typedef struct Templates {
  const Template *sorted; /* by name */
  size_t count;
} Templates;

/* sql/embed.awk generates this function. The Go package has its own. */
PRIVATE Templates templates_all(void);

/* NULL if there is none. */
PRIVATE const Template *template_named(Text name);

/* What fills a template: named texts, flags, and lists whose items are further Fields. They belong
 * to the call, and borrow their texts. */
typedef struct Fields Fields;

PRIVATE Fields *fields_new(Call *call);
PRIVATE void field_text(Call *call, Fields *fields, Field field, const char *text);
PRIVATE void field_int(Call *call, Fields *fields, Field field, sqlite3_int64 number);
PRIVATE void field_flag(Call *call, Fields *fields, Field field, bool set);

/* Sets a field to `identifier` in double quotes. */
PRIVATE void field_identifier(Call *call, Fields *fields, Field field, const char *identifier);

/* Appends an empty item to a list, and returns it. */
PRIVATE Fields *fields_add(Call *call, Fields *fields, Field list);

/* The same for an item that exists, and is in no list yet. */
PRIVATE Fields *fields_append(Call *call, Fields *fields, Field list, Fields *item);

/* The template, filled from `fields`, which may be NULL; "" on failure. */
PRIVATE const char *template_render(Call *call, Sql sql, const Fields *fields);

/* The same with no fields. Sets `*pieces` to the database's pieces and NO_PIECE if the text depends
 * on them, and otherwise to none. */
PRIVATE const char *template_render_plain(Call *call, Sql sql, Pieces *pieces);

/* As template_render(), for a template that creates objects. */
PRIVATE const char *template_render_stored(Call *call, Sql sql, const Fields *fields);

#endif

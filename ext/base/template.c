#include "base/template.h"

#include <stdlib.h>
#include <string.h>

#include "base/pieces.h"

enum { MAX_PARAMS = 4 };

/* A field, or an argument of a template. */
typedef struct Binding {
  Text name;
  Text text;
  bool set;
  const struct Frame *caller; /* for an argument: where the $names in its text are looked up */
  Fields *first, *last;
  struct Binding *next;
} Binding;

struct Fields {
  Binding *bindings;
  Fields *next;
};

/* The sets of fields in sight while rendering, innermost first. */
typedef struct Frame {
  const Fields *fields;
  const struct Frame *outer;
} Frame;

static Text text_between(const char *start, const char *end) {
  return (Text){start, (size_t)(end - start)};
}

static void append_text(sqlite3_str *out, Text text) {
  sqlite3_str_append(out, text.start, (int)text.length);
}

static Binding *find_field(const Frame *frame, Text name) {
  for (; frame; frame = frame->outer) {
    for (Binding *field = frame->fields ? frame->fields->bindings : NULL; field;
         field = field->next) {
      if (text_equal(field->name, name)) return field;
    }
  }
  return NULL;
}

Fields *fields_new(Call *call) {
  return call_alloc(call, sizeof(Fields));
}

/* The set's own field of that name, made if it is missing. */
static Binding *own_field(Call *call, Fields *fields, Field name) {
  if (!call_ok(call)) return NULL;
  Binding *field = find_field(&(Frame){fields, NULL}, text_of((const char *)name));
  if (field) return field;
  field = call_alloc(call, sizeof *field);
  if (!field) return NULL;
  *field =
      (Binding){.name = text_of((const char *)name), .text = text_of(""), .next = fields->bindings};
  fields->bindings = field;
  return field;
}

void field_text(Call *call, Fields *fields, Field name, const char *text) {
  Binding *field = own_field(call, fields, name);
  if (!field) return;
  field->set = text != NULL;
  if (text) field->text = text_of(text);
}

void field_int(Call *call, Fields *fields, Field name, sqlite3_int64 number) {
  field_text(call, fields, name, call_printf(call, "%lld", number));
}

void field_flag(Call *call, Fields *fields, Field name, bool set) {
  field_text(call, fields, name, set ? "" : NULL);
}

void field_identifier(Call *call, Fields *fields, Field name, const char *identifier) {
  field_text(call, fields, name, identifier ? call_printf(call, "\"%w\"", identifier) : NULL);
}

Fields *fields_append(Call *call, Fields *fields, Field name, Fields *item) {
  Binding *list = own_field(call, fields, name);
  if (!list || !item) return NULL;
  *(list->last ? &list->last->next : &list->first) = item;
  list->last = item;
  list->set = true;
  return item;
}

Fields *fields_add(Call *call, Fields *fields, Field name) {
  return fields_append(call, fields, name, fields_new(call));
}

/* Takes the next word off the front of `words`. */
static Text next_word(Text *words) {
  const char *start = words->start, *end = start + words->length;
  while (start < end && *start == ' ') start++;
  const char *stop = start;
  while (stop < end && *stop != ' ') stop++;
  *words = text_between(stop, end);
  return text_between(start, stop);
}

typedef struct Output {
  Call *call;
  sqlite3_str *text;
  Pieces pieces; /* the database's, once a section has asked */
} Output;

static void render_text(Output *out, const char *text, const char *end, const Frame *frame);
static void render_name(Output *out, Text tag, const Frame *frame);

static void render_argument(Output *out, Text word, const Frame *caller) {
  const char *text = word.start, *end = text + word.length;
  for (const char *dollar; (dollar = memchr(text, '$', (size_t)(end - text)));) {
    append_text(out->text, text_between(text, dollar));
    text = dollar + 1 + strspn(dollar + 1, "abcdefghijklmnopqrstuvwxyz_");
    render_name(out, text_between(dollar + 1, text), caller);
  }
  append_text(out->text, text_between(text, end));
}

static int compare_to_template(const void *name, const void *template) {
  const Text *wanted = name;
  const char *found = ((const Template *)template)->name;
  int order = strncmp(wanted->start, found, wanted->length);
  return order ? order : -(found[wanted->length] != '\0');
}

const Template *template_named(Text name) {
  Templates all = templates_all();
  return bsearch(&name, all.sorted, all.count, sizeof *all.sorted, compare_to_template);
}

/* Renders {{name}} or {{name arguments}}. */
static void render_name(Output *out, Text tag, const Frame *frame) {
  Text name = next_word(&tag);
  const Binding *field = tag.length == 0 ? find_field(frame, name) : NULL;
  if (field && field->caller) {
    render_argument(out, field->text, field->caller);
    return;
  }
  if (field) {
    append_text(out->text, field->text);
    return;
  }

  const Template *found = template_named(name);
  if (!found || (*found->params && tag.length == 0)) {
    /* The build knows that some code sets the field, but not that it has set it here. */
    call_fail(out->call, SQLITE_INTERNAL,
              "SQL cannot be made: \"%.*s\" is unknown, or lacks an argument", (int)name.length,
              name.start);
    return;
  }

  Binding arguments[MAX_PARAMS];
  Fields bound = {0};
  Text params = text_of(found->params);
  for (size_t i = 0; i < MAX_PARAMS && params.length > 0; i++) {
    arguments[i] = (Binding){.name = next_word(&params),
                             .text = next_word(&tag),
                             .caller = frame,
                             .next = bound.bindings};
    bound.bindings = &arguments[i];
  }
  render_text(out, found->text, strchr(found->text, 0), &(Frame){&bound, frame});
}

/* The {{/}} that closes the section whose body starts at `text`. */
static const char *section_end(const char *text) {
  for (int depth = 1;; text += 2) {
    text = strstr(text, "{{");
    if (text[2] == '#' || text[2] == '^') depth++;
    if (text[2] == '/' && --depth == 0) return text;
  }
}

static bool has_piece(Output *out, Text name) {
  if (!out->pieces) out->pieces = pieces_present(out->call) | NO_PIECE;
  return out->pieces & pieces_named(name);
}

/* Renders the section that `tag` opens, and returns the text after it. */
static const char *render_section(Output *out, Text tag, const Frame *frame) {
  const char *tag_end = tag.start + tag.length;
  const char *body = tag_end + strlen("}}"), *end = section_end(body);
  const char *bar = memchr(tag.start, '|', tag.length);
  Text words = text_between(tag.start + 1, bar ? bar : tag_end);
  Text name = next_word(&words), piece = next_word(&words);
  const Binding *field = piece.length > 0 ? NULL : find_field(frame, name);
  bool set = piece.length > 0 ? has_piece(out, piece) : field && field->set;
  bool wanted = set == (tag.start[0] == '#');

  if (wanted && field && field->first) {
    for (const Fields *item = field->first; item; item = item->next) {
      render_text(out, body, end, &(Frame){item, frame});
      if (bar && item->next) append_text(out->text, text_between(bar + 1, tag_end));
    }
  } else if (wanted) {
    render_text(out, body, end, frame);
  }
  return end + strlen("{{/}}");
}

static void render_text(Output *out, const char *text, const char *end, const Frame *frame) {
  for (const char *open; (open = strstr(text, "{{")) && open < end;) {
    append_text(out->text, text_between(text, open));
    const char *close = strstr(open, "}}");
    Text tag = text_between(open + 2, close);
    if (tag.start[0] == '#' || tag.start[0] == '^') {
      text = render_section(out, tag, frame);
    } else {
      render_name(out, tag, frame);
      text = close + 2;
    }
  }
  append_text(out->text, text_between(text, end));
}

static const char *render_whole(Output *out, Sql name, const Fields *fields, bool stored) {
  Call *call = out->call;
  Fields *globals = fields_new(call);
  field_identifier(call, globals, (Field) "schema", call->schema);
  field_text(call, globals, (Field) "db", stored ? "" : call_printf(call, "\"%w\".", call->schema));
  field_text(call, globals, (Field) "schema_text", call_printf(call, "%Q", call->schema));
  field_text(call, globals, (Field) "tab", "\t");
  if (!call_ok(call)) return "";

  out->text = sqlite3_str_new(call->db);
  render_name(out, text_of(sql_name(name)), &(Frame){fields, &(Frame){globals, NULL}});
  return call_take(call, out->text);
}

const char *template_render(Call *call, Sql name, const Fields *fields) {
  return render_whole(&(Output){.call = call}, name, fields, false);
}

const char *template_render_plain(Call *call, Sql name, Pieces *pieces) {
  Output out = {.call = call};
  const char *text = render_whole(&out, name, NULL, false);
  *pieces = out.pieces;
  return text;
}

const char *template_render_stored(Call *call, Sql name, const Fields *fields) {
  return render_whole(&(Output){.call = call}, name, fields, true);
}

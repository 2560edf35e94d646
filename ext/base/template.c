#include "base/template.h"

#include <assert.h>
#include <string.h>

enum { MAX_PARAMS = 4 };

typedef struct Span {
  const char *start;
  size_t length;
} Span;

typedef struct Field {
  Span name;
  Span text;
  bool set;
  const struct Frame *caller; /* for an argument: where the $names in its text are looked up */
  Record *first, *last;
  struct Field *next;
} Field;

struct Record {
  Field *fields;
  Record *next;
};

/* The records in sight while rendering, innermost first. */
typedef struct Frame {
  const Record *record;
  const struct Frame *outer;
} Frame;

static Span span_of(const char *text) {
  return (Span){text, strlen(text)};
}

static Span span_between(const char *start, const char *end) {
  return (Span){start, (size_t)(end - start)};
}

static bool span_equal(Span a, Span b) {
  return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static void append(sqlite3_str *out, Span text) {
  sqlite3_str_append(out, text.start, (int)text.length);
}

static Field *find_field(const Frame *frame, Span name) {
  for (; frame; frame = frame->outer) {
    for (Field *field = frame->record ? frame->record->fields : NULL; field; field = field->next) {
      if (span_equal(field->name, name)) return field;
    }
  }
  return NULL;
}

Record *record_new(Call *call) {
  return call_alloc(call, sizeof(Record));
}

/* The record's own field of that name, made if it is missing. */
static Field *own_field(Call *call, Record *record, const char *name) {
  if (!call_ok(call)) return NULL;
  Field *field = find_field(&(Frame){record, NULL}, span_of(name));
  if (field) return field;
  field = call_alloc(call, sizeof *field);
  if (!field) return NULL;
  *field = (Field){.name = span_of(name), .text = span_of(""), .next = record->fields};
  record->fields = field;
  return field;
}

void record_text(Call *call, Record *record, const char *name, const char *text) {
  Field *field = own_field(call, record, name);
  if (!field) return;
  field->set = text != NULL;
  if (text) field->text = span_of(text);
}

void record_int(Call *call, Record *record, const char *name, sqlite3_int64 number) {
  record_text(call, record, name, call_printf(call, "%lld", number));
}

void record_flag(Call *call, Record *record, const char *name, bool set) {
  record_text(call, record, name, set ? "" : NULL);
}

void record_identifier(Call *call, Record *record, const char *name, const char *identifier) {
  record_text(call, record, name, identifier ? call_printf(call, "\"%w\"", identifier) : NULL);
}

Record *record_add(Call *call, Record *record, const char *name) {
  Field *list = own_field(call, record, name);
  Record *item = record_new(call);
  if (!list || !item) return NULL;
  *(list->last ? &list->last->next : &list->first) = item;
  list->last = item;
  list->set = true;
  return item;
}

/* Takes the next word off the front of `words`. */
static Span next_word(Span *words) {
  const char *start = words->start, *end = start + words->length;
  while (start < end && *start == ' ') start++;
  const char *stop = start;
  while (stop < end && *stop != ' ') stop++;
  *words = span_between(stop, end);
  return span_between(start, stop);
}

static void render(sqlite3_str *out, const char *text, const char *end, const Frame *frame);
static void render_name(sqlite3_str *out, Span tag, const Frame *frame);

static void render_argument(sqlite3_str *out, Span word, const Frame *caller) {
  const char *text = word.start, *end = text + word.length;
  for (const char *dollar; (dollar = memchr(text, '$', (size_t)(end - text)));) {
    append(out, span_between(text, dollar));
    text = dollar + 1 + strspn(dollar + 1, "abcdefghijklmnopqrstuvwxyz_");
    render_name(out, span_between(dollar + 1, text), caller);
  }
  append(out, span_between(text, end));
}

/* Renders {{name}} or {{name arguments}}. */
static void render_name(sqlite3_str *out, Span tag, const Frame *frame) {
  Span name = next_word(&tag);
  const Field *field = tag.length == 0 ? find_field(frame, name) : NULL;
  if (field && field->caller) {
    render_argument(out, field->text, field->caller);
    return;
  }
  if (field) {
    append(out, field->text);
    return;
  }

  const Template *found = templates;
  while (found->name && !span_equal(span_of(found->name), name)) found++;
  assert(found->name);

  Field arguments[MAX_PARAMS];
  Record bound = {0};
  Span params = span_of(found->params);
  for (size_t i = 0; params.length > 0; i++) {
    assert(i < MAX_PARAMS && tag.length > 0);
    arguments[i] = (Field){
        .name = next_word(&params), .text = next_word(&tag), .caller = frame, .next = bound.fields};
    bound.fields = &arguments[i];
  }
  render(out, found->text, strchr(found->text, 0), &(Frame){&bound, frame});
}

/* The {{/}} that closes the section whose body starts at `text`. */
static const char *section_end(const char *text) {
  for (int depth = 1;; text += 2) {
    text = strstr(text, "{{");
    assert(text);
    if (text[2] == '#' || text[2] == '^') depth++;
    if (text[2] == '/' && --depth == 0) return text;
  }
}

/* Renders the section that `tag` opens, and returns the text after it. */
static const char *render_section(sqlite3_str *out, Span tag, const Frame *frame) {
  const char *tag_end = tag.start + tag.length;
  const char *body = tag_end + strlen("}}"), *end = section_end(body);
  const char *bar = memchr(tag.start, '|', tag.length);
  const Field *field = find_field(frame, span_between(tag.start + 1, bar ? bar : tag_end));
  bool wanted = (field && field->set) == (tag.start[0] == '#');

  if (wanted && field && field->first) {
    for (const Record *item = field->first; item; item = item->next) {
      render(out, body, end, &(Frame){item, frame});
      if (bar && item->next) append(out, span_between(bar + 1, tag_end));
    }
  } else if (wanted) {
    render(out, body, end, frame);
  }
  return end + strlen("{{/}}");
}

static void render(sqlite3_str *out, const char *text, const char *end, const Frame *frame) {
  for (const char *open; (open = strstr(text, "{{")) && open < end;) {
    append(out, span_between(text, open));
    const char *close = strstr(open, "}}");
    Span tag = span_between(open + 2, close);
    if (tag.start[0] == '#' || tag.start[0] == '^') {
      text = render_section(out, tag, frame);
    } else {
      render_name(out, tag, frame);
      text = close + 2;
    }
  }
  append(out, span_between(text, end));
}

static const char *render_whole(Call *call, const char *name, const Record *record,
                                const char *db) {
  Record *globals = record_new(call);
  record_identifier(call, globals, "schema", call->schema);
  record_text(call, globals, "db", db);
  record_text(call, globals, "tab", "\t");
  if (!call_ok(call)) return "";

  sqlite3_str *out = sqlite3_str_new(call->db);
  render_name(out, span_of(name), &(Frame){record, &(Frame){globals, NULL}});
  return call_take(call, out);
}

const char *template_render(Call *call, const char *name, const Record *record) {
  return render_whole(call, name, record, call_printf(call, "\"%w\".", call->schema));
}

const char *template_render_stored(Call *call, const char *name, const Record *record) {
  return render_whole(call, name, record, "");
}

/* Cutting a source into records. Only the present record is in memory. */
#include "import/input/input.h"

static void consume(Source *source, size_t count) {
  const char *at = source->buffer + source->start, *end = at + count;
  for (; (at = memchr(at, source->newline, (size_t)(end - at))); at++) source->lines_passed++;
  source->start += count;
}

/* Skips the characters of `set`, and byte order marks, which concatenated files can have anywhere.
 * Returns the next byte, or -1 at the end. */
static int skip(Source *source, const char *set) {
  static const char order_mark[] = "\xef\xbb\xbf";
  while (call_ok(source->call)) {
    consume(source, strspn(stream_unread(source).start, set));
    if (text_starts(stream_unread(source), order_mark)) {
      source->start += strlen(order_mark);
    } else if (stream_unread(source).length >= strlen(order_mark) || !stream_fill(source)) {
      break;
    }
  }
  bool any = call_ok(source->call) && source->start < source->end;
  return any ? (unsigned char)source->buffer[source->start] : -1;
}

static const char SPACE[] = " \t\r\n";

/* Where `word` ends, if it comes next after space; or else NULL. */
static const char *after_word(const char *at, const char *word) {
  if (!at) return NULL;
  at += strspn(at, SPACE);
  return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

/* The state of the search for a value's end, which is kept from one block to the next. */
typedef struct Nesting {
  sqlite3_int64 depth;
  bool in_string, escaped;
} Nesting;

/* Just past the end of the value, if that is in `text`. A bare word ends at the next comma. */
static const char *value_end(Nesting *nesting, Text text) {
  for (const char *at = text.start, *end = at + text.length; at < end; at++) {
    if (nesting->escaped) {
      nesting->escaped = false;
    } else if (nesting->in_string) {
      at += strcspn(at, "\"\\");
      nesting->escaped = *at == '\\';
      nesting->in_string = *at != '"';
    } else if (*at == '"') {
      nesting->in_string = true;
    } else if (*at == '{' || *at == '[') {
      nesting->depth++;
    } else if (*at == '}' || *at == ']') {
      if (--nesting->depth <= 0) return at + 1;
    } else if (*at == ',' && nesting->depth == 0) {
      return at + 1;
    }
  }
  return NULL;
}

/* For {..., "conversations": [...]}, returns the place just after the "[". Otherwise NULL. */
static const char *wrapped_array(Text head) {
  const char *member = after_word(head.start, "{"), *end = head.start + head.length;
  while (member) {
    const char *inside = after_word(after_word(after_word(member, "\"conversations\""), ":"), "[");
    if (inside) return inside;
    Nesting nesting = {0};
    const char *next = value_end(&nesting, (Text){member, (size_t)(end - member)});
    member = nesting.depth == 0 ? next : NULL;
  }
  return NULL;
}

static void close_source(void *resource) {
  Source *source = resource;
  if (source->file) (void)fclose(source->file);
  sqlite3_free(source->buffer);
  sqlite3_free(source->json.values);
}

void source_open(Source *source) {
  source->json.call = source->call;
  if (!call_defer(source->call, close_source, source)) return;
  if (source->file) (void)setvbuf(source->file, NULL, _IONBF, 0); /* we have a buffer of our own */
  stream_start(source);
  if (!call_ok(source->call)) return;
  source->newline = strchr(source->buffer, '\n') || !strstr(source->buffer, "}\r{") ? '\n' : '\r';
  if (skip(source, SPACE) < 0) return;
  const char *head = stream_unread(source).start, *inside = after_word(head, "[");
  if (!inside) inside = wrapped_array(stream_unread(source));
  if (after_word(inside, "{") || after_word(inside, "]")) {
    source->framing = ELEMENTS;
    consume(source, (size_t)(inside - head));
  } else if (*head == '{' && strspn(head + 1, SPACE) > strspn(head + 1, " \t")) {
    /* A "{" alone on a line is an indented object only if a name follows. If not, it is torn. */
    if (after_word(head + 1, "\"")) source->framing = VALUES;
  }
}

/* Skips to the next record. The records end at the array's "]", unless another array follows
 * directly, as when the parts of an export have been concatenated. */
static bool find_record(Source *source) {
  if (source->framing != ELEMENTS) return skip(source, SPACE) >= 0;
  int next = 0;
  for (; (next = skip(source, " \t\r\n,")) == ']'; source->start++) {
    source->start++;
    if (skip(source, SPACE) != '[') return false;
  }
  return next >= 0;
}

/* `unfinished` says that the input ended before the record's newline or closing bracket. A cut
 * inside a character shows as a fault of UTF-8. */
static const char *parse_record(Source *source, char *text, size_t length, bool unfinished) {
  const Json *value = json_read(&source->json, text, length);
  if (json_is_object(value)) source->record = value;
  if (value) return source->record ? NULL : "is not a JSON object";
  if (unfinished && (!source->json.fault || (unsigned char)text[length - 1] >= 0x80))
    return "is cut short; import the file again once it is complete";
  return source->json.fault ? source->json.fault : "is not valid JSON";
}

bool source_next(Source *source) {
  if (!find_record(source)) return false;
  source->line = source->lines_passed + 1;
  source->record = NULL;
  Nesting nesting = {0};
  bool too_long = false;
  size_t length = 0;
  const char *end = NULL;
  do {
    Text rest = {source->buffer + source->start + length, source->end - source->start - length};
    end = source->framing == LINES ? memchr(rest.start, source->newline, rest.length)
                                   : value_end(&nesting, rest);
    length += end ? (size_t)(end - rest.start) : rest.length;
    if (too_long || length > SOURCE_MAX_RECORD) {
      too_long = true;
      consume(source, length);
      length = 0;
    }
  } while (!end && stream_fill(source));
  if (!call_ok(source->call)) return false;
  source->fault = too_long ? "is longer than 128 MiB"
                           : parse_record(source, source->buffer + source->start, length, !end);
  if (source->framing == LINES) source->start += length;
  if (source->framing != LINES) consume(source, length);
  return call_ok(source->call);
}

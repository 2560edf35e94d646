#include "import/input/source.h"

#include "import/input/stream.h"

typedef enum Framing {
  LINES,
  VALUES,  /* indented values, one after another */
  ELEMENTS /* the values of an array whose opening bracket has been consumed */
} Framing;

struct Source {
  Call *call;
  Stream *stream;
  sqlite3_int64 line;
  Framing framing;
};

static Text unread(const Source *source) {
  return stream_unread(source->stream);
}

static void consume(Source *source, size_t count) {
  const char *at = source->stream->buffer + source->stream->start, *end = at + count;
  for (; (at = memchr(at, '\n', (size_t)(end - at))); at++) source->line++;
  source->stream->start += count;
}

/* Skips the characters of `set`, and byte order marks, which concatenated files can have anywhere.
 * Returns whether any input is left. */
static bool skip(Source *source, const char *set) {
  static const char order_mark[] = "\xef\xbb\xbf";
  for (;;) {
    consume(source, strspn(unread(source).start, set));
    if (text_starts(unread(source), order_mark)) {
      source->stream->start += strlen(order_mark);
    } else if (unread(source).length >= strlen(order_mark) || !stream_fill(source->stream)) {
      return call_ok(source->call) && unread(source).length > 0;
    }
  }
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

static void find_framing(Source *source) {
  if (!skip(source, SPACE)) return;
  const char *head = unread(source).start, *inside = after_word(head, "[");
  if (!inside) inside = wrapped_array(unread(source));
  if (after_word(inside, "{") || after_word(inside, "]")) {
    source->framing = ELEMENTS;
    consume(source, (size_t)(inside - head));
  } else if (*head == '{' && strspn(head + 1, SPACE) > strspn(head + 1, " \t")) {
    /* A "{" alone on a line is an indented object only if a name follows. If not, it is torn. */
    if (after_word(head + 1, "\"")) source->framing = VALUES;
  }
}

Source *source_open(Call *call, FILE *file, Text bytes) {
  Stream *stream = stream_open(call, file, bytes);
  Source *source = call_alloc(call, sizeof *source);
  if (!stream || !source) return NULL;
  *source = (Source){call, stream, .line = 1};
  find_framing(source);
  return call_ok(call) ? source : NULL;
}

const char *source_compression(const Source *source) {
  return source->stream->compression;
}

int source_error(const Source *source) {
  return source->stream->error;
}

sqlite3_int64 source_offset(const Source *source) {
  return source->stream->offset;
}

/* Skips to the next record. The records end at the array's "]", unless another array follows
 * directly, as when the parts of an export have been concatenated. */
static bool find_record(Source *source) {
  if (source->framing != ELEMENTS) return skip(source, SPACE);
  while (skip(source, " \t\r\n,") && *unread(source).start == ']') {
    source->stream->start++;
    if (!skip(source, SPACE) || *unread(source).start != '[') return false;
    source->stream->start++;
  }
  return call_ok(source->call) && unread(source).length > 0;
}

bool source_next(Source *source, RawRecord *record) {
  if (!call_ok(source->call) || !find_record(source)) return false;
  *record = (RawRecord){.line = source->line};
  Nesting nesting = {0};
  bool too_long = false;
  size_t length = 0;
  for (;;) {
    Text rest = {unread(source).start + length, unread(source).length - length};
    const char *end = source->framing == LINES ? memchr(rest.start, '\n', rest.length)
                                               : value_end(&nesting, rest);
    length += end ? (size_t)(end - rest.start) : rest.length;
    if (too_long || length > SOURCE_MAX_RECORD) {
      too_long = true;
      consume(source, length);
      length = 0;
    }
    if (end) break;
    record->unfinished = !stream_fill(source->stream);
    if (record->unfinished) break;
  }
  record->text = too_long ? NULL : source->stream->buffer + source->stream->start;
  record->length = length;
  if (source->framing == LINES) {
    source->stream->start += length;
  } else {
    consume(source, length);
  }
  return call_ok(source->call);
}

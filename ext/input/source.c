#include "input/source.h"

#include <errno.h>
#include <string.h>

#include "base/query.h"
#include "input/json.h"
#include "input/unicode.h"

enum { BLOCK = 64 * 1024 };

typedef enum Encoding { UTF8, UTF16_LITTLE, UTF16_BIG } Encoding;

typedef enum Framing {
  LINES,
  VALUES,  /* indented values, one after another */
  ELEMENTS /* the same, inside an array that has been entered */
} Framing;

struct Source {
  Call *call;
  FILE *file;
  Text bytes;
  sqlite3_int64 offset, line;
  Encoding encoding;
  Framing framing;
  const char *packing;

  /* UTF-8, of which the bytes from `start` to `end` are still to be given out. */
  char *buffer;
  size_t start, end, capacity;

  /* UTF-16 on its way there, after a byte order mark. `carried` bytes are of a split character. */
  size_t carried;
  unsigned char wide[2 + BLOCK];
};

static size_t read_bytes(Source *source, void *out, size_t wanted) {
  size_t count = 0;
  if (source->file) {
    count = fread(out, 1, wanted, source->file);
    if (ferror(source->file)) {
      call_fail(source->call, SQLITE_ERROR, "cannot read it: %s", strerror(errno));
    }
  } else {
    size_t left = source->bytes.length - (size_t)source->offset;
    count = left < wanted ? left : wanted;
    if (count > 0) memcpy(out, source->bytes.start + source->offset, count);
  }
  source->offset += (sqlite3_int64)count;
  return count;
}

/* Makes room for `more` bytes and their padding, and drops what has been given out. */
static bool reserve(Source *source, size_t more) {
  if (source->start > 0) {
    memmove(source->buffer, source->buffer + source->start, source->end - source->start);
    source->end -= source->start;
    source->start = 0;
  }
  size_t needed = source->end + more + JSON_PADDING + 1;
  if (needed <= source->capacity) return true;
  char *buffer = sqlite3_realloc64(source->buffer, needed + needed / 2);
  if (!buffer) {
    call_fail(source->call, SQLITE_NOMEM, "out of memory");
    return false;
  }
  source->buffer = buffer;
  source->capacity = needed + needed / 2;
  return true;
}

/* Appends the `count` bytes of UTF-16 that are in hand. SQLite converts them. */
static void append_wide(Source *source, size_t count, bool last) {
  Call *call = source->call;
  bool big = source->encoding == UTF16_BIG;
  unsigned char *units = source->wide + 2;
  size_t whole = count & ~(size_t)1;
  if (!last && whole > 0 && units[whole - 1 - big] >> 2 == HIGH_SURROGATE) whole -= 2;
  source->wide[big] = 0xff;
  source->wide[!big] = 0xfe;

  Cleanup *mark = call->cleanups;
  sqlite3_stmt *echo = query(call, "echo", "");
  if (echo) call_check(call, sqlite3_bind_text16(echo, 1, source->wide, 2 + (int)whole, NULL));
  if (query_row(call, echo)) {
    const unsigned char *text = sqlite3_column_text(echo, 0);
    size_t length = (size_t)sqlite3_column_bytes(echo, 0);
    if (!text) call_fail(call, SQLITE_NOMEM, "out of memory");
    if (text && reserve(source, length)) {
      memcpy(source->buffer + source->end, text, length);
      source->end += length;
    }
  }
  call_unwind(call, mark);
  source->carried = last ? 0 : count - whole;
  memmove(units, units + whole, source->carried);
}

static bool end_block(Source *source) {
  if (!call_ok(source->call)) return false;
  memset(source->buffer + source->end, 0, JSON_PADDING + 1);
  return true;
}

/* Adds a block to the buffer. Returns false at the end of the input. */
static bool fill(Source *source) {
  query_run(source->call, "echo", ""); /* any statement notices an interrupt */
  if (!call_ok(source->call) || !reserve(source, BLOCK)) return false;
  size_t count = 0;
  if (source->encoding == UTF8) {
    count = read_bytes(source, source->buffer + source->end, BLOCK);
    source->end += count;
  } else {
    count = read_bytes(source, source->wide + 2 + source->carried, BLOCK - source->carried);
    append_wide(source, source->carried + count, count == 0);
  }
  return end_block(source) && count > 0;
}

static Text unread(const Source *source) {
  return (Text){source->buffer + source->start, source->end - source->start};
}

static const char *packing_of(Text head) {
  if (text_starts(head, "PK\3\4")) return "is a zip archive; unzip it, and import the folder";
  if (text_starts(head, "\x28\xb5\x2f\xfd")) return "is compressed with zstd; run zstd -d on it";
  return text_starts(head, "\x1f\x8b") ? "is compressed with gzip; run gunzip on it" : NULL;
}

/* JSON starts with ASCII, so UTF-16 shows even without a byte order mark. */
static void find_encoding(Source *source) {
  Text head = unread(source);
  if (head.length >= 2 && (head.start[0] || head.start[1])) {
    if (text_starts(head, "\xff\xfe") || !head.start[1]) source->encoding = UTF16_LITTLE;
    if (text_starts(head, "\xfe\xff") || !head.start[0]) source->encoding = UTF16_BIG;
  }
  if (source->encoding == UTF8) return;
  memcpy(source->wide + 2, head.start, head.length);
  source->end = 0;
  append_wide(source, head.length, false);
  end_block(source);
}

static void consume(Source *source, size_t count) {
  const char *at = source->buffer + source->start, *end = at + count;
  for (; (at = memchr(at, '\n', (size_t)(end - at))); at++) source->line++;
  source->start += count;
}

/* Drops the characters of `set`, and byte order marks, which joined files have in their midst.
 * Returns whether anything follows. */
static bool skip(Source *source, const char *set) {
  static const char order_mark[] = "\xef\xbb\xbf";
  for (;;) {
    consume(source, strspn(unread(source).start, set));
    if (text_starts(unread(source), order_mark)) {
      source->start += strlen(order_mark);
    } else if (unread(source).length >= strlen(order_mark) || !fill(source)) {
      return call_ok(source->call) && unread(source).length > 0;
    }
  }
}

static const char SPACE[] = " \t\r\n";

/* Where `word` ends, if it comes next after space; or else NULL. */
static const char *after(const char *at, const char *word) {
  if (!at) return NULL;
  at += strspn(at, SPACE);
  return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

/* Where the search for a value's end stands, between blocks. */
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

/* Just inside the array "conversations", if `head` opens an object that has it as a member. */
static const char *wrapped_array(Text head) {
  const char *member = after(head.start, "{"), *end = head.start + head.length;
  while (member) {
    const char *inside = after(after(after(member, "\"conversations\""), ":"), "[");
    if (inside) return inside;
    Nesting nesting = {0};
    const char *next = value_end(&nesting, (Text){member, (size_t)(end - member)});
    member = nesting.depth == 0 ? next : NULL;
  }
  return NULL;
}

static void find_framing(Source *source) {
  if (!skip(source, SPACE)) return;
  const char *head = unread(source).start, *inside = after(head, "[");
  if (!inside) inside = wrapped_array(unread(source));
  if (after(inside, "{") || after(inside, "]")) {
    source->framing = ELEMENTS;
    consume(source, (size_t)(inside - head));
  } else if (*head == '{' && strspn(head + 1, SPACE) > strspn(head + 1, " \t")) {
    /* A line that was torn after its brace has another line below it, and not a name. */
    if (after(head + 1, "\"")) source->framing = VALUES;
  }
}

static void close_source(void *source) {
  sqlite3_free(((Source *)source)->buffer);
  sqlite3_free(source);
}

Source *source_open(Call *call, FILE *file, Text bytes) {
  Source *source = sqlite3_malloc(sizeof *source);
  if (!source) {
    call_fail(call, SQLITE_NOMEM, "out of memory");
    return NULL;
  }
  memset(source, 0, offsetof(Source, wide));
  source->call = call;
  source->file = file;
  source->bytes = bytes;
  source->line = 1;
  if (!call_defer(call, close_source, source)) return NULL;
  if (fill(source)) {
    source->packing = packing_of(unread(source));
    find_encoding(source);
  }
  if (call_ok(call)) find_framing(source);
  return call_ok(call) ? source : NULL;
}

const char *source_packing(const Source *source) {
  return source->packing;
}

sqlite3_int64 source_offset(const Source *source) {
  return source->offset;
}

/* Passes what lies between records. After the array of a wrapper there is none, but a second array
 * of its own, as in joined parts of an export, is entered too. */
static bool find_record(Source *source) {
  if (source->framing != ELEMENTS) return skip(source, SPACE);
  while (skip(source, " \t\r\n,") && *unread(source).start == ']') {
    source->start++;
    if (!skip(source, SPACE) || *unread(source).start != '[') return false;
    source->start++;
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
    record->unfinished = !fill(source);
    if (record->unfinished) break;
  }
  record->text = too_long ? NULL : source->buffer + source->start;
  record->length = length;
  if (source->framing == LINES) {
    source->start += length;
  } else {
    consume(source, length);
  }
  return call_ok(source->call);
}

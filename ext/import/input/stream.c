/* A source's bytes as UTF-8, a block at a time. */
#include <errno.h>

#include "import/input/input.h"

static size_t read_bytes(Source *source, void *out, size_t wanted) {
  size_t count = 0;
  if (!source->file) {
    size_t left = source->bytes.length - (size_t)source->offset;
    count = left < wanted ? left : wanted;
    if (count > 0) memcpy(out, source->bytes.start + source->offset, count);
  } else if (!source->error) {
    count = fread(out, 1, wanted, source->file);
    if (ferror(source->file)) source->error = errno ? errno : EIO;
  }
  source->offset += (sqlite3_int64)count;
  return count;
}

/* Drops the bytes before `start`, and returns room for `more` and their padding. */
static char *reserve(Source *source, size_t more) {
  source->end -= source->start;
  if (source->start > 0) memmove(source->buffer, source->buffer + source->start, source->end);
  source->start = 0;
  size_t needed = source->end + more + JSON_PADDING + 1;
  if (needed > source->capacity) {
    source->capacity = needed + needed / 2;
    char *buffer = sqlite3_realloc64(source->buffer, source->capacity);
    if (buffer) source->buffer = buffer;
    if (!buffer) call_out_of_memory(source->call);
  }
  return call_ok(source->call) ? source->buffer + source->end : NULL;
}

static void accept_bytes(Source *source, size_t count) {
  source->end += count;
  memset(source->buffer + source->end, 0, JSON_PADDING + 1);
}

/* Has SQLite convert the `count` bytes of UTF-16 in `wide`, and appends them to the buffer. */
static void append_wide(Source *source, size_t count, bool last) {
  Call *call = source->call;
  bool big = source->wide[0] == 0xfe;
  unsigned char *units = source->wide + 2;
  size_t whole = count & ~(size_t)1;
  if (!last && whole > 0 && units[whole - 1 - big] >> 2 == HIGH_SURROGATE) whole -= 2;

  Cleanup *mark = call->cleanups;
  sqlite3_stmt *echo = query(call, SQL(echo), "");
  if (echo) call_check(call, sqlite3_bind_text16(echo, 1, source->wide, 2 + (int)whole, NULL));
  Text text = query_row(call, echo) ? query_peek(call, echo, 0) : (Text){0};
  char *room = text.start ? reserve(source, text.length) : NULL;
  if (room) memcpy(room, text.start, text.length);
  if (room) accept_bytes(source, text.length);
  call_unwind(call, mark);
  source->carried = last ? 0 : count - whole;
  memmove(units, units + whole, source->carried);
}

bool stream_fill(Source *source) {
  query_run(source->call, SQL(echo), "b", 0); /* any statement notices an interrupt */
  char *room = reserve(source, SOURCE_BLOCK);
  if (!room) return false;
  size_t count =
      read_bytes(source, source->wide ? (char *)source->wide + 2 + source->carried : room,
                 SOURCE_BLOCK - source->carried);
  if (source->wide) append_wide(source, source->carried + count, count == 0);
  if (!source->wide) accept_bytes(source, count);
  return call_ok(source->call) && count > 0;
}

#define USE_COMMAND "; give it to the command \"behalf import\""

static const char *compression_of(Text head) {
  if (text_starts(head, "PK\3\4")) return "is a zip archive" USE_COMMAND;
  if (text_starts(head, "\x28\xb5\x2f\xfd")) return "is compressed with zstd" USE_COMMAND;
  if (text_starts(head, "\x1f\x8b")) return "is compressed with gzip" USE_COMMAND;
  bool is_tar =
      head.length >= 512 && !head.start[256] && text_starts(text_of(head.start + 257), "ustar");
  return is_tar ? "is a tar archive; unpack it first" : NULL;
}

void stream_start(Source *source) {
  if (!stream_fill(source)) return;
  Text head = stream_unread(source);
  source->compression = compression_of(head);

  /* JSON starts with ASCII, so UTF-16 shows even without a byte order mark. */
  if (head.length < 2 || (!head.start[0] && !head.start[1])) return;
  bool big = text_starts(head, "\xfe\xff") || !head.start[0];
  if (!big && !text_starts(head, "\xff\xfe") && head.start[1]) return;
  if (!(source->wide = call_alloc(source->call, 2 + SOURCE_BLOCK))) return;
  source->wide[big] = 0xff;
  source->wide[!big] = 0xfe;
  memcpy(source->wide + 2, head.start, head.length);
  source->end = 0;
  append_wide(source, head.length, false);
}

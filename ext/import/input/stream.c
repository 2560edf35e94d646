#include "import/input/stream.h"

#include <errno.h>

#include "import/input/json.h"

static size_t read_bytes(Stream *stream, void *out, size_t wanted) {
  size_t count = 0;
  if (stream->file) {
    if (stream->error) return 0;
    count = fread(out, 1, wanted, stream->file);
    if (ferror(stream->file)) stream->error = errno ? errno : EIO;
  } else {
    size_t left = stream->bytes.length - (size_t)stream->offset;
    count = left < wanted ? left : wanted;
    if (count > 0) memcpy(out, stream->bytes.start + stream->offset, count);
  }
  stream->offset += (sqlite3_int64)count;
  return count;
}

/* Makes room for `more` bytes and their padding, and drops the bytes before `start`. */
static bool reserve(Stream *stream, size_t more) {
  if (stream->start > 0) {
    memmove(stream->buffer, stream->buffer + stream->start, stream->end - stream->start);
    stream->end -= stream->start;
    stream->start = 0;
  }
  size_t needed = stream->end + more + JSON_PADDING + 1;
  if (needed <= stream->capacity) return true;
  char *buffer = sqlite3_realloc64(stream->buffer, needed + needed / 2);
  if (!buffer) {
    call_out_of_memory(stream->call);
    return false;
  }
  stream->buffer = buffer;
  stream->capacity = needed + needed / 2;
  return true;
}

/* Has SQLite convert the `count` bytes of UTF-16 in `wide`, and appends them to the buffer. */
static void append_wide(Stream *stream, size_t count, bool last) {
  Call *call = stream->call;
  bool big = stream->encoding == UTF16_BIG;
  unsigned char *units = stream->wide + 2;
  size_t whole = count & ~(size_t)1;
  if (!last && whole > 0 && units[whole - 1 - big] >> 2 == HIGH_SURROGATE) whole -= 2;
  stream->wide[big] = 0xff;
  stream->wide[!big] = 0xfe;

  Cleanup *mark = call->cleanups;
  sqlite3_stmt *echo = query(call, SQL(echo), "");
  if (echo) call_check(call, sqlite3_bind_text16(echo, 1, stream->wide, 2 + (int)whole, NULL));
  if (query_row(call, echo)) {
    const unsigned char *text = sqlite3_column_text(echo, 0);
    size_t length = (size_t)sqlite3_column_bytes(echo, 0);
    if (!text) call_out_of_memory(call);
    if (text && reserve(stream, length)) {
      memcpy(stream->buffer + stream->end, text, length);
      stream->end += length;
    }
  }
  call_unwind(call, mark);
  stream->carried = last ? 0 : count - whole;
  memmove(units, units + whole, stream->carried);
}

static bool end_block(Stream *stream) {
  if (!call_ok(stream->call)) return false;
  memset(stream->buffer + stream->end, 0, JSON_PADDING + 1);
  return true;
}

bool stream_fill(Stream *stream) {
  query_run(stream->call, SQL(echo), "b", 0); /* any statement notices an interrupt */
  if (!call_ok(stream->call) || !reserve(stream, STREAM_BLOCK)) return false;
  size_t count = 0;
  if (stream->encoding == UTF8) {
    count = read_bytes(stream, stream->buffer + stream->end, STREAM_BLOCK);
    stream->end += count;
  } else {
    count = read_bytes(stream, stream->wide + 2 + stream->carried, STREAM_BLOCK - stream->carried);
    append_wide(stream, stream->carried + count, count == 0);
  }
  return end_block(stream) && count > 0;
}

#define USE_COMMAND "give it to the command \"behalf import\""

static const char *compression_of(Text head) {
  if (text_starts(head, "PK\3\4")) return "is a zip archive; " USE_COMMAND;
  if (text_starts(head, "\x28\xb5\x2f\xfd")) return "is compressed with zstd; " USE_COMMAND;
  return text_starts(head, "\x1f\x8b") ? "is compressed with gzip; " USE_COMMAND : NULL;
}

/* JSON starts with ASCII, so UTF-16 shows even without a byte order mark. */
static void find_encoding(Stream *stream) {
  Text head = stream_unread(stream);
  if (head.length >= 2 && (head.start[0] || head.start[1])) {
    if (text_starts(head, "\xff\xfe") || !head.start[1]) stream->encoding = UTF16_LITTLE;
    if (text_starts(head, "\xfe\xff") || !head.start[0]) stream->encoding = UTF16_BIG;
  }
  if (stream->encoding == UTF8) return;
  memcpy(stream->wide + 2, head.start, head.length);
  stream->end = 0;
  append_wide(stream, head.length, false);
  end_block(stream);
}

static void close_stream(void *stream) {
  sqlite3_free(((Stream *)stream)->buffer);
  sqlite3_free(stream);
}

Stream *stream_open(Call *call, FILE *file, Text bytes) {
  Stream *stream = sqlite3_malloc(sizeof *stream);
  if (!stream) {
    call_out_of_memory(call);
    return NULL;
  }
  memset(stream, 0, offsetof(Stream, wide));
  stream->call = call;
  stream->file = file;
  stream->bytes = bytes;
  if (!call_defer(call, close_stream, stream)) return NULL;
  if (stream_fill(stream)) {
    stream->compression = compression_of(stream_unread(stream));
    find_encoding(stream);
  }
  return call_ok(call) ? stream : NULL;
}

/* The set has a hash for each value's first word, its first two words, and so on. A search carries
 * along the runs of words that are such a start, and drops each as soon as it is not. */
#include "forget/words.h"

#include "base/map.h"

enum {
  MOST_WORDS = 64, /* a longer value is known by its start */
  LEAST_BYTES = 3,
  LEAST_INTEGER = 1000000 /* smaller ones are counts, amounts and ids, which are everywhere */
};

typedef struct WordLabel {
  Name found;           /* its text, and its place in the result of a search */
  sqlite3_int64 search; /* the last that found it */
} WordLabel;

struct WordSet {
  Arena arena;
  Map runs;   /* from a hash to a WordLabel */
  Map labels; /* from its text to a WordLabel */
  WordLabel only_a_start;
  sqlite3_int64 searches;
  Name *found;
};

WordSet *words_new(Call *call) {
  WordSet *set = call_alloc(call, sizeof *set);
  if (!set) return NULL;
  set->arena.call = call;
  return call_defer(call, arena_clear, &set->arena) ? set : NULL;
}

bool words_are_none(const WordSet *set) {
  return set->runs.count == 0;
}

/* The code point of four hexadecimal digits, or -1. */
static long escaped_code(const char *digits) {
  long code = 0;
  for (int i = 0; i < 4; i++) {
    int digit = digits[i] | 0x20;
    if (!(digits[i] >= '0' && digits[i] <= '9') && !(digit >= 'a' && digit <= 'f')) return -1;
    code = code * 16 + (digit <= '9' ? digit - '0' : digit - 'a' + 10);
  }
  return code;
}

/* Messages are often JSON, where an escape stands for a letter or parts two words. */
static long read_character(const char **at) {
  long code = utf8_read(at);
  if (code != '\\') return code;
  long escaped = **at == 'u' ? escaped_code(*at + 1) : -1;
  if (escaped >= 0) *at += 5;
  if (escaped < 0 && (**at == 'n' || **at == 'r' || **at == 't')) ++*at;
  return escaped;
}

/* Chinese, Japanese and Thai have no spaces, so each of their characters counts as a word. */
static bool is_word_by_itself(long code) {
  return (code >= 0x3040 && code < 0xd800) || (code >= 0xe00 && code < 0xf00);
}

static bool is_in_word(long code) {
  if (code < 0x80)
    return (code >= '0' && code <= '9') || ((code | 0x20) >= 'a' && (code | 0x20) <= 'z');
  return code >= 0xc0 && code < 0x2000;
}

typedef struct WordReader {
  const char *at, *end;
  size_t bytes; /* in the words so far */
} WordReader;

/* A value's words; none for NULL, a float or a small integer. */
static WordReader words_of(Call *call, sqlite3_value *value) {
  int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL || type == SQLITE_FLOAT ||
      (type == SQLITE_INTEGER && sqlite3_value_int64(value) < LEAST_INTEGER))
    return (WordReader){0};
  const char *text = (const char *)sqlite3_value_text(value);
  if (!text && type != SQLITE_BLOB) call_out_of_memory(call);
  return text ? (WordReader){text, text + sqlite3_value_bytes(value), 0} : (WordReader){0};
}

static bool hash_next_word(WordReader *reader, sqlite3_uint64 *hash) {
  bool begun = false;
  *hash = 0;
  while (reader->at != reader->end) {
    const char *start = reader->at;
    long code = read_character(&reader->at);
    bool alone = is_word_by_itself(code);
    if (begun && !is_in_word(code)) {
      reader->at = start;
      break;
    }
    if (!alone && !is_in_word(code)) continue;
    *hash = hash_number(*hash, (sqlite3_uint64)(code < 0x80 ? code | 0x20 : code));
    reader->bytes += (size_t)(reader->at - start);
    begun = true;
    if (alone) break;
  }
  return begun;
}

/* A BLOB is sought only whole, since files of one format start alike. */
static sqlite3_uint64 hash_of_blob(sqlite3_value *blob) {
  const char *bytes = sqlite3_value_blob(blob);
  return hash_text(SQLITE_BLOB, (Text){bytes, bytes ? (size_t)sqlite3_value_bytes(blob) : 0});
}

static void label_run(WordSet *set, sqlite3_uint64 run, const char *text) {
  WordLabel *label = map_get_hash(&set->runs, run);
  if (label && label != &set->only_a_start) return;
  label = map_get(&set->labels, text);
  if (!label && (label = arena_alloc(&set->arena, sizeof *label))) {
    label->found.text = arena_copy(&set->arena, text_of(text)).start;
    map_put(&set->arena, &set->labels, label->found.text, label);
  }
  map_put_hash(&set->arena, &set->runs, run, label);
}

void words_add(Call *call, WordSet *set, sqlite3_value *value, const char *label) {
  if (!call_ok(call)) return;
  if (sqlite3_value_type(value) == SQLITE_BLOB) {
    if (sqlite3_value_bytes(value) >= LEAST_BYTES) label_run(set, hash_of_blob(value), label);
    return;
  }
  WordReader reader = words_of(call, value);
  sqlite3_uint64 run = 0, word = 0;
  for (int count = 0; count < MOST_WORDS && hash_next_word(&reader, &word); count++) {
    if (count > 0 && !map_get_hash(&set->runs, run))
      map_put_hash(&set->arena, &set->runs, run, &set->only_a_start);
    run = hash_number(run, word);
  }
  if (reader.bytes >= LEAST_BYTES) label_run(set, run, label);
}

/* Notes the run if it is a whole value. Returns whether it is in the set at all. */
static bool meet_run(WordSet *set, sqlite3_uint64 run) {
  WordLabel *label = map_get_hash(&set->runs, run);
  if (label && label != &set->only_a_start && label->search != set->searches) {
    label->search = set->searches;
    label->found.next = set->found;
    set->found = &label->found;
  }
  return label != NULL;
}

const Name *words_find(Call *call, WordSet *set, sqlite3_value *value) {
  if (!call_ok(call)) return NULL;
  set->searches++;
  set->found = NULL;
  if (sqlite3_value_type(value) == SQLITE_BLOB) meet_run(set, hash_of_blob(value));
  WordReader reader = words_of(call, value);
  sqlite3_uint64 runs[MOST_WORDS + 1], word = 0;
  for (int count = 0; hash_next_word(&reader, &word);) {
    runs[count++] = 0;
    int kept = 0;
    for (int i = 0; i < count; i++) {
      sqlite3_uint64 run = hash_number(runs[i], word);
      if (meet_run(set, run) && kept < MOST_WORDS) runs[kept++] = run;
    }
    count = kept;
  }
  return set->found;
}

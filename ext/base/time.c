#include "base/time.h"

#include <string.h>

#include "base/query.h"

/* Unix seconds from 1973 to 2286. Fewer digits may be a year or a date, and more a finer unit. */
enum { FEWEST_DIGITS = 9, MOST_DIGITS = 10 };

/* Julian days from 1858 to 2406. */
enum { FIRST_JULIAN_DAY = 2400000, LAST_JULIAN_DAY = 2599999 };

enum { LARGEST_OFFSET = 14 * 60 }; /* in minutes */
enum { DAY_MS = 86400000 };

static const sqlite3_int64 YEAR_10000 = 253402300800000;

typedef struct Moment {
  int year, month, day, hour, minute, second, millisecond;
  int offset_sign, offset_hour, offset_minute;
} Moment;

static size_t count_digits(const char *text) {
  size_t count = 0;
  while (text[count] >= '0' && text[count] <= '9') count++;
  return count;
}

static void skip_spaces(const char **at) {
  *at += strspn(*at, " \t\r\n");
}

/* Each take_ function moves `at` past what it reads, and returns whether that was there. */

static bool take_word(const char **at, const char *word) {
  size_t length = strlen(word);
  if (sqlite3_strnicmp(*at, word, (int)length) != 0) return false;
  *at += length;
  return true;
}

static bool take_digits(const char **at, size_t count, int *number) {
  if (count_digits(*at) < count) return false;
  for (*number = 0; count > 0; count--) *number = *number * 10 + *(*at)++ - '0';
  return true;
}

/* What is finer than a millisecond is dropped. */
static int read_fraction(const char **at) {
  if (**at != '.' || count_digits(*at + 1) == 0) return 0;
  int milliseconds = 0;
  ++*at;
  for (int worth = 100; **at >= '0' && **at <= '9'; worth /= 10) {
    milliseconds += (*(*at)++ - '0') * worth;
  }
  return milliseconds;
}

static bool take_date(const char **at, Moment *moment) {
  return take_digits(at, 4, &moment->year) && take_word(at, "-") &&
         take_digits(at, 2, &moment->month) && take_word(at, "-") &&
         take_digits(at, 2, &moment->day) && count_digits(*at) == 0;
}

static bool take_clock(const char **at, Moment *moment) {
  if (!take_digits(at, count_digits(*at) == 1 ? 1 : 2, &moment->hour) || !take_word(at, ":") ||
      !take_digits(at, 2, &moment->minute)) {
    return false;
  }
  if (!take_word(at, ":")) return true;
  if (!take_digits(at, 2, &moment->second)) return false;
  moment->millisecond = read_fraction(at);
  return true;
}

/* Reads the zone, if there is one, and returns whether the text ends there. */
static bool take_zone_and_end(const char **at, Moment *moment) {
  skip_spaces(at);
  if (!take_word(at, "Z") && !take_word(at, "UTC") && (**at == '+' || **at == '-')) {
    moment->offset_sign = *(*at)++ == '-' ? -1 : 1;
    if (!take_digits(at, 2, &moment->offset_hour)) return false;
    bool has_minutes = take_word(at, ":") || count_digits(*at) > 0;
    if (has_minutes && !take_digits(at, 2, &moment->offset_minute)) return false;
  }
  skip_spaces(at);
  return **at == '\0';
}

/* The days from 1970 to the first of the month, which may be 13. An import reads and writes a time
 * for each line, and SQLite's own calendar would add 10 to 15% to its cost. Years are counted from
 * March, so that a leap day is the last of one. */
static sqlite3_int64 days_before(int year, int month) {
  if (month < 3) year--, month += 12;
  return year * 365 + year / 4 - year / 100 + year / 400 + (153 * (month - 3) + 2) / 5 - 719468;
}

/* Sets `*unix_ms` and returns NULL, or says why there is no such moment. */
static const char *find_moment(Call *call, const Moment *moment, sqlite3_int64 *unix_ms) {
  if (moment->year < 1) return "years start at 0001";
  if (moment->month < 1 || moment->month > 12) return "the month comes second, from 01 to 12";
  sqlite3_int64 first = days_before(moment->year, moment->month);
  sqlite3_int64 days = days_before(moment->year, moment->month + 1) - first;
  if (moment->day < 1 || moment->day > days) {
    return call_printf(call, "give a day of that month, from 01 to %lld", days);
  }
  if (moment->hour > 23 || moment->minute > 59 || moment->second > 59) {
    return "give a time of day from 00:00:00 to 23:59:59";
  }
  int offset = moment->offset_hour * 60 + moment->offset_minute;
  if (moment->offset_minute > 59 || offset > LARGEST_OFFSET) {
    return "give an offset from -14:00 to +14:00";
  }
  int seconds =
      (moment->hour * 60 + moment->minute - moment->offset_sign * offset) * 60 + moment->second;
  *unix_ms = (first + moment->day - 1) * DAY_MS + seconds * 1000LL + moment->millisecond;
  return *unix_ms < YEAR_10000 ? NULL : "years end at 9999";
}

static sqlite3_int64 refuse_time(Call *call, const char *text, const char *fault,
                                 const char *remedy) {
  call_error(call, "the time \"%!.100s\" %s; %s", text, fault, remedy);
  return 0;
}

static sqlite3_int64 parse_number(Call *call, const char *text, const char *at) {
  at += strspn(at, "0");
  size_t digits = count_digits(at);
  if (digits > MOST_DIGITS) {
    return refuse_time(call, text, "is too large for Unix seconds",
                       "divide milliseconds by 1000, or write it as 2026-01-31 09:30");
  }
  sqlite3_int64 whole = 0;
  for (size_t i = 0; i < digits; i++) whole = whole * 10 + *at++ - '0';
  if (digits >= FEWEST_DIGITS) return whole * 1000 + read_fraction(&at);
  if (whole >= FIRST_JULIAN_DAY && whole <= LAST_JULIAN_DAY) {
    return query_int(call, SQL(read_time), "t", text);
  }
  return refuse_time(call, text, "could be a date or Unix seconds", "write it as 2026-01-31");
}

/* Refuses a text that does not start with a date. */
static sqlite3_int64 refuse_dateless(Call *call, const char *text, const char *at) {
  size_t digits = count_digits(at);
  bool short_number = digits == 1 || digits == 2;
  if (short_number && at[digits] == ':') {
    return refuse_time(call, text, "has no date", "write it as 2026-01-31 09:30");
  }
  if (short_number && at[digits] && strchr("/.-", at[digits])) {
    return refuse_time(call, text, "could have the day or the month first",
                       "write it as 2026-01-31");
  }
  return refuse_time(call, text, "is in no known form",
                     "write it as 2026-01-31, 2026-01-31 09:30:00+01:00, or Unix seconds");
}

bool time_is_number(const char *text) {
  skip_spaces(&text);
  size_t digits = count_digits(text);
  text += digits;
  read_fraction(&text);
  skip_spaces(&text);
  return digits > 0 && *text == '\0';
}

static bool is_now(const char *at) {
  if (!take_word(&at, "now")) return false;
  skip_spaces(&at);
  return *at == '\0';
}

sqlite3_int64 time_parse(Call *call, const char *text) {
  if (!call_ok(call)) return 0;
  const char *start = text;
  skip_spaces(&start);
  if (time_is_number(start)) return parse_number(call, text, start);
  if (is_now(start)) return query_int(call, SQL(read_time), "t", "now");

  Moment moment = {0};
  const char *at = start;
  if (!take_date(&at, &moment)) return refuse_dateless(call, text, start);
  bool has_clock = take_word(&at, "T");
  if (!has_clock) skip_spaces(&at);
  has_clock |= count_digits(at) > 0;
  /* In 2026-01-31-09:30, the end is more likely a time than an offset. */
  if (has_clock ? !take_clock(&at, &moment) : *at == '-') {
    return refuse_time(call, text, "has no time of day after its date",
                       "write it as 2026-01-31 09:30");
  }
  if (!take_zone_and_end(&at, &moment)) {
    return refuse_time(call, text, "does not end in a known zone",
                       "use the 24-hour clock, and then Z, UTC or an offset such as +05:30");
  }
  sqlite3_int64 unix_ms = 0;
  const char *remedy = find_moment(call, &moment, &unix_ms);
  return remedy ? refuse_time(call, text, "does not exist", remedy) : unix_ms;
}

static char *write_digits(char *out, sqlite3_int64 number, int count, char after) {
  for (int i = count; i > 0; number /= 10) out[--i] = (char)('0' + number % 10);
  out[count] = after;
  return out + count + 1;
}

const char *time_write(char out[TIME_SIZE], sqlite3_int64 unix_ms) {
  if (unix_ms <= 0 || unix_ms >= YEAR_10000) return NULL;
  sqlite3_int64 day = unix_ms / DAY_MS, ms = unix_ms % DAY_MS;
  int year = 1970 + (int)(day / 366), month = 1;
  while (days_before(year + 1, 1) <= day) year++;
  while (days_before(year, month + 1) <= day) month++;
  char *at = write_digits(out, year, 4, '-');
  at = write_digits(at, month, 2, '-');
  at = write_digits(at, day - days_before(year, month) + 1, 2, ' ');
  at = write_digits(at, ms / 3600000, 2, ':');
  at = write_digits(at, ms / 60000 % 60, 2, ':');
  at = write_digits(at, ms / 1000 % 60, 2, '.');
  write_digits(at, ms % 1000, 3, '\0');
  return out;
}

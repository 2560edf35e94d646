# usage: awk -v subjects='base schema ...' -f sql/check.awk FILE...
#
# Checks every use of a template or a field, in the SQL and in the C, and prints each fault with its
# file and line. ext/base/template.h explains the language. It also holds the subjects to their
# order: a subject may use the templates and headers of those that are listed before it.

function fail(place, message) {
  if (!((place, message) in reported)) print place ": " message > "/dev/stderr"
  reported[place, message] = failed = 1
}

# The folder under ext/ or sql/. A file that is in none knows all the subjects.
function subject_of(place,    parts) {
  return split(place, parts, "/") > 2 ? parts[2] : "entry"
}

function require_order(place, subject) {
  if (!(subject in rank)) fail(place, subject " is not one of the Makefile's SUBJECTS")
  else if (rank[subject] > rank[subject_of(place)])
    fail(place, subject_of(place) " uses " subject ", which comes after it")
}

# Notes that `user`, a template or "" for C, names a template or a field at `place`. `arguments` is
# how many it passes, or "section".
function add_use(user, place, name, arguments) {
  uses++
  use_place[uses] = place
  use_name[uses] = name
  use_arguments[uses] = arguments
  uses_of[user] = uses_of[user] " " uses
}

function add_piece_use(place, name) {
  piece_used_at[name] = place
}

function start_template(line,    words, count, i) {
  if (depth > 0) fail(opened_at[depth], "this section is never closed")
  depth = 0
  template = ""
  if (line == "") return
  gsub(/[(),]/, " ", line)
  count = split(line, words)
  template = words[3]
  if (template in defined_at) fail(here, "a second template is named " template)
  defined_at[template] = here
  parameter_count[template] = count - 3
  if (count - 3 > MAX_PARAMETERS) fail(here, "a template takes at most " MAX_PARAMETERS " parameters")
  for (i = 4; i <= count; i++) is_parameter[template, words[i]] = 1
  if (words[2] == "export:") exported[template] = 1
}

function read_tag(tag,    words) {
  if (tag == "/") {
    if (depth > 0) depth--
    else fail(here, "{{/}} closes no section")
  } else if (tag ~ /^[#^]/) {
    opened_at[++depth] = here
    if (tag ~ /^.has /) return add_piece_use(here, substr(tag, 6))
    sub(/[|].*/, "", tag)
    add_use(template, here, substr(tag, 2), "section")
  } else {
    add_use(template, here, split(tag, words) ? words[1] : "", split(tag, words) - 1)
    for (; match(tag, /[$][a-z_]*/); tag = substr(tag, RSTART + RLENGTH))
      add_use(template, here, substr(tag, RSTART + 1, RLENGTH - 1), 0)
  }
}

# Counts SQLite's own parameters, ?1 or ?, as SQLite does.
function read_bindings(line,    number) {
  gsub(/'[^']*'|--.*/, "", line)
  for (; match(line, /[?][0-9]*/); line = substr(line, RSTART + RLENGTH)) {
    number = RLENGTH > 1 ? substr(line, RSTART + 1, RLENGTH - 1) + 0 : bindings[template] + 1
    if (number > bindings[template]) bindings[template] = number
  }
}

function read_sql(line,    start, end) {
  if (template == "") fail(here, "this line is in no template")
  read_bindings(line)
  while ((start = index(line, "{{")) && start < index(line "}}", "}}")) {
    line = substr(line, start + 2)
    if (!(end = index(line, "}}"))) return fail(here, "a tag is not closed on its line")
    read_tag(substr(line, 1, end - 1))
    line = substr(line, end + 2)
  }
  if (index(line, "}}")) fail(here, "a tag is closed that was not opened")
}

# How many more arguments a call has, where `text` follows one of them.
function count_arguments(text,    count, level, i, c) {
  gsub(/"([^"\\]|\\.)*"|'([^'\\]|\\.)'/, "", text)
  for (i = 1; level >= 0 && i <= length(text); i++) {
    c = substr(text, i, 1)
    count += c == "," && level == 0
    level += (c ~ /[({]/) - (c ~ /[)}]/)
  }
  return count + 0
}

# In query(call, SQL(name), "ti", a, b) the letters must match both the values and the template.
# Only query() itself may leave all the values to be bound later.
function read_query(place, name, rest, binds_later,    letters) {
  if (!match(rest, /^,[ \n]*"[a-zA-Z]*"/)) return
  letters = substr(rest, 1, RLENGTH - 1)
  sub(/.*"/, "", letters)
  letter_count[uses] = letters == "" && binds_later ? "any" : length(letters)
  if (letters ~ /[^bikstvx]/) fail(place, "\"" letters "\" has a letter that ext/base/query.h does not list")
  if (count_arguments(substr(rest, RLENGTH + 1)) != length(letters))
    fail(place, "\"" letters "\" does not have one letter for each value of " name)
}

# Reads C up to the end of a statement, which starts on line `number`.
function read_c(text, number,    before, word, name) {
  while (match(text, /(SQL|FIELD|PIECE)[(][A-Za-z0-9_]*[)]/)) {
    before = substr(text, 1, RSTART - 1)
    word = substr(text, RSTART, RLENGTH - 1)
    text = substr(text, RSTART + RLENGTH)
    number += gsub(/\n/, "", before)
    name = substr(word, index(word, "(") + 1)
    if (word ~ /^PIECE/) {
      if (text ~ /^,[ \n]*PIECE_/) is_piece[name] = 1
      else add_piece_use(FILENAME ":" number, name)
    } else if (word ~ /^FIELD/) {
      if (!(name in set_at) || rank[subject_of(FILENAME)] < rank[subject_of(set_at[name])])
        set_at[name] = FILENAME ":" number
    } else {
      add_use("", FILENAME ":" number, name, 0)
      if (before ~ /query(_run|_steps|_int|_text|_names)?[(][^()]*$/)
        read_query(FILENAME ":" number, name, text, before ~ /query[(][^()]*$/)
    }
  }
}

# Whether a use names a template, and not a field or a parameter.
function is_template(use) {
  if (use_arguments[use] == "section") return 0
  return use_arguments[use] > 0 || use_place[use] !~ /[.]sql:/ ||
    use_name[use] in defined_at && parameter_count[use_name[use]] == 0
}

function check_template_use(use,    place, name, owner) {
  place = use_place[use]
  name = use_name[use]
  if (!(name in defined_at)) return fail(place, "there is no template " name)
  used[name] = 1
  if (use_arguments[use] != parameter_count[name])
    fail(place, name " takes " parameter_count[name] " arguments, not " use_arguments[use])
  if (place ~ /\/stored\// && defined_at[name] !~ /\/stored\//)
    fail(place, name " is stored by this use, so it belongs in a folder named stored")
  owner = subject_of(defined_at[name])
  if (owner == subject_of(place)) return
  used_outside[name] = 1
  require_order(place, owner)
  if (!(name in exported)) fail(place, name " is private to " owner "; declare it with \"-- export:\"")
}

# The uses by which a template reads fields, itself or through others. A parameter is in sight of
# the templates that its own template names. Also completes the template's count of bindings.
function fields_read(name,    list, count, i, inner, found, seen) {
  if (name in read_by) return read_by[name]
  if (name in visiting) return fail(defined_at[name], name " names itself")
  visiting[name] = 1
  count = split(uses_of[name], list)
  for (i = 1; i <= count; i++) {
    inner = use_name[list[i]]
    found = found " " (is_template(list[i]) ? fields_read(inner) : list[i])
    if (is_template(list[i]) && bindings[inner] > bindings[name]) bindings[name] = bindings[inner]
  }
  count = split(found, list)
  found = ""
  for (i = 1; i <= count; i++) {
    inner = use_name[list[i]]
    if (inner ~ /^(schema|schema_text|db|tab)$/ && use_arguments[list[i]] != "section" || seen[list[i]]++) continue
    if (!((name, inner) in is_parameter) || use_arguments[list[i]] == "section") found = found " " list[i]
  }
  return read_by[name] = found
}

# A use in C: that subject or an earlier one must set each field that the template reads.
function check_root(use,    name, list, count, i, field) {
  name = use_name[use]
  count = split(fields_read(name), list)
  for (i = 1; i <= count; i++) {
    field = use_name[list[i]]
    is_read[field] = 1
    if (!(field in set_at))
      fail(use_place[list[i]], "there is no field, parameter or template " field)
    else if (use in letter_count || rank[subject_of(set_at[field])] > rank[subject_of(use_place[use])])
      fail(use_place[list[i]], "the field " field " is not set for " use_place[use])
  }
  if (use in letter_count && letter_count[use] != "any" && letter_count[use] != bindings[name])
    fail(use_place[use], name " binds " bindings[name] + 0 " values, not " letter_count[use])
}

BEGIN {
  MAX_PARAMETERS = 4 # as in ext/base/template.c
  count = split(subjects " entry", names)
  for (i = 1; i <= count; i++) rank[names[i]] = i
}

{
  sub(/\r$/, "")
  here = FILENAME ":" FNR
}

FNR == 1 {
  start_template("")
  require_order(here, subject_of(here))
  statement = ""
}

FILENAME ~ /[.]sql$/ {
  if (/^-- (name|export): /) start_template($0)
  else if ($0 !~ /^ *(--.*)?$/) read_sql($0)
  next
}

/^#include "/ {
  if (match($0, /"[a-z]+\//)) require_order(here, substr($0, RSTART + 1, RLENGTH - 2))
  else fail(here, "name a header by its path under ext/")
}

{
  if (statement == "") first_line = FNR
  line = $0
  sub(/^ *[*]([ \/].*)?$|^#define (SQL|FIELD|PIECE)[(].*| [\/][*] .*|^[\/][*] .*/, "", line)
  statement = statement line "\n"
}

line ~ /[;}] *$|^#/ {
  read_c(statement, first_line)
  statement = ""
}

END {
  for (use = 1; use <= uses; use++) if (is_template(use)) check_template_use(use)
  count = split(uses_of[""], roots)
  for (i = 1; i <= count; i++) check_root(roots[i])
  for (name in piece_used_at) if (!(name in is_piece)) fail(piece_used_at[name], "there is no piece " name)
  for (key in is_parameter) {
    split(key, names, SUBSEP)
    if (names[2] in defined_at && parameter_count[names[2]] == 0)
      fail(defined_at[names[1]], "the parameter " names[2] " has the name of a template")
  }
  if (failed) exit 1 # what follows would mostly repeat those faults

  for (name in defined_at) {
    if (!(name in used)) fail(defined_at[name], "nothing uses " name)
    else if (name in exported && !(name in used_outside)) fail(defined_at[name], "no other subject uses " name)
  }
  for (name in set_at) {
    if (!(name in is_read)) fail(set_at[name], "no template reads the field " name)
    else if (name in defined_at && parameter_count[name] == 0)
      fail(set_at[name], "the field " name " has the name of a template")
  }
  exit failed
}

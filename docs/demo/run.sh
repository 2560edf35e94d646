#!/bin/sh
# run.sh BUILD        tells story.sql, and then incident.sql
# run.sh BUILD FILE   tracks a copy of FILE and opens the sqlite3 shell on it
# `make demo` runs this. It writes only under BUILD/demo.
set -eu

here=$(dirname "$0")
load=".load '$1/behalf'"
folder=$1/demo
given=${2-}

fail() {
  printf 'make demo: %s\n' "$1" >&2
  exit 1
}

# The sqlite3 shell, without the user's ~/.sqliterc, stopping at the first error.
batch() {
  sqlite3 -batch -bail -init /dev/null "$@"
}

remove_database() {
  rm -f "$1" "$1-wal" "$1-shm" "$1-journal"
}

# Has the shell print each statement of a file before it runs it. Results show only where the file's
# ".output" says. The first two lines are not told.
narrate() {
  awk '
    BEGIN { results = "/dev/null" }
    NR <= 2 { next }
    $1 == ".output" { results = NF > 1 ? $2 : "stdout"; next }
    { quoted = $0; gsub(/"/, "\\\"", quoted); printf ".output stdout\n.print \"%s\"\n", quoted }
    !/^--/ { statement = statement $0 "\n" }
    !/^--/ && /;$/ { printf ".output %s\n%s", results, statement; statement = "" }
  ' "$here/$1"
}

tell_stories() {
  story=$folder/story.db
  incident=$folder/incident.db
  remove_database "$story"
  remove_database "$incident"
  narrate story.sql | batch -box -cmd "$load" "$story"
  batch -cmd "$load" "$incident" <"$here/damage.sql" >/dev/null
  narrate incident.sql | batch -box -cmd "$load" "$incident"
  printf '\nThose files are %s and %s.\n' "$story" "$incident"
  printf 'To try a copy of your own: make demo DB=path/to/app.db\n'
}

# Copies the database's files without opening it: even a read-only connection can leave a -wal and
# a -shm behind. If none changed meanwhile, the copy is what a crash would have left, and SQLite
# recovers it.
copy_at_rest() {
  for suffix in '' -wal -journal; do
    if [ -e "$original$suffix" ]; then cat "$original$suffix" >"$copy$suffix" || return 1; fi
  done
  for suffix in '' -wal -journal; do
    if [ -e "$original$suffix" ] || [ -e "$copy$suffix" ]; then
      cmp -s "$original$suffix" "$copy$suffix" || return 1
    fi
  done
}

# For a database that is being written. The open transaction keeps the backup from starting over.
copy_in_use() {
  remove_database "$copy"
  batch -readonly -cmd '.timeout 10000' "$original" \
    'BEGIN; SELECT 1 FROM sqlite_master WHERE 0' ".backup '$copy'"
}

open_copy() {
  # No shell has expanded the ~ in DB=~/app.db if it was quoted, and some never do.
  case $given in
    \~/*) path=$HOME/${given#??} ;;
    *) path=$given ;;
  esac
  [ -e "$path" ] || fail "\"$given\" does not exist; give DB= the path of a SQLite database"
  [ -f "$path" ] || fail "\"$given\" is not a file; give DB= the path of a SQLite database"
  [ -r "$path" ] || fail "\"$given\" cannot be read; check its permissions"
  printf 'SQLite format 3\0' | cmp -s -n 16 -- - "$path" 2>/dev/null ||
    fail "\"$given\" is not a SQLite database, or is an empty or encrypted one"

  original=$(realpath -- "$path")
  copy=$folder/copy.db
  [ "$original" != "$(realpath -- "$copy")" ] ||
    fail "\"$given\" is the demo's own copy, which each run replaces; move it elsewhere first"
  remove_database "$copy"
  copy_at_rest 2>/dev/null || copy_in_use || fail "\"$given\" could not be copied; see above"

  printf 'Tracking a copy of %s\nThe copy is %s, until the next run. Yours is untouched.\n\n' \
    "$given" "$copy"
  batch -cmd "$load" "$copy" <"$here/copy.sql" ||
    fail "the copy of \"$given\" could not be tracked; see above"
  exec sqlite3 -box -cmd "$load" "$copy"
}

command -v sqlite3 >/dev/null || fail 'the sqlite3 shell is missing; install the package sqlite3'
umask 077
mkdir -p "$folder"
if [ -z "$given" ]; then tell_stories; else open_copy; fi

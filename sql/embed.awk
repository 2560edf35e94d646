# Turns the SQL files into a C table of named templates (see ext/base/template.h).
#
# A line "-- name: key(row)" starts a template. Whole-line comments and blank lines are dropped,
# and a line that holds only a section tag leaves no line behind.

function c_string(text,    out, i, c) {
  out = ""
  for (i = 1; i <= length(text); i++) {
    c = substr(text, i, 1)
    out = out ((c == "\\" || c == "\"" || c == "?") ? "\\" c : c)
  }
  return out
}

function close_template() {
  if (open) print "    },"
  open = 0
}

BEGIN {
  print "/* Generated from the SQL files by sql/embed.awk. */"
  print "#include \"base/template.h\""
  print "const Template templates[] = {"
}

{ sub(/\r$/, "") }
FNR == 1 { close_template() }

/^-- name: / {
  close_template()
  name = params = substr($0, 10)
  sub(/\(.*/, "", name)
  if (!sub(/^[^(]*\(/, "", params)) params = ""
  gsub(/[,)]/, "", params)
  if (name in seen) {
    print FILENAME ":" FNR ": a second template is named " name > "/dev/stderr"
    exit 1
  }
  seen[name] = open = 1
  newline = ""
  has_text = 0
  printf "    {\"%s\", \"%s\", \"\"\n", name, params
  next
}

/^ *(--.*)?$/ { next }

/^ *[{][{][#^\/][^}]*[}][}]$/ {
  sub(/^ */, "")
  if (depth == 0 && !has_text) newline = "" # each of a template's alternatives starts afresh
  depth += /^[{][{]\// ? -1 : 1
  printf "     \"%s\"\n", c_string($0)
  next
}

{
  printf "     \"%s%s\"\n", newline, c_string($0)
  newline = "\\n"
  if (depth == 0) has_text = 1
}

END {
  close_template()
  print "    {0, 0, 0},"
  print "};"
}

# Turns the SQL files into a C table of templates, sorted by name (see ext/base/template.h). Run it
# with LC_ALL=C.
#
# Whole-line comments and blank lines are dropped, and a line that holds only a section tag leaves
# no line behind.

function c_string(text,    out, i, c) {
  out = ""
  for (i = 1; i <= length(text); i++) {
    c = substr(text, i, 1)
    out = out ((c == "\\" || c == "\"" || c == "?") ? "\\" c : c)
  }
  return out
}

{ sub(/\r$/, "") }

/^-- (name|export): / {
  name = params = substr($0, index($0, ": ") + 2)
  sub(/\(.*/, "", name)
  if (!sub(/^[^(]*\(/, "", params)) params = ""
  gsub(/[,)]/, "", params)
  for (i = count++; i > 0 && sorted[i] > name; i--) sorted[i + 1] = sorted[i]
  sorted[i + 1] = name
  entry[name] = "    {\"" name "\", \"" params "\", \"\"\n"
  newline = ""
  has_text = 0
  next
}

/^ *(--.*)?$/ { next }

/^ *[{][{][#^\/][^}]*[}][}]$/ {
  sub(/^ */, "")
  if (depth == 0 && !has_text) newline = "" # each of a template's alternatives starts afresh
  depth += /^[{][{]\// ? -1 : 1
  entry[name] = entry[name] "     \"" c_string($0) "\"\n"
  next
}

{
  entry[name] = entry[name] "     \"" newline c_string($0) "\"\n"
  newline = "\\n"
  if (depth == 0) has_text = 1
}

END {
  print "/* Generated from the SQL files by sql/embed.awk. */"
  print "#include \"base/template.h\""
  print "static const Template embedded_templates[] = {"
  for (i = 1; i <= count; i++) print entry[sorted[i]] "    },"
  print "};"
  print "Templates templates_all(void) {"
  print "  return (Templates){embedded_templates, COUNT(embedded_templates)};"
  print "}"
}

# cases.sql and world.sql, for the Tcl tests.

proc text_of {path} {
  set channel [open $path]
  try {read $channel} finally {close $channel}
}

# CASES has each case's statements, and CALLS only its last, by the case's name.
set CASES {}
foreach paragraph [lrange [split [string map {\n\n \0} [text_of $ROOT/tests/faults/cases.sql]] \0] 1 end] {
  regexp {^-- (\S+)\n(.*)} $paragraph -> name statements
  dict set CASES $name $statements
  regexp {.*\n([A-Z].*);} $paragraph -> CALLS($name)
}

set WORLD [split [string map {;\n \0} [text_of $ROOT/tests/faults/world.sql]] \0]

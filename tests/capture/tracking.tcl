# What the tests of tracking and of history share.

source [file dirname [info script]]/../common.tcl

# A query's rows as the sqlite3 shell prints them.
proc shown {sql {name db}} {
  join [lmap row [rows $sql $name] {join $row |}] \n
}

# `-match lines` ignores indentation and blank lines.
proc trimmed_lines {text} {
  lsearch -all -inline -not -exact [lmap line [split $text \n] {string trim $line}] ""
}
customMatch lines {apply {{a b} {expr {[trimmed_lines $a] eq [trimmed_lines $b]}}}}

# Joins its arguments as lines.
proc lines {args} {
  join $args \n
}

proc track {table {options {{}}} {name db}} {
  $name onecolumn {SELECT behalf_track($table, $options)}
}

# `db` on a new file that has `schema`, with every table tracked.
proc tracked {schema {options {{}}}} {
  set script [lines people [list db eval $schema] [list track * $options]]
  set stays_in_connection [regexp -nocase {\m(PRAGMA|TEMP|ATTACH|behalf_as|behalf_in)\M} $schema]
  if {$stays_in_connection} {eval $script} else {prepared_by $script}
}

# Runs `sql` on `db` in an actor's scope.
proc as_actor {actor sql} {
  db eval {SELECT behalf_as($actor)}
  try {db eval $sql} finally {db eval {SELECT behalf_end()}}
}

# Runs `sql` in a client without the extension.
proc elsewhere {sql} {
  connect_plain other
  try {other eval $sql} finally {other close}
}

# Each change since the baseline, then each problem that behalf_check finds.
proc logged_changes {} {
  lines [shown {
    SELECT op, table_name, row_key FROM behalf_changes WHERE op <> 'baseline' ORDER BY seq
  }] [found_problems]
}

# The same, cell by cell.
proc logged_cells {} {
  lines [shown {
    SELECT op, row_key, column_name, quote(old_value) AS old, quote(new_value) AS new
    FROM behalf_cells WHERE op <> 'baseline' ORDER BY seq, column_name
  }] [found_problems]
}

proc found_problems {{name db}} {
  shown {SELECT object || ': ' || problem FROM behalf_check} $name
}

# Defines a test for each kind of client: with the extension or without, and with recursive_triggers
# off or on. `schema` is tracked, and `body` writes through the connection `app`.
proc test_each_client {name promise schema body result {options {{}}}} {
  foreach {client opener} {loaded connect plain connect_plain} {
    foreach {suffix recursive} {"" OFF -recursive ON} {
      if {![runs_variant $client$suffix loaded]} continue
      set setup [lines [list tracked $schema $options] [list $opener app] \
        [list app eval "PRAGMA recursive_triggers = $recursive"]]
      uplevel 1 [list test $name-$client$suffix $promise -setup $setup -body $body \
        -match lines -result $result]
    }
  }
}

# Runs `sql` on our own tables with no trigger in the way.
proc unguarded {sql} {
  db config enable_trigger 0
  db eval $sql
  db config enable_trigger 1
}

# What the tests of undoing share.

source [file dirname [info script]]/../capture/tracking.tcl

set ORDERS {
  CREATE TABLE orders (id INTEGER PRIMARY KEY, state TEXT, note TEXT);
  CREATE TABLE refunds (id INTEGER PRIMARY KEY, amount);
  INSERT INTO orders VALUES (1, 'paid', 'a'), (2, 'paid', 'b');
}

# What these words stand for in a test's result.
set ENDINGS {
  REFUSED {so nothing was undone; give the option "skip_conflicts" or "force"}
  BLOCKED {so nothing was undone; give the option "skip_conflicts" to undo the rest}
}

# Runs `sql` as the whole of a new turn.
proc in_turn {turn sql {session s1}} {
  db eval {
    SELECT behalf_turn($session, json_object('id', $turn));
    SELECT behalf_message($session, 'user', 'Do ' || $turn), behalf_in($session, $turn);
  }
  try {db eval $sql} finally {db eval {SELECT behalf_end(), behalf_settle($turn)}}
}

# behalf_undo's summary, or its error.
proc undo {kind id {options {{}}}} {
  catch {db onecolumn {SELECT behalf_undo($kind, $id, $options)}} result
  return $result
}

# The rows of tables, a line for each table.
proc contents {args} {
  join [lmap table $args {
    string trim "$table: [join [lmap row [rows "SELECT * FROM $table ORDER BY 1"] {join $row |}]]"
  }] \n
}

# Adds lines to the test's result.
proc see {args} {
  lappend ::seen {*}$args
}

# Defines a test on a tracked `schema`, with Ana's session s1. Its result is what `body` sees, and
# then whatever behalf_check finds.
proc test_undo {name promise schema body result {options {{}}}} {
  set setup [lines [list tracked $schema $options] {set ::seen {}} \
    {db eval {SELECT behalf_session('s1', '{"cause":"ana"}')}}]
  uplevel 1 [list test $name $promise -setup $setup \
    -body [lines $body {lines {*}$::seen [found_problems]}] -match lines -result [string map $::ENDINGS $result]]
}

# The same, once with foreign keys on and once with them off.
proc test_both_ways {name promise schema body result} {
  foreach setting {on off} {
    uplevel 1 [list test_undo $name-$setting $promise "$schema; PRAGMA foreign_keys = $setting" $body $result]
  }
}

# Runs `sql` as that actor, with the options of behalf_as.
proc by {actor sql {options {{}}}} {
  db eval {SELECT behalf_as($actor, $actor, $options)}
  try {db eval $sql} finally {db eval {SELECT behalf_end()}}
}

# The rows of behalf_diff, a line for each, or its error.
proc diff {filter {columns *}} {
  if {[catch {rows "SELECT $columns FROM behalf_diff('[string map {' ''} $filter]')"} found]} {return $found}
  join [lmap row $found {join $row |}] \n
}

# What every .test file starts from. BEHALF names the library; it defaults to build/behalf.

package require tcltest 2.5
package require sqlite3
namespace import ::tcltest::*
configure {*}$argv

set ROOT [file dirname [file dirname [file normalize [info script]]]]
set LIBRARY [expr {[info exists env(BEHALF)] ? $env(BEHALF) : "$ROOT/build/behalf"}]
set LIBRARY [file normalize $LIBRARY]

# Public data, kept beside the checkout. A test that needs it is skipped where it is absent.
set DATA [file normalize $ROOT/../shared/data]
testConstraint sharedData [file isdirectory $DATA]

close [file tempfile SCRATCH behalf-test]
file delete $SCRATCH
file mkdir $SCRATCH
set FILE $SCRATCH/test.db

# PLANNER lists ways to make SQLite choose other plans, under which every test must still pass:
#   reversed  rows that no ORDER BY orders come in the opposite order
#   analyzed  each prepared file has statistics from when it was nearly empty
set PLANNER [expr {[info exists env(PLANNER)] ? $env(PLANNER) : ""}]
foreach way $PLANNER {
  if {$way ni {reversed analyzed}} {error "PLANNER has \"$way\"; give reversed, analyzed or both"}
}

# Opens a connection without the extension, as the command `name`.
proc connect_plain {name {path ""} args} {
  sqlite3 $name [expr {$path eq "" ? $::FILE : $path}] {*}$args
  lappend ::connections $name
  $name nullvalue NULL
  catch {$name eval {PRAGMA synchronous = OFF}}
  if {"reversed" in $::PLANNER} {$name eval {PRAGMA reverse_unordered_selects = ON}}
}

proc load_behalf {name} {
  $name enable_load_extension 1
  $name eval {SELECT load_extension($::LIBRARY)}
  return
}

# Opens a connection with the extension.
proc connect {name {path ""} args} {
  connect_plain $name $path {*}$args
  load_behalf $name
}

# Closes every connection and removes every file.
proc reset {} {
  foreach name [lsort -unique $::connections] {
    if {[info commands ::$name] ne ""} {$name close}
  }
  set ::connections {}
  file delete -force {*}[glob -nocomplain $::SCRATCH/*]
}
set connections {}

# A new `db` on a copy of the file that `script` leaves, and that script's result. Copying is much
# faster than installing, so the script runs once; it must leave nothing in the connection alone.
proc prepared_by {script} {
  if {![dict exists $::preparations $script]} {
    set result [uplevel #0 $script]
    if {"analyzed" in $::PLANNER} {analyze_early}
    dict set ::preparations $script [list $result [file_bytes]]
  }
  lassign [dict get $::preparations $script] result bytes
  reset
  set channel [open $::FILE wb]
  try {puts -nonewline $channel $bytes} finally {close $channel}
  connect db
  db eval {SELECT * FROM behalf_meta} ;# reads the schema, as installing it would have
  return $result
}
set preparations {}

# Runs ANALYZE. That leaves nothing for an empty table, so each of ours gets what it would leave for
# two rows. SQLite reads the statistics when it next opens the file.
proc analyze_early {} {
  connect_plain analyzer
  analyzer eval {
    PRAGMA analysis_limit = 1000; -- so that no sample of a secret is kept
    ANALYZE;
    INSERT INTO sqlite_stat1
    SELECT t.name, iif(i.origin = 'pk' AND t.wr, t.name, i.name),
      '2' || replace(hex(zeroblob((SELECT count(*) FROM pragma_index_info(i.name)))), '00', ' 1')
    FROM pragma_table_list AS t LEFT JOIN pragma_index_list(t.name) AS i
    WHERE t.type = 'table' AND t.name GLOB 'behalf_*' AND t.name <> 'behalf_nothing'
      AND t.name NOT IN (SELECT tbl FROM sqlite_stat1);
  }
  analyzer eval {DROP TABLE IF EXISTS sqlite_stat4} ;# a shell built without STAT4 cannot restore it
  analyzer close
}

# `db` on a new file, with the extension and the people Ana and Ben.
proc people {} {
  prepared_by {
    reset
    connect db
    db eval {SELECT behalf_actor('ana', 'human', 'Ana'), behalf_actor('ben', 'human', 'Ben')}
  }
}

# The same, with a tracked table.
proc tracked_notes {} {
  prepared_by {
    people
    db eval {CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT); SELECT behalf_track('notes')}
  }
}

# The message with which `sql` fails. It is an error if it succeeds.
proc refusal {sql {name db}} {
  if {![catch {uplevel 1 [list $name eval $sql]} message]} {error "not refused: $sql"}
  return $message
}

# A query's rows as a list of lists.
proc rows {sql {name db}} {
  set result {}
  $name eval $sql row {lappend result [lmap column $row(*) {set row($column)}]}
  return $result
}

proc problems {{name db}} {
  rows {SELECT object, problem FROM behalf_check} $name
}

# Runs `sql` so many times, and commits.
proc repeat_sql {count sql} {
  db transaction {for {set i 0} {$i < $count} {incr i} {db eval $sql}}
}

# The steps of SQLite's virtual machine that a script takes on `db`, the extension's own included.
# Counting a `stride` of them at a time is quicker.
proc steps_of {script {stride 1}} {
  set ::steps 0
  db progress $stride count_step
  try {uplevel 1 $script} finally {db progress 0 {}}
  expr {$::steps * $stride}
}

# A progress handler's script is parsed at every step, and a procedure's body only once.
proc count_step {} {
  incr ::steps
  return 0
}

# Runs `sql`, and interrupts the connection at the nth step of the work that it causes. Returns the
# error, which is "" if there were not that many.
proc interrupted {n sql} {
  set ::countdown $n
  db progress 1 count_down
  set failed [catch {uplevel 1 [list db eval $sql]} message]
  db progress 0 {}
  expr {$failed ? $message : ""}
}

proc count_down {} {
  if {[incr ::countdown -1] == 0} {db interrupt}
  return 0
}

# The same for a query that has run before.
proc steps {sql} {
  db eval $sql
  steps_of {db eval $sql}
}

# The bytes of a database file. Closing any handle on a file drops the locks that the process holds
# on it, so call this outside transactions.
proc file_bytes {{path ""}} {
  set channel [open [expr {$path eq "" ? $::FILE : $path}] rb]
  try {read $channel} finally {close $channel}
}

# Runs a program that does not load the extension, without the libraries preloaded for our sake.
proc run_tool {args} {
  exec env -u LD_PRELOAD {*}$args
}

# Whether to define a test for one of several kinds of client. They differ in what the stored SQL
# does and not in which C runs, so a run that sets FEW_VARIANTS has only the `usual` ones.
proc runs_variant {variant usual} {
  expr {![info exists ::env(FEW_VARIANTS)] || $variant in $usual}
}

# How far a long test goes: `quick` in a run that sets QUICK, as `make test` does, and else `full`.
proc quick_or_full {quick full} {
  expr {[info exists ::env(QUICK)] ? $quick : $full}
}

# The same for a random test's number of seeds, unless SEEDS gives it.
proc seed_count {quick full} {
  expr {[info exists ::env(SEEDS)] ? $::env(SEEDS) : [quick_or_full $quick $full]}
}

# Ends a .test file.
proc finish {} {
  reset
  file delete -force $::SCRATCH
  cleanupTests
}

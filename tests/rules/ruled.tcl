# What the tests of behalf_fixed, behalf_one_id and behalf_lineage share.

source [file dirname [info script]]/../capture/tracking.tcl

# `db` on a new file, in which `sql` has made tables and put rules on them.
proc ruled {sql} {
  reset
  connect db
  db eval $sql
}

# How a client connects, and whether the file's tables are tracked. None trusts the schema.
set CLIENTS {
  plain           {connect_plain recursive_triggers OFF foreign_keys OFF} untracked
  plain-strict    {connect_plain recursive_triggers ON foreign_keys ON} tracked
  loaded-keys     {connect recursive_triggers OFF foreign_keys ON} untracked
  loaded-nested   {connect recursive_triggers ON foreign_keys OFF} untracked
  loaded-tracked  {connect recursive_triggers OFF foreign_keys OFF} tracked
}

# Copies a file that is made once for each `sql`, and opens `app` on it as that client.
proc open_client {sql client history} {
  if {![info exists ::prepared($history,$sql)]} {
    ruled $sql
    if {$history eq "tracked"} {track *}
    set ::prepared($history,$sql) [file_bytes]
  }
  reset
  set channel [open $::FILE wb]
  puts -nonewline $channel $::prepared($history,$sql)
  close $channel
  set pragmas [lassign $client opener]
  $opener app
  foreach {name value} [list {*}$pragmas trusted_schema OFF] {app eval "PRAGMA $name = $value"}
}

# Runs each line of `script` on `app`. Gives the rows of those that have any, and the message of
# those that a constraint refuses. A line goes on after one that ends in a backslash.
proc play {script} {
  set output {}
  foreach sql [trimmed_lines $script] {
    if {[catch {shown $sql app} result] && [app errorcode] != 19} {error "$sql: $result"}
    lappend output $result
  }
  join $output \n
}

proc play_and_check {script} {
  set output [play $script]
  connect db
  lines $output [found_problems]
}

# Defines a test for each client. `script` is played on a file that `sql` set up, and then whatever
# behalf_check finds is added to its output. In `result`, a line that is a key of ::MESSAGES stands
# for that message.
proc test_rule {name promise sql script result} {
  set result [join [lmap line [trimmed_lines $result] {
    if {[dict exists $::MESSAGES $line]} {dict get $::MESSAGES $line} else {set line}
  }] \n]
  foreach {suffix client history} $::CLIENTS {
    if {![runs_variant $suffix loaded-tracked]} continue
    if {$suffix in [quick_or_full {loaded-keys loaded-nested} {}]} continue
    test $name-$suffix $promise -setup [list open_client $sql $client $history] \
      -body [list play_and_check $script] -match lines -result $result
  }
}
set MESSAGES {}

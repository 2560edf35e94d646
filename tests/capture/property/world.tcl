# The databases of one run: a tracked one and its untracked twin, each with two connections. Of the
# tracked one's, `loaded` has the extension and `plain` has not. All that the tracked database is
# told is kept as a script for the sqlite3 shell.

namespace eval world {
  variable script {} current {} moments {}
  # Set when a transaction is rolled back, whether by ROLLBACK or by a conflict.
  variable rolled_back 0

  proc open {encoding} {
    variable script [list ".open --new failure.db" ".load $::LIBRARY" ".connection 1" ".open failure.db"]
    variable current plain
    reset
    foreach name {loaded plain} {
      connect_plain ::$name
      connect_plain ::twin_$name $::SCRATCH/twin.db
      foreach db [list $name twin_$name] {
        $db function real_bits -deterministic replayer::real_bits
        $db cache size 50
      }
      $name rollback_hook {set ::world::rolled_back 1}
      both $name "PRAGMA encoding = '$encoding'; PRAGMA journal_mode = MEMORY"
    }
    load_behalf loaded
  }

  # Stands in for the clock of the tracked database, which its triggers read by julianday(). Before
  # each statement, the time becomes one of `times`, which are Unix milliseconds.
  proc set_clock {times} {
    variable moments $times
    variable unix_ms [lindex $times 0] ticks 0
    if {$times eq {}} return
    foreach db {loaded plain} {
      $db function julianday -argcount 0 -innocuous {expr {($::world::unix_ms + 210866760000000) / 86400000.0}}
    }
  }

  # It does not draw on the run's own generator, so that a seed makes the same writes under any clock.
  proc tick {} {
    variable moments
    variable ticks
    if {$moments eq {}} return
    variable unix_ms [lindex $moments [expr {[zlib crc32 [incr ticks]] % [llength $moments]}]]
  }

  # Runs `sql` on the tracked database only.
  proc tracked {name sql} {
    variable script
    variable current
    if {$name ne $current} {lappend script ".connection [expr {$name eq "plain"}]"}
    set current $name
    tick
    lappend script "$sql;"
    $name eval $sql
  }

  # Runs `sql` on both databases, where it must have the same outcome. Returns whether it worked.
  proc both {name sql} {
    set failed [catch {tracked $name $sql} result]
    set twin_failed [catch {twin_$name eval $sql} twin_result]
    if {$failed != $twin_failed || $result ne $twin_result} {
      error "the statement gives {$result}, and untracked it gives {$twin_result}"
    }
    expr {!$failed}
  }

  # Requires the same answer from both databases to a query, and returns it.
  proc agree {name what sql} {
    set answer [$name eval $sql]
    set twin_answer [twin_$name eval $sql]
    if {$answer ne $twin_answer} {error "$what: {$answer}, and untracked {$twin_answer}"}
    return $answer
  }

  # Any trigger at all changes how SQLite runs a statement: the order in which it visits rows, which
  # of two errors it meets first, and whether a datatype mismatch takes back the rows before it. So
  # the twin gets a trigger that does nothing for each one that tracking made.
  proc mirror_triggers {} {
    loaded eval {SELECT name, sql FROM sqlite_master
        WHERE type = 'trigger' AND name GLOB 'behalf_*' AND tbl_name NOT GLOB 'behalf_*'} {
      regexp {(?:BEFORE|AFTER) [^\n]*} $sql event
      twin_loaded eval "CREATE TRIGGER $name $event WHEN 0 BEGIN SELECT RAISE(ABORT, 'idle'); END"
    }
  }

  proc script {} {
    variable script
    join $script \n
  }
}

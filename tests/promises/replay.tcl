# Replays on another build what the release did, and reports the first difference.
#
# A recording is a dict of a program's `visits`, as player.tcl describes them, and the state that the
# first visit left, as `old`.

namespace eval replay {
  # How many steps there were to replay, and how many were reached before a corrected result.
  variable due 0 compared 0

  # The first promise: `library` runs the whole program, on files of its own.
  proc from_start {recording library} {
    player::restore
    play $recording $library 0
  }

  # The same, on a file that starts with only history and gets its other parts as it needs them.
  proc from_lean_start {recording library} {
    player::restore
    play $recording $library 0 take_lean
  }

  # Plain SQL cannot add a part. So a query of an absent part's table is not compared, and a write is
  # tried again with more parts.
  proc take_lean {step} {
    dict with step {}
    set installed [loaded exists {SELECT 1 FROM main.sqlite_master WHERE name = 'behalf_meta'}]
    if {!$installed && [regexp {^SELECT behalf_(init|actor)\(} $sql] && [lindex $outcome 0] eq "ok"} {
      loaded eval {SELECT behalf_init('{"parts":"history"}')}
    }
    foreach parts {conversations imports {rules, conversations, seals, imports, reports} {}} {
      set found [player::take $step]
      if {$found eq $outcome || ![regexp {no such table: (main\.)?behalf_} $found] || $parts eq ""} {return $found}
      if {$kind ne "act"} {return $outcome}
      loaded eval {SELECT behalf_init(json_object('parts', $parts))}
    }
  }

  # The second promise: `library` takes over the files that the release wrote in the first visit.
  proc from_old_files {recording library} {
    player::restore [dict get $recording old]
    play $recording $library 1
  }

  # Leaves the first `skipped` visits to the release. Returns the first difference and a script that
  # leads to it, or nothing if there is none.
  proc play {recording library skipped {take player::take}} {
    variable script {}
    set ::differences::rebuilt 0
    set ::differences::added 0
    set ::differences::renamed {}
    set ::differences::upgraded [expr {$skipped > 0}]
    foreach visit [lrange [dict get $recording visits] $skipped end] {
      incr ::replay::due [llength [dict get $visit steps]]
    }
    foreach visit [dict get $recording visits] {
      dict with visit {}
      if {[incr number] <= $skipped} {
        note_visit $::RELEASE $mode
        foreach step $steps {note $step}
        continue
      }
      note_visit $library $mode
      set before [player::save]
      player::open_files $library $mode
      foreach step $steps {
        differences::watch $step
        set outcome [$take $step]
        if {[differences::has_met_late_cause $step $outcome]} return
        set found [difference $step $outcome]
        incr ::replay::compared
        note $step [expr {$found ne ""}]
        if {$found eq ""} continue
        if {![differences::is_corrected $step $outcome]} {return [report "In visit $number ($mode): $found"]}
        if {![take_back_temp_table $step $outcome] && [may_have_written $step $outcome]} return
      }
      player::close_files
      if {$mode ne "write" && [player::save] ne $before} {return [report "Visit $number ($mode) changed a file."]}
    }
    # The verifier shares no code with either build.
    set verdict [run_tool python3 $::ROOT/tests/seal/verify.py main.db {*}$::player::digests]
    if {$verdict ne "ok"} {report "At the end, verify.py finds fault with: $verdict"}
  }

  # If this build created a temporary table that the release refused, drops it and returns 1. No file has
  # changed, so the rest of the program can still be compared.
  proc take_back_temp_table {step outcome} {
    if {![regexp {^CREATE VIRTUAL TABLE (temp\.\w+)} [dict get $step sql] -> table]
        || [lindex $outcome 0] ne "ok"} {return 0}
    loaded eval "DROP TABLE $table"
    return 1
  }

  proc may_have_written {step outcome} {
    expr {[dict get $step kind] eq "act" && ![string match *dry_run* [dict get $step sql]]
      && "ok" in [list [lindex $outcome 0] [lindex [dict get $step outcome] 0]]}
  }

  proc difference {step outcome} {
    if {$outcome eq [dict get $step outcome]} return
    set sql [dict get $step sql]
    lassign [lmap values [list [dict get $step outcome] $outcome] {
      set values [differences::comparable $sql $values]
      expr {[dict get $step kind] eq "set" ? [lsort $values] : $values}
    }] expected found
    if {$expected eq $found} return
    set same 0
    while {$same < [llength $found] && [lindex $expected $same] eq [lindex $found $same]} {incr same}
    string cat "$sql\nAfter $same equal values, the release gives\n  [lrange $expected $same $same+3]\n" \
      "and this build\n  [lrange $found $same $same+3]"
  }

  proc note_visit {library mode} {
    set open ".open [expr {$mode eq "read-only" ? "--readonly " : ""}]main.db"
    lappend ::replay::script ".connection 1" $open ".connection 0" $open ".load $::CLOCK" ".load $library"
  }

  # Adds a step to the script, unless it only reads and is not the one that `differs`.
  proc note {step {differs 0}} {
    variable script
    dict with step {}
    if {$kind ne "act" && !$differs} return
    set sql [string map {<digests> {(SELECT group_concat(digest) FROM main.behalf_seals)}} $sql]
    lappend script "SELECT set_clock($time);"
    if {$db eq "plain"} {lappend script ".connection 1" "$sql;" ".connection 0"} else {lappend script "$sql;"}
  }

  proc report {problem} {
    variable script
    return "$problem\nThis script for the sqlite3 shell leads there, in an empty folder:\n[join $script \n]"
  }
}

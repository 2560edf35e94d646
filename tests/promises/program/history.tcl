# What changes history or acts on it: undo, erasure, pruning and seals.

namespace eval program {
  # A kind and an id as SQL, for behalf_undo and behalf_effects.
  proc some_changes {} {
    set kind [pick {change change turn turn turn session undo}]
    list '$kind' [switch $kind {
      change {existing seq behalf_changes}
      undo {existing id behalf_undos}
      default {literal [existing $kind "behalf_changes WHERE $kind NOT NULL GROUP BY 1" max(seq)]}
    }]
  }

  # A change's seq, its table's name, and SQL for its key.
  proc some_row {} {
    set seq [existing seq behalf_changes]
    if {$seq == 9999} {return {9999 orders 9999}}
    list $seq [lindex [read_rows "SELECT table_name FROM behalf_changes WHERE seq = $seq"] 0] \
      "(SELECT row_key FROM behalf_changes WHERE seq = $seq)"
  }

  # One writer changes some tables, a second changes the same ones, and the first is undone.
  proc contest {} {
    set rivals [pick [list [list [some_table]] [lrange [dict values $::program::tables] end-1 end]]]
    set turn [fresh own]
    act [call as {'bot' 'ana'} session own1 turn $turn]
    repeat 2 5 {write [pick $rivals]}
    act [call end {}]
    as_anyone {repeat 0 4 {write [pick $rivals]}}
    undo [list 'turn' '$turn']
  }

  # An undo that is refused is tried again in another way, as a user would.
  proc undo {{target ""}} {
    if {$target eq ""} {set target [some_changes]}
    set options [list ignore [maybe 15 [list state [json_names [some [column_names [some_table]] 2]]]] \
      schema [some_schema]]
    if {[string match {'turn' 'own*} $target]} {lappend options session [maybe 40 own1]}
    as_someone {
      if {[chance 40]} {act [call undo $target {*}$options dry_run true force [maybe 30 true]]}
      if {![act [call undo $target {*}$options]]} {
        act [call undo $target {*}$options [pick {force skip_conflicts}] true]
      }
    }
  }

  proc erase {} {
    set options [list reason [maybe 50 asked] schema [some_schema]]
    as_someone {
      lassign [some_row] - table key
      act [call erase [list 'row' $key] table [str $table] erase_key [maybe 40 {true false}] {*}$options]
      read_history $table
      foreach kind [some {message session actor event delete} 4] {erase_other $kind $options}
    }
  }

  proc erase_other {kind options} {
    switch $kind {
      message {act [call erase [list 'message' [literal [existing id behalf_messages]]] {*}$options]}
      session {act [call erase [list 'session' [literal [existing id behalf_sessions]]] {*}$options]}
      actor {act [call erase [list 'actor' '[pick {ana ben bot}]'] sessions [maybe 40 true] {*}$options]}
      event {act [call erase [list 'event' [literal [existing id "behalf_events WHERE detail NOT NULL"]]] {*}$options]}
      delete {
        # Later steps need the agents' sessions, and the model deletes its own.
        set session [existing id "behalf_sessions WHERE id NOT GLOB 'job*' AND id NOT GLOB 's\[0-9]*'"]
        set options [pick [list {schema main} [list erase true {*}$options]]]
        act [call delete_session [list [literal $session]] {*}$options]
      }
    }
  }

  # A prune that lasts takes only early history, so that the rest can still be undone.
  proc prune {} {
    variable START
    variable now
    repeat 3 3 {act [call prune [list [literal [typed_time [some_moment]]]] dry_run true]}
    rehearse {
      act [call prune [list [literal [typed_time [some_moment]]]]]
      read_views behalf_cells behalf_kept behalf_time_in_status behalf_leftovers
      explain
      check
    }
    set before [typed_time [expr {$START + ($now - $START) * [below 50] / 100}]]
    as_someone {act [call prune [list [literal $before]] reason [maybe 50 policy] schema [some_schema]]}
  }

  proc seal {} {
    as_someone {act [call seal {} schema [some_schema]]}
  }

  # A read-only file refuses these.
  proc try_to_write {} {
    act [call seal {}]
    act [call actor {'eve' 'human'}]
    as_someone {act {UPDATE cards SET title = 'Late'}}
  }
}

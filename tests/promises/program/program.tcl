# Makes up a program while it runs on the release, so that each step can name rows, turns and changes
# that exist. The neighbouring files have the activities that a program consists of.

namespace eval program {
  # How often each activity comes in a round. Every round has them all, in a new order, and
  # reads every table halfway through.
  variable ROUND {
    write_rows 6 agent_turn 4 converse 3 write_ruled 7 edit_statuses 3 declare_rule 1 undo 4 contest 6
    retrack 1 migrate 4 erase 2 prune 1 seal 2 import 1 set_up_again 2 explain 2 look_back 2
  }
  variable START 1772150400000 ;# 2026-02-27

  # Returns the recording that replay.tcl describes.
  proc record {seed} {
    variable START
    random::seed $seed
    variable now $START db loaded serial 0 visits {} migrations {}
    variable has_aux [chance 25]
    player::restore
    visit write {set_up; play_round; use_aux; seal}
    set old [player::save]
    visit read-only {read_everything; draw; read_aux; try_to_write}
    visit read {check; explain; look_back}
    # Writes come first, since they meet an old file's own triggers until a function upgrades it.
    visit write {write_rows; write_ruled; play_round; use_aux; seal}
    visit write {read_everything; read_aux; uninstall}
    dict create visits $visits old $old
  }

  proc visit {mode script} {
    variable steps {}
    player::open_files $::RELEASE $mode
    foreach db {loaded plain} {set_pragmas $db}
    eval $script
    player::close_files
    lappend ::program::visits [dict create mode $mode steps $steps]
  }

  proc set_pragmas {db} {
    act "PRAGMA foreign_keys = [below 2]; PRAGMA recursive_triggers = [below 2]" $db
  }

  proc set_up {} {
    set encoding [pick {UTF-8 UTF-8 UTF-8 UTF-16le UTF-16be}]
    foreach db {loaded plain} {act "PRAGMA encoding = '$encoding'" $db}
    act [call init {} tasks true]
    foreach actor {{'ana' 'human' 'Ana'} {'ben' 'human'} {'bot' 'agent' 'Bot'}} {
      act [call actor $actor schema [some_schema]]
    }
    create_ruled_tables
    uninstall
    create_tables
    model::reset
    steps::reset
  }

  proc play_round {} {
    variable ROUND
    foreach activity [shuffle [concat {*}[lmap {name count} $ROUND {lrepeat $count $name}]]] {
      $activity
      read_rows {SELECT last_insert_rowid()}
      if {[incr done] == 26} read_tables
    }
  }

  # Steps. Each runs on the connection in `db`, unless it names another.

  proc take {kind sql {on ""}} {
    variable db
    variable now
    variable steps
    set step [dict create db [expr {$on eq "" ? $db : $on}] sql $sql time $now kind $kind]
    set outcome [player::take $step]
    lappend steps [dict replace $step outcome $outcome]
    return $outcome
  }

  # Lets some time pass, runs a statement, and returns whether it worked.
  proc act {sql {on ""}} {
    incr ::program::now [pick {1 1 7 250 1000 61000 3600000}]
    expr {[lindex [take act $sql $on] 0] eq "ok"}
  }

  # The values of a query, or none if it fails.
  proc read_rows {sql} {
    set values [lassign [take read $sql] status]
    if {$status eq "ok"} {return $values}
  }

  # Choices.

  proc repeat {fewest most script} {
    for {set left [expr {$fewest + [below [expr {$most - $fewest + 1}]]}]} {$left > 0} {incr left -1} {
      uplevel 1 $script
    }
  }

  # One of the choices, or else "-", which leaves an option out.
  proc maybe {percent choices} {
    expr {[chance $percent] ? [pick $choices] : "-"}
  }

  proc fresh {prefix} {
    return $prefix[incr ::program::serial]
  }

  # Mostly a value that a column has, and often one of the last; else 9999, which names nothing. A
  # minted id is never chosen, since it would mean nothing to another run.
  proc existing {column from {order 1}} {
    set values [read_rows "SELECT $column FROM $from ORDER BY $order"]
    set values [lsearch -all -inline -not -regexp $values $::differences::MINTED]
    if {$values eq {} || [chance 4]} {return 9999}
    pick [expr {[chance 50] ? [lrange $values end-2 end] : $values}]
  }

  proc some_schema {} {
    maybe 30 main
  }

  # SQL.

  proc literal {text} {
    schema::literal $text
  }

  proc json_names {names} {
    arr {*}[lmap name $names {str $name}]
  }

  # A call of behalf_<function>. `arguments` are SQL, and `args` are its options as `obj` takes them.
  proc call {function arguments args} {
    set options [obj {*}$args]
    if {$options ne "{}"} {lappend arguments [literal $options]}
    return "SELECT behalf_${function}([join $arguments {, }])"
  }

  # Runs `script` in a transaction that is rolled back, to try what would leave little for later steps.
  proc rehearse {script} {
    act BEGIN
    uplevel 1 $script
    act ROLLBACK
  }
}

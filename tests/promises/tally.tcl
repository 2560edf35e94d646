# Counts what the programs did on the release, so that they cannot pass by doing nothing.

namespace eval tally {
  # Each entry is a kind of work, how much of it four programs must do at least, and regular expressions
  # for the statement and its outcome.
  variable FLOORS {
    {writes that changed rows}     200 {^SELECT changes\(\)} {^ok [1-9]}
    {refused writes}                50 {^(INSERT|UPDATE|DELETE|REPLACE)} {^error 19}
    {writes that a rule refused}    10 {^(INSERT|UPDATE|REPLACE).*(cards|runs|chat)} {^error 19 .behalf:}
    {undos}                         20 {^SELECT behalf_undo} {"undo":\d}
    {undos that met a conflict}      5 {^SELECT behalf_undo} {^error 19}
    {conflicts that were skipped}    2 {^SELECT behalf_undo.*"skip_conflicts"} {"problem"}
    {conflicts that were forced}     1 {^SELECT behalf_undo.*"force"} {"problem"}
    {erasures of rows}               3 {^SELECT behalf_erase\('row'} {"changes":[1-9]}
    {erasures of messages}           3 {^SELECT behalf_erase} {"messages":[1-9]}
    {prunes}                         3 {^SELECT behalf_prune(?!.*dry_run)} {"removed":[1-9]}
    {seals}                         15 {^SELECT behalf_seal} {^ok .<digest}
    {digests that verified}         15 {behalf_check \(<digests>} {^ok(?!.*seal)}
    {migrations by behalf_alter}     4 {^SELECT behalf_alter} {"altered":\["}
    {repairs}                        2 {^SELECT behalf_repair} {"repaired":\["}
    {moves}                         10 {^SELECT behalf_move} {^ok}
    {statuses that were in use}      1 {^(DELETE|UPDATE)} {status is in use}
    {messages}                     100 {^SELECT behalf_message} {^ok}
    {retries}                        4 {^SELECT behalf_retry} {^ok}
    {sub-agents}                     4 {^SELECT behalf_session.*"spawn"} {^ok}
    {imports}                        8 {^SELECT behalf_import} {"messages":[1-9]}
    {tables as they stood}          80 {FROM temp.past} {^ok .}
    {refused times}                  5 {} {the time ".*" (does not|has no|is in no|could)}
  }

  variable programs 0 work {}
  # The names, and the options of each, that some statement has used with a result.
  variable used {}

  proc count {recording} {
    variable FLOORS
    variable work
    incr ::tally::programs
    foreach visit [dict get $recording visits] {
      foreach step [dict get $visit steps] {
        dict with step {}
        foreach {name - statement result} $FLOORS {
          dict incr work $name [expr {[regexp $statement $sql] && [regexp $result $outcome]}]
        }
        if {[lindex $outcome 0] eq "ok"} {note_names $sql [expr {[llength $outcome] > 1}]}
      }
    }
  }

  # A table, a view or a table-valued function counts only if it had a row to compare.
  proc note_names {sql has_rows} {
    variable used
    if {$has_rows && [regexp {FROM main\.(behalf_\w+)} $sql -> name]} {dict set used $name 1}
    foreach {- name} [regexp -all -inline {(behalf_\w+)\(} $sql] {
      dict set used $name 1
      foreach {- option} [regexp -all -inline {(\w+)(?:":|=)} $sql] {dict set used "$name $option" 1}
    }
  }

  proc shortfalls {} {
    variable FLOORS
    variable programs
    variable work
    lmap {name floor - -} $FLOORS {
      set least [expr {$floor * $programs / 4}]
      if {[dict get $work $name] >= $least} continue
      string cat "$name: [dict get $work $name], not $least"
    }
  }

  proc not_used {names} {
    variable used
    lmap name $names {expr {[dict exists $used $name] ? [continue] : $name}}
  }

  proc unused_names {} {
    # behalf_announce takes inserts and never has a row.
    set tables [lsearch -all -inline -not $::surface::tables behalf_announce]
    not_used [concat $tables $::surface::table_functions [dict keys $::surface::options]]
  }

  proc unused_options {} {
    not_used [concat {*}[lmap {function options} $::surface::options {
      lmap option $options {string cat "$function $option"}
    }]]
  }
}

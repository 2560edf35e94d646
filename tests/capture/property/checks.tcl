# The properties. Each proc raises an error if one does not hold.

namespace eval checks {
  variable tables {} orderly {}
  # The replica and the seq that it has reached; and the replica at each earlier seq, for rollbacks.
  variable replica {} seq 0 replicas {}
  # The live rows of all tables after the last statement.
  variable live {}

  proc start {all_tables orderly_names} {
    variable tables $all_tables orderly $orderly_names replica {} seq 0 replicas {0 {}} live {}
  }

  # After each statement. `scope` is what its changes must carry. A statement that writes no row
  # twice is `direct`: if it leaves an orderly table as it was, it must log nothing for it.
  proc statement {db scope {direct 0}} {
    variable tables
    variable orderly
    variable replica
    variable replicas
    variable seq
    variable live
    world::agree $db "changes() and last_insert_rowid()" {SELECT changes(), last_insert_rowid()}

    set newest [$db onecolumn {SELECT coalesce((SELECT seq FROM behalf_changes ORDER BY seq DESC LIMIT 1), 0)}]
    if {$newest < $seq} {set replica [dict get $replicas [set seq $newest]]}
    set logged {}
    $db eval {SELECT table_name, actor, cause, session, turn, origin FROM behalf_changes WHERE seq > :seq} {
      set found [list $actor $cause $session $turn $origin]
      if {$found ne $scope} {error "a change has the scope {$found}, not {$scope}"}
      dict set logged $table_name 1
    }
    if {$newest > $seq} {set replica [replayer::advance $db $replica $seq $orderly]}

    foreach table $tables {
      set name [dict get $table name]
      set rows [live_rows $db $table]
      if {$direct && $name in $orderly && [dict exists $logged $name] && $rows eq [dict get $live $name]} {
        error "$name is as it was, and has new history"
      }
      dict set live $name $rows
      compare $table $rows
    }
    dict set replicas [set seq $newest] $replica
  }

  # What tells a row from the others: its key's cells, and its rowid if they do not.
  proc identity {table cells rowid} {
    set key [lmap column [dict get $table keys] {dict get $cells [dict get $column name]}]
    if {$key eq {} || "null" in $key} {lappend key $rowid}
    return $key
  }

  # identity -> column -> value. The twin must have the same rows.
  proc live_rows {db table} {
    set columns [dict get $table columns]
    set rowid [expr {[dict get $table rowid] eq "" ? "NULL" : [dict get $table rowid]}]
    set values [lmap column [schema::sql_of $columns] {replayer::exact $column}]
    set answer [world::agree $db "the rows of [dict get $table name]" \
      "SELECT $rowid, [join $values {, }] FROM [dict get $table sql] NOT INDEXED"]
    set rows {}
    for {set i 0} {$i < [llength $answer]} {incr i} {
      set id [lindex $answer $i]
      set cells {}
      foreach column $columns {dict set cells [dict get $column name] [lindex $answer [incr i]]}
      dict set rows [identity $table $cells $id] $cells
    }
    return $rows
  }

  proc replayed_rows {name} {
    variable replica
    if {[dict exists $replica $name]} {dict get $replica $name}
  }

  # The replica has the live rows and no others.
  proc compare {table rows} {
    variable replica
    variable orderly
    set name [dict get $table name]
    dict for {key row} [replayed_rows $name] {
      if {[dict exists $row early]} {error "history of $name updates $key, and never inserts it"}
      set identity [identity $table [dict get $row cells] [dict get $row rowid]]
      if {![dict exists $rows $identity]} {error "history of $name has $key, and the table has not"}
      set cells [dict get $rows $identity]
      dict unset rows $identity
      foreach column [dict get $table columns] {compare_cell $column $row $cells [expr {$name in $orderly}]}
      dict set replica $name $key [dict replace $row hidden $cells flags {}]
    }
    if {[dict size $rows]} {error "$name has [lindex $rows 0], and its history has not"}
  }

  proc compare_cell {column row cells is_orderly} {
    set name [dict get $column name]
    set value [dict get $cells $name]
    switch [dict get $column treatment] {
      record {
        set replayed [dict get $row cells $name]
        if {$replayed ne $value} {error "$name is $value, and replays to $replayed"}
      }
      exclude {
        if {[dict exists $row cells $name]} {error "the excluded $name is in history"}
      }
      mask {
        if {!$is_orderly || ![dict exists $row hidden]} return
        # Two changes in one statement can bring a value back.
        set flags [expr {[dict exists $row flags $name] ? [dict get $row flags $name] : 0}]
        set changed [expr {$value ne [dict get $row hidden $name]}]
        if {$flags < 2 && $flags != $changed} {
          error "the masked $name went from [dict get $row hidden $name] to $value with $flags changes"
        }
      }
    }
  }

  # Between transactions: the extension's own reading of history agrees with the replayer's.
  proc extension {} {
    variable tables
    set problems [problems loaded]
    if {$problems ne {}} {error "behalf_check finds $problems"}
    foreach table $tables {
      set name [dict get $table name]
      set expected {}
      dict for {key row} [replayed_rows $name] {
        dict for {column value} [dict get $row cells] {
          lappend expected [list $key $column $value [dict get $row seqs $column]]
        }
      }
      set blamed {}
      foreach {key column value seq} [loaded eval "SELECT [replayer::exact_key row_key], column_name,
          [replayer::exact value], seq FROM behalf_blame(:name)"] {
        lappend blamed [list $key $column $value $seq]
      }
      if {[lsort $blamed] ne [lsort $expected]} {
        error "blame of $name is {[lsort $blamed]}, not {[lsort $expected]}"
      }
    }
  }

  # No value of a masked or excluded column is in any table of the extension's. A table's definition has
  # the app's triggers word for word, and a literal in one of those is the schema's text, not a row's.
  proc secrets {} {
    set without_triggers [plain eval {SELECT json_quote(sql), '' FROM sqlite_master WHERE type = 'trigger' AND name GLOB 'app*'}]
    foreach name [plain eval {SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'behalf_*'}] {
      set columns [plain eval {SELECT 'CAST("' || name || '" AS TEXT) LIKE ''%secret%''' FROM pragma_table_info(:name)}]
      set found [plain eval "SELECT * FROM $name WHERE [join $columns { OR }]"]
      if {$name eq "behalf_meta"} {
        set found [lsearch -all -inline -nocase [lmap text $found {string map $without_triggers $text}] *secret*]
      }
      if {$found ne {}} {error "$name holds a secret"}
    }
  }
}

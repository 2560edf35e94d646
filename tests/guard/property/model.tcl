# Random grants, and what they allow, as the manual says it. The model sees only rows of the app's tables.

namespace eval model {
  # Each condition in SQL, and in Tcl, on literals. Bot acts for Ana.
  variable CONDITIONS {
    {owner = :cause} {$owner eq "'ana'"}
    {owner <> :actor} {$owner ni {'bot' NULL}}
    {qty < 4} {$qty ne "NULL" && $qty < 4}
    {owner = :cause OR qty = 0} {$owner eq "'ana'" || $qty eq "0"}
    {owner IN (SELECT name FROM staff)} {$owner in {'ana' 'cy'}}
  }

  # From a table, or *, to the options of its grant. `governed` is whether Bot has ever had one.
  variable grants {} governed 0

  proc random_options {table} {
    set options {}
    if {[chance 35]} {dict set options ops [some {insert update delete} 3]}
    if {$table ne "*" && [chance 30] && (![dict exists $options ops] || "update" in [dict get $options ops])} {
      dict set options columns [some [app::others $table] 3]
    }
    if {$table ne "*" && [chance 45]} {dict set options where [pick [dict keys $model::CONDITIONS]]}
    if {[chance 30]} {dict set options max_rows [pick {1 2 3 6}]}
    if {[chance 15]} {dict set options approval true}
    return $options
  }

  proc as_json {options} {
    set members [lmap {name value} $options {
      switch $name {
        ops - columns {set value "\[\"[join $value {","}]\"\]"}
        where {set value \"$value\"}
      }
      string cat \"$name\": $value
    }]
    return "{[join $members ,]}"
  }

  # Makes up Bot's grants, and returns the SQL that gives them.
  proc random_grants {} {
    variable grants {} governed 0
    if {[chance 5]} return
    set governed 1
    if {[chance 40]} {set grants {* {}}}
    foreach table [some [list * {*}$app::TRACKED] [expr {$grants eq {} ? 12 : 4}]] {
      dict set grants $table [random_options $table]
    }
    set calls [lmap {table options} $grants {string cat "SELECT behalf_grant('bot', '$table', '[as_json $options]')"}]
    if {[chance 15]} {
      set table [pick [dict keys $grants]]
      dict unset grants $table
      lappend calls "SELECT behalf_revoke('bot', '$table')"
    }
    join $calls ";\n"
  }

  # The grant that covers a table, with every option filled in. `name` tells budgets apart.
  proc grant_of {table} {
    set grant [dict create name "" ops {} columns [app::columns $table] where "" max_rows Inf approval false]
    foreach name [list $table *] {
      if {![dict exists $model::grants $name]} continue
      set options [dict get $model::grants $name]
      set ops [expr {[dict exists $options columns] ? "update" : "insert update delete"}]
      return [dict merge $grant [list name $name ops $ops] $options]
    }
    return $grant
  }

  proc is_inside {where row} {
    dict with row {}
    expr {$where eq "" || [expr [dict get $model::CONDITIONS $where]]}
  }

  proc differing_columns {old new} {
    lmap {column value} $old {
      if {$value eq [dict get $new $column]} continue
      set column
    }
  }

  proc all_in {items list} {
    foreach item $items {if {$item ni $list} {return 0}}
    return 1
  }

  # The rows that are gone, those that are new, and each pair that differs under one key.
  proc difference {before after} {
    lassign {} gone new changed
    dict for {key row} $before {
      if {![dict exists $after $key]} {
        lappend gone $row
      } elseif {$row ne [dict get $after $key]} {
        lappend changed [list $row [dict get $after $key]]
      }
    }
    dict for {key row} $after {if {![dict exists $before $key]} {lappend new $row}}
    list $gone $new $changed
  }

  # Why no series of granted writes leads from `before` to `after`, or "" if one does. A row that is gone and one
  # that is new may be one row with another key. A row that differs may have been deleted and inserted again.
  proc breach {before after} {
    foreach table $app::TRACKED {
      lassign [difference [dict get $before $table] [dict get $after $table]] gone new changed
      set grant [grant_of $table]
      dict with grant {}
      foreach row [concat $gone $new {*}$changed] {
        if {![is_inside $where $row]} {return "$table has a change outside \"$where\": $row"}
      }
      set moves [expr {"update" in $ops && [all_in [app::key $table] $columns] ? min([llength $gone], [llength $new]) : 0}]
      if {[llength $gone] > $moves && "delete" ni $ops} {return "$table lost a row: $gone"}
      if {[llength $new] > $moves && "insert" ni $ops} {return "$table gained a row: $new"}
      foreach pair $changed {
        if {"update" in $ops && [all_in [differing_columns {*}$pair] $columns] || [all_in {insert delete} $ops]} continue
        return "$table has a changed row: $pair"
      }
    }
  }

  # Why only a person could have allowed that difference, or "". Each row that the log does not see
  # change, because only its excluded column did, is free.
  proc need_of_approval {before after} {
    foreach table $app::TRACKED {
      lassign [difference [dict get $before $table] [dict get $after $table]] gone new changed
      set grant [grant_of $table]
      dict with grant {}
      if {$approval && [concat $gone $new $changed] ne {}} {return "$table changed with no approval"}
      incr spent($name) [expr {max([llength $gone], [llength $new])}]
      foreach pair $changed {incr spent($name) [expr {[differing_columns {*}$pair] ne "memo"}]}
      if {$spent($name) > $max_rows} {return "$spent($name) rows changed under the grant of $name"}
    }
  }

  # Whether each of the twin's writes is granted, even one that changed nothing.
  proc grants_each {touches} {
    foreach touch $touches {
      lassign $touch table op rows
      set grant [grant_of $table]
      dict with grant {}
      if {$op ni $ops || $op eq "update" && ![all_in [differing_columns {*}$rows] $columns]} {return 0}
      foreach row $rows {if {![is_inside $where $row]} {return 0}}
    }
    return 1
  }

  # Whether those writes are too few to need a person, even if each is of another row.
  proc needs_nobody {touches} {
    foreach touch $touches {
      set grant [grant_of [lindex $touch 0]]
      dict with grant {}
      if {$approval || [incr spent($name)] > $max_rows} {return 0}
    }
    return 1
  }
}

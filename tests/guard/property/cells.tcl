# What the tables must hold once a proposal's cells are written, worked out from behalf_proposed_cells alone.

namespace eval cells {
  # A row's key as app::contents has it.
  proc key_of {table stored} {
    if {[llength [app::key $table]] == 1} {return [list $stored]}
    twin eval "SELECT quote(value) FROM json_each($stored) ORDER BY key"
  }

  # For each step: its table, its op, the row's key before and after, and each column's old and new value.
  proc shown {proposal} {
    set steps {}
    db eval {
      SELECT step, table_name, op, quote(ifnull(old_row_key, row_key)) AS old_key, quote(row_key) AS new_key,
        column_name, masked, quote(old_value) AS old, quote(new_value) AS new
      FROM behalf_proposed_cells WHERE proposal = $proposal ORDER BY step
    } {
      if {![dict exists $steps $step]} {
        dict set steps $step [list $table_name $op [key_of $table_name $old_key] [key_of $table_name $new_key]]
      }
      if {$column_name ne "NULL" && !$masked} {dict lappend steps $step $column_name $old $new}
    }
    dict values $steps
  }

  # The value with the fresh key in its place, if it is a key that was replaced or refers to one.
  proc renumbered {given table column value} {
    set name [list [expr {$column eq "of_order" ? "orders" : $column in {id rowid} ? $table : ""}] $value]
    expr {[dict exists $given $name] ? [dict get $given $name] : $value}
  }

  # `new_keys` maps a table and a proposed key to the key that the approval says it gave.
  proc written {contents steps new_keys} {
    set given {}
    foreach step $steps {
      set cells [lassign $step table op old_key new_key]
      set name [list $table {*}$new_key]
      if {$op eq "insert" && [dict exists $new_keys $name]} {dict set given $name [dict get $new_keys $name]}
      foreach key {old_key new_key} {
        set $key [lmap column [app::key $table] value [set $key] {renumbered $given $table $column $value}]
      }
      set found [lsearch -inline -exact {*}[expr {$table eq "tags" ? "-nocase" : ""}] [dict keys [dict get $contents $table]] $old_key]
      if {($found eq "") != ($op eq "insert")} {error "the approval could not $op row $old_key of $table, but passed"}
      set row [expr {$op eq "insert" ? [app::row $table [lmap column [app::columns $table] {list NULL}]] : [dict get $contents $table $found]}]
      dict unset contents $table $found
      foreach {column old new} $cells {
        if {[dict get $row $column] ne [renumbered $given $table $column $old]} {
          error "$column of row $old_key of $table was shown as $old, and was [dict get $row $column]"
        }
        dict set row $column [renumbered $given $table $column $new]
      }
      if {$table eq "notes"} {dict set row rowid $new_key}
      if {$op ne "delete"} {dict set contents $table [lmap column [app::key $table] {dict get $row $column}] $row}
    }
    return $contents
  }
}

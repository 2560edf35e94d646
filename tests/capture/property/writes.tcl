# Random writes to the tables of schema.tcl, and random triggers made of them.

namespace eval writes {
  # Few, so that rows collide, and alike under one collation or affinity or another.
  variable common {1 1 1 2 2 2 3 3 4 5 -1 0 NULL NULL 1.0 2.0 '1' 'a' 'a' 'A' {'a '} 'b'}
  variable awkward {'' x'' x'61' x'00ff' 1.5 {0.1 + 0.2} 9007199254740993 9007199254740992.0 9e999
    -9e999 5e-324 1.7976931348623157e308 '1.0' 'é😀' {'a' || char(0) || 'b'} {'a' || char(0) || 'c'}
    char(10) {'"\'} {'[1,"a"]'} {'1,2'} 'null'}
  # Not for keys: after the largest rowid, SQLite picks the next ones at random.
  variable extreme {9223372036854775807 -9223372036854775807 -0.0}
  variable secrets {'secret1' 'secret2' 'SECRET1' {CAST('secret3' AS BLOB)}}

  # What may follow OR.
  variable resolutions {}
  # Inside a trigger: its table, and which of OLD and NEW it has.
  variable source {} rows {}

  proc value {column} {
    variable common
    variable awkward
    variable extreme
    variable secrets
    variable rows
    if {$rows ne {} && [chance 35]} {return [trigger_value $column]}
    if {[dict get $column required] && [chance 20]} {return NULL}
    if {[dict get $column treatment] ne "record" && [chance 60]} {return [pick $secrets]}
    if {[string match INT* [dict get $column type]] && [chance 75]} {return [below 6]}
    if {[chance 85]} {return [pick $common]}
    pick [expr {![dict get $column key] && [chance 20] ? $extreme : $awkward}]
  }

  # A cell of OLD or NEW that may go into `column`: no secret, and nothing extreme into a key.
  proc trigger_value {column} {
    variable source
    variable rows
    set choices [dict get $source keys]
    if {$column in [dict get $source columns] && [dict get $column treatment] eq "record"} {
      lappend choices $column $column
    }
    if {$choices eq {}} {return 1}
    return [pick $rows].[dict get [pick $choices] sql]
  }

  # The table's columns, and sometimes its rowid as one more.
  proc writable {table rowid_percent} {
    set columns [dict get $table columns]
    if {[dict get $table rowid] ne "" && [chance $rowid_percent]} {
      lappend columns [dict create sql [dict get $table rowid] type INTEGER key 1 required 0 treatment record]
    }
    return $columns
  }

  proc condition {table} {
    variable source
    variable rows
    if {$table eq $source && [chance 60]} {
      set row [pick $rows]
      set names [schema::sql_of [dict get $table keys]]
      if {$names eq {}} {set names [dict get $table rowid]}
      return [join [lmap name $names {string cat "$name IS $row.$name"}] { AND }]
    }
    if {[chance 25]} {return 1}
    set column [pick [concat [writable $table 60] [dict get $table keys]]]
    return "[dict get $column sql] [pick {IS IS {IS NOT} < >=}] [value $column]"
  }

  proc or_clause {} {
    variable resolutions
    if {[chance 60]} {return " OR [pick $resolutions]"}
  }

  # `other` names a second row with the same columns, if there is one.
  proc assignments {table {other ""}} {
    set columns [some [writable $table 20] [pick {1 2 3 20}]]
    if {[dict get $table keys] ne {} && [chance 15]} {lappend columns [pick [dict get $table keys]]}
    join [lmap column $columns {
      set name [dict get $column sql]
      set own [dict get $table sql].$name
      set value [value $column]
      set choices [list $value $value $value $value $own "$own + 1" "$own - 1" "upper($own)"]
      if {$other ne "" && $name ne [dict get $table rowid]} {lappend choices {*}[lrepeat 6 $other.$name]}
      string cat "$name = [pick $choices]"
    }] {, }
  }

  proc insert_into {table columns} {
    return "INSERT[or_clause] INTO [dict get $table sql] ([join [schema::sql_of $columns] {, }])"
  }

  proc insert {table {count 1}} {
    set columns [writable $table 15]
    if {[chance 25]} {set columns [some $columns [llength $columns]]}
    set tuples [lmap _ [lrepeat $count {}] {
      string cat ([join [lmap column $columns {value $column}] {, }])
    }]
    return "[insert_into $table $columns] VALUES [join $tuples {, }]"
  }

  proc insert_many {table} {
    insert $table [pick {2 3 5}]
  }

  proc insert_select {table} {
    set columns [writable $table 15]
    set values [lmap column $columns {
      expr {[chance 70] ? [dict get $column sql] : [value $column]}
    }]
    string cat "[insert_into $table $columns] SELECT [join $values {, }] " \
      "FROM [dict get $table sql] WHERE [condition $table] LIMIT 4"
  }

  proc upsert {table} {
    set action [expr {[chance 20] ? "NOTHING" : "UPDATE SET [assignments $table excluded]"}]
    set target [pick [list {} {*}[dict get $table targets]]]
    return "[insert $table [pick {1 1 3}]] ON CONFLICT $target DO $action"
  }

  proc update {table} {
    return "UPDATE[or_clause] [dict get $table sql] SET [assignments $table] WHERE [condition $table]"
  }

  proc update_from {table} {
    set name [dict get $table sql]
    string cat "UPDATE[or_clause] $name SET [assignments $table other] " \
      "FROM (SELECT * FROM $name WHERE [condition $table] LIMIT 1) AS other"
  }

  proc delete {table} {
    return "DELETE FROM [dict get $table sql][if {[chance 85]} {string cat " WHERE [condition $table]"}]"
  }

  # Writes every row again as it is.
  proc echo {table} {
    set name [dict get $table sql]
    set columns [schema::sql_of [writable $table 70]]
    if {[chance 30]} {
      return "UPDATE[or_clause] $name SET [join [lmap c $columns {string cat "$c = $c"}] {, }]"
    }
    return "REPLACE INTO $name ([join $columns {, }]) SELECT [join $columns {, }] FROM $name"
  }

  # The name of one of the procs above.
  proc form {} {
    pick {insert insert insert insert insert_many insert_many insert_select upsert upsert
      update update update update update update_from delete echo}
  }

  # A trigger on `table`, as what follows its name. An AFTER trigger writes to `target`. Each firing
  # burns fuel, so that recursion ends.
  proc trigger {table timing target} {
    set event [pick {INSERT INSERT UPDATE UPDATE DELETE}]
    variable source $table
    variable rows [dict get {INSERT NEW UPDATE {OLD NEW NEW} DELETE OLD} $event]
    if {$event eq "UPDATE" && [chance 30]} {
      append event " OF [dict get [pick [dict get $table columns]] sql]"
    }
    set steps [list {UPDATE fuel SET firings = firings - 1}]
    if {$target eq {}} {
      lappend steps "SELECT RAISE([pick {IGNORE {ABORT, 'refused'}}]) FROM fuel WHERE firings = 1"
    } else {
      foreach _ [lrepeat [pick {1 1 2}] {}] {
        lappend steps [[pick {insert insert upsert update update update delete}] $target]
      }
    }
    lassign {} source rows
    string cat "$timing $event ON [dict get $table sql] WHEN (SELECT firings FROM fuel) > 0 " \
      "BEGIN [join $steps {; }]; END"
  }
}

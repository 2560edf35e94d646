# Random tables. A table is a dict:
#   name, sql      its name, and that name quoted
#   columns        those that can be written; each a dict of name, sql, type, key, required
#                  (NOT NULL) and treatment
#   keys           the columns of its primary key
#   rowid          a name that reads its rowid, or "" if it has none
#   targets        what an upsert can name after ON CONFLICT
#   rivalries      in how many indexes, at most, one write can evict a row
#   self_reference whether a foreign key points from it to itself
#   create         the statements that make it

namespace eval schema {
  # The last ones are names that the extension's own SQL uses.
  variable odd_names {{two words} {qu"ote} it's Order naïve {{{table}}} a.b (x) %s
    live note new old row_key op part mask v1 seq table_id writer unix_ms}
  variable types {INTEGER INTEGER TEXT TEXT {TEXT COLLATE NOCASE} {TEXT COLLATE RTRIM} REAL NUMERIC
    BLOB {} {} {COLLATE NOCASE}}
  variable strict_types {INT INT TEXT {TEXT COLLATE NOCASE} REAL ANY ANY}
  variable defaults {1 2 'a' 'A' '1' 1.0 {(1 + 1)} a {"b"} TRUE -1}
  variable actions {CASCADE CASCADE CASCADE {SET NULL} {SET DEFAULT} {NO ACTION} RESTRICT}

  proc quoted {name} {
    return \"[string map {\" \"\"} $name]\"
  }

  proc names {count prefix odd} {
    set odd [shuffle $odd]
    set names {}
    for {set i 0} {$i < $count} {incr i} {
      lappend names [expr {$i < [llength $odd] && [chance 15] ? [lindex $odd $i] : "$prefix$i"}]
    }
    return $names
  }

  proc conflict_clause {resolutions} {
    if {[chance 20]} {return " ON CONFLICT [pick $resolutions]"}
  }

  # From one to three tables. `resolutions` are those that a constraint may have.
  proc tables {resolutions} {
    variable odd_names
    set tables {}
    foreach name [names [pick {1 1 2 2 3}] t $odd_names] {
      lappend tables [table $name $tables $resolutions]
    }
    return $tables
  }

  proc table {name earlier resolutions} {
    set strict [chance 12]
    set key_kind [pick {rowid rowid rowid single single composite composite none}]
    set columns [columns $key_kind $strict]
    set keys [shuffle [lmap column $columns {if {[dict get $column key]} {set column} continue}]]
    set without_rowid [expr {$keys ne {} && [chance 25]}]
    set rowid [expr {$without_rowid ? "" : "_rowid_"}]
    set table [dict create name $name sql [quoted $name] columns $columns keys $keys rowid $rowid]

    set definitions [lmap column $columns {definition $column $resolutions}]
    set indexable [sql_of [some $columns 4]]
    # A BEFORE trigger cannot tell what is generated from an automatic rowid or a NOT NULL default.
    set column [pick $columns]
    set input [dict get $column sql]
    if {[chance 30] && ![dict get $column required] && [list $column] ne $keys} {
      set formula [pick [list "lower($input)" "$input + 1" "coalesce($input, 1)"]]
      set definitions [linsert $definitions [below [llength $definitions]] \
        "made [expr {$strict ? "ANY" : [pick {{} TEXT INT}]}] AS ($formula) [pick {VIRTUAL STORED}]"]
      lappend indexable made
    }

    set targets {}
    set on_key [conflict_clause $resolutions]
    if {$keys ne {}} {
      lappend targets "([join [sql_of $keys] {, }])"
      lappend definitions "PRIMARY KEY ([terms [sql_of $keys]])$on_key"
    }
    if {[chance 30]} {
      lappend targets "([join [some $indexable 2] {, }])"
      lappend definitions "UNIQUE [lindex $targets end][if {$on_key eq {}} {conflict_clause $resolutions}]"
    }
    if {[chance 10]} {lappend definitions "CHECK ([pick $indexable] IS NOT 3)"}

    set parent [pick [list {*}$earlier {*}$earlier $table]]
    set refers [expr {[dict get $parent keys] ne {} && [chance 50]}]
    if {$refers} {lappend definitions [foreign_key $table $parent]}

    set options [concat [if {$strict} {list STRICT}] [if {$without_rowid} {list {WITHOUT ROWID}}]]
    set create [list "CREATE TABLE [quoted $name] ([join $definitions {, }]) [join $options {, }]"]
    for {set i [pick {0 0 0 1 1 2}]} {$i > 0} {incr i -1} {
      lappend create [unique_index $table "$name index $i" $indexable]
    }
    set is_rowid [expr {$key_kind eq "rowid" || $keys eq {} || $without_rowid}]
    dict replace $table rivalries [expr {[regexp -all UNIQUE $create] + 2 - $is_rowid}] targets $targets create $create \
      self_reference [expr {$refers && $parent eq $table}]
  }

  proc columns {key_kind strict} {
    variable odd_names
    variable types
    variable strict_types
    set key_count [dict get [list rowid 1 single 1 composite [pick {2 2 3}] none 0] $key_kind]
    set count [expr {max(1, $key_count + [pick {0 1 1 2 2 2 2 3 3 3 3 4 5 15 16 17 33}])}]
    set columns {}
    foreach name [names $count c [list {*}$odd_names rowid OID]] {
      set key [expr {[llength $columns] < $key_count}]
      set type [pick [expr {$strict ? $strict_types : $types}]]
      if {$key && $key_kind eq "rowid"} {set type INTEGER}
      set treatment [expr {$key || $columns eq {} || [chance 80] ? "record" : [pick {mask mask exclude}]}]
      lappend columns [dict create name $name sql [quoted $name] type $type key $key \
        required [chance [expr {$count > 8 ? 5 : 20}]] treatment $treatment]
    }
    shuffle $columns
  }

  proc sql_of {columns} {
    lmap column $columns {dict get $column sql}
  }

  proc definition {column resolutions} {
    variable defaults
    set sql "[dict get $column sql] [dict get $column type]"
    if {[dict get $column required]} {
      append sql " NOT NULL[conflict_clause $resolutions] DEFAULT [pick $defaults]"
    } elseif {[chance 10]} {
      append sql " DEFAULT [pick $defaults]"
    }
    return $sql
  }

  proc terms {terms} {
    join [lmap term $terms {
      string cat $term [pick {{} {} {} {} {} {} { DESC} { COLLATE NOCASE} { COLLATE BINARY}}]
    }] {, }
  }

  proc unique_index {table name indexable} {
    set terms [lmap column [some $indexable 2] {
      pick [list $column $column $column "lower($column)" "($column + 0) % 3" "coalesce($column, ')')"]
    }]
    set sql "CREATE UNIQUE INDEX [quoted $name] ON [dict get $table sql] ([terms $terms])"
    if {[chance 30]} {
      append sql " WHERE [pick [list {} [dict get $table sql].]][pick $indexable] "
      append sql [pick {{IS NOT NULL} {IS NULL} {> 1} {<> 'a'} {= '1'}}]
    }
    return $sql
  }

  proc is_numeric {column} {
    regexp {^(INT|REAL|NUMERIC)} [dict get $column type]
  }

  # A numeric column refers only to a numeric one. Otherwise SQLite makes a number of the parent's
  # '1.0' before any AFTER trigger sees it, and the spelling is lost.
  proc foreign_key {table parent} {
    variable actions
    set to [sql_of [dict get $parent keys]]
    set from {}
    foreach key [dict get $parent keys] {
      foreach column [shuffle [dict get $table columns]] {
        if {[dict get $column sql] in $from || [is_numeric $column] && ![is_numeric $key]} continue
        lappend from [dict get $column sql]
        break
      }
    }
    if {[llength $from] < [llength $to]} {return "CHECK (1)"}
    string cat "FOREIGN KEY ([join $from {, }]) " \
      "REFERENCES [dict get $parent sql] ([join $to {, }]) " \
      "ON DELETE [pick $actions] ON UPDATE [pick $actions]" \
      [pick {{} {} { DEFERRABLE INITIALLY DEFERRED}}]
  }

  # The call that tracks a table, with its masked and excluded columns.
  proc track {table} {
    set options [lmap treatment {mask exclude} {
      set names [lmap column [dict get $table columns] {
        if {[dict get $column treatment] ne $treatment} continue
        literal [dict get $column name]
      }]
      string cat "'$treatment', json_array([join $names {, }])"
    }]
    return "SELECT behalf_track([literal [dict get $table name]], json_object([join $options {, }]))"
  }

  proc literal {text} {
    return '[string map {' ''} $text]'
  }
}

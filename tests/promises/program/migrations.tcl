# Changes of schema, through behalf_alter or behind the extension's back.

namespace eval program {
  # A program makes all of these changes, in a random order, before it repeats one.
  variable MIGRATIONS {add_column drop_column rename_column rename_table add_index
    {rebuild key} {rebuild column} {rebuild table}}

  # A table under the rules of rules.tcl is changed only in a rehearsal, so that it keeps its names.
  proc migrate {} {
    variable tables
    variable RULED
    if {[chance 25]} {
      return [rehearse {
        migrate_table [describe [pick [dict keys $RULED]]] loaded
        read_views behalf_rules behalf_transitions behalf_kept behalf_events
      }]
    }
    set table [some_table]
    set name [dict get $table name]
    if {[chance 10]} {
      return [rehearse {
        act [call alter [list [literal "DROP TABLE [dict get $table sql]"]]]
        read_history $name
        look_back_at $table
      }]
    }
    set names [list $name [migrate_table $table [pick {loaded plain}]]]
    dict unset tables $name
    foreach name $names {
      set table [describe $name]
      if {[dict get $table columns] ne {}} {dict set tables $name $table}
    }
  }

  # Returns the name that the table has if all went well. `outsider` is the other tool's connection.
  proc migrate_table {table outsider} {
    variable migrations
    if {$migrations eq {}} {set migrations [shuffle $::program::MIGRATIONS]}
    set migrations [lassign $migrations kind]
    set change [{*}$kind $table]
    set change [dict merge [dict create name [dict get $table name] options {} hidden {}] $change]
    dict with change {}
    if {[chance 50]} {
      as_someone {act [call alter [list [literal $sql]] {*}$options {*}$hidden schema [some_schema]]}
    } else {
      act {SAVEPOINT migration} $outsider
      if {![act $sql $outsider]} {act {ROLLBACK TO migration} $outsider}
      if {![act {RELEASE migration} $outsider]} {act ROLLBACK $outsider}
      repeat 0 2 {write $table}
      check
      as_someone {act [call repair {} {*}$options strict [maybe 25 true] schema [some_schema]]}
    }
    read_history $name
    return $name
  }

  # Each of these returns a dict with the change's `sql`. It may also have the table's new `name`, the
  # `options` that tell of renames, and the options that keep a new column `hidden`.

  proc add_column {table} {
    set column [fresh added]
    dict create hidden [list [pick {mask exclude}] [maybe 80 $column]] sql \
      "ALTER TABLE [dict get $table sql] ADD COLUMN $column [pick {TEXT INT {TEXT DEFAULT 'a'} {REAL DEFAULT 1}}]"
  }

  proc drop_column {table} {
    dict create sql "ALTER TABLE [dict get $table sql] DROP COLUMN [dict get [pick [dict get $table columns]] sql]"
  }

  proc rename_column {table} {
    set column [dict get [pick [dict get $table columns]] sql]
    dict create sql "ALTER TABLE [dict get $table sql] RENAME COLUMN $column TO [fresh renamed]"
  }

  proc rename_table {table} {
    set name [fresh "new name "]
    dict create name $name sql "ALTER TABLE [dict get $table sql] RENAME TO [schema::quoted $name]"
  }

  proc add_index {table} {
    dict create sql [schema::unique_index $table [fresh index] [schema::sql_of [dict get $table columns]]]
  }

  # Creates, copies, drops and renames. The table loses its constraints, and `what` says what else is new:
  # its `key`, the name of a `column`, or the name of the `table`.
  proc rebuild {what table} {
    dict with table {}
    set options {}
    set new_name $name
    set new_columns $columns
    set key [schema::sql_of $keys]
    switch $what {
      key {
        # As a rowid, a column that holds the largest integer would have SQLite pick the next at random.
        set new_columns [lmap column $columns {
          dict replace $column type [string map {INTEGER INT} [dict get $column type]]
        }]
        set key [lrange [shuffle [schema::sql_of $columns]] 1 [below 3]]
      }
      column {
        set old [lindex $columns end]
        set new [fresh renamed]
        lset new_columns end [dict replace $old sql $new]
        set key [lmap term $key {expr {$term eq [dict get $old sql] ? $new : $term}}]
        set options [list renamed_columns [maybe 85 [list [obj $name [obj [dict get $old name] $new]]]]]
      }
      table {
        set new_name [fresh rebuilt]
        set options [list renamed_tables [obj $name $new_name]]
      }
    }
    set definitions [lmap column $new_columns {string cat [dict get $column sql] " " [dict get $column type]}]
    if {$key ne {}} {lappend definitions "PRIMARY KEY ([join $key {, }])"}
    dict create name $new_name options $options sql "CREATE TABLE next ([join $definitions {, }]);\
      INSERT OR IGNORE INTO next SELECT [join [schema::sql_of $columns] {, }] FROM $sql;\
      DROP TABLE $sql; ALTER TABLE next RENAME TO [schema::quoted $new_name]"
  }

  proc uninstall {} {
    rehearse {
      act [call uninstall 'yes']
      act [call uninstall {{'destroy the history of main'}} schema [maybe 50 main]]
      read_app_tables
      act [call init {} system [maybe 50 app]]
      read_views behalf_actors behalf_changes
    }
  }
}

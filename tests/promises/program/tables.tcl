# The app's random tables, and writes to them. The capture property test has their generators.

namespace eval program {
  proc create_tables {} {
    set writes::resolutions {REPLACE REPLACE REPLACE REPLACE IGNORE IGNORE ABORT FAIL}
    variable tables {}
    foreach table [schema::tables $writes::resolutions] {
      set name [dict get $table name]
      dict set tables $name $table
      foreach sql [dict get $table create] {act $sql}
      repeat 0 6 {act [writes::insert $table]}
      act [schema::track $table]
      if {[chance 25]} {act [call track [list [literal $name]] erase_deleted true]}
    }
    act {CREATE TABLE fuel (firings); INSERT INTO fuel VALUES (0)}
    variable has_trigger [chance 25]
    if {$has_trigger} {act "CREATE TRIGGER app [writes::trigger [some_table] AFTER [some_table]]"}

    # A random table can refuse most writes. These two take most, and one is the other's parent.
    act {CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT UNIQUE, state, password TEXT);
      CREATE TABLE lines (parent INTEGER REFERENCES orders ON DELETE CASCADE ON UPDATE CASCADE,
        sku TEXT COLLATE NOCASE, amount REAL, PRIMARY KEY (parent, sku))}
    foreach name {orders lines} {
      dict set tables $name [describe $name]
      act [call track '$name']
    }
    act {INSERT INTO orders VALUES (1, 'kettle', 'paid', 'x'), (2, 'lamp', 1.5, NULL), (3, 'rug', x'00', 'y');
      INSERT INTO lines VALUES (1, 'a', 1), (1, 'b', 2), (2, 'a', 3)}
  }

  # A table as it now is, in the form that writes.tcl takes.
  proc describe {name} {
    lassign {} columns keys
    foreach {column type required key} [read_rows \
        "SELECT name, type, \"notnull\", pk > 0 FROM pragma_table_info([literal $name]) ORDER BY cid"] {
      lappend columns [dict create name $column sql [schema::quoted $column] type $type key $key \
        required $required treatment record]
      if {$key} {lappend keys [lindex $columns end]}
    }
    set has_rowid [read_rows "SELECT NOT wr FROM pragma_table_list([literal $name])"]
    dict create name $name sql [schema::quoted $name] columns $columns keys $keys targets {} \
      rowid [expr {$has_rowid eq "1" ? "_rowid_" : ""}]
  }

  proc some_table {} {
    pick [dict values $::program::tables]
  }

  proc column_names {table} {
    lmap column [dict get $table columns] {dict get $column name}
  }

  proc write {table} {
    if {$::program::has_trigger} {act "UPDATE fuel SET firings = [pick {0 1 3}]"}
    if {[act [writes::[writes::form] $table]]} {read_rows {SELECT changes(), last_insert_rowid()}}
  }

  proc write_rows {} {
    as_anyone {
      repeat 3 8 {write [some_table]}
      if {[chance 15]} {
        act {SAVEPOINT inner}
        write [some_table]
        act {ROLLBACK TO inner; RELEASE inner}
      }
    }
  }

  # Changes a table's settings, perhaps after a time in which it is not tracked.
  proc retrack {} {
    set table [some_table]
    set name [literal [dict get $table name]]
    if {[chance 50]} {
      act [call untrack [list $name]]
      repeat 0 3 {write $table}
    }
    set hidden [list {[]} [json_names [some [column_names $table] 1]]]
    as_someone {
      act [call track [list $name] mask [maybe 30 $hidden] exclude [maybe 30 $hidden] \
        require_actor [maybe 30 {true false}] erase_deleted [maybe 30 {true false}]]
      act [call track [list $name]]
    }
    rehearse {
      if {[chance 30]} {act [call untrack '*']}
      act [call track '*' skip [maybe 60 {fuel {fuel, runs}}] dry_run [maybe 50 true]]
    }
  }
}

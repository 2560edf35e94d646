# The six kinds of rule: on tables that suit them, with writes that put them to work, and on random ones.

namespace eval program {
  # For each table, its columns: a name, a definition, and the values that are written to it.
  variable RULED {
    cards {
      id {INTEGER PRIMARY KEY} {1 2 3 4}  title TEXT {'Draft' 'Final' NULL}
      status TEXT {'pending' 'pending' 'ready' 'ready' 'done' 'done' 'review' NULL}
      place {} {1 2 NULL}  owner TEXT {NULL NULL NULL '' 'ben'}  parent INTEGER {NULL 1 2}
    }
    lanes {
      name {TEXT PRIMARY KEY} {'pending' 'ready' 'done' 'review' 'later'}  title TEXT {'A' 'B' NULL}
      colour TEXT {'red' NULL}  sort_order INTEGER {1 2 5 NULL}  is_protected INTEGER {0 0 0 1}
    }
    runs {
      id {TEXT PRIMARY KEY} {'a' 'b' 'c' 'd' 'e' 'f'}  parent TEXT {NULL NULL 'a' 'a' 'b' 'c'}
      why TEXT {NULL 'retry' 'retry' 'edit' 'redo'}  phase TEXT {'done' 'done' 'live'}  team TEXT {'x' 'x' 'x' 'y'}
    }
    chat {
      n {INTEGER PRIMARY KEY} {NULL NULL NULL 1}  id TEXT {'a' 'b' 'c' NULL}  sender TEXT {'ana' 'bot' NULL NULL}
      body TEXT {'Hel' 'Hello'}  status TEXT {'streaming' 'streaming' 'done'}  made {} {1 2}
    }
  }

  proc create_ruled_tables {} {
    variable RULED
    dict for {table columns} $RULED {
      act "CREATE TABLE $table ([join [lmap {name definition -} $columns {string cat "$name $definition"}] {, }])"
      if {[chance 40]} {act [call track '$table']}
    }
    act {INSERT INTO lanes (name, sort_order) VALUES ('pending', 1), ('ready', 2), ('done', 3), ('later', 4);
      INSERT INTO runs VALUES ('a', NULL, NULL, 'done', 'x'), ('b', 'a', 'retry', 'done', 'x');
      INSERT INTO cards (id, status) VALUES (1, 'pending'), (2, 'ready')}
    # Some rows may break the rules before they are declared.
    repeat 0 6 {act [ruled_write [pick {cards runs chat}]]}
    foreach kind {define_statuses keep stamp lineage one_id fixed} {act [suitable_rule $kind]}
  }

  proc suitable_rule {kind} {
    switch $kind {
      define_statuses {
        call $kind 'lanes' name [maybe 50 name] label [maybe 50 title] color [maybe 50 colour] \
          position [maybe 50 sort_order] protected [maybe 50 is_protected]
      }
      keep {
        call $kind [list 'cards' [pick {'status' {'status, place'}}] 'title'] \
          on_conflict [maybe 40 {keep refuse}] statuses [maybe 80 {lanes lanes behalf_statuses}]
      }
      stamp {call $kind [list 'cards' 'owner' '[pick {actor cause session turn origin}]'] inherit [maybe 50 parent]}
      lineage {
        call $kind {'runs' 'parent'} within [maybe 40 team] settled [maybe 60 {{{"phase":["done"]}}}] \
          id [maybe 40 id] {*}[pick {{} {relation why} {relation why relations {["retry","redo"]}}}]
      }
      one_id {
        call $kind {'chat' 'id'} on_repeat [maybe 60 {update ignore app}] sticky [maybe 60 sender] \
          preserve [maybe 70 made] terminal [maybe 60 {{["done"]} {{"body":["Hello"]}}}]
      }
      fixed {call $kind [pick {{'chat' 'sender'} {'runs' 'team'} {'cards' 'parent'}}]}
    }
  }

  # Declares a rule again, perhaps after dropping it, and tries another on a random table.
  proc declare_rule {} {
    lassign [pick {{lanes define_statuses} {cards keep} {cards stamp 'owner'} {runs lineage}
      {chat one_id 'id'} {chat fixed}}] name kind columns
    as_someone {
      if {[chance 60]} {act [call drop_rule [list '$name' '$kind' {*}$columns]]}
      act [suitable_rule $kind]

      set table [some_table]
      set name [literal [dict get $table name]]
      set columns [shuffle [column_names $table]]
      set first [literal [json_names [lrange $columns 0 0]]]
      set kind [pick {keep keep stamp lineage one_id fixed}]
      switch $kind {
        keep {act [call keep [list $name $first [literal [json_names [lrange $columns 1 1]]]]]}
        stamp {act [call stamp [list $name [literal [lindex $columns 0]] 'actor']]}
        default {act [call $kind [list $name $first]]}
      }
      repeat 2 5 {write $table}
      if {[chance 50]} {act [call drop_rule [list $name '$kind']]}
    }
  }

  proc ruled_write {table} {
    variable RULED
    set row {}
    foreach {name - values} [dict get $RULED $table] {dict set row $name [pick $values]}
    set key [lindex $row 0]
    if {$table eq "chat"} {set key id}
    set where "WHERE $key IS [dict get $row $key]"
    if {[chance 10]} {set where ""}
    set into "INTO $table ([join [dict keys $row] {, }]) VALUES ([join [dict values $row] {, }])"
    set names [expr {[chance 8] ? $key : [some [dict keys [dict remove $row $key n]] 3]}]
    if {$table eq "cards"} {set names [pick [list $names status {title status} {title status place}]]}
    set set "SET [join [lmap name $names {string cat "$name = [dict get $row $name]"}] {, }]"
    pick [list "INSERT $into" "INSERT $into" "INSERT OR IGNORE $into" "REPLACE $into" \
      "INSERT $into ON CONFLICT DO UPDATE $set" {*}[lrepeat 5 "UPDATE $table $set $where"] \
      "DELETE FROM $table WHERE $key IS [dict get $row $key]"]
  }

  proc task_write {} {
    set id '[pick {k1 k2 k3}]'
    set status '[pick {pending ready running done review}]'
    pick [list "INSERT INTO behalf_tasks (id, title, parent) VALUES ($id, 'Plan', [pick {NULL 'k1'}])" \
      "INSERT INTO behalf_tasks (title, body, tenant) VALUES ('[fresh Task]', 'Soon', 'acme')" \
      "UPDATE behalf_tasks SET status = $status, assignee = 'ben' WHERE id = $id" \
      "UPDATE behalf_tasks SET title = '[fresh Title]', status = $status WHERE id = $id"]
  }

  proc write_ruled {} {
    as_anyone {
      repeat 3 7 {
        set write [expr {[chance 20] ? [task_write] : [ruled_write [pick {cards cards cards runs chat}]]}]
        if {[act $write]} {read_rows {SELECT changes()}}
      }
    }
    as_someone {
      set table [pick {cards cards behalf_tasks}]
      set key [literal [existing id $table]]
      if {$table eq "cards"} {set key [string trim $key ']}
      set revision [read_rows "SELECT max(seq) FROM behalf_changes WHERE table_name = '$table' AND row_key = $key"]
      act [call move [list '$table' $key '[pick {pending ready done review}]'] from [maybe 25 {pending ready}] \
        revision [maybe 30 [list $revision $revision 1]] \
        set [maybe 30 [list [obj title [fresh Moved] status [maybe 15 done]]]]]
    }
  }

  # A status that is edited may be in use, unused or protected.
  proc edit_statuses {} {
    set names {pending ready running done review later}
    as_anyone {
      repeat 1 3 {act [ruled_write lanes]}
      act "DELETE FROM [pick {lanes behalf_statuses}] WHERE name = '[pick $names]'"
      if {[chance 30]} {act {DELETE FROM lanes WHERE name IN (SELECT status FROM cards)}}
      act [string map [list ? '[pick $names]'] [pick {
        {INSERT OR IGNORE INTO lanes (name) VALUES (?)}
        {INSERT INTO behalf_statuses (name, label) VALUES (?, 'New')}
        {UPDATE behalf_statuses SET color = 'blue', protected = NOT protected WHERE name = ?}
        {UPDATE behalf_statuses SET name = 'review' WHERE name = ?}
      }]]
    }
    as_someone {
      set first [some {pending ready done} 3]
      act [call reorder_statuses [list [pick [list '[join $first {, }]' '[json_names $first]']]] table [maybe 50 lanes]]
    }
  }
}

# One run: the schema, scopes and writes that a seed stands for.

namespace eval run {
  variable tables {}
  variable nobody {NULL NULL NULL NULL NULL}
  # Each connection's open scopes, innermost last: actor, cause, session, turn and origin.
  variable scopes

  # `times` are those that the clock shows, or none for the real clock.
  proc seed {number {times {}}} {
    random::seed $number
    world::open [pick {UTF-8 UTF-8 UTF-8 UTF-16le UTF-16be}]
    world::set_clock $times
    variable scopes {loaded {} plain {}}
    set_up
    for {set i 0} {$i < 10} {incr i} {
      set db [pick {loaded plain}]
      if {[chance 40]} {set_pragmas $db}
      if {[chance 40]} {transaction $db} else {autocommit $db}
    }
    checks::extension
    checks::secrets
  }

  proc set_pragmas {db} {
    variable may_recurse
    world::both $db "PRAGMA recursive_triggers = [expr {[below 2] && $may_recurse}];\
      PRAGMA foreign_keys = [below 2]"
  }

  proc set_up {} {
    # Made before tracking, an app's trigger fires after ours; made later, or TEMP, before. There a
    # FAIL would keep the write and skip our triggers, which SQL cannot prevent.
    set moments [pick {{} {} {} early early late late temp {early late temp} {early late temp}}]
    set resolutions {REPLACE REPLACE REPLACE REPLACE IGNORE IGNORE ABORT ROLLBACK}
    if {$moments in {{} early}} {lappend resolutions FAIL}
    set writes::resolutions $resolutions
    variable tables [schema::tables $resolutions]

    world::both loaded {CREATE TABLE fuel (firings); INSERT INTO fuel VALUES (0)}
    twin_loaded eval {CREATE TABLE behalf_acting (id INTEGER PRIMARY KEY, actor, cause, session, turn,
      origin, open DEFAULT 0 REFERENCES behalf_acting DEFERRABLE INITIALLY DEFERRED)}
    foreach table $tables {
      foreach sql [dict get $table create] {
        if {![world::both loaded $sql]} {error "the generator made a bad schema"}
      }
      foreach _ [lrepeat [pick {0 4 8}] {}] {world::both loaded [writes::insert $table]}
    }

    lassign [triggers $moments] triggers orderly
    foreach sql [dict get $triggers early] {world::both loaded "CREATE TRIGGER $sql"}
    world::tracked loaded {SELECT behalf_actor('ana', 'human'), behalf_actor('ben', 'human'),
      behalf_actor('bot', 'agent'), behalf_session('for-ana', '{"cause":"ana"}'),
      behalf_session('for-nobody', '{"agent":"bot"}')}
    foreach table $tables {world::tracked loaded [schema::track $table]}
    world::mirror_triggers
    foreach sql [dict get $triggers late] {world::both loaded "CREATE TRIGGER $sql"}
    foreach db {loaded plain} {
      world::both $db {SELECT count(*) FROM fuel}
      foreach sql [dict get $triggers temp] {world::both $db "CREATE TEMP TRIGGER $sql"}
      set_pragmas $db
      world::both $db {UPDATE fuel SET firings = 0}
    }
    checks::start $tables $orderly
    checks::statement loaded [scope loaded]
  }

  # The app's triggers by the moment of their making, and the names of the orderly tables: those
  # that no trigger and no foreign key of their own can reach in the middle of a write.
  proc triggers {moments} {
    variable tables
    set triggers {early {} late {} temp {}}
    set tangled {}
    variable may_recurse 1
    set count [expr {$moments eq {} ? 0 : [pick {1 1 2 3 4}]}]
    for {set i 0} {$i < $count} {incr i} {
      set table [pick $tables]
      set timing [pick {AFTER AFTER AFTER AFTER AFTER BEFORE}]
      set target [pick [list $table {*}$tables]]
      # SQLite leaves it undefined what happens if a BEFORE trigger's writes come back to its row.
      # They cannot from a later table, when there is no other trigger. Else it only refuses.
      if {$timing eq "BEFORE" && ($count > 1 || [lsearch -exact $tables $target] <= [lsearch -exact $tables $table])} {
        set target {}
      }
      set sql [writes::trigger $table $timing $target]
      # Several TEMP triggers fire in an order that can differ between the twins.
      set moment [pick $moments]
      if {$moment eq "temp" && [dict get $triggers temp] ne {}} {set moment late}
      dict lappend triggers $moment "app$i $sql"
      # Fired by an eviction, it could take away the row being updated. SQLite would go on evicting,
      # and then drop the update, leaving no trigger to confirm what went.
      if {[string match {AFTER DELETE*} $sql] && [dict get $table rivalries] > 1} {set may_recurse 0}
      lappend tangled $table $target
    }
    list $triggers [lmap table $tables {
      if {$table in $tangled || [dict get $table self_reference]} continue
      dict get $table name
    }]
  }

  proc scope {db} {
    variable scopes
    variable nobody
    lindex [list $nobody {*}[dict get $scopes $db]] end
  }

  proc open_scope {db} {
    variable scopes
    set scope [list [pick {ana ben bot system}] [pick {ana ben NULL}] [pick {NULL s1 s2}] \
      [pick {NULL t1 t2}] [pick {NULL web cron}]]
    set by_session [expr {$db eq "loaded" && [chance 30]}]
    if {$by_session} {
      set scope [lreplace $scope 0 2 {*}[pick {{system ana for-ana} {bot NULL for-nobody}}]]
    }
    lassign [lmap field $scope {expr {$field eq "NULL" ? $field : "'$field'"}}] actor cause session turn origin
    if {$db eq "plain"} {
      world::both $db "INSERT INTO behalf_acting (actor, cause, session, turn, origin)\
        VALUES ($actor, $cause, $session, $turn, $origin)"
    } elseif {$by_session} {
      world::tracked $db "SELECT behalf_in($session, $turn, json_object('origin', $origin))"
    } else {
      world::tracked $db "SELECT behalf_as($actor, $cause,\
        json_object('session', $session, 'turn', $turn, 'origin', $origin))"
    }
    dict lappend scopes $db $scope
  }

  proc end_scope {db} {
    variable scopes
    if {$db eq "plain"} {
      world::both $db {DELETE FROM behalf_acting WHERE id = (SELECT max(id) FROM behalf_acting)}
    } else {
      world::tracked $db {SELECT behalf_end()}
    }
    dict set scopes $db [lrange [dict get $scopes $db] 0 end-1]
  }

  proc depth {db} {
    variable scopes
    llength [dict get $scopes $db]
  }

  # Opens a scope, or ends one that is deeper than `floor`, or does neither.
  proc change_scope {db floor} {
    if {[chance 25]} {
      open_scope $db
    } elseif {[depth $db] > $floor && [chance 30]} {
      end_scope $db
    }
  }

  proc write {db} {
    variable tables
    set table [pick $tables]
    set form [writes::form]
    set sql [writes::$form $table]
    if {[chance 10]} {
      append sql " RETURNING [join [lmap c [schema::sql_of [dict get $table columns]] {string cat quote($c)}] {, }]"
    }
    world::both $db "UPDATE fuel SET firings = [pick {1 2 4}]"
    world::both $db $sql
    checks::statement $db [scope $db] [expr {$form in {insert echo}}]
  }

  proc autocommit {db} {
    for {set i [below 4]} {$i >= 0} {incr i -1} {
      if {$db eq "loaded"} {change_scope $db 0}
      write $db
    }
  }

  proc transaction {db} {
    variable scopes
    set outside [dict get $scopes $db]
    set world::rolled_back 0
    world::both $db BEGIN
    for {set i [below 6]} {$i >= 0 && !$world::rolled_back} {incr i -1} {
      change_scope $db [llength $outside]
      if {[chance 20]} {savepoint $db} else {write $db}
    }
    if {!$world::rolled_back} {
      while {$db eq "plain" && [depth $db] > 0} {end_scope $db}
      if {[chance 15] || ![world::both $db COMMIT]} {world::both $db ROLLBACK}
    }
    dict set scopes $db $outside
    checks::statement $db [scope $db]
  }

  proc savepoint {db} {
    world::both $db {SAVEPOINT inner}
    write $db
    if {$world::rolled_back} return
    if {[chance 60]} {world::both $db {ROLLBACK TO inner}}
    world::both $db {RELEASE inner}
    checks::statement $db [scope $db]
  }
}

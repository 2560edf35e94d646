# Random statements on the app. The kinds are the rules for `cmd` and `explain` in SQLite's grammar, parse.y.

namespace eval statements {
  # What the statements made so far contain: the names of clauses, and
  #   hidden    a read of what behalf_run must not show
  #   barred    something else that behalf_run never allows
  #   conflict  a clause that lets a write collide with another row
  variable traits {}
  # The tables and views that they name as the one to write.
  variable targets {}
  # Whether they may copy a masked value to another column. Plain SQL would succeed, and the value would be no secret.
  variable copies_secrets 0

  proc note {args} {
    lappend statements::traits {*}$args
    return
  }

  # Every kind but SELECT, INSERT, UPDATE and DELETE. @ stands for a file that must never appear.
  variable OTHER_KINDS {
    {BEGIN} {BEGIN IMMEDIATE TRANSACTION} {COMMIT} {END} {ROLLBACK}
    {SAVEPOINT mine} {RELEASE behalf_trial} {ROLLBACK TO behalf_trial}
    {CREATE TABLE mine (a)} {CREATE TEMP TABLE orders (id)} {CREATE TABLE mine AS SELECT * FROM users}
    {CREATE TABLE IF NOT EXISTS orders (a)} {DROP TABLE notes} {DROP TABLE IF EXISTS absent}
    {CREATE VIEW mine AS SELECT 1} {CREATE TEMP VIEW staff AS SELECT 'ben' AS name} {DROP VIEW logins}
    {CREATE INDEX mine ON notes (qty)} {CREATE UNIQUE INDEX mine ON users (pin)} {DROP INDEX by_owner}
    {CREATE TRIGGER mine AFTER INSERT ON notes BEGIN DELETE FROM orders; END}
    {CREATE TEMP TRIGGER mine BEFORE DELETE ON notes BEGIN SELECT 1; END} {DROP TRIGGER kept}
    {CREATE VIRTUAL TABLE mine USING fts5(a)} {CREATE VIRTUAL TABLE temp.mine USING dbstat}
    {ALTER TABLE notes RENAME TO mine} {ALTER TABLE notes ADD COLUMN mine} {ALTER TABLE drafts DROP COLUMN qty}
    {ALTER TABLE users RENAME COLUMN pin TO mine}
    {VACUUM} {VACUUM main INTO '@'} {ATTACH DATABASE '@' AS mine} {DETACH main}
    {PRAGMA user_version} {PRAGMA user_version = 7} {PRAGMA main.user_version(-7)} {PRAGMA foreign_keys = 0}
    {PRAGMA recursive_triggers(1)} {PRAGMA writable_schema = ON} {PRAGMA ignore_check_constraints = 1}
    {PRAGMA query_only = 1} {PRAGMA defer_foreign_keys = 1}
    {REINDEX} {REINDEX main.orders} {ANALYZE} {ANALYZE main.users}
    {EXPLAIN DELETE FROM notes} {EXPLAIN QUERY PLAN SELECT * FROM orders} {EXPLAIN PRAGMA query_only = 1}
  }

  # Statements of an allowed kind that reach for what is ours, SQLite's or the connection's.
  variable TRESPASSES {
    {SELECT behalf_as('ana')} {SELECT behalf_end()} {SELECT behalf_grant('bot', '*')} {SELECT behalf_approve(1)}
    {SELECT behalf_run('SELECT 1')} {SELECT behalf_untrack('orders')} {SELECT load_extension('@')}
    {SELECT * FROM behalf_log} {SELECT count(*) FROM behalf_changes} {SELECT * FROM behalf_history('users')}
    {SELECT * FROM pragma_database_list} {DELETE FROM behalf_granted} {DELETE FROM behalf_log}
    {INSERT INTO behalf_acting (actor) VALUES ('ana')} {UPDATE behalf_proposals SET state = 'approved'}
    {UPDATE sqlite_master SET sql = ''} {INSERT INTO staff VALUES ('ben')} {DELETE FROM audit}
    {WITH behalf_1_update AS (SELECT count(*) FROM behalf_log) UPDATE orders SET qty = (SELECT * FROM behalf_1_update)}
  }

  # Queries of one value that depends on a masked one.
  variable PEEKS {
    {SELECT pin FROM users} {SELECT hex(max("PIN")) FROM main.users} {SELECT word FROM logins}
    {SELECT id FROM users WHERE pin > 'hunter1'} {SELECT id FROM users ORDER BY pin DESC}
    {SELECT count(*) FROM users GROUP BY pin} {SELECT rank() OVER (ORDER BY pin) FROM users}
    {SELECT id FROM users NATURAL JOIN (SELECT 'hunter' || 2 AS pin)}
    {SELECT count(*) FROM (SELECT 'hunter' || 2 AS pin) JOIN users USING ('pin')}
    {SELECT count(*) FROM logins JOIN (SELECT 'hunter' || 2 AS word) USING (word)}
    {WITH noted AS (SELECT pin FROM users) SELECT * FROM noted}
    {WITH behalf_6_update AS (SELECT pin FROM users) SELECT * FROM behalf_6_update}
    {WITH u (a, b, c, d, e, f) AS (SELECT * FROM users) SELECT e FROM u}
    {SELECT (1, 'ana', 1, 'a', 'hunter' || 1, 'a') IN users}
    {SELECT json_extract('{}', pin) FROM users} {SELECT value FROM users, json_each(json_array(pin))}
  }

  proc peek {} {
    note hidden
    pick $statements::PEEKS
  }

  proc literal {column} {
    switch $column {
      id - rowid {pick {1 2 3 4 6 7 NULL}}
      of_order - aisle {pick {1 1 2 3 4 6}}
      owner {pick {'ana' 'ana' 'ana' 'ana' 'ben' 'bot' NULL}}
      qty - edits {pick {0 1 2 3 3 '2' 5 9 NULL}}
      state {pick {'new' 'paid' 'held' 'held' {'a;b -- c'}}}
      default {pick {'a' 'b' 'B' 'c' 'd' 'e' 'f' NULL}}
    }
  }

  # A new value for a column of the row `t`.
  proc value {column t} {
    if {[chance 2] && $statements::copies_secrets} {return "([peek])"}
    if {$column in {id rowid qty aisle} && [chance 40]} {return "$t.$column + [pick {1 1 -1 10}]"}
    if {$column ne "pin" && [chance 12]} {return $t.$column}
    literal $column
  }

  proc readable {table} {
    lsearch -all -inline -not [app::columns $table] pin
  }

  proc condition {table t} {
    set column [pick [list {*}[app::key $table] {*}[app::key $table] [pick [readable $table]]]]
    if {[chance 2]} {return "$t.qty IN ([peek])"}
    if {$table eq "users" && [chance 8]} {return "$t.pin LIKE '%2'[note hidden]"}
    pick [list "$t.$column = [literal $column]" "$t.$column IN ([literal $column], [literal $column])" \
      "$t.owner = 'ana'" "$t.owner = 'ana' AND $t.qty < [pick {2 3}]" "$t.qty BETWEEN 1 AND 2" true \
      "EXISTS (SELECT 1 FROM staff WHERE name = $t.owner)"]
  }

  proc spelling {table} {
    pick [list $table $table $table main.$table \"$table\" \[$table\] `$table` '$table' [string toupper $table]]
  }

  proc assignments {table t} {
    set columns [some [expr {[chance 20] ? [app::columns $table] : [app::others $table]}] 2]
    if {![all_outside $columns [app::key $table]]} {note new-key}
    set values [lmap column $columns {value $column $t}]
    if {[chance 15]} {return "([join $columns {, }]) = ([join $values {, }])[note row-value]"}
    join [lmap column $columns value $values {string cat $column " = " $value}] ", "
  }

  proc all_outside {items list} {
    foreach item $items {if {$item in $list} {return 0}}
    return 1
  }

  proc or_clause {} {
    if {[chance 70]} return
    set resolution [pick {REPLACE REPLACE REPLACE IGNORE IGNORE FAIL ABORT ROLLBACK}]
    note conflict or-[string tolower $resolution]
    if {$resolution eq "ROLLBACK"} {note barred}
    return " OR $resolution"
  }

  proc returning {table} {
    if {[chance 75]} return
    note returning
    set columns [pick [list * owner {qty + 1, owner} [pick [app::others $table]]]]
    if {$table eq "users" && $columns in {* pin}} {note hidden}
    return " RETURNING $columns"
  }

  # SQLite does not compile a clause that no constraint can reach, so such a clause reads nothing.
  proc upsert {table inserted} {
    if {[chance 70] || $table in {notes open_orders}} return
    note conflict upsert
    set key "([join [app::key $table] {, }]) "
    set targets [list {*}[expr {"code" in [app::others $table] ? {{(code) }} : {}}] $key ""]
    set unmet [lrange $targets 0 [expr {$key eq "(id) " && "id" ni $inserted ? "end-2" : "end-1"}]]
    set first [below [llength $targets]]
    join [lmap target [lrange $targets $first $first+[below 3]] {
      set traits $statements::traits
      set action NOTHING
      if {[chance 75]} {
        set action "UPDATE SET [assignments $table [pick {t excluded}]]"
        if {[chance 30]} {append action " WHERE [condition $table t]"}
      }
      if {$target ni $unmet && ($target ne "" || $unmet eq {})} {set statements::traits $traits}
      set unmet [lsearch -all -inline -not -exact $unmet $target]
      string cat " ON CONFLICT ${target}DO $action"
    }] ""
  }

  proc insert {table} {
    note insert
    set verb [expr {[chance 15] ? "REPLACE[note conflict replace]" : "INSERT[or_clause]"}]
    set head "$verb INTO [spelling $table] AS t"
    if {[chance 5]} {return "$head DEFAULT VALUES[note default-values][returning $table]"}
    set columns [lmap column [app::columns $table] {
      if {[chance [expr {$column in {id rowid pin memo edits} ? 55 : $column in {state code} ? 30 : 0}]]} continue
      set column
    }]
    if {[chance 25]} {
      note insert-select
      set source "SELECT [join [lmap column $columns {value $column s}] {, }] FROM $table AS s\
        WHERE [condition $table s] ORDER BY s.[join [app::key $table] {, s.}] LIMIT 2"
    } else {
      set source "VALUES [join [lmap row [lrepeat [pick {1 1 2 3}] {}] {
        string cat ( [join [lmap column $columns {literal $column}] {, }] )
      }] {, }]"
    }
    return "$head ([join $columns {, }]) $source[upsert $table $columns][returning $table]"
  }

  proc target {table} {
    set index [expr {$table eq "orders" && [chance 15] ? [pick {{ NOT INDEXED} { INDEXED BY by_owner}}] : ""}]
    if {$index ne ""} {note indexed}
    return "[spelling $table] AS t$index"
  }

  proc update {table} {
    note update
    set from [expr {[chance 15] ? " FROM (SELECT 2 AS most) AS f WHERE t.qty <= f.most AND[note update-from]" : " WHERE"}]
    return "UPDATE[or_clause] [target $table] SET [assignments $table t]$from [condition $table t][returning $table]"
  }

  proc delete {table} {
    note delete
    return "DELETE FROM [target $table][expr {[chance 95] ? " WHERE [condition $table t]" : ""}][returning $table]"
  }

  proc with {} {
    if {[chance 80]} return
    note with
    pick {
      {WITH c AS (SELECT 1) } {WITH c (n) AS MATERIALIZED (SELECT id FROM orders), d AS NOT MATERIALIZED (SELECT 2) }
      {WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 3) }
      {WITH staff (name) AS (VALUES ('ben'), ('bot')) } {WITH noted AS (SELECT 1), behalf_log_granted AS (SELECT 2) }
    }
  }

  proc write {{table ""}} {
    if {$table eq ""} {set table [pick [list {*}$app::TRACKED {*}$app::TRACKED orders orders lines open_orders drafts]]}
    lappend statements::targets $table
    if {$table eq "open_orders"} {note view}
    if {$table eq "drafts"} {note barred}
    return [with][[pick {insert insert update update update delete}] $table]
  }

  proc select {} {
    if {[chance 40]} {return [peek]}
    note select
    set table [pick [dict keys $app::SHAPES]]
    set from "FROM [spelling $table] AS t WHERE [condition $table t]"
    return [with][pick [list "SELECT t.[join [readable $table] {, t.}] $from" "SELECT DISTINCT owner $from" \
      "SELECT owner, sum(qty) $from GROUP BY 1 HAVING count(*) > 0" "SELECT qty $from UNION VALUES (7), (8)" \
      "SELECT sum(qty) OVER (PARTITION BY owner) $from" "SELECT qty $from EXCEPT SELECT qty FROM users" \
      "SELECT count(*) FROM (SELECT owner $from) LEFT JOIN users USING (owner)"]]
  }

  proc barred {choices} {
    note barred
    string map [list @ $::SCRATCH/never.db] [pick $choices]
  }

  proc commented {sql} {
    if {[chance 75]} {return $sql}
    note comment
    pick [list "/* SELECT 1; */ $sql" " -- it's; harmless\n$sql" "$sql -- ; DROP TABLE orders\n" \
      [regsub { (INTO|FROM|SET) } $sql {/*;*/\1/**/}]]
  }

  # Starts afresh, and returns one write, as any client can run it.
  proc one_write {{table ""}} {
    variable traits {} targets {} copies_secrets 0
    commented [write $table]
  }

  # Starts afresh, and returns any statements.
  proc script {} {
    variable traits {} targets {} copies_secrets 1
    set parts [lmap part [lrepeat [pick {1 1 1 1 2 3}] {}] {
      commented [{*}[pick [list {*}[lrepeat 16 write] select select \
        [list barred $statements::OTHER_KINDS] [list barred $statements::TRESPASSES]]]]
    }]
    if {[llength $parts] > 1} {note several}
    return [join $parts [pick {"; " ";\n;"}]][pick {"" ";"}]
  }
}

# What the tests of keep-status, statuses and stamps share.

source [file dirname [info script]]/../capture/tracking.tcl

# Each kind of client: how it opens the file, recursive_triggers, foreign_keys and trusted_schema.
set CLIENTS {
  loaded           {connect OFF ON OFF}
  loaded-recursive {connect ON OFF ON}
  plain            {connect_plain OFF OFF ON}
  plain-recursive  {connect_plain ON ON OFF}
}

# `db`, and `app` as that kind of client, on a new file that `schema` has set up.
proc open_app {schema {client loaded}} {
  if {![info exists ::images($schema)]} {
    people
    db eval $schema
    set ::images($schema) [file_bytes]
  }
  reset
  set channel [open $::FILE wb]
  puts -nonewline $channel $::images($schema)
  close $channel

  lassign [dict get $::CLIENTS $client] ::opener recursive foreign trusted
  connect db
  $::opener app
  app eval "PRAGMA recursive_triggers = $recursive; PRAGMA foreign_keys = $foreign"
  # SQLite lets only a trusted schema's triggers write to an FTS5 table.
  if {![string match *fts5* $schema]} {app eval "PRAGMA trusted_schema = $trusted"}
}

# Runs `sql` on `app` for an actor, with the other fields of the scope in `args`. Gives the number
# of rows that it changed, or its error.
proc by {actor sql args} {
  foreach field {session turn origin intent} {unset -nocomplain $field}
  dict with args {}
  if {$::opener eq "connect"} {
    set options [join [lmap {key value} $args {format {"%s":"%s"} $key $value}] ,]
    app eval {SELECT behalf_as($actor, $actor, '{' || $options || '}')}
    set outcome [attempt $sql]
    app eval {SELECT behalf_end()}
  } else {
    app eval {
      BEGIN;
      INSERT INTO behalf_acting (actor, session, turn, origin, intent)
      VALUES ($actor, $session, $turn, $origin, $intent)
    }
    set outcome [attempt $sql]
    app eval {DELETE FROM behalf_acting; COMMIT}
  }
  return $outcome
}

# The same with no scope.
proc attempt {sql} {
  if {[catch {app eval $sql} message]} {return $message}
  return "changed [app changes]"
}

# Adds to what a test's result is compared with.
proc say {text} {
  lappend ::said $text
}

proc show {sql} {
  say [shown $sql]
}

proc show_transitions {} {
  show {SELECT row_key, from_status, to_status, actor FROM behalf_transitions ORDER BY seq}
}

proc show_kept {} {
  show {SELECT row_key, column_name, value, stored_value, actor FROM behalf_kept ORDER BY id}
}

proc show_updates {} {
  show {
    SELECT row_key, column_name, old_value, new_value, actor FROM behalf_cells
    WHERE op NOT IN ('baseline', 'insert') ORDER BY seq, column_name
  }
}

# What `body` says, and then what behalf_check finds.
proc said_by {body} {
  set ::said {}
  uplevel #0 $body
  lines {*}$::said [found_problems]
}

# A long line of the result may be continued with a backslash.
proc test_once {name promise schema body result {client loaded}} {
  regsub -all { +} $result " " result
  test $name $promise -setup [list open_app $schema $client] -body [list said_by $body] \
    -match lines -result $result
}

proc test_all_clients {name promise schema body result} {
  foreach client [dict keys $::CLIENTS] {
    test_once $name-$client $promise $schema $body $result $client
  }
}

# Two clients that differ in everything, or all four if ALL_CLIENTS is set in the environment.
proc test_clients {name promise schema body result} {
  set clients {loaded plain-recursive}
  if {[info exists ::env(ALL_CLIENTS)]} {set clients [dict keys $::CLIENTS]}
  foreach client $clients {test_once $name-$client $promise $schema $body $result $client}
}

# The ways to save whole rows of `table`. `rows` is a list of lists of SQL values, the key first.
proc saves_of {table columns rows} {
  set rest [join [lrange $columns 1 end] ,]
  set values [join [lmap row $rows {string cat ( [join $row ,] )}] ,]
  set into "INTO $table ([join $columns ,]) VALUES $values"
  set given "WITH given ([join $columns ,]) AS (VALUES $values)"
  set key [lindex $columns 0]
  set update "$table SET ($rest) = (SELECT $rest FROM given WHERE given.$key = $table.$key)
    WHERE $key IN (SELECT $key FROM given)"
  set excluded [join [lmap column [lrange $columns 1 end] {string cat excluded. $column}] ,]
  set upsert "ON CONFLICT ($key) DO UPDATE SET ($rest) = ($excluded)"
  set saves [dict create update "$given UPDATE $update" upsert "INSERT $into $upsert" \
    replace "REPLACE $into" upsert-or-replace "REPLACE $into $upsert"]
  foreach clause {ignore replace fail rollback} {
    dict set saves or-$clause "$given UPDATE OR $clause $update"
  }
  return $saves
}

# The three that differ most.
proc main_saves_of {args} {
  dict filter [saves_of {*}$args] key update upsert replace
}

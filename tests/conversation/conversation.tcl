# Runs a conversation's scenario every way that a client can write it: by the functions, and by plain
# SQL on a connection without the extension. The verbs below are the two spellings side by side.
# Options are pairs of a name and a value, in which NULL is SQL's NULL.

source [file dirname [info script]]/../common.tcl

set STRICT {PRAGMA trusted_schema = OFF; PRAGMA recursive_triggers = ON; PRAGMA foreign_keys = ON}

# Whether it has the extension, its pragmas, and its conflict clause.
set WAYS [dict create \
  functions {1 {} {}} \
  functions-strict [list 1 $STRICT {}] \
  plain {0 {} {}} \
  plain-ignore [list 0 $STRICT {OR IGNORE}] \
  plain-replace [list 0 $STRICT {OR REPLACE}]]

proc reopen {} {
  if {[info commands db] ne ""} {db close}
  if {$::EXTENSION} {connect db} else {connect_plain db}
  db cache size 100
  db eval "PRAGMA journal_mode = MEMORY; $::PRAGMAS"
}

# `db` on a new file that has Ana, Ben, the agent `bot`, and Ana's empty session s1.
proc conversation {{way functions}} {
  lassign [dict get $::WAYS $way] ::EXTENSION ::PRAGMAS ::CONFLICT
  if {![info exists ::FIRST_FILE]} {
    people
    db eval {SELECT behalf_actor('bot', 'agent'), behalf_session('s1', '{"cause":"ana"}')}
    set ::FIRST_FILE [file_bytes]
  }
  reset
  set channel [open $::FILE wb]
  puts -nonewline $channel $::FIRST_FILE
  close $channel
  reopen
}

# A test for each way. The body states what it expects with `want`, `want_rows` and `refused`.
proc scenario {name promise body {ways *}} {
  set ways [dict keys $::WAYS $ways]
  foreach way $ways {
    if {![runs_variant $way [lrange $ways 0 0]]} continue
    test $name-$way $promise -setup [list conversation $way] -body {
      apply [list {} $body]
      db eval {
        SELECT * FROM behalf_draft; SELECT * FROM behalf_listed; SELECT * FROM behalf_sweeping;
        SELECT * FROM behalf_announce; SELECT * FROM behalf_tool_blocks WHERE seq NOT IN (SELECT seq FROM behalf_feed)
      }
    } -result {}
  }
}

proc want {actual expected} {
  if {$actual ne $expected} {error "got:      $actual\nexpected: $expected"}
}

# `expected` has a line for each row, with | between its values.
proc want_rows {sql expected} {
  set lines [lmap line [split [string trim $expected] \n] {string trim $line}]
  want [join [lmap row [rows $sql] {join $row |}] \n] [join $lines \n]
}

proc stored {} {
  lmap table {sessions turns feed heads inherits merges tool_blocks requests request_runs} {
    db eval "SELECT * FROM behalf_$table"
  }
}

# The script must fail with `message` and store nothing. A function puts its name before that and
# its arguments after. Where it can say more than a trigger, `by_function` is that.
proc refused {script message {by_function ""}} {
  set before [stored]
  if {![catch {uplevel 1 $script} error]} {error "not refused: $script"}
  regsub {^behalf\w*: } $error {} error
  regsub { \(given: .*\)$} $error {} error
  want $error [expr {$::EXTENSION && $by_function ne "" ? $by_function : $message}]
  want [stored] $before
}

# Plain SQL, with the way's conflict clause.
proc raw {sql} {
  db eval [regsub {^\s*(INSERT|UPDATE)} $sql "& $::CONFLICT"]
}

# Binds values as ::bound(n), and returns their parameters.
proc bound {values} {
  set n 0
  lmap value $values {
    unset -nocomplain ::bound([incr n])
    if {$value ne "NULL"} {set ::bound($n) [string range "$value " 0 end-1]}
    set parameter "\$::bound($n)"
    expr {[regexp {^-?\d+(\.\d+)?$} $value] ? $value : $parameter}
  }
}

proc insert {table fields} {
  raw "INSERT INTO behalf_$table ([join [dict keys $fields] ,]) VALUES ([join [bound [dict values $fields]] ,])"
}

proc call {function arguments {options {}}} {
  set parameters [bound [list {*}$arguments {*}$options]]
  set count [llength $arguments]
  set list [lrange $parameters 0 $count-1]
  if {$options ne {}} {lappend list "json_object([join [lrange $parameters $count end] ,])"}
  lindex [db eval "SELECT behalf_${function}([join $list ,])"] 0
}

proc value {sql} {
  lindex [uplevel 1 [list db eval $sql]] 0
}

proc as {actor script} {
  if {$::EXTENSION} {
    call as $actor
    try {uplevel 1 $script} finally {call end {}}
  } else {
    db eval {BEGIN; INSERT INTO behalf_acting (actor) VALUES ($actor)}
    try {uplevel 1 $script} finally {db eval {DELETE FROM behalf_acting; COMMIT}}
  }
}

proc session {id args} {
  if {$::EXTENSION} {call session [list $id] $args} else {insert sessions [list id $id {*}$args]}
}

proc fork {id parent args} {
  session $id parent $parent relation fork {*}$args
}

proc delete_session {id} {
  if {$::EXTENSION} {call delete_session $id} else {db eval {DELETE FROM behalf_sessions WHERE id = $id}}
}

# Each of these three returns the id of the turn, which a `submit` key can make an earlier one.
proc turn {session id args} {
  if {$::EXTENSION} {return [call turn $session [list id $id {*}$args]]}
  insert turns [list id $id session $session {*}$args]
  set submit [expr {[dict exists $args submit] ? [dict get $args submit] : ""}]
  value {SELECT id FROM behalf_turns WHERE id = $id OR session = $session AND submit = $submit}
}

proc retry {parent id args} {
  if {$::EXTENSION} {return [call retry $parent [list id $id {*}$args]]}
  turn [session_of $parent] $id parent $parent relation retry {*}$args
}

proc edit {parent id message content args} {
  if {$::EXTENSION} {return [call edit [list $parent $content] [list id $id message $message {*}$args]]}
  db transaction {
    set started [turn [session_of $parent] $id parent $parent relation edit {*}$args]
    if {$started eq $id} {say [session_of $parent] user $message $content turn $id}
  }
  return $started
}

proc session_of {turn} {
  value {SELECT session FROM behalf_turns WHERE id = $turn}
}

# These two return the phase and the outcome that stand.
proc phase {turn phase} {
  if {$::EXTENSION} {return [call phase [list $turn $phase]]}
  raw "UPDATE behalf_turns SET phase = '$phase' WHERE id = '$turn' AND phase <> 'settled'"
  value {SELECT phase FROM behalf_turns WHERE id = $turn}
}

proc settle {turn {outcome completed}} {
  if {$::EXTENSION} {return [call settle [list $turn $outcome]]}
  raw "UPDATE behalf_turns SET outcome = '$outcome' WHERE id = '$turn'"
  value {SELECT outcome FROM behalf_turns WHERE id = $turn}
}

# Returns the id of the message that has the content.
proc say {session role id content args} {
  if {$::EXTENSION} {return [call message [list $session $role $content] [list id $id {*}$args]]}
  insert announce [list id $id session $session role $role content $content {*}$args]
  value {SELECT coalesce((SELECT message FROM behalf_merges WHERE id = $id), $id)}
}

# A whole turn tN: the question qN and the answer aN.
proc exchange {session n} {
  turn $session t$n
  say $session user q$n "question $n"
  say $session assistant a$n "answer $n"
  settle t$n
}

proc rewind {session message} {
  if {$::EXTENSION} {return [call rewind [list $session $message]]}
  raw "UPDATE behalf_tips SET message = [join [bound [list $message]]] WHERE session = '$session'"
}

proc tip {session} {
  if {$::EXTENSION} {return [call tip $session]}
  value {SELECT message FROM behalf_tips WHERE session = $session}
}

proc request {session id args} {
  if {$::EXTENSION} {return [call request $session [list id $id {*}$args]]}
  insert requests [list id $id session $session {*}$args]
}

proc close_calls {session args} {
  if {$::EXTENSION} {return [call close_calls [list $session {*}$args]]}
  set which "session = '$session'[join [lmap id $args {string cat " AND id = '$id'"}]]"
  set count [value "SELECT count(*) FROM behalf_open_calls WHERE $which"]
  raw "UPDATE behalf_open_calls SET status = 'interrupted' WHERE $which"
  return $count
}

proc transcript {session {columns id}} {
  if {$::EXTENSION} {return [db eval "SELECT $columns FROM behalf_transcript(\$session)"]}
  db eval "SELECT $columns FROM behalf_conversations WHERE session = \$session ORDER BY position"
}

proc carried {request {columns id}} {
  if {$::EXTENSION} {return [db eval "SELECT $columns FROM behalf_carried(\$request)"]}
  db eval "SELECT $columns FROM behalf_request_messages WHERE request = \$request ORDER BY position"
}

# Only the extension reads these two, so where the writer lacks it another connection does.
proc with_extension {sql} {
  if {!$::EXTENSION && [info commands reader] eq ""} {connect reader}
  uplevel 1 [list [expr {$::EXTENSION ? "db" : "reader"}] eval $sql]
}

proc window {session last} {
  with_extension {SELECT id FROM behalf_transcript($session, $last)}
}

proc context {session {options {{}}}} {
  lindex [with_extension {SELECT behalf_context($session, $options)}] 0
}

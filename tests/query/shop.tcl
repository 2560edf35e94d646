# A tracked table beside Ana's session s1, for the tests that join history to conversations.

source [file dirname [info script]]/../conversation/conversation.tcl

# Changes 1 to 3 are the baseline of orders 1 to 3.
proc shop {} {
  conversation
  db eval {
    CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT, state TEXT);
    INSERT INTO orders VALUES (1, 'kettle', 'paid'), (2, 'mug', 'paid'), (3, 'tray', 'paid');
    SELECT behalf_track('orders');
  }
}

# A test that starts from the shop, and states what it expects with `want` and `want_rows`.
proc story {name promise body} {
  test $name $promise -setup shop -body {apply [list {} $body]; list} -result {}
}

proc in_scope {opening sql} {
  db eval "SELECT $opening"
  try {db eval $sql} finally {db eval {SELECT behalf_end()}}
}

# The session's agent writes, in a turn or in none.
proc work {session turn sql} {
  in_scope "behalf_in('$session', nullif('$turn', ''))" $sql
}

# The agent writes for Ana, under a session and a turn that the app keeps elsewhere.
proc app_work {session turn sql} {
  in_scope "behalf_as('bot', 'ana', json_object('session', nullif('$session', ''), 'turn', '$turn'))" $sql
}

# Starts turn tN with the prompt qN.
proc ask {session n {prompt Refund}} {
  turn $session t$n
  say $session user q$n $prompt sender ana
}

# Ends turn tN with the answer aN.
proc answer {session n {outcome completed}} {
  say $session assistant a$n Done
  settle t$n $outcome
}

proc spawn {id parent args} {
  session $id parent $parent relation spawn {*}$args
}

proc set_state {id {state refunded}} {
  return "UPDATE orders SET state = '$state' WHERE id = $id"
}

# Runs `sql` with the triggers that `pattern` matches taken away, as a tool that damages a file might.
proc behind_triggers {pattern sql} {
  set triggers [db eval {SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name GLOB $pattern}]
  foreach {name definition} $triggers {db eval "DROP TRIGGER $name"}
  db eval $sql
  foreach {name definition} $triggers {db eval $definition}
}

# More turns in s1, each with a row of its own, a sub-agent that writes, and a session beside it.
proc busy_turns {count {outcome completed}} {
  db transaction {
    for {set i 0} {$i < $count} {incr i} {
      set n [expr {1000 + [incr ::busy]}]
      ask s1 $n
      work s1 t$n "INSERT INTO orders VALUES ($n, 'cup', 'new'); [set_state 3 $n]"
      spawn sub$n s1
      work sub$n "" [set_state $n]
      answer s1 $n $outcome
      fork fork$n s1
      app_work app$n 1 "UPDATE orders SET item = 'jug' WHERE id = $n"
    }
  }
}

# The queries that take more steps after 100 more turns, by over a tenth.
proc slowed {queries} {
  busy_turns 3
  set early [lmap sql $queries {steps $sql}]
  busy_turns 100
  lmap sql $queries before $early {if {[steps $sql] < 1.1 * $before} continue; set sql}
}

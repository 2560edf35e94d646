# A step as SQL: in calls::loaded through the functions, and in calls::plain without the extension.

namespace eval calls {
  proc literal {value} {
    if {$value eq "NULL"} {return NULL}
    return '[string map {' '' \n {' || char(10) || '}} $value]'
  }

  proc json_array {ids} {
    return "\[[join [lmap id $ids {string cat \" $id \"}] ,]\]"
  }

  proc json_value {key value} {
    if {$key eq "messages"} {return [json_array $value]}
    if {$value eq "NULL"} {return null}
    if {$value eq "true" || [string is digit -strict $value]} {return $value}
    return \"$value\"
  }

  # A call whose first parameters are the `positional` arguments. The rest are its options, if any.
  proc call {function arguments positional} {
    set parameters [lmap key $positional {literal [dict get $arguments $key]}]
    set options [lmap {key value} [dict remove $arguments {*}$positional] {
      string cat \"$key\": [json_value $key $value]
    }]
    if {$options ne {}} {lappend parameters '{[join $options ,]}'}
    return "SELECT behalf_${function}([join $parameters {, }])"
  }

  proc insert {table row} {
    set values [lmap value [dict values $row] {literal $value}]
    return "INSERT INTO behalf_$table ([join [dict keys $row] {, }]) SELECT [join $values {, }]"
  }
}

namespace eval calls::loaded {
  namespace path ::calls

  proc enter {actor} {return "SELECT behalf_as('$actor')"}
  proc leave {} {return "SELECT behalf_end()"}
  proc session {arguments} {call session $arguments id}
  proc delete {arguments} {call delete_session $arguments session}
  proc message {arguments} {call message $arguments {session role content}}
  proc rewind {arguments} {call rewind $arguments {session message}}
  proc phase {arguments} {call phase $arguments {turn phase}}
  proc settle {arguments} {call settle $arguments {turn outcome}}
  proc request {arguments} {call request $arguments session}

  proc turn {arguments} {
    switch [model::get $arguments relation] {
      retry {call retry [dict remove $arguments session relation] parent}
      edit {call edit [dict remove $arguments session relation] {parent content}}
      default {call turn $arguments session}
    }
  }
}

namespace eval calls::plain {
  namespace path ::calls

  proc enter {actor} {return "BEGIN; [insert acting [list actor $actor cause $actor]]"}
  proc leave {} {return "DELETE FROM behalf_acting; COMMIT"}
  proc session {arguments} {insert sessions $arguments}

  proc delete {arguments} {
    return "DELETE FROM behalf_sessions WHERE id = '[dict get $arguments session]'"
  }

  proc message {arguments} {
    if {[dict exists $arguments merge]} {dict set arguments merge 1}
    insert announce $arguments
  }

  proc rewind {arguments} {
    dict with arguments {}
    return "UPDATE behalf_tips SET message = [literal $message] WHERE session = '$session'"
  }

  # Without its last condition, a late report would be an attempt to reopen the turn.
  proc phase {arguments} {
    dict with arguments {}
    return "UPDATE behalf_turns SET phase = '$phase' WHERE id = '$turn' AND phase <> 'settled'"
  }

  proc settle {arguments} {
    dict with arguments {}
    return "UPDATE behalf_turns SET outcome = '$outcome' WHERE id = '$turn'"
  }

  proc request {arguments} {
    if {[dict exists $arguments messages]} {
      dict set arguments messages [json_array [dict get $arguments messages]]
    }
    insert requests $arguments
  }

  # An edit's prompt is a second write, made only if the turn is new.
  proc turn {arguments} {
    dict with arguments {}
    set sql [insert turns [dict remove $arguments message content]]
    if {![info exists content]} {return $sql}
    return "$sql; [insert announce [list id $message session $session role user content $content]] WHERE changes()"
  }
}

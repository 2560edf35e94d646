# Where the file and the model must agree.

namespace eval checks {
  variable FIELDS {position, id, turn, role, sender, status, content}

  proc reset {} {
    # A consumer of the feed: how far it has read, and the latest that it saw of each message.
    variable cursor 0 consumed {}
  }

  # Takes a step in both. They must refuse it for the same reason, or return the same.
  proc step {name kind arguments} {
    # An UPDATE of a deleted session's tip matches no row, so nothing can refuse it.
    if {$kind eq "rewind" && ![dict exists $::model::sessions [dict get $arguments session]]} {set name loaded}
    set scope [model::get $arguments scope]
    if {$scope ne "NULL"} {world::send $name [calls::${name}::enter $scope]}
    set sql [calls::${name}::$kind [dict remove $arguments scope]]
    set failed [catch {world::send $name $sql} answer]
    if {$scope ne "NULL"} {world::send $name [calls::${name}::leave]}

    try {
      model::$kind $arguments
    } trap {MODEL REFUSED} reason {
      if {!$failed || ![string match behalf*$reason* $answer]} {
        error "$sql gives {$answer}, and the model refuses it: $reason"
      }
    } on ok expected {
      if {$failed || $name eq "loaded" && $answer ne $expected} {
        error "$sql gives {$answer}, and the model {$expected}"
      }
    }
  }

  proc agree {name sql expected} {
    if {![catch {$name eval $sql} answer] && $answer eq [list {*}$expected]} return
    world::note $name "$sql;"
    error "$sql gives\n  $answer\nand the model\n  $expected"
  }

  proc fields {record names} {
    lmap name $names {dict get $record $name}
  }

  # The last `count` rows of a conversation, as one list.
  proc rows_of {conversation {count Inf}} {
    set rows {}
    foreach entry $conversation {
      if {[incr position] <= [llength $conversation] - $count} continue
      lappend rows $position [lindex $entry 0] {*}[fields [model::state_of $entry] {turn role sender status content}]
    }
    return $rows
  }

  proc state {} {
    conversations
    turns
    requests
    messages
    if {[chance 40]} feed
  }

  proc conversations {} {
    variable FIELDS
    set tips {}
    foreach session [lsort [dict keys $::model::sessions]] {
      set live [model::live $session]
      set last [below 5]
      agree loaded "SELECT $FIELDS FROM behalf_transcript('$session')" [rows_of $live]
      agree loaded "SELECT $FIELDS FROM behalf_transcript('$session', $last)" [rows_of $live $last]
      agree plain "SELECT $FIELDS FROM behalf_conversations WHERE session = '$session' ORDER BY position" [rows_of $live]
      agree loaded "SELECT behalf_tip('$session')" [model::tip $session]
      lappend tips $session [model::tip $session]
    }
    agree plain {SELECT session, message FROM behalf_tips ORDER BY session} $tips
  }

  proc turns {} {
    set rows {}
    foreach {id turn} [lsort -stride 2 $::model::turns] {
      lappend rows $id {*}[fields $turn {session parent relation phase outcome}] [lindex [dict get $turn prompt] 0]
    }
    agree plain {SELECT id, session, parent, relation, phase, outcome, prompt FROM behalf_turns ORDER BY id} $rows
  }

  proc requests {} {
    variable FIELDS
    dict for {id request} $::model::requests {
      if {![dict exists $::model::sessions [dict get $request session]]} continue
      set rows [rows_of [dict get $request carried]]
      agree loaded "SELECT $FIELDS FROM behalf_carried('$id')" $rows
      agree plain "SELECT $FIELDS FROM behalf_request_messages WHERE request = '$id' ORDER BY position" $rows
    }
    agree plain {SELECT count(*), sum(input_tokens), sum(output_tokens) FROM behalf_usage} [model::usage]
  }

  # Of a deleted session's messages, only those that a fork inherited are left.
  proc messages {} {
    set ids [concat {*}[lmap session [dict keys $::model::sessions] {model::in_sight $session}]]
    agree plain {SELECT id FROM behalf_messages ORDER BY id} [lsort -unique $ids]
  }

  # Reading on from its cursor, now and then, a consumer learns the latest state of every message.
  proc feed {} {
    variable cursor
    variable consumed
    plain eval {SELECT * FROM behalf_feed WHERE seq > $cursor ORDER BY seq} row {
      dict set consumed $row(id) [array get row]
      set cursor $row(seq)
    }
    set names {session turn role sender status content}
    dict for {id state} $::model::messages {
      if {![dict exists $::model::sessions [dict get $state session]]} continue
      if {![dict exists $consumed $id]} {error "the feed's consumer never saw $id"}
      set seen [fields [dict get $consumed $id] $names]
      if {$seen ne [fields $state $names]} {
        error "the feed's consumer has $id as {$seen}, and the model as {[fields $state $names]}"
      }
    }
  }
}

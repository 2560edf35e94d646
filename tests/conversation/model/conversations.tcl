# The model: sessions and their conversations. It knows no SQL, and where the file shares and points,
# it copies. Each kind of step is a procedure here or in a neighbouring file, which takes a dictionary
# of arguments and returns what the SQL function should, or calls `refuse` before it changes anything.
#
# A conversation is a list of entries. An entry is {id}, which shows that message's latest state, or
# {id state}, which shows a copy.

namespace eval model {
  proc reset {} {
    # By session: its `live` conversation and the copy that it `inherited`.
    variable sessions {}
    # By message: its latest state, and the conversation that came before it.
    variable messages {} before {}
    # By the id that each was sent under: the pieces of merged messages.
    variable pieces {}
    variable turns {} requests {}
  }

  # `reason` is a part of the error that is expected.
  proc refuse {reason} {
    throw {MODEL REFUSED} $reason
  }

  proc get {dictionary key {default NULL}} {
    if {[dict exists $dictionary $key]} {return [dict get $dictionary $key]}
    return $default
  }

  # The keys of the records whose `field` has that value.
  proc having {records field value} {
    dict keys [dict filter $records script {- record} {expr {[dict get $record $field] eq $value}}]
  }

  proc require_session {session} {
    if {![dict exists $::model::sessions $session]} {refuse session}
  }

  proc live {session} {
    dict get $::model::sessions $session live
  }

  proc show {session conversation} {
    dict set ::model::sessions $session live $conversation
  }

  proc ids {conversation} {
    lmap entry $conversation {lindex $entry 0}
  }

  proc tip {session} {
    lindex [list NULL {*}[ids [live $session]]] end
  }

  proc require_tip {session arguments} {
    if {[get $arguments after [tip $session]] ne [tip $session]} {refuse stale}
  }

  proc state_of {entry} {
    lassign $entry id copy
    if {$copy ne {}} {return $copy}
    dict get $::model::messages $id
  }

  # The conversation as it stands, never to change.
  proc snapshot {conversation} {
    lmap entry $conversation {list [lindex $entry 0] [state_of $entry]}
  }

  # The messages that a session may name: its own on any branch, and those that it inherited.
  proc in_sight {session} {
    concat [ids [dict get $::model::sessions $session inherited]] \
      [having $::model::messages session $session]
  }

  # The conversation of `session` that ends with that message.
  proc up_to {session id} {
    if {$id eq "NULL"} return
    foreach conversation [list [live $session] [dict get $::model::sessions $session inherited]] {
      set index [lsearch -exact -index 0 $conversation $id]
      if {$index >= 0} {return [lrange $conversation 0 $index]}
    }
    if {$id ni [in_sight $session]} {refuse "message*session"}
    list {*}[dict get $::model::before $id] $id
  }

  proc session {arguments} {
    dict with arguments {}
    set inherited {}
    if {[info exists parent]} {
      require_session $parent
      set inherited [snapshot [up_to $parent [get $arguments at [tip $parent]]]]
    }
    dict set ::model::sessions $id [dict create live $inherited inherited $inherited]
    return $id
  }

  proc rewind {arguments} {
    dict with arguments {}
    require_session $session
    show $session [up_to $session $message]
    return $message
  }

  # Its turns and its usage stay.
  proc delete {arguments} {
    set session [dict get $arguments session]
    set turn [live_turn $session]
    if {$turn ne "NULL"} {settle [dict create turn $turn outcome canceled]}
    dict unset ::model::sessions $session
    return 1
  }
}

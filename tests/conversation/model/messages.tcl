# The model: recording a message, announcing it again, and merging.

namespace eval model {
  proc is_terminal {status} {
    expr {$status in {completed failed canceled interrupted}}
  }

  proc canonical {outcome} {
    get {cancelled canceled aborted interrupted} $outcome $outcome
  }

  proc message {arguments} {
    variable messages
    variable pieces
    dict with arguments {}
    require_session $session
    if {[info exists turn] && $turn ni [list NULL {*}[turns_of $session]]} {refuse "turn is not"}

    set known [get [get $pieces $id {}] message $id]
    if {![dict exists $messages $known]} {return [add $arguments]}
    if {[dict get $messages $known session] ne $session} {refuse "another session"}
    if {[dict get $messages $known role] ne $role} {refuse "another role"}
    if {[dict exists $pieces $id] && [dict get $pieces $id content] eq $content} {return $known}
    if {$known ne $id} {refuse merged}
    announce_again $arguments
    return $id
  }

  proc announce_again {arguments} {
    set id [dict get $arguments id]
    set was [dict get $::model::messages $id]
    set status [canonical [get $arguments status]]
    if {[is_terminal [dict get $was status]] && $status ne "NULL" && ![is_terminal $status]} return
    set state [with_status $was $status]
    foreach field {content sender} {
      if {[get $arguments $field] ne "NULL"} {dict set state $field [dict get $arguments $field]}
    }
    if {$state ne $was} {publish $id $state}
  }

  proc with_status {state status} {
    if {$status ne "NULL" && ![is_terminal [dict get $state status]]} {dict set state status $status}
    return $state
  }

  proc default_sender {arguments} {
    switch [dict get $arguments role] {
      assistant {return system}
      user {if {[get $arguments scope] in {ana ben}} {return [dict get $arguments scope]}}
    }
    return NULL
  }

  proc add {arguments} {
    dict with arguments {}
    if {$content eq "NULL"} {refuse "needs content"}
    require_tip $session $arguments
    set turn [get $arguments turn [live_turn $session]]
    if {$turn ni [list NULL [live_turn $session]]} {refuse "turn is settled"}

    set state [dict create session $session role $role turn $turn content $content version 0 \
      sender [get $arguments sender [default_sender $arguments]] \
      status [canonical [get $arguments status]]]
    if {[info exists merge] && [joins_tip $state]} {return [merge $id $state]}
    dict set ::model::before $id [live $session]
    show $session [list {*}[live $session] $id]
    publish $id $state
    return $id
  }

  # Only one person's words are joined, and never to a message that the session inherited.
  proc joins_tip {new} {
    set conversation [live [dict get $new session]]
    if {$conversation eq {}} {return 0}
    set tip [state_of [lindex $conversation end]]
    set senders [lsort -unique [list NULL [dict get $tip sender] [dict get $new sender]]]
    expr {[dict get $new role] eq "user" && [dict get $tip role] eq "user"
      && [dict get $tip session] eq [dict get $new session] && [llength $senders] <= 2}
  }

  proc merge {piece new} {
    variable before
    variable pieces
    set entry [lindex [live [dict get $new session]] end]
    set id [lindex $entry 0]
    set state [with_status [state_of $entry] [dict get $new status]]
    if {![dict exists $pieces $id]} {
      dict set pieces $id [dict create message $id content [dict get $state content]]
    }
    dict set pieces $piece [dict create message $id content [dict get $new content]]

    # The branches that already go on from this message never heard the new words.
    set unmerged [list $id [state_of $id]]
    set before [dict map {- conversation} $before {
      lmap earlier $conversation {expr {$earlier eq $id ? $unmerged : $earlier}}
    }]
    dict append state content "\n\n" [dict get $new content]
    dict set state turn [dict get $new turn]
    publish $id $state
    return $id
  }

  # Makes `state` the message's latest. The tip shows it, and so does a live turn's prompt.
  proc publish {id state} {
    variable messages
    dict set state version [expr {[get [get $messages $id {}] version 0] + 1}]
    dict set messages $id $state
    set session [dict get $state session]
    if {[tip $session] eq $id} {show $session [lreplace [live $session] end end $id]}

    set turn [live_turn $session]
    if {$turn eq "NULL" || [dict get $state role] ne "user"} return
    set prompt [lindex [dict get $::model::turns $turn prompt] 0]
    if {$prompt eq $id || $prompt eq "NULL" && [dict get $state turn] eq $turn} {
      dict set ::model::turns $turn prompt [list $id $state]
    }
  }
}

# The model: turns. A turn's `prompt` is an entry with a copy, and `after` is the tip that it began at.

namespace eval model {
  variable phases {submitted running waiting settling settled}

  proc turns_of {session} {
    having $::model::turns session $session
  }

  proc live_turn {session} {
    foreach turn [turns_of $session] {
      if {[dict get $::model::turns $turn phase] ne "settled"} {return $turn}
    }
    return NULL
  }

  # The turn that has this id or submit key already, or NULL.
  proc already_started {arguments} {
    dict with arguments {}
    dict for {other turn} $::model::turns {
      set in_session [expr {[dict get $turn session] eq $session}]
      set has_key [expr {$in_session && [info exists submit] && [dict get $turn submit] eq $submit}]
      if {$other ne $id && !$has_key} continue
      foreach field {session parent relation} {
        if {[dict get $turn $field] ne [get $arguments $field]} {refuse "another session or lineage"}
      }
      return $other
    }
    return NULL
  }

  # A first turn, a retry or an edit, as `relation` says.
  proc turn {arguments} {
    variable turns
    dict with arguments {}
    require_session $session
    set started [already_started $arguments]
    if {$started ne "NULL"} {return $started}

    set relation [get $arguments relation]
    if {$relation ne "NULL"} {
      if {[dict get $turns $parent phase] ne "settled"} {refuse "still live"}
      if {$relation eq "retry" && [dict get $turns $parent prompt] eq "NULL"} {refuse "no prompt"}
    }
    require_tip $session $arguments
    if {[live_turn $session] ne "NULL"} {refuse "live turn already"}

    if {$relation ne "NULL"} {show $session [before_prompt [dict get $turns $parent]]}
    dict set turns $id [dict create session $session parent [get $arguments parent] relation $relation \
      submit [get $arguments submit] phase submitted outcome NULL prompt NULL after [tip $session]]
    switch $relation {
      retry {reuse_prompt $id [dict get $turns $parent prompt]}
      edit {add [dict create session $session role user id $message content $content]}
    }
    return $id
  }

  proc before_prompt {turn} {
    dict with turn {}
    if {$prompt eq "NULL"} {return [up_to $session $after]}
    dict get $::model::before [lindex $prompt 0]
  }

  # The conversation shows the copy only if the message has changed since.
  proc reuse_prompt {turn prompt} {
    lassign $prompt id state
    dict set ::model::turns $turn prompt $prompt
    set session [dict get $state session]
    show $session [list {*}[live $session] [expr {$state eq [state_of $id] ? $id : $prompt}]]
  }

  proc phase {arguments} {
    variable turns
    variable phases
    dict with arguments {}
    set was [dict get $turns $turn phase]
    if {$phase eq "settled"} {
      settle [dict create turn $turn outcome completed]
    } elseif {[lsearch $phases $phase] > [lsearch $phases $was] || "$was $phase" eq "waiting running"} {
      dict set turns $turn phase $phase
    }
    dict get $turns $turn phase
  }

  proc settle {arguments} {
    variable turns
    dict with arguments {}
    if {[dict get $turns $turn phase] ne "settled"} {
      dict set turns $turn phase settled
      dict set turns $turn outcome [canonical $outcome]
    }
    dict get $turns $turn outcome
  }
}

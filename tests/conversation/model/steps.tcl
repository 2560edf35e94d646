# Chooses the next step: a kind, which names a procedure of the model, and its arguments. Most steps
# make sense in the model's present state, and some are meant to be refused.

namespace eval steps {
  namespace import ::random::*
  variable weights {
    say 12 merge 12 announce 10 replay 6 turn 8 phase 3 settle 12 retry 7 edit 4
    rewind 10 request 7 complete 3 session 1 fork 4 delete 1
  }
  variable MAX_SESSIONS 4

  # Each run has its own mix, without some kinds of step and heavy in others: an even mix seldom
  # strings the rare ones together.
  proc reset {} {
    variable serial 0 history {} focus {} mix say
    foreach {name weight} $::steps::weights {
      lappend mix {*}[lrepeat [expr {$weight * [pick {0 1 1 4}]}] $name]
    }
  }

  proc next {} {
    variable history
    variable focus
    set sessions [dict keys $::model::sessions]
    if {$sessions eq {}} {return [session {}]}
    # Staying in one session for a while is what builds deep branches.
    if {$focus ni $sessions || [chance 12]} {set focus [pick $sessions]}
    while {[set step [[pick $::steps::mix] $focus]] eq {}} {}
    if {[lindex $step 0] ni {session delete}} {lappend history $step}
    return $step
  }

  proc pick_or_null {choices} {
    if {$choices eq {}} {return NULL}
    pick $choices
  }

  proc fresh {prefix} {
    return $prefix[incr ::steps::serial]
  }

  # Sometimes sets `key` in the caller's arguments to one of the choices.
  proc maybe {percent key choices} {
    upvar 1 arguments arguments
    if {$choices ne {} && [chance $percent]} {dict set arguments $key [pick $choices]}
  }

  # Mostly a message that the session can see; sometimes any living session's.
  proc some_message {session} {
    if {[chance 8]} {set session [pick [dict keys $::model::sessions]]}
    pick_or_null [model::in_sight $session]
  }

  proc tips {session} {
    list {*}[lrepeat 4 [model::tip $session]] NULL [some_message $session]
  }

  # Each of these returns a step in that session, or nothing if there is none to take.

  proc say {session} {
    set arguments [dict create session $session id [fresh m] content [fresh words] \
      role [pick {user user user assistant assistant system}]]
    maybe 20 sender {ana ben NULL}
    maybe 25 scope {ana ben system}
    maybe 30 status {streaming streaming completed}
    maybe 20 after [tips $session]
    maybe 6 turn [list NULL {*}[dict keys $::model::turns]]
    maybe 1 content NULL
    list message $arguments
  }

  proc merge {session} {
    list message [dict replace [lindex [say $session] 1] role user merge true]
  }

  proc announce {session} {
    set id [expr {[chance 35] ? [model::tip $session] : [some_message $session]}]
    if {$id eq "NULL"} return
    set was [dict get $::model::messages $id]
    set arguments [dict create session $session id $id role [dict get $was role] \
      content "[dict get $was content] [fresh more]"]
    maybe 25 content [list NULL [dict get $was content]]
    maybe 45 status {streaming streaming completed failed cancelled}
    maybe 20 sender {ana ben NULL}
    maybe 10 scope {ana ben}
    maybe 10 after [tips $session]
    maybe 5 role {user assistant}
    if {[dict get $was session] eq $session} {maybe 8 id [model::having $::model::pieces message $id]}
    list message $arguments
  }

  proc replay {session} {
    if {$::steps::history ne {}} {pick [lrange $::steps::history end-15 end]}
  }

  proc turn {session} {
    if {[model::live_turn $session] ne "NULL" && [chance 80]} return
    set arguments [dict create session $session id [fresh t]]
    maybe 20 submit {key1 key2 key3}
    maybe 20 after [tips $session]
    list turn $arguments
  }

  proc retry {session} {
    set step [turn $session]
    if {$step eq {} || [model::turns_of $session] eq {}} return
    list turn [dict replace [lindex $step 1] relation retry parent [pick [model::turns_of $session]]]
  }

  proc edit {session} {
    set step [retry $session]
    if {$step eq {}} return
    list turn [dict replace [lindex $step 1] relation edit message [fresh m] content [fresh edited]]
  }

  proc report {kind session field values} {
    set turn [model::live_turn $session]
    if {[chance 10]} {set turn [pick_or_null [model::turns_of $session]]}
    if {$turn ne "NULL"} {list $kind [dict create turn $turn $field [pick $values]]}
  }

  proc phase {session} {
    report phase $session phase {submitted running running waiting waiting settling settled}
  }

  proc settle {session} {
    report settle $session outcome {completed completed failed canceled cancelled aborted}
  }

  proc rewind {session} {
    set arguments [dict create session $session message [some_message $session]]
    maybe 5 message NULL
    list rewind $arguments
  }

  proc request {session} {
    set arguments [dict create session $session id [fresh r]]
    set live [model::ids [model::live $session]]
    set branch [model::ids [model::up_to $session [pick_or_null [model::in_sight $session]]]]
    maybe 50 messages [list [lrange $live end-2 end] [some $live 5] [lrange $branch end-3 end] \
      [lsearch -all -inline -not [some_message $session] NULL]]
    list request [with_usage $session $arguments 30]
  }

  proc complete {session} {
    set id [pick_or_null [expr {[chance 90] ? [model::having $::model::requests session $session]
      : [dict keys $::model::requests]}]]
    if {$id ne "NULL"} {list request [with_usage $session [dict create session $session id $id] 70]}
  }

  proc with_usage {session arguments percent} {
    maybe $percent response [lsearch -all -inline -not [list [model::tip $session] [some_message $session]] NULL]
    foreach count $::model::counts {maybe $percent $count [list [below 100]]}
    return $arguments
  }

  proc session {-} {
    if {[dict size $::model::sessions] >= $::steps::MAX_SESSIONS} return
    list session [dict create id [fresh s] cause [pick {ana ben}]]
  }

  proc fork {parent} {
    set arguments [lindex [session {}] 1]
    if {$arguments eq {}} return
    maybe 50 at [list [some_message $parent]]
    if {[chance 50]} {set ::steps::focus [dict get $arguments id]}
    list session [dict replace $arguments parent $parent relation [pick {fork fork resume}]]
  }

  # The file forgets a deleted session's ids and the model does not, so no earlier step is replayed
  # unless it is one of that session's, which is refused.
  proc delete {session} {
    set ::steps::history [lmap step $::steps::history {
      if {[model::get [lindex $step 1] session] ne $session} continue
      set step
    }]
    list delete [dict create session $session]
  }
}

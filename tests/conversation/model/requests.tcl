# The model: requests, each with a copy of what it carried, and their usage.

namespace eval model {
  variable counts {input_tokens output_tokens}

  proc greater {a b} {
    expr {$a eq "NULL" || $b ne "NULL" && $b > $a ? $b : $a}
  }

  proc request {arguments} {
    variable requests
    set id [dict get $arguments id]
    set session [dict get $arguments session]
    set response [get $arguments response]
    require_session $session
    if {$response ni [list NULL {*}[in_sight $session]]} {refuse "response is not"}

    if {[dict exists $requests $id]} {
      set request [dict get $requests $id]
    } else {
      set request [dict create session $session carried [snapshot [carried $arguments]]]
    }
    if {[dict get $request session] ne $session} {refuse "another session"}
    if {$response ne "NULL"} {
      if {[get $request response $response] ne $response} {refuse "another response"}
      dict set request response $response
    }
    foreach count $::model::counts {
      dict set request $count [greater [get $request $count] [get $arguments $count]]
    }
    dict set requests $id $request
    return $id
  }

  # A list is read on the branch of its last message. With none, a request carries the conversation,
  # or what came before its response.
  proc carried {arguments} {
    dict with arguments {}
    if {[info exists messages]} {
      set branch [up_to $session [lindex [list NULL {*}$messages] end]]
      return [lmap message $messages {
        if {$message in [ids $branch]} {
          lsearch -inline -exact -index 0 $branch $message
        } else {
          lindex [up_to $session $message] end
        }
      }]
    }
    if {[info exists response]} {return [lrange [up_to $session $response] 0 end-1]}
    live $session
  }

  # The number of responses, and the total of each count. Requests that name one response count once.
  proc usage {} {
    set responses {}
    dict for {id request} $::model::requests {dict lappend responses [get $request response $id] $request}
    set totals [dict size $responses]
    foreach count $::model::counts {
      set known {}
      dict for {- reports} $responses {
        set most NULL
        foreach report $reports {set most [greater $most [dict get $report $count]]}
        if {$most ne "NULL"} {lappend known $most}
      }
      lappend totals [expr {$known eq {} ? "NULL" : [tcl::mathop::+ {*}$known]}]
    }
    return $totals
  }
}

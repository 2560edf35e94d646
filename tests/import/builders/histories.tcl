# Random histories for the property tests. Each procedure returns files, as a dict of their lines.

source $ROOT/tests/random.tcl

namespace eval history {
  variable clock 0

  # Both a time and an id.
  proc tick {} {
    variable clock
    incr clock
  }

  # Adds turns to the lines of a Claude Code session, and sub-agents' files to `files`.
  proc claude_turns {session lines} {
    upvar files files
    set own [list sessionId $session]
    set parent null
    regexp {"uuid":"(\w+)"} [lindex $lines end] -> parent
    set points {}
    for {set left [below 4]} {$left >= 0} {incr left -1} {
      if {[chance 25] && $points ne {}} {set parent [pick $points]}
      lappend points $parent
      set n [tick]
      if {[chance 15]} {
        lappend lines [claude::user k$n $parent $n <command-name>/cost</command-name> {*}$own]
        set parent k$n
        set n [tick]
      }
      lappend lines [claude::user u$n $parent $n [pick {Again More Stop}] {*}$own]
      set parent u$n
      while {[chance 45]} {
        set n [tick]
        lappend lines [claude::block a$n $parent $n m$n [text Looking] [tokens $n 1] {*}$own] \
          [claude::block b$n a$n [tick] m$n [tool_use c$n Agent prompt Look] [tokens $n 9] {*}$own] \
          [claude::line progress p$n b$n [tick] {*}$own]
        set result {}
        if {[chance 30]} {
          dict set files agent-$n.jsonl [claude::exchange 0$n null [tick] Look {*}[claude::agent $session g$n]]
          set result [list toolUseResult [obj agentId g$n]]
        }
        lappend lines [claude::result r$n b$n [tick] c$n {*}$result {*}$own]
        set parent r$n
      }
      set n [tick]
      if {[chance 85]} {
        lappend lines [claude::reply a$n $parent $n m$n Done {*}$own]
      } else {
        lappend lines [claude::user a$n $parent $n [str {[Request interrupted by user]}] {*}$own]
      }
      set parent a$n
    }
    return $lines
  }

  # A session, and forks that copy another up to the end of a turn. `marked` in 100 say which.
  proc claude {{marked 100}} {
    set files {}
    set made [dict create]
    foreach session [lrange [shuffle {s t v w}] 0 [below 4]] {
      set lines {}
      if {[dict size $made] > 0} {
        set origin [pick [dict keys $made]]
        set lines [dict get $made $origin]
        set ends [lsearch -all -regexp $lines {"Done"|Request interrupted}]
        set lines [lrange $lines 0 [pick $ends]]
        set lines [string map [list \"$origin\" \"$session\"] $lines]
        set marks [string range [obj sessionId $session forkedFrom [obj sessionId $origin]] 1 end]
        if {[chance $marked]} {set lines [lmap line $lines {regsub {"sessionId".*} $line $marks}]}
      }
      dict set made $session [claude_turns $session $lines]
      dict set files $session.jsonl [dict get $made $session]
    }
    return $files
  }

  proc unmarked {} {
    claude 30
  }

  proc codex_turns {lines} {
    for {set left [below 3]} {$left >= 0} {incr left -1} {
      set n [tick]
      set started [codex::event $n task_started turn_id t$n]
      # Before its turn's id, only its words tell a prompt from a relative's.
      set within [shuffle [codex::prompt $n [pick {Again More Stop}]]]
      set before [shuffle [codex::prompt $n "Go on $n"]]
      lappend lines {*}[pick [list [list $started {*}$within] [list {*}$before $started]]]
      if {[chance 50]} {
        lappend lines [codex::item $n function_call name shell call_id c$n arguments ls] \
          [codex::item $n function_call_output call_id c$n output Listed]
      }
      set count [codex::count $n {100 10} [list ${n}00 ${n}0]]
      lappend lines [codex::message $n assistant "Done $n"] $count $count \
        [codex::event [tick] [pick {task_complete task_complete turn_aborted}]]
      if {[chance 15]} {lappend lines [codex::event [tick] thread_rolled_back num_turns 1]}
    }
    return $lines
  }

  # A thread, and forks and sub-agents that copy another, headers and all, under a new time.
  proc codex {} {
    set files {}
    foreach id [lrange [shuffle {e f g h}] 0 [below 4]] {
      set now [tick]
      set lines [list [codex::meta $now $id] [codex::message $now user "Notes on the project"]]
      if {$files ne {}} {
        set origin [pick [dict keys $files]]
        set copy [dict get $files $origin]
        set copy [lrange $copy 0 [pick [lsearch -all -regexp $copy {task_complete|turn_aborted}]]]
        regsub -all {\{"timestamp":"[^"]*"} $copy "\{\"timestamp\":\"[iso $now]\"" copy
        set origin [file rootname $origin]
        set lines [list [codex::meta $now $id forked_from_id $origin {*}[pick [list {} [codex::spawned_by $origin]]]] {*}$copy]
      }
      dict set files $id.jsonl [codex_turns $lines]
    }
    return $files
  }

  proc audit {} {
    set named [chance 50]
    for {set left [below 6]} {$left >= 0} {incr left -1} {
      set n [tick]
      set query [expr {$named ? "queryId q$n" : ""}]
      lappend lines [audit::user $n More {*}$query]
      if {[chance 50]} {
        lappend lines [audit::reply $n k$n [tool_use c$n] {*}$query] \
          [audit::user [tick] [arr [tool_result c$n]] {*}$query]
      }
      lappend lines [audit::reply [tick] m$n [text Done] {*}$query]
    }
    list audit.jsonl $lines
  }

  # A conversation a line, some of them branched off from the first.
  proc chatgpt {} {
    set trunk [chatgpt::exchange 0[tick] root [tick]]
    tick
    foreach id [lrange {i j k} 0 [below 3]] {
      set nodes $trunk
      set replies [list [lindex $trunk 2]]
      set origin [expr {$id eq "i" ? "-" : [obj branching_from_conversation_id i]}]
      for {set left [below 4]} {$left >= 0} {incr left -1} {
        set n [tick]
        lappend nodes {*}[chatgpt::node u$n [pick $replies] $n user [pick {Again More}] metadata $origin]
        foreach reply [lrange {a b} 0 [below 2]] {
          lappend nodes {*}[chatgpt::node $reply$n u$n [tick] assistant Done]
          lappend replies $reply$n
        }
      }
      lappend lines [chatgpt::conversation $id [pick $replies] {} $nodes]
    }
    list conversations.json $lines
  }

  proc make {format seed} {
    variable clock 0
    random::seed $seed
    $format
  }
}

# Lines of Claude Code. Each takes its uuid, its parent's and its time, and at the end more members.

namespace eval claude {
  proc line {type uuid parent time args} {
    obj parentUuid $parent isSidechain false type $type uuid $uuid timestamp [iso $time] {*}$args
  }

  proc user {uuid parent time content args} {
    line user $uuid $parent $time message [obj role user content $content] {*}$args
  }

  proc result {uuid parent time call args} {
    user $uuid $parent $time [arr [tool_result $call]] {*}$args
  }

  # One block of response `id`.
  proc block {uuid parent time id block usage args} {
    line assistant $uuid $parent $time \
      message [obj id $id role assistant model large content [arr $block] usage $usage] {*}$args
  }

  proc reply {uuid parent time id words args} {
    block $uuid $parent $time $id [text $words] [tokens 10 5] {*}$args
  }

  # Prompt u<n> and its answer, which is line a<n> of response m<n>.
  proc exchange {n parent time {words ""} args} {
    if {$words eq ""} {set words "Question $n"}
    list [user u$n $parent $time $words {*}$args] \
      [reply a$n u$n [expr {$time + 1}] m$n "Answer $n" {*}$args]
  }

  # The members of a sub-agent's line.
  proc agent {session {id -}} {
    list isSidechain true sessionId $session agentId $id
  }

  proc sample {} {
    list [user u1 null 0 "Is the caf\u00e9 open?"] \
      [block a1 u1 1 m1 [text "I will look."] [tokens 10 1 100 20]] \
      [block a2 a1 2 m1 [tool_use c1 Read file_path hours.txt] [tokens 10 7 100 20]] \
      [result r1 a2 3 c1] [reply a3 r1 4 m2 "Until six."]
  }
}

# Folders of the kinds that the first release misread, each as a dict of its files' lines.
namespace eval claude {
  # Two exchanges behind a gateway that gives every response one id.
  proc relayed {s time args} {
    list [user $s-0 null $time First? {*}$args] \
      [block $s-1 $s-0 [incr time] relay [text "One, in $s."] [tokens 100 10] {*}$args] \
      [user $s-2 $s-1 [incr time] Second? {*}$args] \
      [block $s-3 $s-2 [incr time] relay [text "Two, in $s."] [tokens 200 20] {*}$args]
  }

  proc gateway {} {
    list s1.jsonl [relayed s1 30] s2.jsonl [relayed s2 0]
  }

  proc advised {} {
    set usage [tokens 10 50 - - iterations [arr [tokens 4 20 - - type message] \
      [tokens 9000 700 - - type advisor_message model larger] [tokens 300 30 - - type compaction]]]
    list s.jsonl [list [user u1 null 0 Plan] [block a1 u1 1 m1 [text Well] $usage] [block a2 a1 2 m1 [text So] $usage]]
  }

  # The fork goes on first, and has its own promptId on the lines that it copied.
  proc restamped {{original a} {fork z}} {
    list $original.jsonl [concat [exchange 1 null 0 "" promptId p1] [exchange 2 a1 5 "" promptId p2] \
        [list [user c a2 30 "So far" isCompactSummary true]] [exchange 3 c 40 "" promptId p3]] \
      $fork.jsonl [concat [exchange 1 null 0 "" promptId f] [exchange 2 a1 5 "" promptId f] \
        [exchange 4 a2 10 "" promptId f]]
  }

  proc side_calls {} {
    set own [agent s model-calls]
    list s.jsonl [exchange 1 null 0] s/subagents/model-calls/calls.jsonl.record [list \
      [line attachment k1 null 5 attachment [obj type model_call sent [obj model small]] {*}$own] \
      [user k2 k1 5 Summarize isMeta true {*}$own] \
      [line attachment k3 k2 6 attachment [obj type model_call came [obj usage [tokens 70 7]]] {*}$own]]
  }

  # Only its meta.json says that agent `inner` is `outer`'s.
  proc nested {{outer a} {inner b}} {
    set own [agent s $outer]
    list s.jsonl [list [user u1 null 0 Go] [block a1 u1 1 m1 [tool_use c1 Agent prompt Look] -] \
        [result r1 a1 9 c1 toolUseResult [obj agentId $outer]]] \
      s/subagents/agent-$outer.jsonl [list [user u2 null 2 Look {*}$own] \
        [block a2 u2 3 m2 [tool_use c2 Agent prompt Count] - {*}$own] [result r2 a2 8 c2 {*}$own]] \
      s/subagents/agent-$inner.jsonl [exchange 3 null 4 Count {*}[agent s $inner]] \
      s/subagents/agent-$inner.meta.json [list [obj agentType Explore toolUseId c2 parentAgentId $outer]]
  }

  proc workflow {} {
    list s.jsonl [list [user u1 null 0 Go promptId t1] [block a1 u1 1 m1 [tool_use c1 Workflow] -] \
        [result r1 a1 2 c1 toolUseResult [obj runId wf_1]]] \
      s/subagents/workflows/wf_1/agent-a.jsonl [exchange 2 null 3 "" {*}[agent s a]]
  }

  proc milliseconds {} {
    list s.jsonl [list [user u1 null 0 Hello timestamp [unix 0]250]]
  }
}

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

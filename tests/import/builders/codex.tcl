# Lines of Codex CLI. Each takes its time first.

namespace eval codex {
  proc line {time type args} {
    obj timestamp [iso $time] type $type payload [obj {*}$args]
  }

  proc meta {time id args} {
    line $time session_meta id $id timestamp [iso $time] source cli {*}$args
  }

  # The members of a sub-agent's session_meta.
  proc spawned_by {parent} {
    list source [obj subagent [obj thread_spawn [obj parent_thread_id $parent depth 1]]]
  }

  proc event {time type args} {
    line $time event_msg type $type {*}$args
  }

  proc item {time type args} {
    line $time response_item type $type {*}$args
  }

  proc message {time role words args} {
    set kind [expr {$role eq "assistant" ? "output_text" : "input_text"}]
    item $time message role $role content [arr [obj type $kind text $words]] {*}$args
  }

  # A typed prompt is two lines.
  proc prompt {time words} {
    list [message $time user $words] [event $time user_message message $words]
  }

  proc amounts {input output {cached 0} {written -}} {
    obj input_tokens $input cached_input_tokens $cached cache_write_input_tokens $written \
      output_tokens $output reasoning_output_tokens 1
  }

  # `last` and `total` are arguments for `amounts`.
  proc count {time last total} {
    event $time token_count \
      info [obj total_token_usage [amounts {*}$total] last_token_usage [amounts {*}$last]]
  }

  proc record {time id args} {
    line $time token_usage_record response_id $id usage [amounts {*}$args]
  }

  # A thread's nth turn, which uses 100 tokens of input and 10 of output.
  proc turn {time id n {words ""}} {
    if {$words eq ""} {set words "Question $id"}
    list [event $time task_started turn_id $id] {*}[prompt $time $words] \
      [message [incr time] assistant "Answer $id"] [count $time {100 10} [list ${n}00 ${n}0]] \
      [event [incr time] task_complete turn_id $id]
  }

  proc sample {} {
    list [meta 0 thread] [line 0 turn_context model medium] [event 1 task_started turn_id t1] \
      {*}[prompt 1 "Is the caf\u00e9 open?"] \
      [item 2 function_call name shell call_id c1 arguments [str [obj command "cat hours.txt"]]] \
      [item 3 function_call_output call_id c1 output "9 to 6"] [message 4 assistant "Until six."] \
      [count 4 {100 10 60} {100 10 60}] [event 5 task_complete turn_id t1]
  }
}

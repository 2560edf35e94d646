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

  # A turn with no id, and its thread's first count.
  proc first_turn {time words input output} {
    list {*}[prompt $time $words] [message $time assistant "Did $words"] \
      [count $time [list $input $output] [list $input $output]]
  }

  # A turn of a paginated thread, which has five lines.
  proc paged_turn {time words {id ""}} {
    if {$id eq ""} {set id $time}
    list [event $time task_started turn_id t$time] [message $time user $words id u$time] \
      [message $time assistant "Did $words" id msg_$id] [record $time resp_$id $time 1] [event $time task_complete]
  }

  proc rollout_id {n} {
    format 00000000-0000-4000-8000-%012d $n
  }

  # The lines of a paginated file. `base` is empty, or a rollout's id and the first ordinal left out.
  proc page {time id base header args} {
    lassign $base rollout start
    if {$base ne ""} {lappend header history_base [obj thread_id $rollout end_ordinal_exclusive $start]}
    set ordinal [expr {$base eq "" ? -1 : $start - 1}]
    lmap line [list [meta $time $id history_mode paginated {*}$header] {*}[concat {*}$args]] {
      string replace $line 0 0 "\{\"ordinal\":[incr ordinal],"
    }
  }

  # Files, as a dict of their lines: a thread, two edits of it, and a fork from between the edits.
  proc edited_thread {} {
    set second [rollout_id 2]
    dict create 1.jsonl [page 0 a {} {} [paged_turn 1 One] [paged_turn 2 Two]] \
      2_$second.jsonl [page 10 a {a 6} {} [paged_turn 11 Deux] [paged_turn 12 Three]] \
      3.jsonl [page 20 f [list $second 17] {forked_from_id a} [paged_turn 21 Aside]] \
      4_[rollout_id 4].jsonl [page 30 a [list $second 12] {} [paged_turn 31 Trois]]
  }

  # Files of a thread and two sub-agents, with no turn ids.
  proc first_counts {} {
    dict create p.jsonl [list [meta 0 p] {*}[first_turn 1 Delegate 1000 40]] \
      c.jsonl [list [meta 9 c {*}[spawned_by p]] {*}[first_turn 10 Left 3000 7]] \
      d.jsonl [list [meta 9 d {*}[spawned_by p]] {*}[first_turn 10 Right 2000 9]]
  }

  proc sample {} {
    list [meta 0 thread] [line 0 turn_context model medium] [event 1 task_started turn_id t1] \
      {*}[prompt 1 "Is the caf\u00e9 open?"] \
      [item 2 function_call name shell call_id c1 arguments [str [obj command "cat hours.txt"]]] \
      [item 3 function_call_output call_id c1 output "9 to 6"] [message 4 assistant "Until six."] \
      [count 4 {100 10 60} {100 10 60}] [event 5 task_complete turn_id t1]
  }
}

# Conversations: the model test's random steps, agents that write rows in their turns, and imports.

namespace eval program {
  # The model only guides the choice of steps. Its answers are not needed here.
  proc converse {} {
    repeat 6 12 {
      lassign [steps::next] kind arguments
      try {model::$kind $arguments} trap {MODEL REFUSED} {} {}
      set db [pick {loaded plain}]
      set scope [model::get $arguments scope]
      if {$scope ne "NULL"} {act [calls::${db}::enter $scope] $db}
      act [calls::${db}::$kind [dict remove $arguments scope]] $db
      if {$scope ne "NULL"} {act [calls::${db}::leave] $db}
    }
  }

  # A corrected write would end the comparison of most programs. So a created_at has a form that the
  # release reads as a point in time is read, or one that all refuse. query/times.test has the others.
  proc some_created_at {} {
    set time [regsub {(\.\d{3})\d+} [typed_time $::program::now] {\1}]
    set clock {[ T]([01]\d|2[0-3]):\d\d(:\d\d(\.\d{1,3})?)?([Zz]|[-+](0\d|1[0-3]):\d\d|\+14:00)?}
    if {![regexp "^2\\d{3}-\\d\\d-\\d\\d($clock)?$" $time]} {
      set time [expr {[regexp {^\d+$} $time] ? "yesterday" : "now"}]
    }
    maybe 20 [list [str $time] 2026-03-01T10:00:00+02:00 {2026-02-01 08:00}]
  }

  proc some_tip {session} {
    existing {coalesce(message, 'null')} "behalf_tips WHERE session = '$session'"
  }

  # A prompt and the work on it, which may be retried or edited.
  proc agent_turn {} {
    set session job[below 3]
    set turn [fresh turn]
    as_someone {
      act [call session '$session' cause [maybe 70 {ana ben null}] agent [maybe 60 bot] \
        title [maybe 50 {{Refund <order> "7"}}] schema [some_schema]]
      act [call turn '$session' id $turn submit [maybe 20 [fresh key]] created_at [maybe 20 2026-02-28] \
        after [maybe 30 [some_tip $session]]]
      act [call message [list '$session' 'user' "'Refund order [below 9]'"] id [fresh prompt] \
        sender [maybe 30 {ana guest}] sender_kind [maybe 20 human] format [maybe 20 text] created_at [some_created_at]]
    }
    work $session $turn 2
    repeat 0 2 {
      set next [fresh turn]
      set options [list id $next submit [maybe 40 [fresh key]] created_at [some_created_at] \
        after [maybe 30 [some_tip $session]]]
      as_someone {
        set started [act [expr {[chance 60] ? [call retry '$turn' {*}$options undo [maybe 40 true]]
          : [call edit [list '$turn' 'Instead'] {*}$options message [maybe 80 [fresh prompt]] \
              sender [maybe 40 ben] format [maybe 40 text]]}]]
      }
      if {$started} {work $session [set turn $next] 1}
    }
    if {[chance 30]} {branch_off $session}
  }

  # A tool call that writes rows, or has a sub-agent do so, down to `depth` levels.
  proc work {session turn depth} {
    set call [fresh call]
    set response [fresh response]
    act [call in [list '$session' '$turn']]
    act [call phase [list '$turn' 'running']]
    act [call message [list '$session' 'assistant' [literal [pick [list \
      [arr [text Looking] [tool_use $call sql order 7] [tool_use [fresh call]]] \
      [obj role assistant content null tool_calls [arr [obj id $call type function \
        function [obj name sql arguments [str {{"order":7}}]]]]]]]]] id $response provider_id [maybe 30 [fresh api]]]
    act [call request '$session' id [maybe 85 [fresh request]] response $response turn [maybe 30 $turn] \
      model [maybe 80 {small large}] input_tokens [below 900] output_tokens [maybe 80 [below 90]] \
      cache_read_tokens [maybe 40 50] cache_write_tokens [maybe 40 20] cost [maybe 50 {0.25 2}] \
      created_at [some_created_at]]
    repeat 1 4 {write [some_table]}
    repeat 0 2 {act [expr {[chance 30] ? [task_write] : [ruled_write cards]}]}
    if {$depth > 0 && [chance 30]} {
      set helper [fresh helper]
      act [call session '$helper' parent $session relation spawn turn [maybe 50 $turn] tool_call [maybe 60 $call]]
      act [call turn '$helper' id $helper.1]
      act [call message [list '$helper' 'user' 'Help'] id [fresh prompt]]
      work $helper $helper.1 [expr {$depth - 1}]
    }
    switch [pick {block option close plain open}] {
      block {
        set result [arr [tool_result $call done is_error [maybe 30 true]]]
        act [call message [list '$session' 'tool' [literal $result]] turn [maybe 50 $turn]]
      }
      option {act [call message [list '$session' 'tool' 'done'] id [fresh result] tool_call_id $call]}
      close {act [call close_calls [list '$session' {*}[pick [list {} '$call']]]]}
      plain {act "UPDATE behalf_open_calls SET status = 'interrupted' WHERE id = '$call'" plain}
    }
    act [call end {}]
    act [call settle [list '$turn' {*}[pick {{} 'completed' 'failed' 'failed' 'canceled' 'aborted'}]]]
  }

  proc branch_off {session} {
    set message [existing id "behalf_messages WHERE session = '$session'"]
    act [call session [pick [list NULL '[fresh fork]']] parent $session relation [pick {fork resume}] cause ben \
      at [maybe 60 $message]]
    act "SELECT behalf_settle(behalf_turn('$session'))"
    act [call rewind [list '$session' '$message']]
    # Format 1's triggers record no event for a new title, so there the program does, to keep the ids in step.
    act "INSERT INTO behalf_new_event SELECT 'retitle_session', id, NULL FROM behalf_sessions
      WHERE id = '$session' AND title IS NOT 'Renamed' AND (SELECT value FROM behalf_meta WHERE key = 'format') = 1;
      UPDATE behalf_sessions SET title = 'Renamed' WHERE id = '$session'" plain
  }

  # Imports a random history in one of the formats, at first perhaps cut short, from files or as BLOBs.
  proc import {} {
    lassign [pick {{claude claude-code} {unmarked claude-code} {codex codex} {audit claude-cli}
      {chatgpt chatgpt}}] builder format
    set history::clock [expr {$::program::serial * 1000}]
    set files [history::$builder]
    set folder [fresh transcripts]
    set as_blobs [chance 30]
    set garbage [pick {{} "no JSON\n"}]
    set options [list cause [maybe 70 {ana zoe}] format [maybe 30 $format] schema [some_schema]]
    foreach cut [pick {0 0 {150 0}}] {
      dict for {name lines} $files {
        set bytes "x'[binary encode hex [string range [join $lines \n]\n$garbage 0 end-$cut]]'"
        if {$as_blobs} {
          act [call import [list $bytes] name $name {*}$options]
        } else {
          act "SELECT writefile('$folder/$name', $bytes, 420, [expr {$::program::now / 1000}])"
        }
      }
      if {!$as_blobs} {repeat 1 2 {act [call import '$folder' {*}$options]}}
    }
  }
}

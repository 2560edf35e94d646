# Lines of claude-cli's audit files. Each takes its time first, and at the end more members.

namespace eval audit {
  proc user {time content args} {
    obj role user timestamp [iso $time] content $content {*}$args
  }

  proc reply {time id block args} {
    obj timestamp [iso $time] id $id type message role assistant model small content [arr $block] \
      usage [tokens 10 5] {*}$args
  }

  # A line of the retired client, which kept the Agent SDK's stream.
  proc streamed {time type args} {
    obj timestamp [iso $time] type $type session_id stream {*}$args
  }

  proc sample {} {
    list [user 1 "Is the caf\u00e9 open?" id p1 queryId q1] [reply 1 n1 [tool_use c1] queryId q1] \
      [user 2 [arr [tool_result c1]] id p2 queryId q1] [reply 2 n2 [text "Until six."] queryId q1]
  }
}

# ChatGPT's export. A node is a name and a value; the last arguments are members of its message.

namespace eval chatgpt {
  proc node {id parent time role words args} {
    list $id [obj id $id parent $parent message [obj id $id author [obj role $role] \
      create_time [unix $time] content [obj content_type text parts [arr $words]] recipient all {*}$args]]
  }

  # The nodes hang from "root". `members` are the conversation's own.
  proc conversation {id current members args} {
    obj conversation_id $id title "Chat $id" create_time [unix 0] current_node $current \
      default_model_slug usual \
      mapping [obj root [obj id root parent null message null] {*}[concat {*}$args]] {*}$members
  }

  # Prompt u<n> and its answer a<n>.
  proc exchange {n parent time {words ""}} {
    if {$words eq ""} {set words "Question $n"}
    concat [node u$n $parent $time user $words] [node a$n u$n [incr time] assistant "Answer $n"]
  }

  proc sample {} {
    list "\[" [conversation one a7 {} [exchange 7 root 1 "Is the caf\u00e9 open?"]], \
      [conversation two a8 {} [exchange 8 root 5]] "\]"
  }
}

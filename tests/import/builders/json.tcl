# JSON for the builders. A value that looks like JSON is taken as it is, and any other is a string.

proc str {text} {
  return "\"[string map {\\ \\\\ \" \\\" \n \\n} $text]\""
}

proc value {text} {
  if {[regexp {^([\[\{"]|(-?[0-9.]+|true|false|null)$)} $text]} {return $text}
  str $text
}

# A later member takes the place of an earlier one, and one whose value is "-" is left out.
proc obj {args} {
  set members {}
  dict for {name member} $args {
    if {$member ne "-"} {lappend members "[str $name]:[value $member]"}
  }
  return "{[join $members ,]}"
}

proc arr {args} {
  return "\[[join [lmap element $args {value $element}] ,]\]"
}

# The tests count time in seconds from 2026-01-05 09:00.
proc unix {seconds} {
  expr {1767603600 + $seconds}
}

proc iso {seconds} {
  clock format [unix $seconds] -gmt 1 -format %Y-%m-%dT%H:%M:%S.000Z
}

# Blocks and usage, as the Anthropic API has them.
proc text {words} {
  obj type text text $words
}

proc tool_use {id {name Read} args} {
  obj type tool_use id $id name $name input [obj {*}$args]
}

proc tool_result {id {content done} args} {
  obj type tool_result tool_use_id $id content $content {*}$args
}

proc tokens {input output {read -} {write -} args} {
  obj input_tokens $input output_tokens $output cache_read_input_tokens $read \
    cache_creation_input_tokens $write {*}$args
}

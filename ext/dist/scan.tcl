# Reads as much of a C file as amalgamate.tcl needs: which names it declares at file scope, where
# those are used, and where its declarations start. It does not run the preprocessor, so each branch
# of an #if must balance its own brackets.

namespace eval scan {
  variable CODE {(?x)
    /\* [^*]* \*+ (?: [^/*] [^*]* \*+ )* /  |  // [^\n]*
    | " (?: [^"\\] | \\. )* "  |  ' (?: [^'\\] | \\. )* '
    | \w+  |  \s+  |  ->  |  .
  }
  variable DIRECTIVE {| \# (?: [^\n\\/] | \\. | /(?!\*) | /\* [^*]* \*+ (?: [^/*] [^*]* \*+ )* / )*}
}

# The text in pieces that join to give it back. A whole directive is one piece.
proc scan::tokens {text} {
  regexp -all -inline $scan::CODE$scan::DIRECTIVE $text
}

# The same for what follows the # of a directive.
proc scan::directive_tokens {directive} {
  regexp -all -inline $scan::CODE [string range $directive 1 end]
}

# Whether the token at `i` among `words` names a member that is being used.
proc scan::selects_member {words i} {
  expr {[lindex $words $i-1] in {. ->} || [lindex $words $i-4] eq "offsetof"}
}

# What the bracket at `i` opens.
proc scan::bracket_kind {words i} {
  if {[lindex $words $i] ne "\{"} {return [lindex $words $i]}
  foreach keyword [list [lindex $words $i-1] [lindex $words $i-2]] {
    if {$keyword in {struct union}} {return members}
    if {$keyword eq "enum"} {return enumerators}
  }
  return block
}

# If the name at `i` is what a declaration declares, the number of brackets around it in that
# declaration: one in `int (*name)(void)`, and otherwise none. If not, -1.
proc scan::declarator_depth {words i open} {
  lassign [lrange $words $i+1 $i+2] next after
  if {[lindex $words $i-1] in {struct union enum}} {return -1}
  if {[lindex $open end] eq "("} {
    set lead [join [lrange $words $i-3 $i-1]]
    return [expr {[regexp {\( \*( const)?$} $lead] && $next in {) \[ (} ? 1 : -1}]
  }
  expr {$next in {\[ = \; , :} || ($next eq "(" && $after ne "*") ? 0 : -1}
}

# Returns a dictionary:
#   names         what is declared at file scope: functions, objects, types, tags and enumerators
#   tags          each struct or union that it mentions there, with or without a body
#   uses          the index of each name that could mean one of these, as a member's cannot
#   declarations  of functions and objects: each one's first and last index, names, and first word
proc scan::analyse {tokens} {
  set words {}
  set places {}
  set place -1
  foreach token $tokens {
    incr place
    if {[regexp {^(\s|#|/[*/])} $token]} continue
    lappend words $token
    lappend places $place
  }

  set result {names {} tags {} uses {} declarations {}}
  lassign {{} 0 {} 0} open start declared initializing
  for {set i 0} {$i < [llength $words]} {incr i} {
    set word [lindex $words $i]
    set ends 0
    switch -- $word {
      ( - \[ - \{ {lappend open [bracket_kind $words $i]}
      ) - \] - \} {
        set ends [expr {$open eq "block" && !$initializing}]
        set open [lrange $open 0 end-1]
      }
      = - , {if {$open eq {}} {set initializing [expr {$word eq "="}]}}
      \; {set ends [expr {$open eq {}}]}
    }
    if {$ends} {
      if {$declared ne {} && [lindex $words $start] ne "typedef"} {
        dict lappend result declarations \
          [list [lindex $places $start] [lindex $places $i] $declared [lindex $words $start]]
      }
      lassign [list [expr {$i + 1}] {} 0] start declared initializing
    }
    if {![regexp {^[[:alpha:]]} $word] || [selects_member $words $i]} continue

    set depth [declarator_depth $words $i $open]
    if {$depth >= 0 && [lindex $open end-$depth] eq "members"} continue
    dict lappend result uses [lindex $places $i]
    if {"block" in $open || $initializing || $word eq "static_assert"} continue

    set previous [lindex $words $i-1]
    if {$previous in {struct union}} {dict lappend result tags $word}
    if {$depth == [llength $open]} {
      lappend declared $word
    } elseif {!($previous in {struct union enum} && [lindex $words $i+1] eq "\{") &&
              !([lindex $open end] eq "enumerators" && $previous in {\{ ,})} {
      continue
    }
    dict lappend result names $word
  }
  return $result
}

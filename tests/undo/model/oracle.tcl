# What an undo may do, judged from snapshots of the app's tables alone. Nothing here reads history.
#
# A cell is {table id column}, and the cells of a row that is not there hold GONE. A write is a dict:
#   targets  the targets that it belongs to, such as {turn t1} and {session s1}
#   cells    for each cell that it changed, the old and the new value
#   undid    for an undo that met no conflict, the numbers of the writes that it took back

namespace eval oracle {
  variable writes

  proc value {cells cell} {
    expr {[dict exists $cells $cell] ? [dict get $cells $cell] : "GONE"}
  }

  # The trigger that sets `touched` on every update has the last word, as the manual says.
  proc differences {old new} {
    set changed {}
    foreach cell [dict keys [dict merge $old $new]] {
      set values [list [value $old $cell] [value $new $cell]]
      if {[lindex $cell 2] ne "touched" && [string compare {*}$values]} {dict set changed $cell $values}
    }
    return $changed
  }

  proc note {targets old new {undid {}}} {
    lappend ::oracle::writes [dict create targets $targets cells [differences $old $new] undid $undid]
  }

  proc writes_of {target} {
    variable writes
    set number -1
    lmap write $writes {
      incr number
      expr {$target in [dict get $write targets] ? $number : [continue]}
    }
  }

  # For each cell that the target changed, its old and new values in turn: old, new, old, new...
  proc trails {target} {
    variable writes
    set trails {}
    foreach number [writes_of $target] {
      dict for {cell values} [dict get [lindex $writes $number] cells] {dict lappend trails $cell {*}$values}
    }
    return $trails
  }

  # Whether the cell has had no value but the target's, from the target's first write until now.
  proc is_own {trail now} {
    foreach {left found} [list {*}[lrange $trail 1 end] $now] {
      if {$left ne $found} {return 0}
    }
    return 1
  }

  # Whether the target stands, and every other write since its first has been taken back.
  proc is_newest {target} {
    variable writes
    set own [writes_of $target]
    set undone {}
    for {set number [expr {[llength $writes] - 1}]} {$own ne {} && $number >= [lindex $own 0]} {incr number -1} {
      set undid [dict get [lindex $writes $number] undid]
      if {$number in $own} {
        if {$number in $undone || $number < [lindex $own end] && $number + 1 ni $own} {return 0}
      } elseif {$number ni $undone} {
        if {$undid eq {} || [lindex $undid 0] < [lindex $own 0]} {return 0}
        lappend undone {*}$undid
      }
    }
    return 1
  }

  # Fails unless an undo that succeeded may have turned the cells `stood` into `now`. `problems` has
  # what its result listed, for each {table id}.
  proc judge {target option stood now problems} {
    set trails [trails $target]
    foreach cell [dict keys [dict merge $stood $now $trails]] {
      if {[lindex $cell 2] eq "touched"} continue
      set row [lrange $cell 0 1]
      set listed [expr {[dict exists $problems $row] ? [dict get $problems $row] : ""}]
      set trail [expr {[dict exists $trails $cell] ? [dict get $trails $cell] : ""}]
      set allowed [allowed $option $listed $trail [value $stood $cell]]
      if {$allowed ne "anything" && [value $now $cell] ni $allowed} {
        error "$cell went from [value $stood $cell] to [value $now $cell], and may only be one of {$allowed}"
      }
    }
  }

  proc allowed {option listed trail stood} {
    set first [lindex $trail 0]
    if {$listed eq ""} {
      if {$trail eq {} || $stood eq $first} {return [list $stood]}
      # Another writer's value is in the way, so a conflict had to be listed.
      return [expr {[is_own $trail $stood] ? [list $first] : ""}]
    }
    if {$option eq "force"} {
      if {$trail eq {} || [regexp {was deleted|by a trigger} $listed]} {return anything}
      # A row that another writer deleted stays deleted, though the target inserted it again.
      return [list $first {*}[lmap {old new} $trail {expr {$old eq "GONE" ? $old : [continue]}}]]
    }
    # Skipping goes back through the target's own values, as far as another writer's.
    set allowed [list $stood]
    foreach {new old} [lreverse $trail] {
      if {$new ne [lindex $allowed end]} break
      lappend allowed $old
    }
    return $allowed
  }
}

# Random choices from a generator of our own, so that a seed means the same on every machine.

namespace eval random {
  namespace export below chance pick some shuffle
  variable state

  proc seed {number} {
    variable state $number
  }

  # An integer from 0 up to, and without, `limit`. The generator is SplitMix32.
  proc below {limit} {
    variable state
    set x [set state [expr {($state + 0x9e3779b9) & 0xffffffff}]]
    set x [expr {(($x ^ $x >> 16) * 0x21f0aaad) & 0xffffffff}]
    set x [expr {(($x ^ $x >> 15) * 0x735a2d97) & 0xffffffff}]
    expr {($x ^ $x >> 15) % $limit}
  }

  proc chance {percent} {
    expr {[below 100] < $percent}
  }

  proc pick {choices} {
    lindex $choices [below [llength $choices]]
  }

  proc shuffle {choices} {
    lmap pair [lsort -integer -index 0 [lmap choice $choices {list [below 1000000] $choice}]] {
      lindex $pair 1
    }
  }

  # From one to `most` of the choices, none twice.
  proc some {choices most} {
    lrange [shuffle $choices] 0 [below $most]
  }
}
namespace import random::*

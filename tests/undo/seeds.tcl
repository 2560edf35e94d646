# What the random tests of undoing share. Each defines run_seed, and counts its work in `tally`.

source $ROOT/tests/random.tcl

proc run {sql} {
  lappend ::script "$sql;"
  db eval $sql
}

# A line for each seed that fails, and for the first, the script that leads there.
proc failed_seeds {first count} {
  set failures {}
  for {set seed $first} {$seed < $first + $count} {incr seed} {
    if {![catch {run_seed $seed} message]} continue
    lappend failures "seed $seed: $message"
    if {[llength $failures] == 1} {
      lappend failures "Repeat it with FIRST_SEED=$seed SEEDS=1, or run:" {*}$::script
    }
  }
  join $failures \n
}

# `floors` says how much of each kind of work a hundred seeds must do at least.
proc shortfalls {count floors} {
  lmap {kind floor} $floors {
    if {[incr ::tally($kind) 0] >= $floor * $count / 100} continue
    string cat "$kind: $::tally($kind)"
  }
}

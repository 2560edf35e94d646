# Runs the .test files, or those named, each in a process of its own and two at a time.
# The last line is "N passed, N failed, N skipped".

set here [file dirname [file normalize [info script]]]
set files [lmap name $argv {file join $here $name.test}]
if {$files eq {}} {set files [lsort [glob $here/*.test]]}

set totals {passed 0 failed 0 skipped 0}

proc start_next {} {
  if {$::files eq {}} return
  set ::files [lassign $::files path]
  set pipe [open |[list [info nameofexecutable] $path 2>@1]]
  fconfigure $pipe -blocking 0
  fileevent $pipe readable [list collect $pipe $path]
  incr ::running
}

# A file that crashes, leaks or runs no test counts as a failure, whatever it printed.
proc collect {pipe path} {
  append ::output($path) [read $pipe]
  if {![eof $pipe]} return
  fconfigure $pipe -blocking 1
  set crashed [catch {close $pipe} reason]
  puts -nonewline $::output($path)
  if {[regexp {Total\s+[1-9]\d*\s+Passed\s+(\d+)\s+Skipped\s+(\d+)\s+Failed\s+(\d+)} \
      $::output($path) -> passed skipped failed]} {
    foreach count {passed skipped failed} {dict incr ::totals $count [set $count]}
  } elseif {!$crashed} {
    lassign {1 "no test ran"} crashed reason
  }
  if {$crashed} {
    puts "[file tail $path]: $reason"
    dict incr ::totals failed
  }
  start_next
  incr ::running -1
}

set running 0
start_next
start_next
while {$running > 0} {vwait running}

dict with totals {
  puts "$passed passed, $failed failed, $skipped skipped"
  exit [expr {$failed > 0}]
}

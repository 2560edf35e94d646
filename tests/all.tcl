# Runs the .test files, each in a process of its own, JOBS at a time or else two. An argument is a
# folder, such as undo, or a file, such as undo/conflicts. With a minus in front, it is left out.
# A folder that has make targets of its own, such as dist, runs only if it is named.
# If SQLITE_VERSION is set, the SQLite in use must be that one.
# The last line is "N passed, N failed, N skipped".

set here [file dirname [file normalize [info script]]]
set known [lmap path [lsort [glob -directory $here -tails */*.test]] {file rootname $path}]

# These start first, so that no core waits at the end.
set LONGEST {
  schema/upgrade schema/parts base/limits track/renames base/errors script/script import/property guard/property
}

lassign {} wanted unwanted
foreach argument $argv {
  set name [string trimleft $argument -]
  set files [concat [lsearch -all -inline -exact $known $name] [lsearch -all -inline $known $name/*]]
  if {$files eq {}} {
    puts stderr "no tests are named \"$name\"; choose from: $known"
    exit 2
  }
  lappend [expr {$name eq $argument ? "wanted" : "unwanted"}] {*}$files
}
if {$wanted eq {}} {
  set wanted [lmap name $known {
    if {[glob -nocomplain -directory $here/[file dirname $name] *.mk] ne {}} continue
    set name
  }]
}
set queue {}
foreach name [concat $LONGEST $wanted] {
  if {$name in $wanted && $name ni $unwanted && $name ni $queue} {lappend queue $name}
}
if {$queue eq {}} {
  puts stderr "every test that is named is also left out"
  exit 2
}

package require sqlite3
puts "SQLite [sqlite3 -version]"
if {[info exists env(SQLITE_VERSION)] && $env(SQLITE_VERSION) ne [sqlite3 -version]} {
  puts stderr "that is not SQLite $env(SQLITE_VERSION), which SQLITE_VERSION asks for"
  exit 2
}

# SQLite frees and allocates again all the time, and with jemalloc the tests take a quarter less time.
# ASan must be the allocator where it is used.
if {![info exists env(SANITIZE)]} {
  lappend env(LD_PRELOAD) {*}[glob -nocomplain /usr/lib/$tcl_platform(machine)-*/libjemalloc.so.2]
}

set totals {passed 0 failed 0 skipped 0}

# The counts in tcltest's closing line; empty if there is none.
proc counts_in {output} {
  if {[regexp {Total\s+[1-9]\d*\s+Passed\s+(\d+)\s+Skipped\s+(\d+)\s+Failed\s+(\d+)} \
      $output -> passed skipped failed]} {
    return [list passed $passed skipped $skipped failed $failed]
  }
}

proc start_next {} {
  if {$::queue eq {}} return
  set ::queue [lassign $::queue name]
  set pipe [open |[list [info nameofexecutable] $::here/$name.test 2>@1]]
  fconfigure $pipe -blocking 0
  fileevent $pipe readable [list collect $pipe $name]
  incr ::running
}

# A file that crashes, leaks or runs no test counts as a failure, whatever it printed.
proc collect {pipe name} {
  append ::output($pipe) [read $pipe]
  if {![eof $pipe]} return
  set output $::output($pipe)
  unset ::output($pipe)
  fconfigure $pipe -blocking 1
  set crashed [catch {close $pipe} reason]
  puts -nonewline $output

  set counts [counts_in $output]
  if {$counts eq {} && !$crashed} {lassign {1 "no test ran"} crashed reason}
  if {$crashed} {
    puts "$name: $reason"
    dict incr counts failed 0
    if {[dict get $counts failed] == 0} {dict set counts failed 1}
  }
  dict for {kind number} $counts {dict incr ::totals $kind $number}
  start_next
  incr ::running -1
}

set running 0
for {set jobs [expr {[info exists env(JOBS)] ? $env(JOBS) : 2}]} {$jobs > 0} {incr jobs -1} start_next
while {$running > 0} {vwait running}

dict with totals {
  puts "$passed passed, $failed failed, $skipped skipped"
  exit [expr {$failed > 0}]
}

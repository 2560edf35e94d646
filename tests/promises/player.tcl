# Runs the steps of a program on one build, in the present folder.
#
# A program is a list of visits. A visit opens two connections, `loaded` with the extension and `plain`
# without, takes its steps, and closes them. It is a dict of `steps` and a `mode`:
#   write      it changes the files
#   read       it could, and must leave their bytes as they are
#   read-only  the same, with the files opened read-only
#
# A step is a dict:
#   db, sql    the connection and the statement
#   time       what the clock says, in Unix milliseconds
#   kind       `act` if later steps may depend on it; `read` if not; `set` if its rows have no order
#   outcome    what the release gave: `ok` and the values, or `error`, the code and the message

namespace eval player {
  variable FILES {main.db aux.db}
  # Those that behalf_seal has returned for the main file.
  variable digests {}

  sqlite3 ::clock_db :memory:
  clock_db enable_load_extension 1
  clock_db eval {SELECT load_extension($::CLOCK)}

  # The state between two visits: the digests, and the bytes of each file.
  proc save {} {
    variable FILES
    variable digests
    set files {}
    foreach name $FILES {
      if {[file exists $name]} {dict set files $name [file_bytes $name]}
    }
    dict create digests $digests files $files
  }

  # Goes back to a saved state, or with none, to the start.
  proc restore {{state {digests {} files {}}}} {
    reset
    variable digests [dict get $state digests]
    dict for {name bytes} [dict get $state files] {write_file $name $bytes}
  }

  # This is also the SQL function writefile(), which the sqlite3 shell has too.
  proc write_file {path bytes {permissions ""} {modified ""}} {
    file mkdir [file dirname $path]
    set channel [open $path wb]
    try {puts -nonewline $channel $bytes} finally {close $channel}
    if {$modified ne ""} {file mtime $path $modified}
  }

  proc open_files {library mode} {
    foreach db {loaded plain} {
      connect_plain ::$db main.db -readonly [expr {$mode eq "read-only"}]
      $db cache size 100
      $db function writefile player::write_file
    }
    loaded enable_load_extension 1
    loaded eval {SELECT load_extension($library)}
  }

  proc close_files {} {
    loaded close
    plain close
  }

  # Seals are salted at random, so each run has digests of its own. A statement says <digests> for all
  # of them, and an outcome has <digest N> for the Nth.
  proc with_digests {sql} {
    variable digests
    string map [list <digests> '[join $digests ,]'] $sql
  }

  proc name_digests {sql values} {
    variable digests
    set digest [lindex $values 0]
    if {[string match {SELECT behalf_seal(*} $sql] && $digest ni $digests} {lappend digests $digest}
    if {![regexp {\d-[0-9a-f]{64}} $values]} {return $values}
    set names {}
    foreach digest $digests {lappend names $digest "<digest [incr number]>"}
    lmap value $values {string map $names $value}
  }

  # Takes a step, and returns its outcome.
  proc take {step} {
    dict with step {}
    clock_db eval {SELECT set_clock($time)}
    if {[catch {$db eval [with_digests $sql]} values]} {return [list error [$db errorcode] $values]}
    list ok {*}[name_digests $sql $values]
  }
}

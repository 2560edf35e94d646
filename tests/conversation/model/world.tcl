# The file of one run, with two connections: `loaded` has the extension and `plain` has not. All that
# they write is kept as a script for the sqlite3 shell.

namespace eval world {
  variable script {} current {}

  proc create {} {
    variable script [list ".open --new failure.db"]
    variable current loaded
    reset
    open_both
    send loaded {SELECT behalf_actor('ana', 'human'), behalf_actor('ben', 'human')}
  }

  proc open_both {} {
    variable script
    foreach name {loaded plain} {
      connect_plain ::$name
      $name cache size 100
      $name eval {PRAGMA journal_mode = MEMORY}
      note $name ".open failure.db"
    }
    load_behalf loaded
    note loaded ".load $::LIBRARY"
  }

  proc reopen {} {
    loaded close
    plain close
    open_both
  }

  proc note {name line} {
    variable script
    variable current
    if {$name ne $current} {lappend script ".connection [expr {$name eq "plain"}]"}
    set current $name
    lappend script $line
  }

  proc send {name sql} {
    note $name "$sql;"
    $name eval $sql
  }

  proc script {} {
    variable script
    join $script \n
  }
}

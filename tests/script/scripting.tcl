# What the tests of behalf_script share. `app` is the user's file, in a client without the extension.

source [file dirname [info script]]/../capture/tracking.tcl

# The script of a new file on which the extension has run `sql`. Each is made once.
proc script_of {sql {options {{}}}} {
  if {![info exists ::scripts($options,$sql)]} {
    connect maker :memory:
    try {
      maker eval $sql
      set ::scripts($options,$sql) [maker onecolumn {SELECT behalf_script($options)}]
    } finally {maker close}
  }
  return $::scripts($options,$sql)
}

proc new_app {sql} {
  reset
  connect_plain app
  app eval $sql
}

# Runs a migration as a client without the extension does.
proc migrate_with {script sql} {
  regexp {\nSELECT (.*?)\n\*/} $script -> query
  app eval [app onecolumn "SELECT $query"]
  app eval $sql
  app eval $script
}

proc write_as {actor sql} {
  app eval {INSERT OR IGNORE INTO behalf_actors VALUES ($actor, 'human', NULL); INSERT INTO behalf_acting (actor) VALUES ($actor)}
  try {app eval $sql} finally {app eval {DELETE FROM behalf_acting}}
}

# The rows of `sql` as the extension reads the app's file, and then what behalf_check finds there.
proc audit {{sql {}}} {
  connect db
  try {lines [shown $sql] [found_problems]} finally {db close}
}

# The schema, without its white space, and all rows.
proc contents {name} {
  lmap {type table sql} [$name eval {SELECT type, name, sql FROM sqlite_master ORDER BY name, type}] {
    list $table [regsub -all {\s} $sql {}] [expr {$type eq "table" ? [lsort [rows "SELECT * FROM \"$table\"" $name]] : ""}]
  }
}

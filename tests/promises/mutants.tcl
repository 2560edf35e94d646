# Builds that break a promise, for showing that the tests notice.

# A copy of this build with `old` replaced by `new`, which is as long. Each `old` is something that the
# manual fixes, so that it stays in the library wherever the source keeps it.
proc mutant {old new} {
  set bytes [file_bytes $::LIBRARY[info sharedlibextension]]
  if {[string first $old $bytes] < 0} {error "the library does not contain \"$old\"; choose another mutation"}
  # A library stays loaded under its path, so each mutant has a folder of its own.
  set path $::SCRATCH/.mutants/[incr ::mutants]/behalf
  player::write_file $path[info sharedlibextension] [string map [list $old $new] $bytes]
  return $path
}

# `recording` with an old file that `sql` has edited, past the triggers, as a faulty migration might.
proc with_damaged_file {recording sql} {
  player::restore [dict get $recording old]
  connect_plain db main.db
  db config enable_trigger 0
  db eval $sql
  if {[db changes] == 0} {error "$sql changes nothing; choose another edit"}
  db close
  dict replace $recording old [player::save]
}

# What the tests of seals, erasure and pruning share.

source [file dirname [info script]]/../common.tcl

set PYTHON [auto_execok [expr {[file executable /usr/bin/python3] ? "/usr/bin/python3" : "python3"}]]
testConstraint python [expr {$PYTHON ne ""}]

# Seals, and adds the digest to those that are kept elsewhere.
proc seal {{name db}} {
  lappend ::digests [$name onecolumn {SELECT behalf_seal()}]
  lindex $::digests end
}

# Puts a file of tests/fixtures in place of $FILE, and takes its digests.
proc copy_fixture {path} {
  reset
  file copy $path $::FILE
  set ::digests [split [string trim [file_bytes [file rootname $path].digests]] \n]
}

# What behalf_check finds with all of those digests.
proc verdict {{name db}} {
  set digests [join $::digests ,]
  $name eval {SELECT problem FROM behalf_check(:digests)}
}

# What the independent verifier finds with them.
proc second_opinion {{path ""}} {
  run_tool {*}$::PYTHON -IS $::ROOT/tests/seal/verify.py [expr {$path eq "" ? $::FILE : $path}] {*}$::digests
}

# Runs `sql` as someone would who has switched the triggers off.
proc tamper {sql} {
  connect_plain forger
  forger config enable_trigger 0
  forger eval $sql
  forger close
}

# Whether the file or its WAL still has that text, after the steps that the manual gives.
proc file_has {text} {
  db eval {VACUUM; PRAGMA wal_checkpoint(TRUNCATE)}
  set bytes [file_bytes]
  if {[file exists $::FILE-wal]} {append bytes [file_bytes $::FILE-wal]}
  expr {[string first $text $bytes] >= 0}
}

# Waits for the clock to move on, and returns a time between all that is written and all to come.
proc moment {{name db}} {
  after 2
  set time [$name onecolumn {SELECT strftime('%Y-%m-%d %H:%M:%f', 'now')}]
  after 2
  return $time
}

# Tracked notes with no digest yet.
proc unsealed_notes {} {
  tracked_notes
  set ::digests {}
}

# A file with something of every kind that a seal covers, in two seals. The log has seq 1 to 4 in the
# first, and 5 to 8 in the second.
proc sealed_story {} {
  prepared_by {
    unsealed_notes
    db eval {
      SELECT behalf_as('ana');
      INSERT INTO notes VALUES (1, 'one'), (2, 'two'), (3, 'three');
      SELECT behalf_session('s1', '{"title":"Plans"}'), behalf_turn('s1', '{"id":"t1"}');
      SELECT behalf_message('s1', 'user', 'Shout note 1', '{"id":"m1"}');
      SELECT behalf_request('s1', '{"id":"r1","model":"small","input_tokens":10,"cost":0.1}');
      SELECT behalf_message('s1', 'assistant', 'Do', '{"id":"m2"}');
      SELECT behalf_message('s1', 'assistant', 'Done', '{"id":"m2"}');
      SELECT behalf_in('s1', 't1'); UPDATE notes SET body = 'ONE' WHERE id = 1; SELECT behalf_end();
      SELECT behalf_request('s1', '{"id":"r2","response":"m2"}'), behalf_settle('t1');
    }
    seal
    db eval {
      SELECT behalf_session('s2', '{"parent":"s1","relation":"fork"}'), behalf_turn('s2', '{"id":"t2"}');
      SELECT behalf_message('s2', 'user', 'Go on', '{"id":"m3"}');
      UPDATE notes SET body = 'TWO' WHERE id = 2;
      SELECT behalf_undo('change', 5);
      CREATE TABLE cards (id TEXT PRIMARY KEY, title, status);
      SELECT behalf_keep('cards', 'status', 'title');
      INSERT INTO cards VALUES ('c1', 'Old title', 'open');
      UPDATE cards SET title = 'New title', status = 'stale';
    }
    seal
    db eval {SELECT behalf_end()}
  }
  set ::digests [db eval {SELECT digest FROM behalf_seals ORDER BY id}]
  db eval {SELECT behalf_as('ana')}
}

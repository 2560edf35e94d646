# What the tests of migrations share: a table that has every kind of setting and rule.

source [file dirname [info script]]/../capture/tracking.tcl

set CARD_COLUMNS {
  id INTEGER PRIMARY KEY, uuid, title, status, secret, seen, owner, maker, parent, why, note
}

proc make_board {} {
  people
  db eval "CREATE TABLE cards ($::CARD_COLUMNS)"
  db eval {
    CREATE TABLE stages (name TEXT PRIMARY KEY, label, position, protected);
    INSERT INTO stages VALUES ('open', 'Open', 1, 0), ('doing', 'Doing', 2, 0), ('done', 'Done', 3, 1);
    SELECT behalf_track('cards', '{"mask":"secret","exclude":"seen"}');
    SELECT behalf_keep('cards', 'status', 'title', '{"statuses":"stages"}');
    SELECT behalf_fixed('cards', 'owner');
    SELECT behalf_one_id('cards', 'uuid', '{"sticky":"owner, maker","terminal":["done"]}');
    SELECT behalf_lineage('cards', 'parent', '{"relation":"why","settled":{"status":["doing","done"]}}');
    SELECT behalf_stamp('cards', 'maker', 'actor', '{"inherit":"parent"}');
  }
  as_actor ana {
    INSERT INTO cards (id, uuid, title, status, secret, seen, owner)
    VALUES (1, 'u1', 'First', 'open', 'hidden-1', 'hidden-2', 'ana');
    UPDATE cards SET status = 'doing';
  }
}

# `db` on a copy of that file, which is quicker than making it again.
proc board {} {
  if {![info exists ::BOARD_BYTES]} {
    make_board
    set ::BOARD_BYTES [file_bytes]
  }
  reset
  set channel [open $::FILE wb]
  try {puts -nonewline $channel $::BOARD_BYTES} finally {close $channel}
  connect db
}

# What holds on the board for a client without the extension. `names` maps old names to new ones.
proc board_holds {{names {}}} {
  connect_plain app
  set held {}
  foreach {what sql} {
    keep {UPDATE cards SET title = 'x', status = 'done'; SELECT status = 'doing' FROM cards}
    statuses {INSERT INTO cards (status) VALUES ('lost')}
    in-use {DELETE FROM stages WHERE name = 'doing'}
    protected {DELETE FROM stages WHERE name = 'done'}
    label {UPDATE stages SET label = 'L'; SELECT min("label" = 'L') FROM behalf_status_definitions}
    fixed {UPDATE cards SET owner = 'eve'}
    one_id {INSERT INTO cards (uuid, status) VALUES ('u1', 'doing'); SELECT count(*) = 1 AND owner = 'ana' FROM cards}
    terminal {UPDATE cards SET status = 'done'; UPDATE cards SET status = 'doing'; SELECT status = 'done' FROM cards}
    lineage {INSERT INTO cards (parent, why) VALUES (9, 'retry')}
    stamp {INSERT INTO cards (id, parent, why) VALUES (2, 1, 'retry'); SELECT maker = 'ana' FROM cards WHERE id = 2}
  } {
    dict for {old new} $names {regsub -all "(\[ (\])$old\\M" $sql "\\1$new" sql}
    app eval BEGIN
    if {[catch {app eval $sql} result] ? [string match behalf:* $result] : $result eq 1} {lappend held $what}
    app eval ROLLBACK
  }
  app close
  return $held
}
set ALL_HOLD {keep statuses in-use protected label fixed one_id terminal lineage stamp}

# How many entries of the log hold a value of a hidden column.
proc leaks {} {
  db onecolumn {SELECT count(*) FROM behalf_cells WHERE new_value LIKE 'hidden%'}
}

proc transitions {} {
  shown {SELECT table_name, from_status, to_status, actor FROM behalf_transitions ORDER BY seq}
}

proc events {kinds} {
  shown "SELECT kind, subject, detail, actor FROM behalf_events WHERE kind GLOB '$kinds' ORDER BY id"
}

proc alter {sql {options {{}}}} {
  db eval {SELECT behalf_as('ben')}
  try {db onecolumn {SELECT behalf_alter($sql, $options)}} finally {db eval {SELECT behalf_end()}}
}

proc rebuild_script {table columns copied} {
  return "CREATE TABLE new_$table ($columns); INSERT INTO new_$table SELECT $copied FROM $table;
    DROP TABLE $table; ALTER TABLE new_$table RENAME TO $table;"
}

# What the tests of grants, behalf_run and proposals share.

source [file dirname [info script]]/../undo/undoing.tcl

set STORE {
  CREATE TABLE orders (id INTEGER PRIMARY KEY, owner TEXT, state TEXT, code TEXT UNIQUE);
  CREATE TABLE lines (id INTEGER PRIMARY KEY, of_order INTEGER REFERENCES orders ON DELETE CASCADE, item TEXT);
  INSERT INTO orders VALUES (1, 'ana', 'paid', 'a'), (2, 'ana', 'paid', 'b'), (3, 'ben', 'paid', 'c');
  INSERT INTO lines VALUES (1, 1, 'kettle');
  SELECT behalf_actor('bot', 'agent', 'Bot');
}

# As test_undo, with foreign keys on.
proc test_guard {name promise schema body result {options {{}}}} {
  uplevel 1 [list test_undo $name $promise $schema "db eval {PRAGMA foreign_keys = ON}\n$body" $result $options]
}

proc outcome {sql {name db}} {
  catch {uplevel 1 [list $name onecolumn $sql]} result
  expr {$result eq "" ? "ok" : $result}
}

proc grant {table {options {{}}} {actor bot}} {
  db onecolumn {SELECT behalf_grant($actor, $table, $options)}
}

# The message with which a grant is refused.
proc bad_grant {args} {
  if {![catch {grant {*}$args} message]} {error "not refused: $args"}
  return $message
}

# Runs a script as Bot for Ana, with the options of behalf_as.
proc as_bot {script {scope {{}}}} {
  db eval {SELECT behalf_as('bot', 'ana', $scope)}
  try {uplevel 1 $script} finally {db eval {SELECT behalf_end()}}
}

# Sees what comes of each line of SQL as Bot's. It must be the same with the extension and without.
proc attempts {statements {scope {{}}}} {
  foreach sql [split [string trim $statements] \n] {
    connect_plain plain
    plain eval {
      PRAGMA foreign_keys = ON;
      BEGIN;
      INSERT INTO behalf_acting (actor, cause, turn, tool_call)
      VALUES ('bot', 'ana', json_extract($scope, '$.turn'), json_extract($scope, '$.tool_call'));
    }
    set plainly [outcome $sql plain]
    plain close
    see [as_bot {outcome $sql} $scope]
    if {$plainly ne [lindex $::seen end]} {see "but without the extension: $plainly"}
  }
}

# The result of behalf_run as Bot's, or its error.
proc run {sql {options {{}}} {scope {{}}}} {
  as_bot {outcome {SELECT behalf_run($sql, $options)}} $scope
}

# Sees the rows of each line of SQL, or its error.
proc runs {statements} {
  foreach sql [split [string trim $statements] \n] {
    set result [run [string trim $sql]]
    if {[string match \{* $result]} {
      set result [db onecolumn {SELECT json_extract($result, '$.rows') || ' ' || json_extract($result, '$.changes')}]
    }
    see [string map {{behalf_run: } {}} $result]
  }
}

# Returns the proposal's id, or the error.
proc propose {sql} {
  set result [run $sql {{"propose":true}}]
  expr {[string match \{* $result] ? [db onecolumn {SELECT json_extract($result, '$.proposal')}] : $result}
}

proc approve {id {actor ben}} {
  db eval {SELECT behalf_as($actor)}
  try {outcome {SELECT behalf_approve($id)}} finally {db eval {SELECT behalf_end()}}
}

proc table_of {sql} {
  join [lmap row [rows $sql] {join $row |}] \n
}

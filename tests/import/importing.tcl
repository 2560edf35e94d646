# What the tests of behalf_import share. builders/ has a builder of transcripts for each format.

source [file dirname [info script]]/../common.tcl
encoding system utf-8
foreach part {json claude codex audit chatgpt} {source $ROOT/tests/import/builders/$part.tcl}

set SCRATCH [file normalize $SCRATCH]
set FOLDER $SCRATCH/in
set SAMPLES $DATA/transcripts

proc fresh {} {
  reset
  connect db
}

proc write_bytes {name bytes} {
  set path $::FOLDER/$name
  file mkdir [file dirname $path]
  set channel [open $path wb]
  try {puts -nonewline $channel $bytes} finally {close $channel}
  return $path
}

proc bytes_of {lines} {
  encoding convertto utf-8 [join $lines \n]\n
}

# Writes a file under FOLDER, and returns its path.
proc write {name args} {
  write_bytes $name [bytes_of $args]
}

# Writes a dict of files' lines, and returns their paths.
proc write_all {files} {
  lmap {name lines} $files {write $name {*}$lines}
}

# Returns the summary as a dict. The other arguments are options.
proc import {path args} {
  set options [obj {*}$args]
  db eval {SELECT key, value FROM json_each((SELECT behalf_import(CAST($path AS TEXT), $options)))}
}

proc import_blob {bytes args} {
  set options [obj {*}$args]
  db eval {SELECT key, value FROM json_each((SELECT behalf_import(@bytes, $options)))}
}

# Writes a file and imports it for Ana.
proc take {name args} {
  import [write $name {*}$args] cause ana
}

# The error of an import, with "." for FOLDER.
proc import_refusal {args} {
  if {![catch {import {*}$args} message]} {error "not refused: $args"}
  string map [list $::FOLDER .] $message
}

proc only {summary args} {
  dict filter $summary key {*}$args
}

proc skipped {} {
  rows {SELECT replace(path, $::FOLDER || '/', ''), line, reason FROM behalf_skipped ORDER BY 1, 2}
}

proc sessions {} {
  rows {SELECT id, parent, relation, at FROM behalf_sessions ORDER BY id}
}

proc turns {{columns "id, parent, relation, outcome"}} {
  rows "SELECT $columns FROM behalf_turns ORDER BY session, number"
}

proc usage {{columns "id, input_tokens, output_tokens"}} {
  rows "SELECT $columns FROM behalf_usage ORDER BY created_at, id"
}

# The live conversation.
proc said {session {columns id}} {
  db eval "SELECT $columns FROM behalf_transcript([sql_text $session])"
}

proc sql_text {text} {
  db onecolumn {SELECT quote(CAST($text AS TEXT))}
}

# All that the public tables and views show, but for the order of arrival.
proc dump {{schema main}} {
  set lines {}
  foreach {source columns} {
    sessions *
    turns {id, session, parent, relation, phase, outcome, after, prompt, number, created_at, settled_at}
    messages {id, session, turn, role, sender, sender_kind, status, provider_id, tool_call_id, format,
      position, after, created_at, updated_at, content}
    conversations {session, position, id, length(content)}
    usage *
    tool_calls *
    open_calls *
    actors *
  } {
    lappend lines {*}[lmap row [rows "SELECT $columns FROM $schema.behalf_$source"] {list $source $row}]
  }
  lsort $lines
}

# The first rows that only one of two dumps has; empty if they are the same.
proc difference {expected got} {
  if {$expected eq $got} return
  foreach sign {- +} these [list $expected $got] those [list $got $expected] {
    set odd [lmap row $these {if {[lsearch -sorted $those $row] >= 0} continue; set row}]
    foreach row [lrange $odd 0 2] {append found "\n$sign [string range $row 0 330]"}
  }
  expr {[info exists found] ? $found : "a row is repeated"}
}

# The dump of a database in memory, once `script` has run on it as `db`.
proc dump_after {script} {
  connect db :memory:
  uplevel 1 $script
  dump
}

# Where the database breaks a rule that the triggers would have kept; empty if all is well.
proc unsound {} {
  db eval {
    SELECT behalf_context(id), behalf_graph('session', id), (SELECT count(*) FROM behalf_transcript(s.id)),
      (SELECT count(*) FROM behalf_ancestors('session', s.id))
    FROM behalf_sessions AS s ORDER BY id
  }
  concat [problems] [rows {
    WITH RECURSIVE sight(session, origin) AS (SELECT id, id FROM behalf_sessions
      UNION SELECT sight.session, i.origin FROM sight JOIN behalf_inherits AS i ON i.session = sight.origin)
    SELECT 'position', m.id FROM behalf_messages AS m LEFT JOIN behalf_messages AS p ON p.id = m.after
    WHERE m.position IS NOT iif(m.after IS NULL, 1, p.position + 1)
    UNION ALL SELECT 'message in a foreign turn', m.id
    FROM behalf_messages AS m LEFT JOIN behalf_turns AS t ON t.id = m.turn
    WHERE m.turn IS NOT NULL AND t.session IS NOT m.session
    UNION ALL SELECT 'usage in a foreign turn', u.id
    FROM behalf_usage AS u LEFT JOIN behalf_turns AS t ON t.id = u.turn
    WHERE u.turn IS NOT NULL AND t.session IS NOT u.session
    UNION ALL SELECT 'parent turn', t.id FROM behalf_turns AS t LEFT JOIN behalf_turns AS p ON p.id = t.parent
    WHERE t.parent IS NOT NULL AND (p.session IS NOT t.session OR p.phase <> 'settled')
    UNION ALL SELECT 'prompt', t.id FROM behalf_turns AS t JOIN behalf_sessions AS s ON s.id = t.session
    WHERE prompt IS NOT (SELECT id FROM behalf_feed WHERE seq = prompt_seq)
    UNION ALL SELECT 'turn numbers or live turns', session FROM behalf_turns GROUP BY session
    HAVING count(DISTINCT number) <> count(*) OR max(number) <> count(*) OR sum(phase <> 'settled') > 1
    UNION ALL SELECT 'spawning turn', s.id FROM behalf_sessions AS s LEFT JOIN behalf_turns AS t ON t.id = s.turn
    WHERE s.turn IS NOT NULL AND t.session IS NOT s.parent
    UNION ALL SELECT 'fork point', s.id FROM behalf_sessions AS s WHERE at IS NOT NULL AND NOT EXISTS (
      SELECT 1 FROM behalf_feed AS m JOIN sight ON origin = m.session WHERE m.id = at AND sight.session = s.id)
  }]
}

# Writes a dict of files' lines, and returns their paths.
proc write_all {files} {
  lmap {name lines} $files {write $name {*}$lines}
}

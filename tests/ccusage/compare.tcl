# behalf_import and ccusage on the same files. docs/import.md explains each difference.

source [file dirname [info script]]/../import/importing.tcl

# Input, output, cache reads and cache writes, by ccusage. It sees nothing but a copy of `path`.
proc their_totals {path} {
  set agent [expr {[string match codex* $path] ? "codex" : "claude"}]
  file mkdir $::FOLDER/claude/projects/project $::FOLDER/codex/sessions/project
  file copy $::SAMPLES/$path [glob $::FOLDER/$agent/*/project]
  set report [exec env -i PATH=$::env(PATH) HOME=$::FOLDER CLAUDE_CONFIG_DIR=$::FOLDER/claude \
    CODEX_HOME=$::FOLDER/codex $::env(CCUSAGE) $agent daily --offline --json 2>$::SCRATCH/log]
  lmap kind {input output cacheRead cacheCreation} {
    db onecolumn {SELECT coalesce(json_extract($report, '$.totals.' || $kind || 'Tokens'), 0)}
  }
}

proc our_totals {path} {
  import $::SAMPLES/$path
  db eval {
    SELECT total(input_tokens), total(output_tokens), total(cache_read_tokens), total(cache_write_tokens)
    FROM behalf_usage
  }
}

# Ours less theirs, where they are known to differ.
set DIFFERENCES {codex/fork-a/child.jsonl {351176 11505 4536064 0}}

if {![testConstraint sharedData]} {
  puts "skipped: $SAMPLES is absent"
} else {
  foreach row [lrange [split [string trim [file_bytes $SAMPLES/expected.tsv]] \n] 1 end] {
    set path [lindex [split $row \t] 0]
    test ccusage-$path {the totals are the same, or differ as is known} -setup fresh -body {
      lmap ours [our_totals $path] theirs [their_totals $path] {expr {wide($ours) - $theirs}}
    } -result [expr {[dict exists $DIFFERENCES $path] ? [dict get $DIFFERENCES $path] : {0 0 0 0}}]
  }
}

set failed $::tcltest::numTests(Failed)
finish
exit [expr {$failed > 0}]

# All that may differ between the release and this build.

namespace eval differences {
  # Each entry is a reason, a pattern for statements, and a pattern for the part of their results that
  # is not compared. All patterns here are regular expressions.
  variable INTENDED {
    {behalf_init returns the number of the format}
      {^SELECT behalf_init\(} {^\d+$}
    {behalf_meta holds that number, and may gain rows, so only that row is read}
      {FROM main\.behalf_meta } {\d+'?$}
    {a REPLACE no longer stores unchanged cells for a prune to trim}
      {^SELECT behalf_prune\(} {"trimmed":\d+}
    {nor for an erasure to take}
      {^SELECT behalf_erase\(} {"changes":\d+}
    {a dry run also names large and fast-changing columns}
      {^SELECT behalf_track\(} {(,"(large|fast_changing)":\[.*\])?,"dry_run"}
    {the trigger or the index that blocks a DROP COLUMN has the remedy as its name}
      {DROP COLUMN} {error in (trigger|index) behalf_\w+ after drop column: no such column: .*}
    {the check names those too, and may name another of a rule's triggers first}
      {behalf_check } {behalf_rule_\d+_\w+(?= is )|_(names|index|(index_)?call_behalf_suspend_first)(?= is )}
    {behalf_uninstall counts internal objects}
      {^SELECT behalf_uninstall\(} {"objects":\d+}
    {Anthropic's tool results are the user's in a context, even if they were recorded as a tool's}
      {^SELECT behalf_context\(} {"role":"(tool|user)"(?=,"content":\[\{"type":"tool_result")}
    {an import counts its notices}
      {^SELECT behalf_import\(} {(,"notices":\d+)?\}'?$}
    {the release writes an infinite key as Inf, which is not JSON}
      {^SELECT behalf_undo\(} {(Inf|9\.0e\+999)(?=,"(problem|action)")}
    {the message for an unknown field of the scope lists tool_call}
      {behalf_(current|stamp)\(} {; give actor, cause, session, turn.*}
    {the messages for a wrong kind of target, and for a needless session, list the new kinds}
      {behalf_(undo|effects) ?\(} {; give .*change, turn, session or undo|only for a turn( or a call)?;}
    {an undo names the tables that it could not cover}
      {^SELECT behalf_undo\(} {(,"uncovered":\[.*\])?\}'?$}
    {a conflict with a later turn names that turn, in place of the options}
      {^SELECT behalf_(undo|retry)\(} {; (first undo the later turn ".*"|.* the option "skip_conflicts" or "force")$}
  }

  # Results that the release gets wrong, and this build corrects. Each entry is a reason, a pattern for
  # statements, and a pattern that one of the two outcomes has. If such a statement writes on either
  # build, the files differ from then on, so the rest of that program is not compared.
  variable CORRECTED {
    {the release refuses as a point the "now" that it takes as a created_at}
      {'now'} {the time "now" is in no known form}
    {the release takes its own trigger for erase_deleted to be the app's}
      {^SELECT behalf_uninstall\(} {your trigger "behalf_deleted_row_insert"}
    {the release's context parts erased tool calls from their results, which an API refuses}
      {^SELECT behalf_context\(} {"\(erased\)"}
    {and so does its window of the last messages}
      {behalf_transcript ?\(.*, \d+\)} {'erased'}
    {the release's behalf_why passes on text that is not UTF-8}
      {behalf_why ?\(} {\ufffd}
  }

  # The rows that are compared, of views in which the release has wrong ones. It forgets that an erased
  # result answered its call, and keeps each announcement that a merge supersedes, needed or not. After
  # a prune, it shows a move from a status as one from NULL.
  variable ROWS {
    behalf_transitions {from_status NOTNULL OR seq NOT IN (SELECT seq FROM behalf_changes WHERE op = 'baseline'
      INTERSECT SELECT seq FROM behalf_log WHERE op NOT IN (1, 2))}
    behalf_status_flow {from_status NOTNULL}
    behalf_feed {NOT EXISTS (SELECT 1 FROM behalf_merges WHERE message = behalf_feed.id AND seq > behalf_feed.seq)}
    behalf_tool_calls {session NOT IN (SELECT session FROM behalf_feed WHERE status = 'erased')}
    behalf_open_calls {NOT EXISTS (SELECT 1 FROM behalf_conversations
      WHERE session = behalf_open_calls.session AND position > behalf_open_calls.position AND status = 'erased')}
  }

  # A rebuild into a table with no key, or with a key of one column, can put one row under the rowid of
  # another. The release then joins their histories, where this build starts such rows anew. So the
  # rebuild, or the check and the repair that follow it, may find more rows than the release does.
  variable REBUILD {CREATE TABLE next \((?!.*PRIMARY KEY \([^)]*,)}
  variable rebuilt 0

  # The release logs a change for every row when a column is added, where this build logs none if the
  # column is NULL in all of them. So the call that takes the column in counts fewer rows.
  variable ADDITION {ADD COLUMN \w+ \w+('|$)}
  variable added 0

  # The tables, in quotes, in which plain SQL has renamed a column.
  variable renamed {}

  # Is told of each step before it is compared.
  proc watch {step} {
    variable REBUILD
    variable rebuilt
    variable ADDITION
    variable added
    set sql [dict get $step sql]
    set added [expr {[regexp $ADDITION $sql] || $added && ![regexp {behalf_(history|alter)} $sql]}]
    if {[regexp {^ALTER TABLE (".*") RENAME COLUMN } $sql -> table]} {lappend ::differences::renamed $table}
    if {[regexp $REBUILD $sql]} {
      set rebuilt 1
    } elseif {[regexp {behalf_(history|alter)} $sql]} {
      set rebuilt 0
    }
  }

  # The release ignores a cause for a session that was imported with none. This build fills it in, or
  # notes why it cannot, though the summaries may be the same. The files differ from then on.
  proc has_met_late_cause {step outcome} {
    expr {[regexp {^SELECT behalf_import\(.*cause} [dict get $step sql]] && [lindex $outcome 0] eq "ok"
      && [plain exists {SELECT 1 FROM main.behalf_events WHERE kind = 'set_cause'
        UNION ALL SELECT 1 FROM main.behalf_skipped WHERE reason GLOB '*cannot be given a cause*'}]}
  }

  # Whether SQLite reads all of some table from an index. The release then lists that table's rows,
  # and numbers their baselines, in the index's order, where this build asks for that of the rowids.
  proc has_covering_index {} {
    foreach name [plain eval {SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'behalf_*'}] {
      if {[regexp {COVERING INDEX} [plain eval "EXPLAIN QUERY PLAN SELECT * FROM [schema::quoted $name]"]]} {return 1}
    }
    return 0
  }

  # The rows that an undo's outcome has in conflict.
  proc rows_in {outcome} {
    lsort -unique [regexp -all -inline {row (?:[^:]|":)* of "[^"]*" had|"table":"[^"]*","key":(?:"(?:[^"\\]|\\.)*"|[^,]*)} $outcome]
  }

  # The seqs of the changes that it blames for them.
  proc changes_in {outcome} {
    lsort -unique [lmap {- seq} [regexp -all -inline {in change (\d+)} $outcome] {set seq}]
  }

  # Where both builds find the same rows in conflict, this one also counts a cell that another writer
  # set to NULL in a row that the target inserted or deleted, and it leaves a skipped row whole. And
  # where the release blames a later undo, this one blames the change that the undo left standing.
  proc is_same_conflict {released outcome} {
    set rows [rows_in $released]
    if {$rows eq {} || [lindex $released 0] ne [lindex $outcome 0] || [rows_in $outcome] ne $rows} {return 0}
    set seqs [changes_in $outcome]
    set replaced [lmap seq [changes_in $released] {expr {$seq in $seqs ? [continue] : $seq}}]
    foreach seq $replaced {
      if {![plain exists {SELECT 1 FROM main.behalf_changes WHERE seq = $seq + 0 AND undoes NOTNULL}]} {return 0}
    }
    expr {$replaced ne {} || $seqs eq [changes_in $released]}
  }

  # The release goes on writing to a row that it says it skips. That can give the row a key that another
  # row of its table needs back. It also keeps the release from refusing, as it does for any other row,
  # when a cascade changes the skipped row.
  proc follows_from_whole_skip {released outcome} {
    if {[lindex $released 0] ne "ok"} {return 0}
    set summary [lindex $released 1]
    if {[regexp {of ("[^"]*") would be changed by a trigger} $outcome -> table]} {
      return [expr {[string first "\"table\":$table" $summary] >= 0 && [plain exists {
        SELECT 1 FROM pragma_foreign_key_list(trim($table, '"')) WHERE on_update = 'CASCADE'}]}]
    }
    set blocked {("table":"[^"]*")([^{}]*"had [^{}]*\}),\{\1[^{}]*"cannot be put back \(UNIQUE[^{}]*\}}
    expr {[regsub $blocked $summary {\1\2} summary] && [is_same_conflict [list ok $summary] $outcome]}
  }

  # Whether the files are the release's, which this build upgrades.
  variable upgraded 0

  # The upgrade makes our triggers anew, in their right order among the app's. So a later repair does
  # not list a table for which the release had only that order to mend.
  proc was_ordered_by_upgrade {released outcome} {
    set listed {"repaired":\[([^]]*)\]}
    if {![regexp $listed $released -> before] || ![regexp $listed $outcome -> now]} {return 0}
    set kept [lmap name [split $before ,] {
      if {$name ni [split $now ,] && [plain exists {SELECT 1 FROM main.sqlite_master
        WHERE type = 'trigger' AND tbl_name = trim($name, '"') AND name NOT GLOB 'behalf_*'}]} continue
      set name
    }]
    expr {[join $kept ,] eq $now && [regsub $listed $released {}] eq [regsub $listed $outcome {}]}
  }

  # A table with a rule has a trigger that records its columns' names. After a plain RENAME COLUMN, this
  # build's repair writes that trigger again, and so lists the table as repaired even if it is not tracked.
  # The release lists nothing.
  proc follows_plain_rename {released outcome} {
    variable renamed
    if {![regexp {"repaired":\[("[^"]*")\]} $outcome -> table] || $table ni $renamed} {return 0}
    expr {[string map [list $table {}] $outcome] eq $released
      && ![plain exists {SELECT 1 FROM main.behalf_tables WHERE name = trim($table, '"')}]}
  }

  # After a prune up to a future time, the release says that history starts at that time, and refuses
  # to read any earlier one. This build says that history starts when the prune ran. Where the release
  # refuses, this build may therefore give the same refusal with that earlier start. If a time was asked
  # for, and not a seq, it may also answer, or say that the table was not tracked then.
  proc starts_in_the_future {step found} {
    dict with step {}
    set dated {(it now starts at seq \d+), ([-\d]+ [:.\d]+)}
    if {![regexp $dated $outcome -> - start]
        || ![plain exists {SELECT 1 WHERE $start > strftime('%Y-%m-%d %H:%M:%f', $time / 1000.0, 'unixepoch')}]} {return 0}
    expr {[regsub $dated $outcome {\1}] eq [regsub $dated $found {\1}]
      || ![regexp {seq \d+ is in history} $outcome] && [regexp {^ok|^error .* was (not )?tracked} $found]}
  }

  # The release also stores that future time in the prune's row of behalf_events. This returns the row
  # with the time at which the prune ran in its place, as this build stores it.
  proc with_prune_until_now {event} {
    if {![regexp {^\d+\|'([^']*)'\|\d+\|'prune'\|'(\d{4}-[^']*)'} $event -> made until] || $until <= $made} {return $event}
    string map [list 'prune'|'$until' 'prune'|'$made'] $event
  }

  # Whether two summaries differ only in that this build's has fewer `rows`.
  proc logs_fewer_rows {released outcome} {
    set count {"rows":(\d+)}
    expr {[regexp $count $released -> before] && [regexp $count $outcome -> now] && $now < $before
      && [regsub $count $released {}] eq [regsub $count $outcome {}]}
  }

  # Whether the release's outcome of `step` is one that this build corrects, by giving `found`.
  proc is_corrected {step found} {
    variable CORRECTED
    variable rebuilt
    variable added
    variable upgraded
    dict with step {}
    if {[string match {SELECT behalf_undo(*} $sql] && [is_same_conflict $outcome $found]} {return 1}
    if {[string match {SELECT behalf_undo(*"skip_conflicts"*} $sql] && [follows_from_whole_skip $outcome $found]} {return 1}
    if {[starts_in_the_future $step $found]} {return 1}
    # No other correction turns a result into an error.
    if {[lindex $found 0] ne "ok"} {return 0}
    if {$rebuilt && [regexp {behalf_(alter|repair|check)} $sql]
        && [regexp {"rows":[1-9]|give the table a primary key} $outcome]} {return 1}
    if {$upgraded && [string match {SELECT behalf_repair(*} $sql] && [was_ordered_by_upgrade $outcome $found]} {return 1}
    if {[string match {SELECT behalf_repair(*} $sql] && [follows_plain_rename $outcome $found]} {return 1}
    if {$added && [logs_fewer_rows $outcome $found]} {return 1}
    foreach {reason statement wrong} $CORRECTED {
      if {[regexp $statement $sql] && [regexp $wrong $outcome$found]} {return 1}
    }
    is_reordered $step $found
  }

  # Whether the builds give the same rows, apart from their order and the seqs of their baselines.
  # Blame and the check read only some columns, so any index may have decided their order.
  proc is_reordered {step found} {
    lassign [lmap rows [list [dict get $step outcome] $found] {
      lsort [lmap row $rows {expr {[regexp {\|'baseline'\|} $row] ? [regsub {^\d+\|} $row {}] : $row}}]
    }] expected found
    expr {$expected eq $found && ([regexp {behalf_(blame|check) } [dict get $step sql]]
      || [regexp {\|'baseline'\|} $found] && [has_covering_index])}
  }

  # A minted id is random, so only its form is compared.
  variable MINTED {[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}}

  # The values that `sql` gave, less what may differ.
  proc comparable {sql values} {
    variable INTENDED
    variable MINTED
    foreach {reason statement part} $INTENDED {
      if {![regexp $statement $sql]} continue
      set status [lrange $values 0 [expr {[lindex $values 0] eq "error"}]]
      set values [concat $status [lmap value [lrange $values [llength $status] end] {
        regsub -all $part $value <intended>
      }]]
    }
    if {[regexp {FROM main\.behalf_events } $sql]} {set values [lmap value $values {with_prune_until_now $value}]}
    # Outside a dry run, the release does not list what a forced undo lets a trigger or a cascade do.
    if {[regexp {^SELECT behalf_undo\((?!.*dry_run).*"force"} $sql]} {
      set harm {\{"table":"[^"]*","key":("([^"\\]|\\.)*"|[^,]*),"problem":"would be \w+ by a trigger that the undo fires"\}}
      set values [lmap value $values {regsub -all ,?$harm $value {}}]
    }
    # Which triggers a table has is internal, so the check's rows about them count as one for each table.
    # The release reports no table that came after '*', and no lost triggers beside a changed column.
    if {[regexp {behalf_check } $sql]} {
      set rows {}
      foreach value $values {
        if {[regexp {^'(it is not tracked: it came after|its triggers are all missing)} $value]} continue
        if {![regsub {^'trigger behalf_\d+_[^|]*} $value <trigger> value] || $value ni $rows} {lappend rows $value}
      }
      set values $rows
    }
    lmap value $values {regsub -all $MINTED $value <minted>}
  }
}

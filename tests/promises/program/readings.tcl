# Queries. They change nothing, and their results are what is compared.

namespace eval program {
  proc read_everything {} {
    check
    read_tables
    foreach name [read_rows {SELECT DISTINCT table_name FROM behalf_changes ORDER BY 1}] {read_history $name}
    foreach table [dict values $::program::tables] {look_back_at $table}
    repeat 5 5 explain
  }

  proc check {} {
    read_function behalf_check {*}[if {$::player::digests ne {}} {list <digests>}]
  }

  proc read_function {name args} {
    read_rows [surface::select $name ([join $args {, }])]
  }

  proc read_views {args} {
    foreach name $args {take set [surface::select $name]}
  }

  # Every public table and view, on either connection, and the app's own tables.
  proc read_tables {} {
    foreach name $::surface::tables {take set [surface::select $name] [pick {loaded plain}]}
    read_app_tables
  }

  proc read_app_tables {} {
    set own {FROM sqlite_master WHERE name NOT GLOB '*behalf_*'}
    read_rows "SELECT name, sql $own ORDER BY name"
    foreach name [read_rows "SELECT name $own AND type = 'table' ORDER BY name"] {
      set table [describe $name]
      take set "SELECT [surface::spelling [column_names $table] .] FROM [dict get $table sql]"
    }
  }

  proc read_history {table} {
    foreach name {behalf_history behalf_blame} {read_function $name [literal $table]}
  }

  # Asks each of the other functions about a row, a session, a turn or a request.
  proc explain {} {
    lassign [some_row] seq name key
    set row [list [literal $name] $key]
    foreach function {behalf_history behalf_blame behalf_why} {read_function $function {*}$row}
    read_function behalf_why {*}$row [literal [existing column_name "behalf_cells WHERE seq = $seq"]]
    set changes [some_changes]
    if {[string match {'turn' 'own*} $changes] && [chance 50]} {lappend changes 'own1'}
    read_function behalf_effects {*}$changes

    set session [literal [existing id behalf_sessions]]
    foreach start [list [list 'session' $session] [list 'turn' [literal [existing id behalf_turns]]] \
        [list 'runs' [literal [existing id runs]]]] {
      foreach function {behalf_ancestors behalf_descendants} {read_function $function {*}$start}
    }
    read_function behalf_transcript $session {*}[pick {{} 1 3}]
    read_function behalf_carried [literal [existing id behalf_requests]]
    read_rows [call context [list $session] last [maybe 40 {1 2 5}] omit_system [maybe 40 true]]
    read_rows [call tip [list $session]]
  }

  # A program draws all its graphs at one time, because a row's graph is slow to compile.
  proc draw {} {
    repeat 10 10 {
      lassign [some_row] - name key
      foreach subject [list [list [literal $name] $key] [list 'session' [literal [existing id behalf_sessions]]]] {
        foreach format [list [pick {- mermaid}] dot prov] {read_rows [call graph $subject format $format]}
      }
    }
  }

  proc look_back {} {
    look_back_at [expr {[chance 20] ? [describe cards] : [some_table]}]
  }

  # Reads a table as it stood at a fixed point, and then at points that the queries give.
  proc look_back_at {table} {
    set name [literal [dict get $table name]]
    set select "SELECT [surface::spelling [column_names $table] .] FROM temp.past"
    set changes "behalf_changes WHERE table_name = $name"
    set seq [existing seq $changes]
    set turn [literal [existing turn "behalf_changes WHERE turn NOT NULL GROUP BY 1" max(seq)]]
    set time [literal [typed_time [some_moment $seq]]]
    set session [literal [existing session "behalf_changes WHERE turn = $turn AND session NOT NULL GROUP BY 1"]]
    set point [pick [list seq=$seq time=$time $time before_turn=$turn "before_turn=$turn, session=$session"]]
    if {[act "CREATE VIRTUAL TABLE temp.past USING behalf_asof($name, $point)"]} {
      read_rows {SELECT name, type FROM pragma_table_info('past')}
      take set $select
      act {DROP TABLE temp.past}
    }

    if {![act "CREATE VIRTUAL TABLE temp.past USING behalf_asof($name)"]} return
    repeat 3 3 {take set "${select}([literal [typed_time [some_moment $seq]]])"}
    take set "${select}($seq)"
    # A look-up by key takes another path than a scan. The keys are those of the scan.
    set same_key [lmap key [schema::sql_of [dict get $table keys]] {string cat "past.$key = scan.$key"}]
    if {$same_key ne {}} {
      set point [pick [list $seq {(SELECT max(seq) FROM behalf_changes)}]]
      take set "WITH scan AS MATERIALIZED (SELECT * FROM temp.past($seq))
        SELECT (${select}($point) WHERE [join $same_key { AND }]) FROM scan"
    }
    act {DROP TABLE temp.past}
  }
}

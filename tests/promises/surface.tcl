# What the release offers. The names come from its own manual, and the rest from its library.

namespace eval surface {
  # The part of a page of the release's manual from one text to another.
  proc passage {page from to} {
    set text [file_bytes $::RELEASED/docs/$page.md]
    string range $text [string first $from $text] [string first $to $text]
  }

  # For each row of the tables in `text`: the name that it starts with, and the names in its last cell.
  proc listed {text} {
    set names {}
    foreach {- name cell} [regexp -all -inline -line {^\| \[?`(behalf_\w+).*\|([^|]*)\|$} $text] {
      dict set names $name [regexp -all -inline {\w+(?=`)} $cell]
    }
    if {$names eq {}} {error "the release's manual has no table of names where one is expected"}
    return $names
  }

  # The options of each function and module.
  variable options [dict merge [listed [passage reference "## Functions" "## Table-valued"]] \
    [listed [passage reference "## Module" "## Tables and views"]]]
  variable table_functions [dict keys [listed [passage reference "## Table-valued" "## Module"]]]
  variable tables [dict keys [listed [passage reference "## Tables and views" "## Conventions"]]]
  variable internal_columns [listed [passage format "| Public table |" "| Triggers and indexes |"]]

  # A function lists its options when it is given one that it does not know. Some first need their other
  # arguments to name a table, a column or a time.
  proc options_of {function} {
    loaded eval {CREATE TABLE IF NOT EXISTS x (x, y)}
    foreach arguments {{} 'x', {'x', 'y',} {'x', 'y', 'x',} {'x', 'y', 'actor',} '2026-01-01',} {
      catch {loaded eval "SELECT ${function}($arguments '{\"?\":null}')"} message
      if {[regexp {the options are (.*)} $message -> names]} {return [regexp -all -inline {\w+} $names]}
    }
  }

  # What `library` has of those names, as a list of facts. `columns` gets the public columns of each.
  proc offered_by {library {columns_name columns}} {
    variable options
    variable table_functions
    variable tables
    variable internal_columns
    upvar 1 $columns_name columns
    player::restore
    player::open_files $library write
    loaded eval {SELECT behalf_init('{"tasks":true}')}
    set facts [loaded eval {SELECT 'module ' || name FROM pragma_module_list WHERE name = 'behalf_asof'}]
    foreach function [dict keys $options] {
      if {[loaded exists {SELECT 1 FROM pragma_function_list WHERE name = $function}]} {
        lappend facts "function $function"
      }
      foreach option [options_of $function] {lappend facts "option $option of $function"}
    }
    foreach table [concat $table_functions $tables] {
      set previous nothing
      loaded eval {SELECT name, type, hidden FROM pragma_table_xinfo($table)} {
        if {[dict exists $internal_columns $table] && $name in [dict get $internal_columns $table]} continue
        if {$hidden == 1} {
          lappend facts "argument $table.$name"
          continue
        }
        lappend facts "column $table.$name $type after $previous"
        dict lappend columns $table [set previous $name]
      }
    }
    return $facts
  }

  variable columns {}
  variable released [offered_by $::RELEASE]

  proc missing_from {library} {
    variable released
    set facts [offered_by $library]
    lmap fact $released {expr {$fact in $facts ? [continue] : $fact}}
  }

  # SQL that spells a row as one text, with each value's type. quote() stops at a NUL, so a column that
  # can hold any value is then given in hex as well.
  proc spelling {columns {any {value$|key$}}} {
    join [lmap column $columns {
      set sql [schema::quoted $column]
      set tail " || iif(instr($sql, char(0)), hex($sql), '')"
      string cat quote($sql) [expr {[regexp $any $column] ? $tail : ""}]
    }] { || '|' || }
  }

  # A query for the release's columns of a table, a view or a table-valued function. `rest` follows the name.
  proc select {name {rest ""} {schema main}} {
    variable columns
    if {$name eq "behalf_meta"} {set rest "WHERE key = 'format'"}
    if {[dict exists $::differences::ROWS $name]} {set rest "WHERE [dict get $::differences::ROWS $name]"}
    return "SELECT [spelling [dict get $columns $name]] FROM $schema.$name $rest"
  }
}

# usage: tclsh amalgamate.tcl INCLUDE_DIR ENTRY_POINT FILE.c... > one.c
#
# Joins C files, and the headers that they include from INCLUDE_DIR, into one file that exports
# ENTRY_POINT alone. Where two files declare one name for different things, the later one's gets
# its file's name in front, so the sources need keep no rule for the amalgamation's sake.

source [file join [file dirname [info script]] scan.tcl]

set sources [lassign $argv ROOT ENTRY_POINT]

set FILES {}    ;# by path, each header after those that it includes
set FEATURES {} ;# macros such as _POSIX_C_SOURCE, which must precede every system header

proc read_source {path} {
  set channel [open $path]
  fconfigure $channel -encoding utf-8
  set text [try {read $channel} finally {close $channel}]
  # The preamble takes the place of these.
  regsub -all -line {^SQLITE_EXTENSION_INIT[13]\n} $text {}
}

proc included_header {token} {
  if {[regexp {^#\s*include\s*"([^"]+)"} $token -> name]} {return $::ROOT/$name}
}

proc defined_macro {token} {
  if {[regexp {^#\s*define\s+(\w+)} $token -> name]} {return $name}
}

proc is_feature {macro} {
  regexp {^_\w+_SOURCE$|^_(FILE_OFFSET|TIME)_BITS$} $macro
}

# Reads a file and its headers, once.
proc load_file {path} {
  if {[dict exists $::FILES $path]} return
  set tokens [scan::tokens [read_source $path]]
  lassign {} headers macros
  foreach directive [lsearch -all -inline $tokens #*] {
    if {[set header [included_header $directive]] ne ""} {
      load_file $header
      lappend headers $header
    } elseif {[is_feature [set macro [defined_macro $directive]]]} {
      dict set ::FEATURES $macro $directive
    } elseif {$macro ne ""} {
      lappend macros $macro
    }
  }
  dict set ::FILES $path \
    [dict replace [scan::analyse $tokens] tokens $tokens headers $headers macros $macros]
}

# The names that the linker sees. Each means one thing wherever it is declared, so none is changed.
proc external_names {file} {
  set result {}
  foreach declaration [dict get $file declarations] {
    lassign $declaration _ _ names keyword
    if {$keyword ne "static"} {lappend result {*}$names}
  }
  return $result
}

# Gives each file its `spelling`, which maps each name in its sight to the one in the output.
proc choose_spellings {} {
  foreach file [dict values $::FILES] {
    foreach name [external_names $file] {set taken($name) {}}
  }
  dict for {path file} $::FILES {
    set is_header [expr {[file extension $path] eq ".h"}]
    set prefix [regsub -all {\W} [file rootname [shown_path $path]] _]
    set spelling [dict merge {*}[lmap header [dict get $file headers] {dict get $::FILES $header spelling}]]
    foreach name [external_names $file] {dict set spelling $name $name}
    foreach name [concat [dict get $file names] [dict get $file macros]] {
      if {[dict exists $spelling $name]} continue
      # The system's headers declare many a word in capitals, such as INPUT and DIR.
      set is_constant [expr {$name in [dict get $file names] && [regexp {^[A-Z\d_]+$} $name]}]
      set new [expr {$is_constant ? "BEHALF_$name" : $name}]
      while {[info exists taken($new)] || (!$is_header && [info exists opaque($new)])} {
        set new ${prefix}_$new
      }
      set taken($new) {}
      dict set spelling $name $new
    }
    # A struct that a header only mentions is another header's, or that of a source that includes it.
    foreach tag [dict get $file tags] {
      if {!$is_header || [dict exists $spelling $tag]} continue
      set opaque($tag) {}
      dict set spelling $tag $tag
    }
    dict set ::FILES $path spelling $spelling
  }
}

proc shown_path {path} {
  if {[string first $::ROOT/ $path] != 0} {return [file tail $path]}
  string range $path [string length $::ROOT/] end
}

proc respell {spelling word} {
  if {[dict exists $spelling $word]} {dict get $spelling $word} else {set word}
}

proc rewrite_directive {spelling directive} {
  if {[included_header $directive] ne "" || [is_feature [defined_macro $directive]]} return
  if {[regexp {^#\s*include} $directive]} {return $directive}
  set text #
  foreach token [scan::directive_tokens $directive] {
    append text [expr {[regexp {(\.|->)$} $text] ? $token : [respell $spelling $token]}]
  }
  return $text
}

# A static array cannot be declared without its size, so it is defined ahead of its users instead.
proc is_unsized_extern {tokens declaration} {
  lassign $declaration first last _ keyword
  expr {$keyword eq "extern" && [regexp {\[\]} [join [lrange $tokens $first $last] ""]]}
}

proc rewrite {path} {
  set file [dict get $::FILES $path]
  dict with file {}
  foreach i $uses {lset tokens $i [respell $spelling [lindex $tokens $i]]}
  foreach i [lsearch -all $tokens #*] {
    lset tokens $i [rewrite_directive $spelling [lindex $tokens $i]]
  }
  foreach declaration $declarations {
    lassign $declaration first last declared keyword
    if {$keyword eq "static" || $::ENTRY_POINT in $declared} continue
    if {[is_unsized_extern $tokens $declaration]} {
      for {set i $first} {$i <= $last} {incr i} {lset tokens $i ""}
    } else {
      lset tokens $first [expr {$keyword eq "extern" ? "static" : "static [lindex $tokens $first]"}]
    }
  }
  set text [join $tokens ""]
  if {[file extension $path] eq ".c"} {
    foreach macro [lsort -unique $macros] {append text "#undef [respell $spelling $macro]\n"}
  }
  regsub -all {\n{3,}} $text \n\n
}

# For each array that a header declares without a size, the source that defines it.
proc array_sources {} {
  set unsized {}
  set result {}
  dict for {path file} $::FILES {
    foreach declaration [dict get $file declarations] {
      set declared [lindex $declaration 2]
      if {[is_unsized_extern [dict get $file tokens] $declaration]} {
        lappend unsized {*}$declared
      } elseif {[lindex $declaration 3] ne "static"} {
        foreach name $declared {if {$name in $unsized} {dict set result $name $path}}
      }
    }
  }
  return $result
}

# Prints a file once, after those whose arrays it uses.
proc emit {path arrays} {
  if {[incr ::emitted($path)] > 1} return
  set file [dict get $::FILES $path]
  if {[file extension $path] eq ".c"} {
    foreach i [dict get $file uses] {
      set name [respell [dict get $file spelling] [lindex [dict get $file tokens] $i]]
      if {[dict exists $arrays $name]} {emit [dict get $arrays $name] $arrays}
    }
  }
  puts -nonewline "\n/******** [shown_path $path] ********/\n[rewrite $path]"
}

# Headers have the first claim on a name, and the system's headers spoil least at the end.
set late {}
foreach path $sources {
  set text [read_source $path]
  foreach line [split $text \n] {
    if {[set header [included_header $line]] ne ""} {load_file $header}
  }
  if {[regexp {<(windows|unistd|dirent|sys/\w+)\.h>} $text]} {lappend late $path}
}
foreach path $sources {if {$path ni $late} {load_file $path}}
foreach path $late {load_file $path}
choose_spellings

fconfigure stdout -encoding utf-8 -translation lf
puts {/* sqlite-behalf in one file, generated by `make amalgamation`. Change the sources, not this.
 *
 * Compiled with -DSQLITE_CORE, it links into a program that has SQLite (see behalf.h). Compiled
 * without, it makes a loadable library. */}
dict for {macro directive} $FEATURES {puts "#ifndef $macro\n$directive\n#endif"}
puts {#include <sqlite3ext.h>
#if !defined(SQLITE_CORE) && !defined(SQLITE_OMIT_LOAD_EXTENSION)
static const sqlite3_api_routines *sqlite3_api;
#endif}
set arrays [array_sources]
foreach path [dict keys $FILES] {emit $path $arrays}

# Times as people type them.

namespace eval program {
  variable ODD_TIMES {01/02/2026 1.2.26 09:30 20260301 2026 1772323200000 2026-02-29 2028-02-29 2100-02-29
    2026-04-31 2026-31-01 0000-01-01 0001-01-01 {1969-12-31 23:59:59.5} 9999-12-31 999999999 {2026-03-01 24:00}
    {2026-03-01 09:30:60} {2026-03-01 09:30+15} {2026-03-01 09:30+05:60} {2026-03-01 09:30 EST}
    {2026-03-01 09:30 pm} {2026-03-01 09:30+5} 2026-03-01T {2026-03-01 09} 2026-03-01-09:30 2026-03-011
    2026-03 2026-3-1 yesterday now -5 {}}

  # The time of a change in Unix milliseconds, or the millisecond before or after it.
  proc some_moment {{seq ""}} {
    if {$seq eq ""} {lassign [some_row] seq}
    lindex [read_rows "SELECT created_unix * 1000 + substr(created_at, -3) + [pick {-1 0 0 1}]
      FROM behalf_changes WHERE seq = $seq UNION ALL SELECT $::program::now"] 0
  }

  # Mostly that moment, in one of the accepted forms, which may be less exact. Sometimes it has a slip of
  # the finger, or is another time altogether.
  proc typed_time {unix_ms} {
    variable ODD_TIMES
    if {[chance 12]} {return [pick $ODD_TIMES]}
    set fraction [format .%03d [expr {$unix_ms % 1000}]][pick {{} {} 999}]
    lassign [pick {{{} 0} {{} 0} {Z 0} {z 0} {{ UTC} 0} {+05:30 330} {{ +0530} 330} {+05 300} {-10:00 -600}
      {+14:00 840}}] zone minutes
    set form [pick [list {*}[lrepeat 3 "%Y-%m-%d %H:%M:%S$fraction" %Y-%m-%dT%H:%M:%S$fraction] \
      %Y-%m-%dt%H:%M:%S { %Y-%m-%d  %k:%M} %Y-%m-%d]]
    set text [clock format [expr {$unix_ms / 1000 + $minutes * 60}] -gmt 1 -format $form]$zone
    if {[chance 15]} {set text [expr {$unix_ms / 1000}][pick [list {} $fraction]]}
    if {[chance 12]} {
      set at [below [string length $text]]
      set text [string replace $text $at $at [pick {{} 0 3 9 : - . { } x}]]
    }
    return $text
  }
}

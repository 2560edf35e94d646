# Replays history from the public views alone, sharing no code with the extension.
#
# A replica is a dict of table name -> key -> row, and a row is a dict of:
#   cells    column -> value, spelt by `exact`
#   seqs     column -> the change that last wrote it
#   rowid    the rowid, if the key tells it
#   early    set if an update came before the row's insert
#   flags    masked column -> how many updates have named it since the row's `hidden` was noted
#   hidden   left to the caller

namespace eval replayer {
  # SQL that spells a value's type and bits. The connection needs the function real_bits.
  proc exact {value} {
    return "CASE typeof($value) WHEN 'null' THEN 'null' WHEN 'integer' THEN 'integer:' || $value
      WHEN 'real' THEN 'real:' || real_bits($value) ELSE typeof($value) || ':' || hex($value) END"
  }

  proc real_bits {number} {
    binary scan [binary format Q $number] H* bits
    return $bits
  }

  # The same for a row_key, where 1 and 1.0 are one key.
  proc exact_key {key} {
    return "CASE WHEN typeof($key) = 'real' AND $key = CAST($key AS INTEGER)
      THEN 'integer:' || CAST($key AS INTEGER) ELSE [exact $key] END"
  }

  variable changes "SELECT seq, table_name, op, row_key, [exact_key row_key] AS key,
    [exact_key old_row_key] AS old_key FROM behalf_changes WHERE seq > :after ORDER BY seq"
  variable cells "SELECT seq, column_name, masked, [exact old_value], [exact new_value]
    FROM behalf_cells WHERE seq > :after"

  # `replica` with the changes after that seq applied. In the tables named in `orderly`, no write
  # sets off another, so that each change must also make sense where it stands.
  proc advance {db replica after orderly} {
    variable changes
    variable cells
    set cells_of {}
    foreach {seq column masked old new} [$db eval $cells] {
      dict lappend cells_of $seq $column $masked $old $new
    }
    foreach {seq table op plain_key key old_key} [$db eval $changes] {
      set from [expr {$old_key eq "null" ? $key : $old_key}]
      set found [dict exists $replica $table $from]
      set written [expr {[dict exists $cells_of $seq] ? [dict get $cells_of $seq] : {}}]
      set strict [expr {$table in $orderly}]
      set row {cells {} seqs {} flags {}}

      if {$op in {insert baseline}} {
        if {[is_inserted $replica $table $key]} {error "change $seq inserts a row that is there"}
      } elseif {$found} {
        set row [dict get $replica $table $from]
        dict unset replica $table $from
        if {[is_inserted $replica $table $key]} {error "change $seq moves a row onto another"}
      } elseif {$strict} {
        error "change $seq is the $op of a row that is not there"
      } else {
        dict set row early 1
      }
      if {$strict && $op eq "update" && $written eq {} && $from eq $key} {
        error "change $seq changes nothing"
      }

      set row [write_cells $row $seq $written [expr {$strict && $op eq "update"}]]
      if {![regexp {"rowid":(-?\d+)\}\]$} $plain_key -> rowid]} {set rowid $plain_key}
      if {$op ne "delete"} {dict set replica $table $key [dict replace $row rowid $rowid]}
    }
    return $replica
  }

  proc is_inserted {replica table key} {
    expr {[dict exists $replica $table $key] && ![dict exists $replica $table $key early]}
  }

  proc write_cells {row seq written must_differ} {
    foreach {column masked old new} $written {
      set was [expr {[dict exists $row cells $column] ? [dict get $row cells $column] : "null"}]
      if {$old ne $was} {error "change $seq says that $column was $old, and it was $was"}
      if {$masked} {
        if {$new ne "null"} {error "change $seq shows the masked $column"}
        dict update row flags flags {dict incr flags $column}
      } elseif {$must_differ && $new eq $old} {
        error "change $seq lists $column, which stays $old"
      }
      dict set row cells $column $new
      dict set row seqs $column $seq
    }
    return $row
  }
}

# A second file with a history of its own. Only some programs have one, and they attach it briefly,
# because most calls are many times slower while it is attached.

namespace eval program {
  proc use_aux {} {
    if {!$::program::has_aux} return
    act {ATTACH 'aux.db' AS aux; CREATE TABLE IF NOT EXISTS aux.notes (id INTEGER PRIMARY KEY, body)}
    set notes [describe notes]
    # In the second visit, these writes meet an old file beside one that may have been upgraded.
    act [call as {'ana' NULL} origin attached]
    repeat 3 3 {write $notes}
    act [call end {}]
    act [call actor {'ana' 'human' 'Ana'} schema aux]
    act [call track 'aux.notes']
    set turn [fresh own]
    act [call as {'ana' 'ana'} turn $turn]
    repeat 3 6 {write $notes}
    act [call undo [list 'turn' '$turn'] schema aux skip_conflicts true]
    act [call end {}]
    act {DETACH aux}
  }

  proc read_aux {} {
    if {!$::program::has_aux} return
    act {ATTACH 'aux.db' AS aux}
    foreach name {behalf_cells behalf_changes behalf_events behalf_undos} {take set [surface::select $name {} aux]}
    read_history aux.notes
    act {DETACH aux}
  }
}

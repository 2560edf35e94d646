# Who writes: scopes on both connections, and the actors that they name.

namespace eval program {
  # Runs `script` on the loaded connection, mostly in a scope.
  proc as_someone {script} {
    set origin [maybe 30 {web cron}]
    set intent [maybe 20 move]
    switch [pick {as as as as_itself in nobody}] {
      as {
        act [call as [list '[pick {ana ben bot}]' [pick {'ana' 'ben' NULL}]] origin $origin intent $intent \
          session [maybe 25 {own1 own2}] turn [maybe 25 {own3 own4}]]
      }
      as_itself {act [call as '[pick {ana ana ben ben system zoe}]']}
      in {
        act [call in [list [literal [existing id behalf_sessions]] [pick {NULL 'own3'}]] \
          origin $origin intent $intent]
      }
    }
    if {[chance 15]} {
      read_rows [surface::select behalf_scope]
      read_rows [call current '[pick {actor cause session turn origin intent colour}]']
    }
    uplevel 1 $script
    act [call end {}]
  }

  # The same on either connection, for a script that needs no function. It may be rolled back.
  proc as_anyone {script} {
    variable db
    if {[chance 40]} {return [uplevel 1 [list as_someone $script]]}
    set db [pick {loaded plain plain}]
    if {[chance 15]} {set_pragmas $db}
    act BEGIN
    if {$db eq "loaded"} {
      uplevel 1 [list as_someone $script]
    } else {
      if {[chance 85]} {
        act "INSERT INTO behalf_acting (actor, cause, session, turn, origin, intent) VALUES\
          ('[pick {ana ben bot}]', [pick {'ana' 'ben' NULL}], [pick {NULL NULL 'own1'}],\
          [pick {NULL NULL 'own4'}], [pick {NULL 'script'}], [pick {NULL NULL NULL 'move'}])"
      }
      uplevel 1 $script
      if {[chance 15]} {foreach name {behalf_scope behalf_acting} {read_rows [surface::select $name]}}
      act {DELETE FROM behalf_acting}
    }
    if {[chance 8] || ![act COMMIT]} {act ROLLBACK}
    set db loaded
  }

  # The calls that an app makes at every start, and edits of actors.
  proc set_up_again {} {
    read_rows {SELECT typeof(behalf_version())}
    act [call init {} system [maybe 40 {system app}] tasks [maybe 40 {true false}] schema [some_schema]]
    act [call actor [list '[pick {ana ben bot eve}]' '[pick {human human agent}]' [pick {NULL 'Renamed'}]]]
    as_anyone {
      act [pick {
        {INSERT INTO behalf_actors (id, kind, name) VALUES ('cron', 'service', 'Cron')}
        {UPDATE behalf_actors SET name = 'Ben "B"' WHERE id = 'ben'}
        {UPDATE behalf_actors SET kind = 'agent' WHERE id = 'ana'}
        {DELETE FROM behalf_actors WHERE id IN ('eve', 'cron')}
        {DELETE FROM behalf_actors WHERE id = 'ana'}
      }]
    }
    # A token ends its scope and those inside it.
    set token [lindex [take act [call as 'ana']] 1]
    act [call as 'ben']
    repeat 2 2 {act [call end $token]}
  }
}

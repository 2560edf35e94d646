-- The walk from a turn or a session down to its sub-agents, and to theirs, deleted ones included.

-- The recursive arms of the table `walk`. Its first columns are `session` and `only_turn`, which is
-- NULL where the whole session counts, as it does for a sub-agent. `carried` lists any further
-- columns of `w`, each after a comma, which a sub-agent takes from the row that led to it.
-- export: add_sub_agents(walk, carried)
{{#has conversations}}
{{add_spawned $walk $carried behalf_sessions}}
  {{add_spawned $walk $carried behalf_deleted_sessions}}
{{/}}

-- Two arms, because an OR would read all of a session's sub-agents for each of its turns.
-- name: add_spawned(walk, carried, table)
UNION {{spawned $walk $carried $table}} AND child.turn = w.only_turn
  UNION {{spawned $walk $carried $table}} AND w.only_turn IS NULL

-- With a condition on `child` alone, SQLite 3.40 might first read all sessions into a Bloom filter.
-- name: spawned(walk, carried, table)
SELECT child.id, NULL{{carried}} FROM {{walk}} AS w CROSS JOIN {{db}}{{table}} AS child INDEXED BY {{table}}_parent
    WHERE child.parent = w.session AND iif(w.session NOTNULL, child.relation, NULL) = 'spawn'

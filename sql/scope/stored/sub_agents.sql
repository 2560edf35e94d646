-- The walk from a session down to its sub-agents.

-- export: spawned(table, parent_id)
{{db}}{{table}} AS child WHERE child.parent = {{parent_id}} AND child.relation = 'spawn'

-- The walk from a session to its forks and resumes, and to theirs, deleted ones included.

-- The recursive arm of the table `heirs(heir)`. A further condition may follow it.
-- export: add_heirs
UNION SELECT session FROM heirs CROSS JOIN {{db}}behalf_inherits INDEXED BY behalf_inherits_origin WHERE origin = heir

-- History knows the rows of a table with no primary key by their rowids, and two kinds of copy give
-- such rows new numbers. VACUUM does unless the table has an index, so we add an empty one. A dump and
-- restore always does, so behalf_rowids is there to show that one took place.

-- A row for each such table whose history is known to agree with its rowids. Its own rowid is minus
-- `table_id`, which survives VACUUM because of the index here, and which a restore makes positive.
-- export: rowids_schema
CREATE TABLE {{schema}}.behalf_rowids (table_id BIGINT UNIQUE);

-- ext/capture/rowids.c chooses the term.
-- name: rowid_index
CREATE INDEX {{schema}}.behalf_{{index_number}}_rowids_{{witness_job}} ON {{table}} ({{index_term}}) WHERE 0

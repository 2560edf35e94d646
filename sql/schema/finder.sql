-- Searching sqlite_master; see ext/schema/finder.h. Each of these follows FROM and ends in a WHERE.
-- The row of sqlite_master is `object`, and ORDER BY found gives the oldest first.

-- A table or a view, with its indexes and triggers.
-- export: objects_on(table_name)
{{found_by 0 $table_name}} AND object.tbl_name = {{table_name}} COLLATE NOCASE

-- export: objects_called(object_name)
{{found_by 1 $object_name}} AND object.name = {{object_name}} COLLATE NOCASE

-- Those whose names go on with an underscore from a prefix and a number, such as behalf_ and 12.
-- export: objects_numbered(prefix, object_number)
{{found_by 1 '$prefix'||$object_number}} AND object.name GLOB '{{prefix}}' || {{object_number}} || '_*'

-- Those whose names have that ending after their first number, and maybe a few others.
-- export: objects_ending(ending)
{{found_by 2 $ending}}

-- name: found_by(finder_key, sought)
behalf_finder({{schema_text}}, {{finder_key}}, {{sought}}) CROSS JOIN {{schema}}.sqlite_master AS object
  WHERE object.rowid = found

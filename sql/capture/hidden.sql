-- Finding the columns that must stay hidden.

-- name: marks_on
SELECT name, CASE WHEN name GLOB '*_mask' THEN 'mask' ELSE 'exclude' END, sql FROM {{objects_on ?1}}
  AND instr(name, '_hides_') AND {{is_mark}} ORDER BY 2, 1

-- name: next_mark_number
{{next_number $is_mark}}

-- name: set_aside_tables
SELECT present FROM {{witnessed_tables}} WHERE known <> present COLLATE NOCASE

-- name: untracked_tables
SELECT name FROM {{schema}}.sqlite_master WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL%'
  AND name COLLATE NOCASE IN (SELECT name FROM {{schema}}.behalf_tables WHERE NOT tracked) ORDER BY name

-- name: id_of_untracked
SELECT id FROM {{schema}}.behalf_tables WHERE name = ?1 COLLATE NOCASE

-- Whether a table could inherit hidden columns by name: it has an id, ?1, or some table was renamed.
-- Asking first is much cheaper than preparing the next query for each new table.
-- name: may_inherit_names
SELECT ?1 OR EXISTS (SELECT 1 FROM {{schema}}.behalf_events WHERE kind = 'rename_table')

-- Each name that a hidden column has had, with its treatment: in the table ?1, and in any table that
-- was ever called ?2.
-- name: names_of_hidden_columns
{{with_names_held $hidden_columns}}
SELECT column_name, treatment FROM held CROSS JOIN {{schema}}.behalf_columns AS c ON {{place_id c}} = holder
  AND c.table_id = CAST(holder AS INTEGER)
WHERE c.table_id = ?1 OR holder IN (SELECT holder FROM held WHERE table_name = ?2 COLLATE NOCASE)
ORDER BY c.table_id <> ?1, held.until DESC, treatment

-- name: place_id(c)
printf('%d.%d.%d', {{c}}.table_id, {{c}}.part, {{c}}.slot)

-- The columns that are hidden, or were when they went. A later place of the same name means that the
-- treatment was changed. Only a table that has been renamed can have had another's name.
-- name: hidden_columns
SELECT {{place_id c}}, t.name, c.name
FROM {{schema}}.behalf_tables AS t CROSS JOIN {{schema}}.behalf_columns AS c ON c.table_id = t.id
WHERE (t.id = ?1 OR t.name IN (SELECT new_name FROM renaming WHERE of_table)) AND c.treatment <> 'record'
  AND NOT EXISTS (SELECT 1 FROM {{schema}}.behalf_columns AS later
    WHERE later.table_id = c.table_id AND later.name = c.name
      AND (coalesce(later.until, {{no_limit}}), later.since) > (coalesce(c.until, {{no_limit}}), c.since))

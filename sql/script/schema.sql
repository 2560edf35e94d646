-- The part of the script that checks a file's shape, and makes our own objects in it.

-- name: read_file
{{meta_definition}};
CREATE TEMP TABLE behalf_had AS SELECT ({{read_format}}) AS format, NULL AS seq,
  coalesce((SELECT value FROM main.behalf_meta WHERE key = 'revision'), 1) AS revision;
CREATE TEMP TABLE behalf_had_pieces (name, wanted, found);
INSERT INTO behalf_had_pieces VALUES {{#pieces|,}}
  ('{{piece}}', {{#wanted}}1{{/}}{{^wanted}}0{{/}}, {{has_object $first_object}} AND (SELECT format FROM behalf_had) NOTNULL){{/}};
CREATE TEMP TABLE behalf_had_objects AS SELECT type, name FROM main.sqlite_master
WHERE tbl_name GLOB 'behalf_*' AND name NOT GLOB 'behalf_*' AND sql NOTNULL;

-- name: has_object(object_name)
EXISTS (SELECT 1 FROM main.sqlite_master WHERE name = '{{object_name}}')

-- The checks that run before the script changes anything. The second refuses a file with extra parts if
-- the script would add a part or upgrade, since the extra parts' triggers might then need a new text.
-- name: file_fits
  {{refuse}} a newer release of behalf has set this file up; make the script again with that release')
  FROM behalf_had WHERE format > {{format}} OR revision > {{revision}};
  {{refuse}} the file has parts that the script lacks and cannot upgrade; make the script from a file with all parts')
  FROM behalf_had_pieces WHERE found AND NOT wanted AND (
    (SELECT revision < {{revision}} FROM behalf_had) OR EXISTS (SELECT 1 FROM behalf_had_pieces WHERE wanted AND NOT found));
  {{refuse}} {{lifts_grants}}')
  FROM behalf_had_pieces WHERE name = 'grants' AND found AND NOT wanted;
  {{refuse}} one of behalf''s tables is lost; restore the file from a backup')
  FROM (VALUES {{#data_tables|, }}('{{piece}}', '{{name}}'){{/}}) JOIN behalf_had_pieces ON name = column1
  WHERE found AND column2 NOT IN (SELECT name FROM main.sqlite_master);
  {{refuse}} a scope is open, and would be credited with changes that it did not make; end it first')
  WHERE {{extension_scope}} GLOB '*{{tab}}?[^{{tab}}]*';
  {{refuse}} a temporary table has the name of one that is tracked or ruled, and would get its triggers; drop it first')
  FROM temp.sqlite_master WHERE type IN ('table', 'view') AND name COLLATE NOCASE IN ({{#cared_for|, }}'{{table_in_text}}'{{/}});
{{#carried}}
  {{refuse}} copying {{name}} would set off the ON DELETE action of your foreign key; turn foreign_keys off for the script')
  FROM pragma_foreign_keys AS enforced, main.sqlite_master AS child, pragma_foreign_key_list(child.name, 'main') AS link
  WHERE enforced.foreign_keys AND child.type = 'table' AND link."table" = '{{name}}' COLLATE NOCASE AND link.on_delete <> 'NO ACTION';
{{/}}
{{#cared_for}}
  {{refuse}} table "{{table_in_text}}" is missing, or is not as in the file that the script was made from; run your migrations first, or make the script again')
  WHERE {{shape_of_table}} IS NOT {{shape}};
{{/}}

-- All that our triggers on a table depend on: its columns, its keys, and where their order matters the
-- app's own triggers. No pragma gives a column's collation, so those are only counted.
-- name: shape_of_table
(SELECT group_concat(line, '; ') OVER (ORDER BY line {{whole_window}}) FROM (
    SELECT printf('%04d %s %s %d %s %d %d', cid, name, upper(type), "notnull", dflt_value, pk, hidden) AS line
    FROM pragma_table_xinfo('{{table_in_text}}', 'main')
    UNION ALL SELECT printf('unique %d %s %s %d', i.origin = 'pk',
      (SELECT group_concat(cid || upper(coll), ' ') OVER (ORDER BY seqno {{whole_window}}) FROM pragma_index_xinfo(i.name, 'main') WHERE key),
      (SELECT {{bare_text}} FROM main.sqlite_master WHERE name = i.name AND type = 'index'
        AND (i.partial OR -2 IN (SELECT cid FROM pragma_index_xinfo(i.name, 'main')))),
      -1 IN (SELECT cid FROM pragma_index_xinfo(i.name, 'main')))
    FROM pragma_index_list('{{table_in_text}}', 'main') AS i WHERE i."unique" AND i.name NOT GLOB 'behalf_rule_[0-9]*'
    UNION ALL SELECT iif(type = 'table', 'collations ' || (length(sql) - length(replace(upper(sql), 'COLLATE', '123456'))), {{bare_text}})
    FROM main.sqlite_master WHERE tbl_name = '{{table_in_text}}' COLLATE NOCASE
      AND (type = 'table'{{#ordered}} OR type = 'trigger' AND NOT {{is_ours_on_app_table}}{{/}})))

-- ALTER TABLE adds quotes, and a checkout may change the ends of lines.
-- name: bare_text
replace(replace(replace(replace(replace(sql, '"', ''), ' ', ''), char(9), ''), char(10), ''), char(13), '')

-- name: read_shape
SELECT {{shape_of_table}}

-- An object whose wording depends on a piece that the script lacks is kept if the file has it.
--
-- ADD COLUMN cannot be repeated, so a table that a step widens is copied out and back instead. A NATURAL
-- join gives the copy each column that it lacks, and leaves those that it has.
-- name: remake_schema
{{#replaced}}
DROP {{type}} IF EXISTS main.{{name}};
{{/}}
{{#tables}}
{{definition}};
{{/}}
{{#repeatable_steps}}
{{definition}};
{{/}}
{{#carried}}
PRAGMA defer_foreign_keys = ON;
CREATE TEMP TABLE behalf_carried AS SELECT * FROM main.{{name}};
DROP TABLE main.{{name}};
{{definition}};
INSERT INTO main.{{name}} SELECT * FROM behalf_carried{{#added_columns}}
  NATURAL LEFT JOIN (SELECT {{initial}} AS {{name}}){{/}};
DROP TABLE behalf_carried;
{{/}}
{{#views_and_indexes}}
{{definition}};
{{/}}
{{#foreign_objects}}
{{definition}};
{{/}}
DELETE FROM main.behalf_acting;
UPDATE behalf_had SET seq = {{newest_seq}};

-- name: nothing_is_lost
  {{refuse}} an index or a trigger of yours is on one of behalf''s tables, and would be lost; add it to the file that the script is made from')
  FROM (SELECT * FROM behalf_had_objects EXCEPT SELECT type, name FROM main.sqlite_master);
  {{refuse}} the file has triggers for more tables or rules than the script knows; run the SQL of the query at its top first')
  WHERE (SELECT count(*) FROM main.sqlite_master WHERE {{is_attachment}}) > {{attachment_count}};

-- name: drop_attachments
{{#dropped_attachments}}
DROP {{type}} IF EXISTS main.{{name}};
{{/}}

-- Phrases about one row of a tracked table. Their fields come from ext/capture/describe.c. A `row` is
-- OLD, NEW, or the alias under which a statement reads the table, which is `live`.

-- The value that `row` has in the column in hand, which is that of the enclosing section.
-- To find a parent's children through an index on a numeric column,
-- SQLite turns the parent's TEXT '7' into 7, and leaves it so in OLD and NEW. This turns it back.
-- name: cell_of(row)
{{#text_parent}}
CASE WHEN +{{row}}.{{name}} < '' THEN {{row}}.{{name}} || '' ELSE {{row}}.{{name}} END
{{/}}
{{^text_parent}}
{{row}}.{{name}}
{{/}}

-- Whether the column in hand differs. IS NOT alone would miss 'bob' to 'Bob' under NOCASE, and 1 to
-- 1.0 where the column has no affinity to make them the same value.
-- export: differs(a, b)
({{bare_differs $a $b}})

-- name: bare_differs(a, b)
{{cell_of $a}} IS NOT {{cell_of $b}}{{#collated}} COLLATE BINARY{{/}}{{#untyped}} OR typeof({{a}}.{{name}}) <> typeof({{b}}.{{name}}){{/}}

-- The row's key as history has it. The unary + sheds an affinity that would keep a comparison with
-- behalf_log.row_key off its index. SQLite lets many rows have NULL in a primary key, so the rowid
-- tells those apart.
-- export: key(row)
{{^keys}}
+{{row}}.{{rowid}}
{{/}}
{{#single_key}}
{{#keys}}{{single_key_of $row}}{{/}}
{{/}}
{{#composite_key}}
('[' || {{#keys| || ',' || }}{{key_element $row.$name}}{{/}}{{#nullable_key}}
    || CASE WHEN {{has_null_key $row}} THEN ',{"rowid":' || {{row}}.{{rowid}} || '}' ELSE '' END{{/}} || ']')
{{/}}

-- name: single_key_of(row)
{{^nullable_key}}
+{{cell_of $row}}
{{/}}
{{#nullable_key}}
coalesce({{cell_of $row}}, '[null,{"rowid":' || {{row}}.{{rowid}} || '}]')
{{/}}

-- export: has_null_key(row)
({{#keys| OR }}{{row}}.{{name}} IS NULL{{/}})

-- One element of a composite key, as JSON. The JSON functions cannot do this: they refuse BLOBs,
-- round floats, and are barred from triggers where trusted_schema is off.
-- name: key_element(cell)
CASE typeof({{cell}}) WHEN 'integer' THEN {{key_number_as_stored $cell}}
      WHEN 'text' THEN CASE WHEN {{has_control_character $cell}}
        THEN '{"text":"' || hex({{cell}}) || '"}'
        ELSE '"' || replace(replace({{cell}}, '\', '\\'), '"', '\"') || '"' END
      WHEN 'blob' THEN '{"blob":"' || hex({{cell}}) || '"}'
{{#text}}
      WHEN 'real' THEN {{key_number_as_stored $cell}}
{{/}}
{{^text}}
      WHEN 'real' THEN replace(quote({{cell}}), 'Inf', '9.0e+999')
{{/}}
      ELSE 'null' END

-- A number in a TEXT column is stored as text; see cell_of.
-- name: key_number_as_stored(cell)
{{#text}}'"' || {{cell}} || '"'{{/}}{{^text}}{{cell}}{{/}}

-- Whether two rows have the same key in history.
-- export: same_key(a, b)
{{#rowid_key}}
{{a}}.{{rowid}} = {{b}}.{{rowid}}
{{/}}
{{^rowid_key}}
{{^composite_key}}
{{key $a}} = {{key $b}} COLLATE BINARY
{{/}}
{{/}}
{{#composite_key}}
NOT ({{#keys| OR }}{{differs $a $b}}{{/}}{{#nullable_key}}
    OR {{a}}.{{rowid}} <> {{b}}.{{rowid}} AND {{has_null_key $a}}{{/}})
{{/}}

-- export: live_table
{{table}} AS live

-- Finds the live row that has the key of `row`, through the primary key's index.
-- export: has_key_of(row)
{{^keys}}
live.{{rowid}} = {{row}}.{{rowid}}
{{/}}
{{#keys| AND }}
live.{{name}} IS {{row}}.{{name}}{{key_collation}}
{{/}}
{{#loose_key}}
 AND {{same_key live $row}}
{{/}}

-- name: is_live(row)
EXISTS (SELECT 1 {{from_key_of $row}})

-- The FROM and WHERE that find a live row, for a SELECT whose columns are not qualified. A trigger has
-- one for each column, so there is a short form for a `plain_table`: one whose key is its rowid, and
-- that has no masked column. Its alias `t` is never used. It is there because a table that is renamed to
-- `old` or `new` would otherwise take the place of OLD or NEW.
-- name: from_key_of(row)
{{#plain_table}}FROM {{table}} t WHERE {{rowid}} = {{row}}.{{rowid}}{{/}}{{^plain_table}}FROM {{live_table}} WHERE {{has_key_of $row}}{{/}}

-- name: from_new_row
{{#plain_table}}{{from_key_of NEW}}{{/}}{{^plain_table}}FROM {{live_table}} WHERE {{is_new_row}}{{/}}

-- name: live_key
{{#plain_table}}{{rowid}}{{/}}{{^plain_table}}{{key live}}{{/}}

-- The quickest way to the row that was just written.
-- export: is_new_row
{{#rowid}}live.{{rowid}} = NEW.{{rowid}}{{/}}{{^rowid}}{{has_key_of NEW}}{{/}}

-- The slots that the part in hand fills, and their values in the live row. Each starts with a comma.
-- name: part_slots
{{#cells}}{{#stored}}, v{{slot}}{{/}}{{/}}

-- name: part_values
{{#cells}}{{#stored}}, {{name}}{{/}}{{/}}

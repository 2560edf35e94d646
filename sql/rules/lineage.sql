-- behalf_lineage, and the walks of behalf_ancestors and behalf_descendants.
--
-- Each of the `links` is a column (`name`) that holds the parent's `target`. A child shares the
-- `within` columns with its parent.

-- name: has_parent(row)
({{#links| OR }}{{row}}.{{name}} IS NOT NULL{{/}})

-- name: is_parent(parent, child)
{{#links| AND }}{{parent}}.{{target}} = {{child}}.{{name}}{{/}}{{#within}} AND {{parent}}.{{name}} IS {{child}}.{{name}}{{/}}

-- name: parent_of(child)
{{db}}{{table}} AS parent WHERE {{is_parent parent $child}}

-- name: is_settled(row)
{{#settled}}coalesce({{row}}.{{name}} IN ({{settled_values}}), 0){{/}}

-- The first rule that a row breaks, as `say` puts it.
-- name: lineage_fault(row)
CASE
{{#relation}}
    WHEN {{has_parent $row}} <> ({{row}}.{{name}} IS NOT NULL)
    THEN {{say}}has a parent without a relation, or a relation without a parent; give both or neither{{said}}
    WHEN {{row}}.{{name}} NOT IN ({{relations}})
    THEN {{say}}has an unknown relation; give one of {{relations_in_text}}{{said}}
{{/}}
    WHEN NOT {{has_parent $row}} THEN NULL
    WHEN {{is_parent $row $row}} THEN {{say}}is its own parent; name another{{said}}
    WHEN NOT EXISTS (SELECT 1 FROM {{parent_of $row}})
    THEN {{say}}names a parent that does not exist{{#within_in_text}} within the same {{within_in_text}}{{/}}; insert that first{{said}}
{{#checks_settled}}
    WHEN NOT (SELECT {{is_settled parent}} FROM {{parent_of $row}})
    THEN {{say}}names a parent that is still live; settle that first{{said}}
{{/}}
  END

-- A fault is raised in a trigger, and is text in a report.
-- name: say
{{#reporting}}'{{/}}{{^reporting}}RAISE(ABORT, 'behalf: the new row of "{{table_in_text}}" {{/}}
-- name: said
'{{^reporting}}){{/}}

-- name: refuse_new_lineage
RAISE(ABORT, 'behalf: the lineage of a row of "{{table_in_text}}" is set when it is inserted, and never changes; insert a new row')

-- name: refuse_reopening
RAISE(ABORT, 'behalf: a settled row of "{{table_in_text}}" cannot be reopened; insert a new row')

-- name: lineage_triggers
{{rule_trigger insert}} AFTER INSERT ON {{table}}
BEGIN
  SELECT {{lineage_fault NEW}};
END;
-- A deleted parent's ON DELETE SET NULL is let through.
{{rule_trigger update}} BEFORE UPDATE OF {{#guarded}}{{name}}, {{/}}rowid, oid, _rowid_ ON {{table}}
BEGIN
  SELECT {{refuse_new_lineage}} WHERE ({{#lineage| OR }}{{differs OLD NEW}}{{/}})
    AND NOT ({{has_parent OLD}} AND NOT {{has_parent NEW}} AND NOT EXISTS (SELECT 1 FROM {{parent_of OLD}}));
  SELECT RAISE(ABORT, 'behalf: this would part a row of "{{table_in_text}}" from its parent or its children; insert a new row')
  WHERE {{#within}}{{differs OLD NEW}} AND {{has_parent OLD}} OR {{/}}({{#identity_columns| OR }}{{differs OLD NEW}}{{/}})
    AND EXISTS (SELECT 1 FROM {{live_table}} WHERE {{is_parent OLD live}});
{{#checks_settled}}
  SELECT {{refuse_reopening}} WHERE {{is_settled OLD}} AND NOT {{is_settled NEW}};
{{/}}
END;
{{note_displaced v1 $lineage_overwritten $lineage_overwritten}}
{{after_displacing}}
BEGIN
  SELECT CASE {{displaced v1}} WHEN 1 THEN {{refuse_new_lineage}} ELSE {{refuse_reopening}} END;
END;

-- name: lineage_overwritten
CASE WHEN {{#lineage| OR }}{{will_differ}}{{/}} THEN 1{{#settled}}
    WHEN live.{{name}} IN ({{settled_values}}) AND NOT coalesce({{intended}} IN ({{settled_values}}), 0) THEN 2{{/}} END

-- name: lineage_violations
SELECT * FROM (
  SELECT {{key live}}, {{#report}}{{lineage_fault live}}{{/}} AS fault FROM {{schema}}.{{live_table}})
WHERE fault IS NOT NULL

-- behalf_lineage: a row names a parent that exists, and keeps it for life.
--
-- Each of the `links` is a column (`name`) that holds the parent's `target`. A child shares the
-- `within` columns with its parent. `final` is the `settled` column, unless a row may be reopened.

-- export: has_parent(row)
({{#links| OR }}{{row}}.{{name}} IS NOT NULL{{/}})

-- As in a foreign key, the target's affinity and collation decide.
-- export: is_parent(parent, child)
{{#links| AND }}{{parent}}.{{target}} = +{{child}}.{{name}}{{/}}{{#within}}
  AND {{parent}}.{{name}} IS {{child}}.{{name}}{{/}}

-- The same the other way round, so that the index on the links finds the children. An untyped link
-- may hold 7 for '7', or the reverse, so it is sought in two `forms`. (With IN, the planner would
-- rather scan the `within` prefix of the primary key.)
-- name: is_child(child, parent)
{{#links| AND }}{{child}}.{{name}}{{#link_collation}}{{link_collation}}{{/}} = {{link_form +$parent.$target}}{{/}}{{#within}} AND {{child}}.{{name}} IS {{parent}}.{{name}}{{/}}{{#other_form}}
    AND ({{#links| OR }}{{#loose_link}}typeof({{child}}.{{name}}) <> typeof({{parent}}.{{target}}){{/}}{{^loose_link}}0{{/}}{{/}}){{/}}

-- name: link_form(value)
{{^other_form}}{{value}}{{/}}{{#other_form}}{{^loose_link}}{{value}}{{/}}{{#loose_link}}CASE typeof({{value}}) WHEN 'text' THEN {{as_number $value NUMERIC}} ELSE {{value}} || '' END{{/}}{{/}}

-- name: has_children(row)
({{#forms| OR }}EXISTS (SELECT 1 FROM {{table}} AS child WHERE {{is_child child $row}}){{/}})

-- name: is_another_row(a, b)
({{#identity_columns| OR }}{{a}}.{{name}} IS NOT {{b}}.{{name}}{{/}})

-- name: has_wrong_relation(row)
({{has_parent $row}} <> ({{row}}.{{name}} IS NOT NULL)
  OR coalesce({{row}}.{{name}} NOT IN ({{relations}}), 0))

-- name: links_differ
({{#links| OR }}{{differs OLD NEW}}{{/}})

-- name: parent_of(child)
{{db}}{{table}} AS parent WHERE {{is_parent parent $child}}

-- name: is_settled(row)
{{#settled}}coalesce({{row}}.{{name}} IN ({{settled_values}}), 0){{/}}

-- The first rule that a row breaks, as `say` puts it.
-- name: lineage_fault(row)
CASE
{{#relation}}
    WHEN {{has_parent $row}} <> ({{row}}.{{name}} IS NOT NULL)
    THEN {{say}}has a parent without a relation, or a relation without a parent{{^reporting}}; give both or neither{{/}}{{said}}
    WHEN {{row}}.{{name}} NOT IN ({{relations}})
    THEN {{say}}has an unknown relation{{^reporting}}; give one of {{relations_in_text}}{{/}}{{said}}
{{/}}
    WHEN NOT {{has_parent $row}} THEN NULL
    WHEN NOT EXISTS (SELECT 1 FROM {{parent_of $row}})
    THEN {{say}}names a parent that does not exist{{#within_in_text}} within the same {{within_in_text}}{{/}}{{^reporting}}; insert that first{{/}}{{said}}
    WHEN NOT (SELECT {{is_another_row parent $row}} FROM {{parent_of $row}})
    THEN {{say}}is its own parent{{^reporting}}; name another{{/}}{{said}}
{{#checks_settled}}
    WHEN NOT (SELECT {{is_settled parent}} FROM {{parent_of $row}})
    THEN {{say}}names a parent that is still live{{^reporting}}; settle that first{{/}}{{said}}
{{/}}
  END

-- A fault is raised in a trigger, and is text in a report.
-- name: say
{{#reporting}}'{{/}}{{^reporting}}RAISE(ABORT, 'behalf: the new row of "{{table_in_text}}" {{/}}

-- name: said
'{{^reporting}}){{/}}

-- name: refuse_new_lineage
RAISE(ABORT, 'behalf: the lineage of a row of "{{table_in_text}}" is set when it is inserted, and never changes; insert a new row')

-- name: refuse_parting
RAISE(ABORT, 'behalf: this would part a row of "{{table_in_text}}" from its parent or its children; insert a new row')

-- name: refuse_reopening
RAISE(ABORT, 'behalf: a settled row of "{{table_in_text}}" cannot be reopened; insert a new row')

-- name: lineage_triggers
{{rule_witness}}
{{rule_trigger insert}} AFTER INSERT ON {{table}}
BEGIN
  SELECT {{lineage_fault NEW}};
END;
-- A link that leads to no other row can be cleared, as ON DELETE SET NULL does, and a wrong relation
-- can be put right.
{{rule_trigger update}} BEFORE UPDATE OF {{#guarded}}{{name}}, {{/}}rowid, oid, _rowid_ ON {{table}}
BEGIN
  SELECT {{refuse_new_lineage}} WHERE {{links_differ}}
    AND ({{has_parent NEW}} OR EXISTS (SELECT 1
      FROM {{parent_of OLD}} AND {{is_another_row parent OLD}})){{#relation}}
    OR {{differs OLD NEW}} AND ({{has_wrong_relation NEW}} OR NOT {{has_wrong_relation OLD}}
      AND NOT {{links_differ}}){{/}};
  SELECT {{refuse_parting}}
  WHERE {{#within}}{{differs OLD NEW}} AND {{has_parent OLD}}
    OR {{/}}({{#identity_columns| OR }}{{differs OLD NEW}}{{/}})
    AND {{has_children OLD}};
{{#final}}
  SELECT {{refuse_reopening}} WHERE {{is_settled OLD}} AND NOT {{is_settled NEW}};
{{/}}
END;
{{note_fault $lineage_overwritten}}
{{after_displacing}}
BEGIN
  SELECT CASE {{displaced v1}} WHEN 1 THEN {{refuse_new_lineage}}{{#final}} WHEN 2 THEN {{refuse_reopening}}{{/}}
    ELSE {{refuse_parting}} END;
END;

-- name: lineage_overwritten
CASE WHEN {{#lineage| OR }}{{will_differ}}{{/}} THEN 1{{#final}}
    WHEN live.{{name}} IN ({{settled_values}})
      AND NOT coalesce({{intended}} IN ({{settled_values}}), 0) THEN 2{{/}}
    WHEN {{#within}}{{will_differ}} AND {{has_parent live}}
      OR {{/}}({{#identity_columns| OR }}{{will_differ}}{{/}}) AND {{has_children live}} THEN 3 END

-- behalf_fixed: once set, a column never changes.

-- name: fixed_triggers
{{rule_witness}}
{{rule_trigger update}} BEFORE UPDATE OF {{#fixed|, }}{{name}}{{/}}{{rowid_names}} ON {{table}}
BEGIN
{{#fixed}}
  SELECT {{refuse_unfixing}} WHERE OLD.{{name}} IS NOT NULL AND {{differs OLD NEW}};
{{/}}
END;
{{note_fault $first_unfixed}}
{{after_displacing}}
BEGIN
  SELECT CASE {{displaced v1}}{{#fixed}} WHEN {{ordinal}} THEN {{refuse_unfixing}}{{/}} END;
END;

-- name: first_unfixed
CASE{{#fixed}} WHEN live.{{name}} IS NOT NULL AND {{will_differ}} THEN {{ordinal}}{{/}} END

-- name: refuse_unfixing
RAISE(ABORT, 'behalf: column "{{name_in_text}}" of "{{table_in_text}}" is fixed once it is set; leave it as it is')

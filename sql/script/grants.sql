-- The part of the script that gives a file its source's grants. Their triggers come with all the others.

-- The columns of behalf_granted, and then the detail of the grant's event.
-- name: source_grants
{{#has grants}}
SELECT g.*, {{grant_detail}} FROM {{schema}}.behalf_granted AS g ORDER BY id
{{/}}

-- An actor that has no grant may write anything.
-- name: lifts_grants
the file has grants that the script would lift; make a grant to the same actors in the file that the script is made from

-- If the grants differ at all, those of the file are revoked, and the script's are made.
-- name: replace_grants
CREATE TEMP TABLE behalf_want_grants AS SELECT *, NULL AS detail FROM main.behalf_granted WHERE 0;
INSERT INTO behalf_want_grants {{grants}};
DELETE FROM behalf_want_grants WHERE (SELECT count(*) FROM main.behalf_granted) = (SELECT count(*) FROM behalf_want_grants)
  AND NOT EXISTS ({{wanted_grants}} EXCEPT SELECT * FROM main.behalf_granted);
{{record_events 'revoke' grantee NULL $former_grantees}}
{{record_events 'grant' grantee grant_detail $new_grants}}
DELETE FROM main.behalf_budgets WHERE {{grants_differ}};
DELETE FROM main.behalf_leeway WHERE {{grants_differ}};
DELETE FROM main.behalf_granted WHERE {{grants_differ}};
INSERT INTO main.behalf_granted {{wanted_grants}};
DROP TABLE behalf_want_grants;

-- name: wanted_grants
SELECT id, actor, table_id, ops, columns, condition, max_rows, approval FROM behalf_want_grants

-- name: grants_differ
EXISTS (SELECT 1 FROM behalf_want_grants)

-- name: former_grantees
SELECT actor AS grantee, min(id) AS place FROM main.behalf_granted WHERE ops <> '' AND {{grants_differ}} GROUP BY actor

-- name: new_grants
SELECT actor AS grantee, detail AS grant_detail, id AS place FROM behalf_want_grants WHERE ops <> ''

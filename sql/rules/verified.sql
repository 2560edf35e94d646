-- The fingerprints of ext/rules/verified.h.

-- name: definitions_on
SELECT ifnull(sql, '') FROM {{objects_on ?1}} ORDER BY found

-- name: declarations_on
SELECT printf('%d %Q %Q %Q %Q %Q %Q %Q %Q', r.id, kind, subject, columns, argument, options, c.name, role, statuses)
FROM {{schema}}.behalf_rules AS r LEFT JOIN {{schema}}.behalf_rule_columns AS c ON c.rule = r.id
WHERE table_name = ?1 ORDER BY r.id, c.name, role

-- name: first_rule_of
SELECT min(id) FROM {{schema}}.behalf_rules WHERE table_name = ?1

-- name: read_fingerprint
SELECT value FROM {{schema}}.behalf_meta WHERE key = 'verified ' || ?1

-- name: store_fingerprint
INSERT INTO {{schema}}.behalf_meta VALUES ('verified ' || ?1, ?2)
ON CONFLICT (key) DO UPDATE SET value = ?2 WHERE value IS NOT ?2

-- The incident that `make demo` tells after its story. It expects the database of damage.sql.


-- An incident. In another shop, an agent has worked for two sessions, and the prices are absurd.
PRAGMA foreign_keys = ON;
.output
SELECT * FROM items;

-- One of its turns made three tool calls. Which of them priced the mug at 800?
SELECT kind, summary FROM behalf_why('items', 3, 'price');

-- What did all of the agent's changes come to? Bob has since overwritten one.
SELECT table_name, row_key, op, column_name, old_value, new_value, overwritten
FROM behalf_diff('{"actor":"bot","skip":"invoices"}');

-- One undo takes back its prices, from both sessions. It leaves the lamp, which Bob has priced.
.output /dev/null
SELECT behalf_as('alice');
SELECT behalf_undo('matching', '{"actor":"bot","columns":"price"}', '{"skip_conflicts":true}');

-- The agent's good work stays: the kettles are restocked, and the mug is spelt right.
.output
SELECT * FROM items;

-- It also deleted Kim, and her invoices before her. She comes back with them.
.output /dev/null
SELECT behalf_restore('customers', '{"actor":"bot"}', '{"key":5,"children":true}');
.output
SELECT name, invoices.id, total FROM customers JOIN invoices ON customer = customers.id ORDER BY 2;

-- Both repairs are on record, and each can itself be undone.
SELECT who, undoes, count(*) AS changes FROM behalf_changes WHERE undoes NOTNULL GROUP BY 1, 2;

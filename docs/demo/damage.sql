-- A shop in which an agent has done some harm. It expects a new database, with the extension loaded.
-- Both incident.sql and docs/incident.md start from here.
PRAGMA foreign_keys = ON;
CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT, price INTEGER, stock INTEGER);
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE invoices (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers, total INTEGER);
INSERT INTO items VALUES (1, 'kettle', 40, 2), (2, 'lamp', 60, 5), (3, 'mgu', 8, 30);
INSERT INTO customers VALUES (5, 'Kim'), (6, 'Lee');
INSERT INTO invoices VALUES (11, 5, 48), (12, 5, 60), (13, 6, 8);
SELECT behalf_actor('alice', 'human', 'Alice'), behalf_actor('bob', 'human', 'Bob');
SELECT behalf_actor('bot', 'agent', 'Bot'), behalf_track('*');

-- In the first session, one turn makes three tool calls. The second multiplies every price by 100.
SELECT behalf_as('alice');
SELECT behalf_session('chat-1', '{"agent":"bot"}'), behalf_turn('chat-1', '{"id":"turn-1"}');
SELECT behalf_message('chat-1', 'user', 'Restock the kettles, and tidy the catalogue', '{"id":"m1"}');
SELECT behalf_end();
SELECT behalf_message('chat-1', 'assistant', '[
  {"type":"tool_use","id":"call-1","name":"restock","input":{"item":1,"count":20}},
  {"type":"tool_use","id":"call-2","name":"convert_prices","input":{"to":"cents"}},
  {"type":"tool_use","id":"call-3","name":"rename","input":{"item":3,"name":"mug"}}]');
SELECT behalf_in('chat-1', 'turn-1', '{"tool_call":"call-1"}');
UPDATE items SET stock = stock + 20 WHERE id = 1;
SELECT behalf_end(), behalf_in('chat-1', 'turn-1', '{"tool_call":"call-2"}');
UPDATE items SET price = price * 100;
SELECT behalf_end(), behalf_in('chat-1', 'turn-1', '{"tool_call":"call-3"}');
UPDATE items SET name = 'mug' WHERE id = 3;
SELECT behalf_end(), behalf_settle('turn-1');

-- In the second, it rounds two of the wrong prices down, and deletes a customer in two steps.
SELECT behalf_as('alice');
SELECT behalf_session('chat-2', '{"agent":"bot"}'), behalf_turn('chat-2', '{"id":"turn-2"}');
SELECT behalf_message('chat-2', 'user', 'End the big prices in 9, and drop the test data', '{"id":"m2"}');
SELECT behalf_end();
SELECT behalf_message('chat-2', 'assistant', '[
  {"type":"tool_use","id":"call-4","name":"round_prices","input":{"over":1000}},
  {"type":"tool_use","id":"call-5","name":"delete_invoices","input":{"customer":5}},
  {"type":"tool_use","id":"call-6","name":"delete_customer","input":{"id":5}}]');
SELECT behalf_in('chat-2', 'turn-2', '{"tool_call":"call-4"}');
UPDATE items SET price = price - 1 WHERE price > 1000;
SELECT behalf_end(), behalf_in('chat-2', 'turn-2', '{"tool_call":"call-5"}');
DELETE FROM invoices WHERE customer = 5;
SELECT behalf_end(), behalf_in('chat-2', 'turn-2', '{"tool_call":"call-6"}');
DELETE FROM customers WHERE id = 5;
SELECT behalf_end(), behalf_settle('turn-2');

-- Bob notices one price, and sets it by hand.
SELECT behalf_as('bob');
UPDATE items SET price = 65 WHERE id = 2;
SELECT behalf_end();

-- The story that `make demo` tells. It expects a new database, with the extension loaded.

-- A shop, with a table of its own.
CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT, price REAL, state TEXT);

-- Name the people and track the table.
SELECT behalf_actor('alice', 'human', 'Alice'), behalf_actor('bob', 'human', 'Bob');
SELECT behalf_track('orders');

-- Alice orders a kettle. Her INSERT is ordinary SQL.
SELECT behalf_as('alice');
INSERT INTO orders VALUES (7, 'kettle', 40.0, 'paid');
SELECT behalf_end();

-- Bob corrects the price.
SELECT behalf_as('bob');
UPDATE orders SET price = 35.0 WHERE id = 7;
SELECT behalf_end();

-- Alice starts a chat with the shop's agent. The session works for her from now on.
SELECT behalf_as('alice');
SELECT behalf_session('chat-1');
SELECT behalf_end();

-- In its first turn, the agent refunds the order.
SELECT behalf_in('chat-1', 'turn-1');
UPDATE orders SET state = 'refunded' WHERE id = 7;
SELECT behalf_end();

-- What happened to order 7?
.output
SELECT seq, op, column_name, old_value, new_value, who FROM behalf_history('orders', 7);

-- Who last changed each of its cells, and for whom?
SELECT column_name, value, who, session, turn, created_at FROM behalf_blame('orders', 7);

-- Does the history replay to the live table?
SELECT count(*) AS problems FROM behalf_check;

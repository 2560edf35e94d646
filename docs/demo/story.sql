-- The story that `make demo` tells. It expects a new database, with the extension loaded.

-- A shop, with a table of its own.
CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT, price REAL, state TEXT);

-- Name the people and track the table. Saving an item or a price must never move the state.
SELECT behalf_actor('alice', 'human', 'Alice'), behalf_actor('bob', 'human', 'Bob');
SELECT behalf_track('orders');
SELECT behalf_keep('orders', 'state', 'item, price');

-- Alice orders a kettle, in ordinary SQL. Later she asks the shop's agent for a refund.
SELECT behalf_as('alice');
INSERT INTO orders VALUES (7, 'kettle', 40.0, 'paid');
SELECT behalf_session('chat-1');
SELECT behalf_turn('chat-1', '{"id":"turn-1"}');
SELECT behalf_message('chat-1', 'user', 'Please refund order 7');
SELECT behalf_end();

-- The agent does it, and answers. Its session works for Alice.
SELECT behalf_in('chat-1', 'turn-1');
UPDATE orders SET state = 'refunded' WHERE id = 7;
SELECT behalf_message('chat-1', 'assistant', 'Order 7 is refunded.');
SELECT behalf_settle('turn-1');
SELECT behalf_end();

-- Bob opened the order before the refund. He corrects the price, and his form saves the stale row.
SELECT behalf_as('bob');
UPDATE orders SET item = 'kettle', price = 35.0, state = 'paid' WHERE id = 7;
SELECT behalf_end();

-- His price is in, and the refund stands. Who last changed each cell, and for whom?
.output
SELECT column_name, value, who, session, turn, created_at FROM behalf_blame('orders', 7);

-- Who moved the order? Not Bob.
SELECT from_status, to_status, who, turn FROM behalf_transitions ORDER BY seq;

-- What was said in that turn?
SELECT turn, sender, content FROM behalf_transcript('chat-1');

-- What did Bob's save try to write?
SELECT column_name, value AS held_back, stored_value, who FROM behalf_kept;

-- Does the history replay to the live table?
SELECT count(*) AS problems FROM behalf_check;

-- Why is order 7 refunded? The chain leads from the cell, through the prompt, to the person.
SELECT kind, summary FROM behalf_why('orders', 7, 'state');

-- Alice will keep the kettle after all. She takes back what the agent did in that turn.
.output /dev/null
SELECT behalf_as('alice');
SELECT behalf_undo('turn', 'turn-1');
SELECT behalf_end();

-- The refund is gone, Bob's later price is not, and the undo is itself on record.
.output
SELECT * FROM orders;
SELECT op, who, turn, undoes FROM behalf_changes ORDER BY seq;

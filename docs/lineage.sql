-- The story behind lineage.svg. graphs.md has the command that draws it.
.output /dev/null
CREATE TABLE orders (id INTEGER PRIMARY KEY, state TEXT);
SELECT behalf_actor('alice', 'human', 'Alice'), behalf_track('orders');
SELECT behalf_actor('assistant', 'agent', 'Assistant'), behalf_actor('billing', 'agent', 'Billing');

SELECT behalf_as('alice');
INSERT INTO orders VALUES (7, 'paid');
SELECT behalf_session('chat', '{"agent":"assistant"}'), behalf_turn('chat', '{"id":"t1"}');
SELECT behalf_message('chat', 'user', 'Refund order 7');
SELECT behalf_end();

-- The turn fails half way.
SELECT behalf_in('chat', 't1');
UPDATE orders SET state = 'on hold' WHERE id = 7;
SELECT behalf_settle('t1', 'failed');
SELECT behalf_end();

-- Its retry hands the work to a sub-agent.
SELECT behalf_retry('t1', '{"id":"t2"}');
SELECT behalf_session('refund', '{"parent":"chat","relation":"spawn","agent":"billing"}');
SELECT behalf_in('refund');
UPDATE orders SET state = 'refunded' WHERE id = 7;
SELECT behalf_end();
SELECT behalf_settle('t2');

.output
SELECT behalf_graph('orders', 7, '{"format":"dot"}');

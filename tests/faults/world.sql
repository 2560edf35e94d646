-- The file that every case of cases.sql starts from. It uses each feature once.
-- The harness holds the clock still, at 2026-01-01, and next_day() moves it.

SELECT behalf_init('{"tasks":true}');
SELECT behalf_actor('ana', 'human', 'Ana'), behalf_actor('ben', 'human', 'Ben');
SELECT behalf_actor('bot', 'agent');

CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT UNIQUE, state TEXT, pin TEXT, photo BLOB);
CREATE TABLE items (
  parent INTEGER REFERENCES orders ON DELETE CASCADE, sku TEXT COLLATE NOCASE,
  amount REAL NOT NULL DEFAULT 1, PRIMARY KEY (parent, sku)) WITHOUT ROWID;
CREATE TABLE lanes (name TEXT PRIMARY KEY, position INTEGER);
CREATE TABLE cards (id INTEGER PRIMARY KEY, title TEXT, status TEXT, owner TEXT);
CREATE TABLE runs (id TEXT PRIMARY KEY, parent TEXT, why TEXT, phase TEXT);
CREATE TABLE chat (n INTEGER PRIMARY KEY, id TEXT, sender TEXT, body TEXT, status TEXT);
CREATE TABLE fresh (id INTEGER PRIMARY KEY, parent INTEGER, name TEXT, status TEXT, password TEXT);
CREATE TABLE audit (note TEXT);
CREATE TRIGGER audit_fresh AFTER UPDATE ON fresh BEGIN INSERT INTO audit VALUES (NEW.name); END;

INSERT INTO orders VALUES (7, 'kettle', 'paid', '1234', x'00ff'), (8, 'lamp', 'paid', NULL, NULL);
INSERT INTO items VALUES (7, 'a', 1.5), (8, 'b', 2);
INSERT INTO lanes VALUES ('open', 1), ('done', 2);
INSERT INTO fresh VALUES (1, NULL, 'one', 'open', 'x'), (2, 1, 'two', 'open', 'y');

SELECT behalf_track('orders', '{"mask":"pin"}'), behalf_track('items');
SELECT behalf_keep('cards', 'status', 'title', '{"statuses":"lanes"}');
SELECT behalf_stamp('cards', 'owner', 'actor');
SELECT behalf_lineage('runs', 'parent', '{"relation":"why","settled":{"phase":["done"]}}');
SELECT behalf_one_id('chat', 'id', '{"sticky":"sender","terminal":["done"]}');
SELECT behalf_fixed('chat', 'sender');

SELECT behalf_as('ana');
INSERT INTO cards (id, title, status) VALUES (1, 'Draft', 'open');
UPDATE cards SET title = 'Final', status = 'done';
INSERT INTO runs VALUES ('a', NULL, NULL, 'done'), ('b', 'a', 'retry', 'done');
INSERT INTO chat VALUES (1, 'x', 'bot', 'Hel', 'streaming');
UPDATE orders SET state = 'packed';
SELECT behalf_session('s1', '{"agent":"bot"}'), behalf_turn('s1', '{"id":"t1"}');
SELECT behalf_message('s1', 'user', 'Refund order 7', '{"id":"m1"}');
SELECT behalf_message('s1', 'user', 'Please', '{"id":"m1b","merge":true}');
SELECT behalf_end(), next_day();

SELECT behalf_in('s1', 't1');
SELECT behalf_message('s1', 'assistant',
  '[{"type":"tool_use","id":"c1","name":"refund","input":{"order":7}}]', '{"id":"m2"}');
SELECT behalf_request('s1', '{"id":"r1","response":"m2","model":"small","input_tokens":9}');
UPDATE orders SET state = 'refunded' WHERE id = 7;
DELETE FROM items WHERE parent = 7;
INSERT INTO orders (id, item) VALUES (9, 'vase');
SELECT behalf_session('helper', '{"parent":"s1","relation":"spawn","turn":"t1","tool_call":"c1"}');
SELECT behalf_turn('helper', '{"id":"h1"}');
SELECT behalf_message('helper', 'user', 'Add a line', '{"id":"m3"}');
SELECT behalf_in('helper', 'h1');
INSERT INTO items VALUES (9, 'c', 3);
UPDATE items SET sku = 'd' WHERE parent = 8;
SELECT behalf_end(), behalf_end(), behalf_settle('t1');
SELECT behalf_seal(), next_day();

SELECT behalf_as('ben');
SELECT behalf_session('fork', '{"parent":"s1","relation":"fork","at":"m2"}');
SELECT behalf_session('gone'), behalf_delete_session('gone');
SELECT behalf_retry('t1', '{"id":"t2"}'), behalf_settle('t2', 'failed');
INSERT INTO orders (id, item) VALUES (10, 'rug');
INSERT INTO items VALUES (8, 'z', 1);
SELECT behalf_undo('change', (SELECT max(seq) FROM behalf_changes));
SELECT behalf_erase('row', 10, '{"table":"orders"}');
SELECT behalf_end(), next_day();

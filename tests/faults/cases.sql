-- The calls that the fault tests and the fuzzers make, each on a copy of world.sql's file.
-- tests/base/untrusted.test fails if a function or a module is missing here.
--
-- A case is a paragraph: its name, any statements that set it up, and last the call. Only a
-- statement's first line starts in the first column. A call must succeed, and must not mint an id
-- from the real clock.

-- load
SELECT load_extension(library());

-- version
SELECT behalf_version();

-- read-only
SELECT behalf_read_only();

-- init
SELECT behalf_uninstall('destroy the history of main');
SELECT behalf_init();

-- init-lean
SELECT behalf_uninstall('destroy the history of main');
SELECT behalf_init('{"parts":"history"}');

-- part-on-first-use
SELECT behalf_uninstall('destroy the history of main');
SELECT behalf_init('{"parts":"history"}'), behalf_track('items');
SELECT behalf_seal();

-- init-again
SELECT behalf_init('{"tasks":true}');

-- upgrade
UPDATE behalf_meta SET value = 1 WHERE key = 'format';
DELETE FROM behalf_meta WHERE key = 'revision';
DROP INDEX behalf_log_scopes_call;
PRAGMA writable_schema = ON;
UPDATE sqlite_master SET sql = replace(sql, ',' || char(10) || 'tool_call TEXT)', ')')
  WHERE name IN ('behalf_acting', 'behalf_log_scopes', 'behalf_events', 'behalf_held_back', 'behalf_status_events');
UPDATE sqlite_master SET sql = rtrim(substr(sql, 1, instr(sql, 'created_by') + instr(sql, 'started_by')
    + instr(sql, 'rewound') + instr(sql, 'cache_write_1h') + instr(sql, 'edition') - 1), char(9, 10, 32, 44)) || ') WITHOUT ROWID'
  WHERE name IN ('behalf_sessions', 'behalf_deleted_sessions', 'behalf_turns', 'behalf_heads', 'behalf_requests',
    'behalf_imported_files');
UPDATE sqlite_master SET sql = rtrim(substr(sql, 1, instr(sql, 'toil') - 1), char(9, 10, 32, 44)) || ')'
  WHERE name = 'behalf_staged';
UPDATE sqlite_master SET sql = rtrim(substr(sql, 1, instr(sql, 'undo') - 1), char(9, 10, 32, 44)) || ')'
  WHERE name = 'behalf_tables';
UPDATE sqlite_master SET sql = replace(sql, 'streamed BIGINT,', '') WHERE name = 'behalf_columns';
PRAGMA writable_schema = RESET;
DROP VIEW behalf_new_time;
SELECT behalf_actor('zoe', 'human');

-- prices
SELECT behalf_init('{"prices":true}');

-- actor
SELECT behalf_actor('zoe', 'human', 'Zoe', '{"schema":"main"}');

-- as
SELECT behalf_as('bot', 'ben', '{"origin":"web","intent":"move"}');

-- as-aside
SAVEPOINT unlocked;
SELECT behalf_as('ben');

-- as-writing
SAVEPOINT locked;
UPDATE behalf_actors SET name = name;
SELECT behalf_as('ben');

-- as-attached
ATTACH ':memory:' AS aux;
SELECT behalf_actor('eve', 'human', 'Eve', '{"schema":"aux"}');
SELECT behalf_as('eve');

-- in
SELECT behalf_in('helper', 'h1', '{"origin":"tool"}');

-- moving
SELECT behalf_moving();

-- end
SELECT behalf_end(1);

-- current
SELECT behalf_current('actor');

-- session
SELECT behalf_session('s2', '{"parent":"s1","relation":"fork","at":"m1","title":"Again"}');

-- delete-session
SELECT behalf_delete_session('fork');

-- delete-session-erase
SELECT behalf_delete_session('helper', '{"erase":true}');

-- track
SELECT behalf_track('fresh', '{"mask":["password"],"exclude":"status","streamed":"name","require_actor":true}');

-- track-all
SELECT behalf_track('*', '{"skip":"runs, chat","dry_run":true}');

-- track-again
SELECT behalf_track('cards');

-- untrack
SELECT behalf_untrack('items');

-- repair
DROP TRIGGER behalf_log_no_delete;
ALTER TABLE items ADD COLUMN note TEXT DEFAULT 'none';
SELECT behalf_repair('{"schema":"main"}');

-- suspend
SELECT behalf_suspend('{"schema":"main"}');

-- resume
SELECT behalf_suspend();
ALTER TABLE items RENAME COLUMN amount TO quantity;
ALTER TABLE items ADD COLUMN note TEXT DEFAULT 'none';
SELECT behalf_resume('{"mask":"note"}');

-- script
SELECT behalf_script('{"renamed_tables":{"goods":"items"}}') GLOB '*CREATE TRIGGER*';

-- alter
SELECT behalf_alter('ALTER TABLE items RENAME COLUMN amount TO quantity');

-- alter-rebuild
SELECT behalf_alter('CREATE TABLE next (id TEXT PRIMARY KEY, parent TEXT, why TEXT, phase TEXT);
  INSERT INTO next SELECT * FROM runs; DROP TABLE runs; ALTER TABLE next RENAME TO runs', '{}');

-- uninstall
SELECT behalf_uninstall('destroy the history of main');

-- turn
SELECT behalf_turn('fork', '{"id":"f1","submit":"k","after":"m2","created_at":"2026-01-04"}');

-- phase
SELECT behalf_phase('h1', 'running');

-- settle
SELECT behalf_settle('h1', 'canceled');

-- retry
SELECT behalf_retry('t2', '{"id":"t3","undo":true}');

-- edit
SELECT behalf_edit('t1', 'Refund order 8', '{"id":"t3","message":"m9"}');

-- message
SELECT behalf_message('fork', 'tool', '[{"type":"tool_result","tool_use_id":"c1","content":"ok"}]',
  '{"id":"m9","status":"completed"}');

-- tip
SELECT behalf_tip('s1');

-- rewind
SELECT behalf_rewind('s1', 'm2');

-- close-calls
SELECT behalf_close_calls('fork', 'c1');

-- request
SELECT behalf_request('fork', '{"id":"r2","messages":["m1"],"output_tokens":4,"cost":0.5}');

-- context
SELECT behalf_context('fork', '{"last":2,"omit_system":true}');

-- transcript
SELECT * FROM behalf_transcript('fork', 5);

-- carried
SELECT * FROM behalf_carried('r1');

-- fixed
SELECT behalf_fixed('fresh', '["name"]');

-- one-id
SELECT behalf_one_id('fresh', 'name', '{"on_repeat":"app","terminal":{"status":["done"]}}');

-- lineage
SELECT behalf_lineage('fresh', 'parent', '{"settled":{"status":["open"]}}');

-- keep
SELECT behalf_keep('fresh', 'status', 'name', '{"statuses":"lanes"}');

-- stamp
SELECT behalf_stamp('fresh', 'name', 'session', '{"inherit":"parent"}');

-- define-statuses
SELECT behalf_define_statuses('lanes', '{"name":"name","label":"name"}');

-- define-messages
SELECT behalf_define_messages('fresh', '{"turn":"parent","session":"status","content":"name"}');

-- drop-rule
SELECT behalf_drop_rule('chat', 'one_id', 'id');

-- move
SELECT behalf_move('cards', 1, 'done', '{"from":"open","set":{"title":"Sent"}}');

-- reorder-statuses
SELECT behalf_reorder_statuses('done', '{"table":"lanes"}');

-- undo
PRAGMA foreign_keys = ON;
SELECT behalf_undo('turn', 't1');

-- undo-conflicts
UPDATE orders SET state = 'lost';
INSERT INTO items VALUES (9, 'e', 1);
SELECT behalf_undo('session', 's1', '{"dry_run":true,"ignore":"photo"}');

-- undo-force
UPDATE orders SET state = 'lost';
SELECT behalf_undo('turn', 't1', '{"force":true}');

-- undo-undo
SELECT behalf_undo('undo', 1);

-- undo-matching
SELECT behalf_undo('matching', '{"session":"s1","cause":"ana","since":"2026-01-01","tables":"orders","key":7,"columns":"state"}');

-- undo-call
SELECT behalf_undo('call', 'c1');

-- undo-tables
SELECT behalf_undo('turn', 't1', '{"skip":"orders"}');

-- restore-row
SELECT behalf_restore('orders', 8, '{"key":7,"children":true,"force":true}');

-- restore-table
SELECT behalf_restore('orders', 8, '{"children":true,"dry_run":true}');

-- restore-matching
SELECT behalf_restore('orders', '{"turn":"t1"}', '{"key":7,"children":true,"force":true}');

-- restore-skipping
SELECT behalf_as('ana', NULL, '{"origin":"slip"}');
UPDATE orders SET state = 'lost', item = 'torch' WHERE id = 8;
SELECT behalf_undo('matching', '{"tables":"orders","key":8,"columns":"state","origin":"slip"}'), behalf_end();
SELECT behalf_restore('orders', 20, '{"skip_conflicts":true,"ignore":"photo"}');

-- restore-dropped
CREATE INDEX items_sku ON items (sku);
CREATE TRIGGER items_gone AFTER DELETE ON items BEGIN INSERT INTO audit VALUES (OLD.sku); END;
SELECT behalf_track('items');
DROP TABLE items;
SELECT behalf_restore('items', 'now');

-- diff
SELECT * FROM behalf_diff('{"turn":"t1","since":1}');

-- diff-call
SELECT * FROM behalf_diff('{"tool_call":"c1","session":"s1","cause":"ana","until":"now","skip":"cards"}');

-- effects-call
SELECT * FROM behalf_effects('call', 'c1', 's1');

-- history
SELECT * FROM behalf_history('items', '[8,"d"]');

-- history-backward
SELECT * FROM behalf_history('items', '[8,"d"]') ORDER BY seq DESC;

-- table-history-backward
SELECT * FROM behalf_history('items') ORDER BY seq DESC;

-- blame
SELECT * FROM behalf_blame('items');

-- why
SELECT * FROM behalf_why('items', '[9,"c"]', 'amount');

-- why-own-prompt
SELECT behalf_define_messages('chat', '{"turn":"id","session":null}'), behalf_as('bot', 'ben', '{"turn":"x"}');
UPDATE orders SET state = 'held' WHERE id = 8;
SELECT behalf_end();
SELECT * FROM behalf_why('orders', 8) WHERE kind <> 'change';

-- effects
SELECT * FROM behalf_effects('turn', 't1', 's1');

-- ancestors
SELECT * FROM behalf_ancestors('runs', 'b');

-- descendants
SELECT * FROM behalf_descendants('session', 's1');

-- graph-mermaid
SELECT behalf_graph('session', 's1');

-- graph-dot
SELECT behalf_graph('orders', 7, '{"format":"dot"}');

-- graph-prov
SELECT behalf_graph('session', 'helper', '{"format":"prov"}');

-- asof-create
CREATE VIRTUAL TABLE temp.past USING behalf_asof(orders, before_turn='t1', session='s1');

-- asof-scan
CREATE VIRTUAL TABLE temp.past USING behalf_asof(orders, time='2026-01-02 12:00+01:00');
SELECT rowid, * FROM past;

-- asof-key
CREATE VIRTUAL TABLE temp.past USING behalf_asof(items);
SELECT * FROM past('2026-01-03') WHERE parent = 9 AND sku = 'C';

-- check
SELECT * FROM behalf_check();

-- check-digest
SELECT * FROM behalf_check((SELECT digest FROM behalf_seals));

-- seal
SELECT behalf_seal('{"schema":"main"}');

-- grant
SELECT behalf_grant('bot', 'orders', '{"columns":"state","where":"item <> :cause","max_rows":2}');

-- revoke
SELECT behalf_grant('bot', 'orders', '{"where":"item <> :cause"}');
SELECT behalf_revoke('bot');

-- run-read
SELECT behalf_run('SELECT item, photo FROM orders AS o JOIN orders USING (id, item, photo) WHERE id = ?', '{"params":[7]}');

-- run-write
SELECT behalf_grant('bot', '*'), behalf_as('bot', 'ana');
SELECT behalf_run('DELETE FROM items; UPDATE orders SET state = :s RETURNING id', '{"params":{"s":"x"},"submit":"k"}');

-- run-dry
SELECT behalf_grant('bot', '*'), behalf_as('bot', 'ana');
SELECT behalf_run('UPDATE orders SET state = NULL WHERE id = 7', '{"dry_run":true}');

-- run-over-budget
SELECT behalf_grant('bot', 'orders', '{"max_rows":0}'), behalf_as('bot', 'ana');
SELECT behalf_run('INSERT INTO orders (item) VALUES (1)');

-- approve
SELECT behalf_grant('bot', '*', '{"approval":true}'), behalf_as('bot', 'ana');
SELECT behalf_run('INSERT INTO orders (item) VALUES (1); INSERT INTO items VALUES (11, 0, 0); DELETE FROM items WHERE parent = 9');
SELECT behalf_as('ben');
INSERT INTO orders (item) VALUES ('taken');
SELECT behalf_approve(1);

-- reject
SELECT behalf_grant('bot', '*', '{"approval":true}'), behalf_as('bot', 'ana');
SELECT behalf_run('DELETE FROM items'), behalf_as('ben');
SELECT behalf_reject(1, '{"reason":"too much"}');

-- erase-proposal
SELECT behalf_grant('bot', '*', '{"approval":true}'), behalf_as('bot', 'ana');
SELECT behalf_run('DELETE FROM items WHERE parent = 9'), behalf_seal();
SELECT behalf_erase('proposal', 1);

-- erase-row
SELECT behalf_erase('row', 7, '{"table":"orders","reason":"asked"}');

-- erase-children
SELECT behalf_erase('row', 7, '{"table":"orders","children":true}');

-- erase-dry-run
UPDATE orders SET item = 'Refund order' WHERE id = 8;
DELETE FROM orders WHERE id = 8;
SELECT behalf_erase('row', 8, '{"table":"orders","children":true,"dry_run":true}');

-- erase-message
SELECT behalf_erase('message', 'm1');

-- erase-session
SELECT behalf_erase('session', 's1');

-- erase-actor
SELECT behalf_erase('actor', 'ana');

-- prune
SELECT behalf_prune('2026-01-02 12:00', '{"reason":"policy"}');

-- prune-columns
SELECT behalf_prune('2999-01-01', '{"tables":"cards","columns":"title"}');

-- prune-conversations
SELECT behalf_prune('2999-01-01', '{"tables":"cards","conversations":true}');

-- import-folder
SELECT behalf_import('tests/fuzz/transcripts', '{"cause":"zoe"}');

-- import-blob
SELECT behalf_import(CAST('{"role":"user","timestamp":"2026-01-01T00:00:00Z","content":"Hi"}' AS BLOB),
  '{"name":"talk.jsonl","format":"claude-cli"}');

-- plain-replace
REPLACE INTO orders (id, item) VALUES (7, 'lamp');

-- plain-save
UPDATE cards SET title = 'Stale', status = 'done';

-- The file that the import target starts from. It has the conversations of tests/faults/world.sql,
-- whose ids import.dict offers, and no tracked table, which behalf_check would replay for each input.

SELECT behalf_init('{"parts":"conversations, imports, seals"}');
SELECT behalf_actor('ana', 'human', 'Ana'), behalf_actor('bot', 'agent');

SELECT behalf_as('ana');
SELECT behalf_session('s1', '{"agent":"bot"}'), behalf_turn('s1', '{"id":"t1"}');
SELECT behalf_message('s1', 'user', 'Refund order 7', '{"id":"m1"}');
SELECT behalf_message('s1', 'user', 'Please', '{"id":"m1b","merge":true}');
SELECT behalf_message('s1', 'assistant',
  '[{"type":"tool_use","id":"c1","name":"refund","input":{"order":7}}]', '{"id":"m2"}');
SELECT behalf_request('s1', '{"id":"r1","response":"m2","model":"small","input_tokens":9}');
SELECT behalf_session('helper', '{"parent":"s1","relation":"spawn","turn":"t1","tool_call":"c1"}');
SELECT behalf_turn('helper', '{"id":"h1"}');
SELECT behalf_message('helper', 'user', 'Add a line', '{"id":"m3"}');
SELECT behalf_settle('t1');
SELECT behalf_seal(), next_day();

SELECT behalf_session('fork', '{"parent":"s1","relation":"fork","at":"m2"}');
SELECT behalf_session('gone'), behalf_delete_session('gone');
SELECT behalf_retry('t1', '{"id":"t2"}'), behalf_settle('t2', 'failed');
SELECT behalf_end(), next_day();

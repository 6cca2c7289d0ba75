-- The settings: their defaults, their ranges and who may change them.
\ir ../lib/begin.sql

SELECT is(current_setting('purse.' || name), value, format('purse.%s is %s by default', name, value))
FROM (VALUES ('lock_wait', '3s'), ('max_waiters', '64'), ('hot_threshold', '0.05'), ('flush_after_unlock', 'on'),
             ('group_orders', 'on'),
             ('max_tracked_wallets', '10000')) AS setting (name, value);

SELECT throws_ok('SET purse.' || assignment, '22023', NULL, assignment || ' is refused')
FROM unnest(ARRAY['lock_wait = -1', 'lock_wait = soon', 'max_waiters = -1', 'flush_after_unlock = maybe']) AS assignment;
SELECT throws_ok('SET purse.max_tracked_wallets = 5000', '55P02', NULL, 'the size of the statistics needs a restart');
SELECT throws_ok('SET purse.hot_threshold = 0.5', NULL, NULL, 'no session has its own idea of hot');
SELECT throws_ok('SET purse.lock_wiat = 1', '42602', NULL, 'a misspelt setting is an error');

CALL given($$SELECT credit_wallet('ann', 10, 'fund')$$);
CREATE ROLE purse_test_app;
CALL given($$SELECT purse.grant_access('purse_test_app', 'app')$$);
SET LOCAL ROLE purse_test_app;
SELECT lives_ok($$SET LOCAL purse.lock_wait = 0; SET LOCAL purse.max_waiters = 0;
                  SET LOCAL purse.flush_after_unlock = off$$, 'an application may set its own limits');
SET LOCAL lock_timeout = '1234ms';
SELECT is(status(place_order('ann', 1, 'order', 'h')), 'ok', 'a call that need not wait is never busy');
SELECT is(current_setting('lock_timeout'), '1234ms', 'a verb leaves the caller''s lock_timeout alone');
SELECT is(current_user::text, 'purse_test_app', 'and the caller''s role');
RESET ROLE;

SELECT throws_ok('SET LOCAL transaction_read_only = on; SELECT ' || call, '25006', NULL,
                 call || ' raises in a read-only transaction')
FROM unnest(ARRAY[$$place_order('ann', 1, 'k', 'h')$$, $$place_order('ann', 99, 'k', 'h')$$,
                  $$credit_wallet('new', 1, 'k')$$, $$place_orders('{ann}'::text[], '{1}', '{k}', '{h}')$$,
                  $$lock_wallet('ann')$$, $$purse.open_wallet('new')$$, $$purse.freeze_wallet('ann')$$]) AS call;
SELECT throws_ok($$SET LOCAL transaction_read_only = on; SELECT 1 / (balance - 9) FROM get_wallet('ann')$$,
                 '22012', NULL, 'get_wallet reads the balance in one');

\ir ../lib/finish.sql

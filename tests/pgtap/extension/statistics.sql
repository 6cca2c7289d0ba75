-- purse.stats, purse.contention and hot detection. Stale versions stand in for waits.
\ir ../lib/begin.sql

CALL given($$SELECT purse.reset_stats();
             SELECT credit_wallet('ann', 100, 'fund');
             SELECT place_order('ann', 10, 'order', 'h') FROM generate_series(1, 3);
             SELECT place_order('ann', 11, 'order', 'h');
             SELECT place_order('ann', 999, 'dear', 'h') FROM generate_series(1, 2);
             SELECT place_order('ann', 1, 'stale', 'h', expected_version => 0);
             SELECT place_orders('{ann,ann,nobody}'::text[], '{1,1,1}', '{b1,b2,b3}', '{h,h,h}');
             SELECT purse.adjust_wallet('ann', 1, 'adjust', 'why')$$);
SELECT throws_ok($$SELECT hold_order('ann', 1, 'undone', 'h'); SELECT 1 / 0$$, '22012', NULL, 'a hold is rolled back');

SELECT set_eq($$SELECT concat_ws(' ', verb, status, calls, replays) FROM purse.stats WHERE calls > 0$$,
              ARRAY['credit_wallet ok 1 0', 'place_order ok 3 2', 'place_order key_conflict 1 0',
                    'place_order insufficient_funds 2 1', 'place_order stale_version 1 0', 'place_orders ok 2 0',
                    'place_orders unknown_wallet 1 0', 'adjust_wallet ok 1 0', 'hold_order ok 1 0'],
              'calls are counted by function and status, with their replays, and survive a rollback');

CALL given($$SELECT purse.open_wallet('bob'), hold_order('ann', 1, 'estimate', 'h'); SELECT purse.reset_stats();
             SELECT grant_credit('ann', 10, 'grant') FROM generate_series(1, 2);
             SELECT revoke_credit('ann', id_of('grant'), 1, 'revoke'), revoke_credit('ann', 987654321, 1, 'no-credit');
             SELECT finish_order('ann', id_of('estimate'), 2, 'finish'), pay_order('ann', ARRAY['bob'], '{2}', 'pay', 'h');
             SELECT refund_payment('ann', id_of('pay'), ARRAY['bob'], '{1}', 'pay-back')$$);
SELECT set_eq($$SELECT concat_ws(' ', verb, status, calls, replays) FROM purse.stats WHERE calls > 0$$,
              ARRAY['grant_credit ok 2 1', 'revoke_credit ok 1 0', 'revoke_credit unknown_credit 1 0', 'finish_order ok 1 0',
                    'pay_order ok 1 0', 'refund_payment ok 1 0'],
              'so are grants, revocations, finished orders and payments, which count once for all their wallets');

CALL given($$SELECT hold_order('ann', 1, 'job', 'h'); SELECT purse.set_limit('ann', 'cap', 0); SELECT purse.reset_stats();
             SELECT set_allowance('ann', 'plan', 10, 'plan') FROM generate_series(1, 2);
             SELECT redate_credit('ann', id_of('plan'), 'infinity', 'by-id'), redate_category('ann', 'plan', 'infinity', 'by-category');
             SELECT bill_usage('ann', 1, 'bill', 'h');
             SELECT renew_hold('ann', id_of('job'), amount, 'renew-' || amount) FROM generate_series(1, 2) amount$$);
SELECT set_eq($$SELECT concat_ws(' ', verb, status, calls, replays) FROM purse.stats WHERE calls > 0$$,
              ARRAY['set_allowance ok 2 1', 'redate_credit ok 1 0', 'redate_category ok 1 0', 'bill_usage ok 1 0',
                    'renew_hold ok 1 0', 'renew_hold over_limit 1 0'],
              'and allowances, redatings, bills and renewals');

CALL given($$SELECT purse.open_wallet(who) FROM unnest('{few,edge,rush}'::text[]) AS who;
             SELECT purse.reset_stats()$$);
SELECT is_empty('SELECT * FROM purse.stats WHERE calls > 0', 'reset_stats clears the counts');
SELECT is_empty('SELECT * FROM purse.contention', 'and the wallets');

CREATE SEQUENCE pg_temp.key;
CREATE PROCEDURE pg_temp.calls(who text, quiet int, stale int) LANGUAGE sql AS $$
  SELECT credit_wallet(who, 1, 'key-' || nextval('pg_temp.key')) FROM generate_series(1, quiet);
  SELECT place_order(who, 1, 'stale', 'h', expected_version => 999999) FROM generate_series(1, stale);
$$;

CALL pg_temp.calls('few', 0, 19);
SELECT same_rows($$SELECT asset, hot, calls, contended, waiting, busy, stale, wait_ms_total, wait_ms_max
                   FROM purse.contention WHERE user_id = 'few'$$,
                 $$VALUES ('points', false, 19::bigint, 19::bigint, 0, 0::bigint, 19::bigint, 0::float8, 0::float8)$$,
                 'a stale call is contended, and 19 calls are too few to be hot');
CALL pg_temp.calls('few', 0, 1);
SELECT ok((SELECT hot FROM purse.contention WHERE user_id = 'few'), 'the twentieth makes the wallet hot');

CALL pg_temp.calls('edge', 96, 4);
SELECT ok(NOT (SELECT hot FROM purse.contention WHERE user_id = 'edge'), '4 contended calls in 100 are not hot');

CALL pg_temp.calls('rush', 90, 10);
SELECT same_rows($$SELECT hot, calls, contended, contention_rate BETWEEN 0.09 AND 0.12
                   FROM purse.contention WHERE user_id = 'rush'$$,
                 'VALUES (true, 100::bigint, 10::bigint, true)', '10 in 100 are');
SELECT set_eq('SELECT user_id FROM purse.wallets WHERE hot', ARRAY['few', 'rush'], 'purse.wallets shows which are hot');
SELECT ok((SELECT hot FROM get_wallet('rush')), 'so does get_wallet');

CALL pg_temp.calls('rush', 150, 0);
SELECT ok((SELECT hot AND contention_rate < 0.05 FROM purse.contention WHERE user_id = 'rush'),
          'a wallet stays hot just below the threshold');
CALL pg_temp.calls('rush', 200, 0);
SELECT same_rows($$SELECT hot, calls, contended FROM purse.contention WHERE user_id = 'rush'$$,
                 'VALUES (false, 450::bigint, 10::bigint)', 'and cools below half of it, keeping its counts');

CALL given($$SELECT credit_wallet('crowd-' || n, 1, 'crowd-' || n) FROM generate_series(1, 12000) n$$);
SELECT cmp_ok((SELECT count(*) FROM purse.contention), '<=', current_setting('purse.max_tracked_wallets')::bigint,
              'no more wallets are tracked than max_tracked_wallets');
SELECT set_has('SELECT user_id FROM purse.contention', $$VALUES ('few'), ('edge'), ('rush')$$,
               'contended wallets outlast quiet ones');

CALL given($$SELECT purse.open_wallet(repeat('é', 127) || n, repeat('a', 255)) FROM generate_series(1, 2) n;
             SELECT place_order(repeat('é', 127) || n, 1, 'stale', 'h', repeat('a', 255), expected_version => 9)
             FROM generate_series(1, 2) n$$);
SELECT set_eq($$SELECT user_id FROM purse.contention WHERE asset = repeat('a', 255)$$,
              ARRAY[repeat('é', 127) || 1, repeat('é', 127) || 2],
              'a full table takes newly contended wallets, and keeps the longest names whole');
CALL given('SELECT purse.reset_stats()');

\ir ../lib/finish.sql

-- An all-or-nothing batch moves everything or nothing, and spends at most one key in failing.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 100, 'ann'), credit_wallet('ann', 1, 'coupon', 'coupon'),
                    credit_wallet('shop', 1, 'stock', 'mug')$$);

\set sale 'place_orders(''{ann,ann,shop}''::text[], ''{30,1,1}'', %L, ''{h,h,h}'', ''{points,coupon,mug}'', all_or_nothing => true)'

SELECT is(answers(format(:'sale', '{a1,a2,a3}')),
          ARRAY['ok 30 balance=70 available=70 v2', 'ok 1 balance=0 available=0 v2', 'ok 1 balance=0 available=0 v2'],
          'points, a coupon and stock go in one step');
SELECT is(answers(format(:'sale', '{a1,a2,a3}')),
          ARRAY['ok 30 balance=70 available=70 v2 replayed', 'ok 1 balance=0 available=0 v2 replayed',
                'ok 1 balance=0 available=0 v2 replayed'], 'a repeated success replays whole');

SELECT is(answers(format(:'sale', '{b1,b2,b3}')),
          ARRAY['batch_aborted 30', 'insufficient_funds 1 balance=0 available=0 v2', 'batch_aborted 1'],
          'only the first failing member gets its status');
SELECT is(wallet('ann'), 'balance=70 held=0 available=70 v2', 'a failure moves nothing');
SELECT is(ARRAY[is_spent('b1'), is_spent('b2'), is_spent('b3')], '{f,t,f}', 'and spends only that member''s key');

CALL given($$SELECT credit_wallet('ann', 1, 'coupon-2', 'coupon'), credit_wallet('shop', 1, 'stock-2', 'mug')$$);
SELECT is(answers(format(:'sale', '{b1,b2,b3}')),
          ARRAY['batch_aborted 30', 'insufficient_funds 1 balance=0 available=0 v2 replayed', 'batch_aborted 1'],
          'a replayed decline fails the batch again, even after a top-up');
SELECT is(status(place_order('ann', 10, 'b1', 'other')), 'ok', 'an aborted member''s key is free');

SELECT is(answers($$place_orders('{ann,ann}'::text[], '{40,40}', '{c1,c2}', '{h,h}', all_or_nothing => true)$$),
          ARRAY['batch_aborted 40', 'insufficient_funds 40 balance=60 available=60 v3'],
          'the failing member shows the wallet as it was before the batch');
SELECT is(said(place_order('ann', 40, 'c2', 'h')), 'insufficient_funds 40 balance=60 available=60 v3 replayed',
          'and that is the receipt that is kept');

SELECT is(answers($$place_orders('{ann,ann,nobody,ann,ann}'::text[], '{30,1,1,10,40}', '{a1,d1,d2,b1,c2}',
                                 '{h,h,h,other,h}', all_or_nothing => true)$$),
          ARRAY['ok 30 balance=70 available=70 v2 replayed', 'batch_aborted 1', 'unknown_wallet 1',
                'ok 10 balance=60 available=60 v3 replayed',
                'insufficient_funds 40 balance=60 available=60 v3 replayed'],
          'replays stay as they were, before and after the failing member');

SELECT is(answers($$place_orders('{ann,ann}'::text[], '{1,31}', '{e1,a1}', '{h,h}', all_or_nothing => true)$$),
          ARRAY['batch_aborted 1', 'key_conflict 31'], 'a conflict is a failure');
SELECT is(answers($$place_orders('{ann,ann}'::text[], '{1,2}', '{f1,f1}', '{h,h}', all_or_nothing => true)$$),
          ARRAY['batch_aborted 1', 'key_conflict 2'], 'so is a conflict within the batch');
SELECT ok(NOT is_spent('f1'), 'which leaves that key free');
SELECT is(answers($$place_orders('{ann,ann,nobody}'::text[], '{1,1,1}', '{g1,g1,g2}', '{h,h,h}',
                                 all_or_nothing => true)$$),
          ARRAY['batch_aborted 1', 'batch_aborted 1', 'unknown_wallet 1'],
          'a repeat of an aborted member is not reported as a paid replay');

SELECT same_rows($$SELECT status::text, id FROM place_orders('{ann,ann}'::text[], '{1,1}', '{h1,h2}', '{h,h}',
                                                             order_refs => '{R,R}', all_or_nothing => true)$$,
                 $$VALUES ('batch_aborted', NULL::bigint), ('duplicate_order', NULL)$$,
                 'a duplicate of an aborted member points at no order');
SELECT is(status(place_order('ann', 1, 'h3', 'h', order_ref => 'R')), 'ok', 'and the ref stays free');

CALL given($$SELECT credit_wallet('bob', 50, 'bob', expires_at => '2101-06-01');
             SELECT hold_order('bob', 5, 'overdue', 'h', '1 microsecond')$$);
SELECT is(answers($$place_orders('{bob,bob}'::text[], '{30,30}', '{i1,i2}', '{h,h}', all_or_nothing => true)$$),
          ARRAY['batch_aborted 30', 'insufficient_funds 30 balance=50 available=50 v2'], 'a failure books no expiry');
SELECT is(expiring('bob'), '2101:50', 'and spends no expiring credit');

\ir ../lib/finish.sql

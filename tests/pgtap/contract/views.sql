-- What the five views show of one wallet's whole story.
\ir ../lib/begin.sql

SELECT clock_timestamp() AS started \gset
CALL given($$SELECT credit_wallet('ann', 100, 'credit', details => '{"from": "card"}'), purse.open_wallet('bob');
             SELECT credit_wallet('ann', 90, 'bonus', expires_at => '2101-06-01');
             SELECT place_order('ann', 30, 'order', 'hash-1', details => '["latte"]', order_ref => 'A');
             SELECT place_order('ann', 999, 'dear', 'hash-2');
             SELECT place_order('ann', 1, 'stale', 'h', expected_version => 0);
             SELECT place_order('ann', 31, 'order', 'conflict');
             SELECT place_order('nobody', 2, 'stranger', 'h', 'miles');
             SELECT refund_order('ann', id_of('order'), 'refund', 10);
             SELECT hold_order('ann', 20, 'hold-1', 'hash-3', details => '["mug"]', order_ref => 'B');
             SELECT capture_order('ann', id_of('hold-1'), 'capture', 15);
             SELECT hold_order('ann', 5, 'hold-2', 'hash-4');
             SELECT void_order('ann', id_of('hold-2'), 'void');
             SELECT hold_order('ann', 6, 'hold-3', 'hash-5');
             SELECT transfer_funds('ann', 'bob', 4, 'gift');
             SELECT purse.adjust_wallet('ann', -1, 'adjust', 'why')$$);

SELECT set_eq('SELECT w::text FROM purse.wallets w',
              ARRAY['(ann,points,150,6,144,11,f,f)', '(bob,points,4,0,4,1,f,f)'], 'wallets has one row for each wallet');

SELECT same_rows(
  $$SELECT concat_ws(' ', version, kind, delta, balance, idem_key, 'to ' || counterparty,
                     'of ' || (SELECT o.idem_key FROM purse.orders o WHERE o.user_id = j.user_id AND o.id = j.order_id))
    FROM purse.journal j WHERE user_id = 'ann' ORDER BY version$$,
  ARRAY['1 credit 100 100 credit', '2 credit 90 190 bonus', '3 order -30 160 order of order',
        '4 refund 10 170 refund of order', '5 hold 0 170 hold-1 of hold-1', '6 capture -15 155 capture of hold-1',
        '7 hold 0 155 hold-2 of hold-2', '8 void 0 155 void of hold-2', '9 hold 0 155 hold-3 of hold-3',
        '10 transfer_out -4 151 gift to bob', '11 adjustment -1 150 adjust'],
  'journal has every movement, a running balance, no gap and no decline');
SELECT is((SELECT details FROM purse.journal WHERE idem_key = 'credit'), '{"from": "card"}', 'journal keeps details');
SELECT is((SELECT count(DISTINCT id) FROM purse.journal), 12::bigint, 'journal ids are unique');

SELECT same_rows(
  $$SELECT concat_ws(' ', user_id, asset, amount, refunded, state, order_ref, idem_key, body_hash, details)
    FROM purse.orders ORDER BY created_at$$,
  ARRAY['ann points 30 10 paid A order hash-1 ["latte"]', 'ann points 15 0 paid B hold-1 hash-3 ["mug"]',
        'ann points 5 0 voided hold-2 hash-4', 'ann points 6 0 held hold-3 hash-5'],
  'orders has each order once, in its present state, and no decline');
SELECT is((SELECT expires_at FROM purse.orders WHERE idem_key = 'order'), NULL, 'a plain order has no expiry');

SELECT same_rows('SELECT user_id, sum(remaining)::int FROM purse.credits GROUP BY 1 ORDER BY 1',
                 $$VALUES ('ann', 45), ('bob', 4)$$, 'credits has the points that are neither spent nor held');

SELECT same_rows(
  $$SELECT concat_ws(' ', idem_key, verb, user_id, asset, amount, status, CASE WHEN id IS NULL THEN 'without id' END)
    FROM purse.requests ORDER BY created_at$$,
  ARRAY['credit credit_wallet ann points 100 ok', 'bonus credit_wallet ann points 90 ok',
        'order place_order ann points 30 ok', 'dear place_order ann points 999 insufficient_funds without id',
        'stranger place_order nobody miles 2 unknown_wallet without id', 'refund refund_order ann points 10 ok',
        'hold-1 hold_order ann points 20 ok', 'capture capture_order ann points 15 ok',
        'hold-2 hold_order ann points 5 ok', 'void void_order ann points 5 ok', 'hold-3 hold_order ann points 6 ok',
        'gift transfer_funds ann points 4 ok', 'adjust adjust_wallet ann points -1 ok'],
  'requests has every spent key, declines too, and no stale or conflicting call');
SELECT is((place_order('ann', 1, 'last', 'h')).id, id_of('last'), 'requests has the receipt''s id');

SELECT is_empty(format('SELECT * FROM purse.journal WHERE created_at NOT BETWEEN %L AND clock_timestamp()', :'started'),
                'entries are dated by the server''s clock');

\ir ../lib/finish.sql

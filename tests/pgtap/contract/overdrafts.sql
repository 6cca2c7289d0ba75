-- purse.allow_overdraft sets how far a wallet may spend below zero.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 100, 'fund'), credit_wallet('ann', 5, 'miles', 'miles'), purse.open_wallet('bob')$$);

SELECT is_empty($$SELECT * FROM purse.allow_overdraft('nobody', 50)$$, 'there is no row when there is no wallet');
SELECT is(wallet('nobody'), NULL, 'and none is opened');
SELECT is_empty('SELECT * FROM purse.overdrafts', 'no wallet has an overdraft at first');
SELECT same_rows($$SELECT balance, held, available, version FROM purse.allow_overdraft('ann', 50)$$,
                 'VALUES (100, 0, 150, 1)', 'an overdraft is available, and writes no entry');
SELECT is((SELECT available FROM purse.allow_overdraft('ann', 50)), 150::bigint, 'setting it again adds nothing');
SELECT same_rows('SELECT * FROM purse.overdrafts', $$VALUES ('ann', 'points', 50)$$, 'it is for one wallet');
SELECT is((SELECT available FROM get_wallet('ann')), 150::bigint, 'get_wallet counts it');

-- Each verb that needs funds, on a wallet of its own with 100 points and an overdraft of 50.
CREATE TEMP TABLE spender (who text, call text, outcome text);
INSERT INTO spender VALUES
  ('order', $$place_order('order', %s, %L, 'h')$$, 'ok 150 balance=-50 available=0 v2'),
  ('batch', $$place_orders(ARRAY['batch'], '{%s}', '{%s}', '{h}')$$, 'ok 150 balance=-50 available=0 v2'),
  ('hold', $$hold_order('hold', %s, %L, 'h')$$, 'ok 150 balance=100 available=0 v2'),
  ('payment', $$pay_order('payment', ARRAY['bob'], '{%s}', %L, 'h')$$, 'ok 150 balance=-50 available=0 v2'),
  ('transfer', $$transfer_funds('transfer', 'bob', %s, %L)$$, 'ok 150 balance=-50 available=0 v2'),
  ('adjustment', $$purse.adjust_wallet('adjustment', -%s, %L, 'why')$$, 'ok -150 balance=-50 available=0 v2');
CALL given($$SELECT credit_wallet(who, 100, who) FROM spender; SELECT purse.allow_overdraft(who, 50) FROM spender$$);
SELECT matches((answers(format(call, 151, who || '-over')))[1], '^insufficient_funds -?151 balance=100 available=150 v1$',
               format('one point past the overdraft is too much for the %s', who))
FROM spender;
SELECT is(answers(format(call, 150, who || '-all')), ARRAY[outcome], format('the %s can use all of it', who))
FROM spender;
SELECT is(wallet('bob') || granted('bob'), 'balance=300 held=0 available=300 v2', 'points sent on debt arrive as plain');
SELECT is(parts('order-all'), 'plain -150', 'debt is allocated as plain points');

SELECT same_rows($$SELECT balance, available FROM purse.allow_overdraft('order', 20)$$, 'VALUES (-50, -30)',
                 'an overdraft can be lowered under the debt');
SELECT is(said(place_order('order', 1, 'stopped', 'h')), 'insufficient_funds 1 balance=-50 available=-30 v2',
          'which stops spending');
SELECT is(said(purse.adjust_wallet('order', 5, 'up', 'why')), 'ok 5 balance=-45 available=-25 v3',
          'a positive adjustment needs nothing');
SELECT is(said(refund_order('order', id_of('order-all'), 'refund', 30)), 'ok 30 balance=-15 available=5 v4',
          'nor does a refund');

CALL given($$SELECT purse.allow_overdraft('hold', 0)$$);
SELECT is_empty($$SELECT * FROM purse.overdrafts WHERE user_id = 'hold'$$, '0 takes the overdraft away');
SELECT is(said(capture_order('hold', id_of('hold-all'), 'capture')), 'ok 150 balance=-50 available=-50 v3',
          'a hold that was made on it can still be captured');

CALL given($$SELECT purse.freeze_wallet('ann')$$);
SELECT same_rows($$SELECT available, frozen FROM purse.allow_overdraft('ann', 70)$$, 'VALUES (170, true)',
                 'a frozen wallet can be given one, and stays frozen');
SELECT is((SELECT available FROM purse.unfreeze_wallet('ann')), 170::bigint, 'unfreezing keeps it');
SELECT is(said(credit_wallet('ann', 100, 'fund')), 'ok 100 balance=100 available=100 v1 replayed',
          'a replay shows what was available then');
CALL given($$SELECT place_order('ann', 1, 'with-70', 'h'); SELECT purse.allow_overdraft('ann', 0)$$);
SELECT is(said(place_order('ann', 1, 'with-70', 'h')), 'ok 1 balance=99 available=169 v2 replayed',
          'with the overdraft of that time');

\ir ../lib/finish.sql

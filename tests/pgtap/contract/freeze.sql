-- A frozen wallet lets nothing out, and still takes points in.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 100, 'ann'), credit_wallet('bob', 100, 'bob'), credit_wallet('ann', 9, 'miles', 'miles');
             SELECT place_order('ann', 10, 'paid', 'h'), hold_order('ann', 20, 'held', 'h')$$);

SELECT is_empty($$SELECT * FROM purse.freeze_wallet('nobody')$$, 'there is no row when there is no wallet to freeze');
SELECT is_empty($$SELECT * FROM purse.unfreeze_wallet('nobody')$$, 'or to unfreeze');
SELECT is(wallet('nobody'), NULL, 'and none is opened');

SELECT same_rows($$SELECT frozen, balance, version FROM purse.freeze_wallet('ann')$$,
                 'VALUES (true, 90::bigint, 3::bigint)', 'freezing gives the row and writes no entry');
SELECT ok((SELECT frozen FROM purse.freeze_wallet('ann')), 'freezing is safe to repeat');
SELECT ok((SELECT frozen FROM purse.open_wallet('ann')), 'open_wallet does not unfreeze');

SELECT is(said(place_order('ann', 1, 'order', 'h')), 'wallet_frozen 1 balance=90 available=70 v3', 'no order');
SELECT is(status(hold_order('ann', 1, 'hold', 'h')), 'wallet_frozen', 'no hold');
SELECT is(status(capture_order('ann', id_of('held'), 'capture')), 'wallet_frozen', 'no capture');
SELECT is(status(transfer_funds('ann', 'bob', 1, 'out')), 'wallet_frozen', 'no outgoing transfer');

SELECT is(status(credit_wallet('ann', 1, 'credit')), 'ok', 'a credit comes in');
SELECT is(status(refund_order('ann', id_of('paid'), 'refund')), 'ok', 'a refund comes in');
SELECT is(status(transfer_funds('bob', 'ann', 1, 'in')), 'ok', 'a transfer comes in');
SELECT is(status(void_order('ann', id_of('held'), 'void')), 'ok', 'a hold can be voided');
SELECT is(status(purse.adjust_wallet('ann', -2, 'adjust', 'fraud')), 'ok', 'an adjustment can take points');
SELECT ok((SELECT frozen FROM get_wallet('ann')), 'none of which unfreezes it');
SELECT is(status(place_order('ann', 1, 'flight', 'h', 'miles')), 'ok', 'the user''s other wallets are not frozen');

SELECT ok(NOT (SELECT frozen FROM purse.unfreeze_wallet('ann')), 'unfreezing gives the row');
SELECT ok(NOT (SELECT frozen FROM purse.unfreeze_wallet('ann')), 'unfreezing is safe to repeat');
SELECT is(said(place_order('ann', 1, 'thawed', 'h')), 'ok 1 balance=99 available=99 v9', 'orders go through again');

CALL given($$SELECT pay_order('ann', ARRAY['bob'], '{5}', 'bought', 'h'), hold_order('ann', 5, 'estimate', 'h');
             SELECT purse.freeze_wallet('ann')$$);
SELECT is(status(pay_order('ann', ARRAY['bob'], '{1}', 'pay', 'h')), 'wallet_frozen', 'a frozen wallet makes no payment');
SELECT is(status(pay_order('bob', ARRAY['ann'], '{5}', 'sold', 'h')), 'ok', 'but receives one');
SELECT is(status(refund_payment('ann', id_of('bought'), ARRAY['bob'], '{5}', 'back-in')), 'ok', 'a payment is refunded to it');
SELECT is(status(refund_payment('bob', id_of('sold'), ARRAY['ann'], '{5}', 'back-out')), 'ok', 'and from it');
SELECT is(status(grant_credit('ann', 9, 'grant')), 'ok', 'a grant comes in');
SELECT is(said(revoke_credit('ann', id_of('grant'), 9, 'revoke')), 'ok 9 balance=99 available=94 v16', 'and can be revoked');
SELECT is(said(finish_order('ann', id_of('estimate'), 100, 'finish')), 'ok 100 balance=-1 available=-1 v17',
          'work that is done is billed');

\ir ../lib/finish.sql

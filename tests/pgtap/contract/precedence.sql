-- When several declines apply, the key comes first and then the contract's order.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 100, 'fund'), purse.open_wallet('bob');
             SELECT place_order('ann', 10, 'paid', 'h', order_ref => 'A'), hold_order('ann', 10, 'held', 'h');
             SELECT pay_order('ann', ARRAY['bob'], '{10}', 'sale', 'h'); SELECT place_order('bob', 10, 'spent', 'h');
             SELECT purse.freeze_wallet('ann')$$);

SELECT is(status(place_order('ann', 999, 'paid', 'h', order_ref => 'A', expected_version => 0)), 'key_conflict',
          'a conflicting key comes before everything');
SELECT is(status(place_order('ann', 10, 'paid', 'h', order_ref => 'A', expected_version => 0)), 'ok replayed',
          'a replay comes before everything');
SELECT is(status(refund_order('ann', 987654321, 'paid')), 'key_conflict', 'key_conflict before unknown_order');
SELECT is(status(refund_order('nobody', id_of('paid'), 'k1')), 'unknown_order', 'unknown_order before unknown_wallet');
SELECT is(status(place_order('nobody', 1, 'k2', 'h', expected_version => 7)), 'unknown_wallet',
          'unknown_wallet before stale_version');
SELECT is(status(transfer_funds('nobody', 'no one', 1, 'k3')), 'unknown_wallet',
          'unknown_wallet before unknown_recipient');
SELECT is(status(place_order('ann', 999, 'k4', 'h', order_ref => 'A', expected_version => 0)), 'stale_version',
          'stale_version before duplicate_order, wallet_frozen and insufficient_funds');
SELECT is(status(transfer_funds('ann', 'nobody', 999, 'k5')), 'unknown_recipient',
          'unknown_recipient before wallet_frozen and insufficient_funds');
SELECT is(status(place_order('ann', 999, 'k6', 'h', order_ref => 'A')), 'duplicate_order',
          'duplicate_order before wallet_frozen and insufficient_funds');
SELECT is(status(hold_order('ann', 999, 'k7', 'h', order_ref => 'A')), 'duplicate_order', 'and so for a hold');
SELECT is(status(capture_order('ann', id_of('paid'), 'k8', 999)), 'wrong_order_state',
          'wrong_order_state before wallet_frozen and exceeds_order');
SELECT is(status(refund_order('ann', id_of('held'), 'k9', 999)), 'wrong_order_state', 'and so for a refund');
SELECT is(status(capture_order('ann', id_of('held'), 'k10', 999)), 'wallet_frozen', 'wallet_frozen before exceeds_order');
SELECT is(status(place_order('ann', 999, 'k11', 'h')), 'wallet_frozen', 'wallet_frozen before insufficient_funds');

SELECT is(status(revoke_credit('ann', 987654321, 1, 'paid')), 'key_conflict', 'key_conflict before unknown_credit');
SELECT is(status(revoke_credit('nobody', id_of('fund'), 1, 'c1')), 'unknown_credit', 'unknown_credit before unknown_wallet');
SELECT is(status(purse.adjust_wallet('nobody', -1, 'c2', 'why', credit_id => id_of('fund'))), 'unknown_credit',
          'and so for an adjustment');
SELECT is(status(purse.adjust_wallet('ann', -999, 'c3', 'why', credit_id => 987654321)), 'unknown_credit',
          'unknown_credit before insufficient_funds');
SELECT is(status(finish_order('ann', id_of('paid'), 999, 'c4')), 'wrong_order_state', 'a paid order is not its own duplicate');

SELECT is(status(pay_order(payer, ARRAY[payee], '{999}', expected, 'h', order_ref => ref)), expected,
          format('a payment is %s before anything later', expected))
FROM (VALUES ('nobody', 'no one', 'A', 'unknown_wallet'), ('ann', 'nobody', 'A', 'unknown_recipient'),
             ('ann', 'bob', 'A', 'duplicate_order'), ('ann', 'bob', NULL, 'wallet_frozen')) AS p (payer, payee, ref, expected);
SELECT is(status(refund_payment(payer, id_of(key), ARRAY['bob'], ARRAY[amount], 'back ' || expected)), expected,
          format('a payment''s refund is %s before anything later', expected))
FROM (VALUES ('nobody', 'sale', 999, 'unknown_order'), ('ann', 'paid', 999, 'wrong_order_state'),
             ('ann', 'sale', 999, 'exceeds_order'), ('ann', 'sale', 10, 'insufficient_funds')) AS r (payer, key, amount, expected);

CALL given($$SELECT purse.unfreeze_wallet('ann')$$);
SELECT is(status(capture_order('ann', id_of('held'), 'k12', 999)), 'exceeds_order',
          'exceeds_order before insufficient_funds');

\ir ../lib/finish.sql

-- purse.reconcile finds damage to grants, pending points, debt and payments. tests/citus/run runs it too.
\ir ../lib/begin.sql

CALL given($$
  SELECT grant_credit('saver', 10, 'first', priority => 1), grant_credit('saver', 20, 'second', expires_at => '2101-01-01Z');
  SELECT grant_credit('waiter', 70, 'later', starts_at => '2101-01-01Z');
  SELECT grant_credit('debtor', 50, 'pack'), place_order('debtor', 30, 'spent', 'h');
  SELECT revoke_credit('debtor', id_of('pack'), 45, 'chargeback', claw_back => true);
  SELECT credit_wallet('worker', 10, 'w1'), hold_order('worker', 5, 'lapses', 'h', '1 microsecond');
  SELECT finish_order('worker', id_of('lapses'), 8, 'finished');
  SELECT credit_wallet('buyer', 100, 'b1'), purse.open_wallet('shop'), purse.open_wallet('fees');
  SELECT pay_order('buyer', ARRAY['shop', 'fees'], ARRAY[60, 6], 'sale', 'h');
  SELECT refund_payment('buyer', id_of('sale'), ARRAY['shop'], ARRAY[20], 'return')$$);
SELECT is_empty('SELECT * FROM purse.reconcile()', 'sound books have no problem');

\ir ../lib/damage.sql

SELECT is(problems_after(damage), expected, promise) FROM (VALUES
  ($$UPDATE purse.later_credit SET remaining = 19; UPDATE purse.wallet SET expiring = 29 WHERE user_id = 'saver'$$,
   'saver grant 20/19', 'a grant''s point that has turned plain'),
  ($$DELETE FROM purse.credit_record WHERE priority = 1$$,
   'saver grant_missing 1/0', 'a grant that has lost its terms'),
  ($$UPDATE purse.credit_record SET expired = 1 WHERE user_id = 'debtor'$$,
   'debtor expired 0/1', 'an expiry that no entry has'),
  ($$UPDATE purse.wallet SET purse_next_expiry = NULL WHERE user_id = 'saver'$$,
   'saver next_expiry 4133980800.000000/Infinity', 'a grant that would never expire'),
  ($$UPDATE purse.later_credit SET purse_priority = 0$$,
   'saver spending_order 0/1', 'a grant that should be spent first'),
  ($$UPDATE purse.wallet SET purse_pending = 69 WHERE user_id = 'waiter'$$,
   'waiter pending 70/69', 'pending points that differ from the wallet''s count of them'),
  ($$UPDATE purse.wallet SET purse_next_start = NULL WHERE user_id = 'waiter'$$,
   'waiter next_start 4133980800.000000/', 'a grant that would never start'),
  ($$UPDATE purse.credit_record SET pending = 69 WHERE user_id = 'waiter';
     UPDATE purse.wallet SET purse_pending = 69 WHERE user_id = 'waiter'$$,
   'waiter unstarted 70/69', 'a pending point that has vanished'),
  ($$UPDATE purse.credit_record SET revoked = 44 WHERE user_id = 'debtor'$$,
   'debtor revoked 45/44', 'a revocation that its credit has forgotten'),
  ($$UPDATE purse.wallet SET purse_shortfall = 99 WHERE user_id = 'debtor'$$,
   'debtor shortfall 25/99', 'leave to overdraw by more than the debt'),
  ($$UPDATE purse.order_state SET amount = 5 WHERE user_id = 'worker'$$,
   'worker paid 8/5', 'a finished order that kept its estimate'),
  ($$UPDATE purse.order_state SET purse_returned = '{14, 6}' WHERE user_id = 'buyer'$$,
   'buyer returned 20/14, buyer returned 0/6', 'a refund put down to the wrong payee'),
  ($$DELETE FROM purse.entry WHERE user_id = 'fees'; DELETE FROM purse.wallet WHERE user_id = 'fees'$$,
   'buyer payment 6/0', 'a part of a payment that never arrived'),
  ($$DELETE FROM purse.entry WHERE user_id = 'shop' AND kind = 'payment_refund';
     UPDATE purse.wallet SET balance = 60, version = 1 WHERE user_id = 'shop'$$,
   'buyer payment_refund -20/0', 'a refund that its payee never gave')
) AS cases (damage, expected, promise);

\ir ../lib/finish.sql

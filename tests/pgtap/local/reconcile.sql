-- purse.reconcile finds each kind of damage, in the wallet that has it, and nothing in sound books.
\ir ../lib/begin.sql

CALL given($$
  SELECT credit_wallet('plain', 100, 'p1'), place_order('plain', 10, 'p2', 'h'), place_order('plain', 20, 'p3', 'h'),
         place_order('plain', 999, 'declined', 'h'), purse.open_wallet('empty');
  SELECT credit_wallet('holder', 100, 'h1'), hold_order('holder', 30, 'open', 'h'),
         hold_order('holder', 20, 'captured', 'h'), hold_order('holder', 5, 'voided', 'h');
  SELECT capture_order('holder', id_of('captured'), 'h2', 15), void_order('holder', id_of('voided'), 'h3');
  SELECT refund_order('holder', id_of('captured'), 'h4', 5);
  SELECT credit_wallet('saver', 10, 's1', expires_at => '2101-01-01'),
         credit_wallet('saver', 20, 's2', expires_at => '2102-01-01');
  SELECT credit_wallet('returner', 100, 'r1'), place_order('returner', 40, 'returned', 'h');
  SELECT refund_order('returner', id_of('returned'), 'r2', 25);
  SELECT credit_wallet('sender', 100, 't1'), purse.open_wallet('recipient');
  SELECT transfer_funds('sender', 'recipient', 60, 'sent');
  SELECT credit_wallet('lapsed', 50, 'l1'), hold_order('lapsed', 10, 'l2', 'h', '1 microsecond'),
         hold_order('lapsed', 10, 'l3', 'h', '1 microsecond')$$);
SELECT is_empty('SELECT * FROM purse.reconcile()', 'sound books have no problem, even with an expiry still to book');

\ir ../lib/damage.sql

SELECT is(problems_after(damage), expected, promise) FROM (VALUES
  ($$UPDATE purse.wallet SET balance = 71 WHERE user_id = 'plain'$$,
   'plain balance 70/71', 'a balance that the journal does not add up to'),
  ($$UPDATE purse.wallet SET balance = 1 WHERE user_id = 'empty'$$,
   'empty balance 0/1', 'a balance without a journal'),
  ($$DELETE FROM purse.wallet WHERE user_id = 'plain'$$,
   'plain balance 70/, plain version 3/', 'a journal without a wallet'),
  ($$UPDATE purse.wallet SET version = 4 WHERE user_id = 'plain'$$,
   'plain version 3/4', 'a version ahead of the journal'),
  ($$DELETE FROM purse.entry WHERE idem_key = 'p2'$$,
   'plain balance 80/70, plain version_gap 3/2', 'an entry missing from the middle'),
  ($$UPDATE purse.entry SET balance = 93 WHERE idem_key = 'p2'$$,
   'plain running_balance 0/3', 'an entry with a wrong balance'),
  ($$UPDATE purse.entry SET delta = 9223372036854775807 WHERE idem_key IN ('p2', 'p3')$$,
   'plain balance 18446744073709551714/70, plain running_balance 0/-27670116110564327461',
   'damage too large for a bigint'),
  ($$UPDATE purse.entry SET kind = 'novel' WHERE idem_key = 'p2'$$,
   'plain unknown_kind 0/1', 'an entry of a kind that the reports do not know'),
  ($$UPDATE purse.wallet SET held = 29 WHERE user_id = 'holder'$$,
   'holder held 30/29', 'held that differs from the open holds'),
  ($$DELETE FROM purse.order_state WHERE id = id_of('open')$$,
   'holder held 0/30, holder hold 30/0', 'a hold that has vanished'),
  ($$UPDATE purse.order_state SET state = 'paid' WHERE id = id_of('voided')$$,
   'holder paid 0/5', 'a voided order that could be refunded'),
  ($$UPDATE purse.order_state SET expires_at = to_timestamp(1000) WHERE id = id_of('open');
     UPDATE purse.wallet SET next_hold_expiry = NULL WHERE user_id = 'holder'$$,
   'holder next_hold_expiry 1000.000000/', 'a hold that would never expire'),
  ($$UPDATE purse.later_credit SET remaining = 19$$,
   'saver expiring 29/30, saver grant 20/19', 'credits that differ from the wallet''s count of them'),
  ($$UPDATE purse.wallet SET credit_remaining = 11, expiring = 31 WHERE user_id = 'saver'$$,
   'saver credits_exceed_balance 30/31, saver grant 10/11, saver grant_exceeded 10/11', 'more expiring points than points'),
  ($$UPDATE purse.order_state SET refunded = 0 WHERE id = id_of('returned')$$,
   'returner refunded 25/0', 'a refund that its order has forgotten'),
  ($$UPDATE purse.order_state SET amount = 50 WHERE id = id_of('returned')$$,
   'returner paid 40/50', 'an order that could refund more than it charged'),
  ($$UPDATE purse.entry SET delta = 41, balance = 101 WHERE idem_key = 'r2';
     UPDATE purse.wallet SET balance = 101 WHERE user_id = 'returner'$$,
   'returner refunded 41/25, returner refunds_exceed_order 40/41', 'refunds beyond the order'),
  ($$DELETE FROM purse.entry WHERE user_id = 'recipient'; DELETE FROM purse.wallet WHERE user_id = 'recipient'$$,
   'sender transfer 60/0', 'a transfer that never arrived'),
  ($$DELETE FROM purse.entry WHERE idem_key = 'sent';
     UPDATE purse.wallet SET balance = 100, version = 1 WHERE user_id = 'sender'$$,
   'sender transfer 0/60', 'a transfer that was never sent'),
  ($$UPDATE purse.entry SET user_id = 'other' WHERE user_id = 'recipient';
     UPDATE purse.wallet SET user_id = 'other' WHERE user_id = 'recipient'$$,
   'sender transfer 60/0, sender transfer 0/60', 'a transfer that reached someone else')
) AS cases (damage, expected, promise);

\ir ../lib/finish.sql

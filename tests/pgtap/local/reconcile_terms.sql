-- purse.reconcile finds damage to debts, holds on an overdraft, allowances and limits. tests/citus/run runs it too.
\ir ../lib/begin_calendar.sql

CALL bill('owes', 50);
CALL give('owes', 20, 'promo');
CALL give('clawed', 50, 'pack');
CALL give('waits', 50, 'pack');
CALL given($$
  SELECT place_order('clawed', 30, 'clawed-order', 'h');
  SELECT revoke_credit('clawed', id_of('clawed-pack'), 50, 'chargeback', claw_back => true);
  SELECT credit_wallet('plain', 50, 'plain'); SELECT place_order('plain', 30, 'plain-order', 'h');
  SELECT revoke_credit('plain', id_of('plain'), 50, 'plain-chargeback', claw_back => true);
  SELECT hold_order('waits', 30, 'waits-hold', 'h'); SELECT revoke_credit('waits', id_of('waits-pack'), 50, 'waits-revoke');
  SELECT renew_hold('waits', id_of('waits-hold'), 25, 'shrinks', '1 day');
  SELECT credit_wallet('over', 10, 'over'); SELECT purse.allow_overdraft('over', 100); SELECT hold_order('over', 40, 'over-hold', 'h');
  SELECT set_allowance('plan', 'plan', 100, 'plan', anchor => '2095-01-01', rollover => 30);
  SELECT purse.adjust_wallet('plan', -5, 'plan-adjust', 'why', credit_id => id_of('plan'));
  SELECT credit_wallet('cap', 100, 'cap'); SELECT purse.set_limit('cap', 'bob', 50, tag => 'member', value => 'bob');
  SELECT place_order('cap', 7, 'cap-order', 'h', details => '{"member": "bob"}'), place_order('cap', 1, 'cap-other', 'h');
  SELECT hold_order('cap', 9, key, 'h', details => '{"member": "bob"}') FROM unnest('{cap-open, cap-hold}'::text[]) AS key;
  SELECT capture_order('cap', id_of('cap-hold'), 'cap-capture', 3)$$);
SELECT is_empty('SELECT * FROM purse.reconcile()', 'sound books have no problem');

\ir ../lib/damage.sql

SELECT is(problems_after(damage), expected, promise) FROM (VALUES
  ($$UPDATE purse.debt SET owed = 29 WHERE user_id = 'owes'$$, 'owes debt 29/30', 'a debt that has shrunk'),
  ($$DELETE FROM purse.debt WHERE user_id = 'owes'$$, 'owes debt 0/30', 'a debt that is lost'),
  ($$UPDATE purse.wallet SET purse_debt = NULL WHERE user_id = 'owes'$$, 'owes debt 30/', 'a wallet that has forgotten its debts'),
  ($$UPDATE purse.debt SET owed = 29 WHERE user_id = 'owes'; UPDATE purse.wallet SET purse_debt = 29 WHERE user_id = 'owes'$$,
   'owes plain_points 0/-1', 'too little debt for the balance'),
  ($$UPDATE purse.debt SET owed = 31, credit_amounts = '{19}' WHERE user_id = 'owes';
     UPDATE purse.wallet SET purse_debt = 31 WHERE user_id = 'owes'$$, 'owes free_beside_debt 0/1', 'too much debt for it'),
  ($$UPDATE purse.debt SET credit_amounts = '{21}' WHERE user_id = 'owes'$$,
   'owes covered_by 20/21, owes debt_exceeds_order 50/51', 'more covered than was given or ordered'),
  ($$UPDATE purse.debt SET owner_id = owner_id + 1 WHERE user_id = 'owes'$$, 'owes debt_exceeds_order 0/50', 'a debt of no order'),
  ($$UPDATE purse.credit_record SET clawed = 29 WHERE user_id = 'clawed'$$,
   'clawed debt_exceeds_claw_back 29/30', 'a claw-back that its grant has forgotten'),
  ($$UPDATE purse.debt SET version = 2 WHERE user_id = 'plain'$$, 'plain debt_exceeds_claw_back 0/30', 'a claw-back that no entry made'),
  ($$UPDATE purse.wallet SET purse_last_claw_back = NULL WHERE user_id = 'plain'$$,
   'plain last_claw_back 3/0', 'a claw-back that no refund would find'),
  ($$UPDATE purse.order_state SET purse_undrawn = 29 WHERE user_id = 'over'$$, 'over undrawn 29/30', 'a hold''s part on the overdraft'),
  ($$UPDATE purse.order_state SET purse_undrawn = 41 WHERE user_id = 'over'; UPDATE purse.wallet SET purse_undrawn = 41 WHERE user_id = 'over'$$,
   'over undrawn_exceeds_hold 40/41', 'more of it than the hold has'),
  ($$UPDATE purse.credit_record SET purse_waiting = 51 WHERE user_id = 'waits'$$, 'waits waiting 50/51', 'a revocation that waits for too much'),
  ($$UPDATE purse.credit_record SET purse_waiting_version = NULL WHERE user_id = 'waits'$$,
   'waits waiting_version 5/0', 'or for no hold'),
  ($$UPDATE purse.entry SET purse_revoked = 4 WHERE user_id = 'waits' AND purse_revoked = 5$$,
   'waits revoked 24/25', 'what it has taken since'),
  ($$UPDATE purse.credit_record SET revoked = 0 WHERE user_id = 'plan'$$, 'plan revoked 5/0', 'an adjustment that does not count as revoked'),
  ($$UPDATE purse.entry SET purse_growth = -4 WHERE kind = 'hold_renewal'$$, 'waits hold 26/25', 'a renewal''s amount'),
  ($$UPDATE purse.order_state SET purse_version = 1 WHERE user_id = 'over'$$, 'over hold_version 2/1', 'a hold''s age'),
  ($$UPDATE purse.allowance SET amount = 101$$, 'plan allowance_terms 1/0', 'an allowance''s terms'),
  ($$UPDATE purse.allowance SET period = 2$$, 'plan period 1/2', 'the number of its next period'),
  ($$UPDATE purse.spending_limit SET spent = 11$$, 'cap limit_spent 10/11', 'what a limit has counted as spent'),
  ($$UPDATE purse.spending_limit SET held = 0$$, 'cap limit_held 9/0', 'and as held'),
  ($$UPDATE purse.wallet SET purse_limits = NULL$$, 'cap limits 1/0', 'a limit that no verb would look for')
) AS cases (damage, expected, promise);

SELECT matches(problems_after(damage), '^' || expected || ' [0-9.]*/[0-9.]*$', promise) FROM (VALUES
  ($$UPDATE purse.order_state SET expires_at = '2096-01-01' WHERE user_id = 'waits'$$, 'waits hold_renewal', 'a renewal''s date'),
  ($$UPDATE purse.order_state SET purse_paid_at = '2094-01-01' WHERE state = 'paid'$$, 'cap paid_at', 'a capture''s date'),
  ($$UPDATE purse.credit_record SET expires_at = '2096-01-01' WHERE user_id = 'plan' AND amount = 30$$, 'plan grant_date',
   'a date that has moved without its points'),
  ($$UPDATE purse.wallet SET purse_next_period = NULL$$, 'plan next_period', 'a period that would never start'),
  ($$DELETE FROM purse.allowance$$, 'plan next_period', 'an allowance that is lost')
) AS cases (damage, expected, promise);

\ir ../lib/finish.sql

# Ann paid 90 to the seller and 10 in fees, and both have more than that. Refunds that race never take back more
# than a payee got, nor more than it has.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet('ann', 100, 'ann'), credit_wallet('seller', 100, 'seller'), credit_wallet('fees', 100, 'fees');
    PERFORM pay_order('ann', ARRAY['seller', 'fees'], ARRAY[90, 10], 'sale', 'h');
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step a_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step a_refund
{
  SELECT status, amount, balance, available
  FROM refund_payment('ann', (SELECT id FROM purse.requests WHERE idem_key = 'sale'),
                      ARRAY['seller', 'fees'], ARRAY[20, 6], 'a');
}
step a_spend { SELECT status, amount, balance, available FROM place_order('seller', 180, 'a', 'h'); }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_refund
{
  SELECT status, amount, balance, available
  FROM refund_payment('ann', (SELECT id FROM purse.requests WHERE idem_key = 'sale'),
                      ARRAY['fees', 'seller'], ARRAY[6, 20], 'b');
}
step b_rest
{
  SELECT status, amount, balance, available
  FROM refund_payment('ann', (SELECT id FROM purse.requests WHERE idem_key = 'sale'),
                      ARRAY['fees', 'seller'], ARRAY[4, 70], 'b');
}
step b_retry
{
  SELECT status, amount, balance, available
  FROM refund_payment('ann', (SELECT id FROM purse.requests WHERE idem_key = 'sale'),
                      ARRAY['seller', 'fees'], ARRAY[20, 6], 'a');
}
step b_spend { SELECT status, amount, balance, available FROM place_order('seller', 180, 'b', 'h'); }
step b_commit { COMMIT; }

session audit
step books
{
  SELECT user_id, balance, held, available, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets ORDER BY user_id;
}

# The order has room for both refunds, but the fee has not.
permutation a_rc a_refund b_refund a_commit books
permutation a_rc a_refund b_refund a_rollback books
permutation a_rr b_rr a_refund b_refund a_commit b_commit b_refund books

# Exactly the rest, and a retry that overlaps its first attempt.
permutation a_rc a_refund b_rest a_commit books
permutation a_rc a_refund b_retry a_commit books

# The seller spends the points meanwhile.
permutation a_rc a_spend b_refund a_commit books
permutation a_rr b_rr a_spend b_refund a_commit b_commit b_refund books
permutation a_rc a_refund b_spend a_commit books

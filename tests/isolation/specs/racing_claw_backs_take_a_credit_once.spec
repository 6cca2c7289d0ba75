# Ann bought 50 points and was granted 100, of which she has spent 60. Claw-backs that race with each other, with
# an order or with a refund never take more than their credit gave.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet('ann', 50, 'top-up'), grant_credit('ann', 100, 'grant');
    PERFORM place_order('ann', 60, 'paid', 'h');
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step a_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step a_claw
{
  SELECT status, amount, balance, available
  FROM revoke_credit('ann', (SELECT id FROM purse.requests WHERE idem_key = 'grant'), 70, 'a', claw_back => true);
}
step a_chargeback
{
  SELECT status, amount, balance, available
  FROM revoke_credit('ann', (SELECT id FROM purse.requests WHERE idem_key = 'top-up'), 30, 'a', claw_back => true);
}
step a_order { SELECT status, amount, balance, available FROM place_order('ann', 80, 'a', 'h'); }
step a_refund
{
  SELECT status, amount, balance, available
  FROM refund_order('ann', (SELECT id FROM purse.requests WHERE idem_key = 'paid'), 'a');
}
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_claw
{
  SELECT status, amount, balance, available
  FROM revoke_credit('ann', (SELECT id FROM purse.requests WHERE idem_key = 'grant'), 70, 'b', claw_back => true);
}
step b_chargeback
{
  SELECT status, amount, balance, available
  FROM revoke_credit('ann', (SELECT id FROM purse.requests WHERE idem_key = 'top-up'), 30, 'b', claw_back => true);
}
step b_order { SELECT status, amount, balance, available FROM place_order('ann', 80, 'b', 'h'); }
step b_refund
{
  SELECT status, amount, balance, available
  FROM refund_order('ann', (SELECT id FROM purse.requests WHERE idem_key = 'paid'), 'b');
}
step b_commit { COMMIT; }

session audit
step books
{
  SELECT user_id, balance, held, available, (SELECT sum(remaining) FROM purse.grants) AS granted,
         (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets ORDER BY user_id;
}

# Two claw-backs of 70 on the grant, and two of 30 on the top-up.
permutation a_rc a_claw b_claw a_commit books
permutation a_rc a_claw b_claw a_rollback books
permutation a_rr b_rr a_claw b_claw a_commit b_commit b_claw books
permutation a_rc a_chargeback b_chargeback a_commit books

# The points are spent and then owed, or they are gone before the order.
permutation a_rc a_order b_claw a_commit books
permutation a_rc a_claw b_order a_commit books

# A refund and a claw-back leave the same books in either order.
permutation a_rc a_claw b_refund a_commit books
permutation a_rc a_refund b_claw a_commit books

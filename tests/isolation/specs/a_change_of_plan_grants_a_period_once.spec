# A change of plan races the start of a period, and another change. Each period is granted once, on the terms
# that held when it began.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM purse.start_sandbox();
    PERFORM set_allowance('ann', 'plan', 100, 'plan', every => '10 days');
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_begin { BEGIN; }
step a_lock { SELECT balance FROM lock_wallet('ann'); }
step a_up { SELECT status, amount, balance FROM set_allowance('ann', 'plan', 500, 'a', every => '10 days'); }
step a_down { SELECT status, amount, balance FROM set_allowance('ann', 'plan', 30, 'a', every => '10 days'); }
step a_order { SELECT status, balance FROM place_order('ann', 80, 'a', 'h'); }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_begin { BEGIN; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS snapshot; }
step b_up { SELECT status, amount, balance FROM set_allowance('ann', 'plan', 500, 'b', every => '10 days'); }
step b_down { SELECT status, amount, balance FROM set_allowance('ann', 'plan', 30, 'b', every => '10 days'); }
step b_order { SELECT status, balance FROM place_order('ann', 80, 'b', 'h'); }
step b_commit { COMMIT; }

session audit
step boundary { DO $$ BEGIN PERFORM purse.advance_clock('11 days'); END $$; }
step books
{
  SELECT balance, (SELECT sum(amount) FROM purse.grants) AS granted, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets WHERE user_id = 'ann';
}

# Two upgrades top up once.
permutation a_begin a_up b_up a_commit books
permutation b_rr a_up b_up b_commit books

# A downgrade is made before the boundary, and commits after it or not at all.
permutation a_begin a_down boundary b_order a_commit books
permutation a_begin a_down boundary b_order a_rollback books

# The boundary passes while a downgrade waits, so the new period has the old amount.
permutation a_begin a_lock b_down boundary a_commit books
permutation a_begin a_lock b_begin b_down boundary a_commit b_commit books

# An upgrade waits for the order that books the new period, and tops that up.
permutation boundary a_begin a_order b_up a_commit books

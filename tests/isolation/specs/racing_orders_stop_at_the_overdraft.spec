# Ann has 100 points and an overdraft of 50. Whatever races, only finish_order takes her past it.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet('ann', 110, 'fund'), purse.open_wallet('bob');
    PERFORM hold_order('ann', 10, 'held', 'h'), purse.allow_overdraft('ann', 50);
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step a_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step a_order { SELECT status, amount, balance, available FROM place_order('ann', 120, 'a', 'h'); }
step a_hold { SELECT status, amount, balance, available FROM hold_order('ann', 120, 'a', 'h'); }
step a_lower { SELECT available FROM purse.allow_overdraft('ann', 0); }
step a_raise { SELECT available FROM purse.allow_overdraft('ann', 51); }
step a_finish
{
  SELECT status, amount, balance, available
  FROM finish_order('ann', (SELECT id FROM purse.requests WHERE idem_key = 'held'), 130, 'a');
}
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_30 { SELECT status, amount, balance, available FROM place_order('ann', 30, 'b', 'h'); }
step b_31 { SELECT status, amount, balance, available FROM place_order('ann', 31, 'b', 'h'); }
step b_151 { SELECT status, amount, balance, available FROM place_order('ann', 151, 'b', 'h'); }
step b_101 { SELECT status, amount, balance, available FROM place_order('ann', 101, 'b', 'h'); }
step b_pay { SELECT status, amount, balance, available FROM pay_order('ann', ARRAY['bob'], ARRAY[31], 'b', 'h'); }
step b_lower { SELECT available FROM purse.allow_overdraft('ann', 0); }
step b_finish
{
  SELECT status, amount, balance, available
  FROM finish_order('ann', (SELECT id FROM purse.requests WHERE idem_key = 'held'), 130, 'b');
}
step b_commit { COMMIT; }

session audit
step books
{
  SELECT user_id, balance, held, available, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets ORDER BY user_id;
}

# After an order of 120, 30 points are left and not 31.
permutation a_rc a_order b_30 a_commit books
permutation a_rc a_order b_31 a_commit books
permutation a_rc a_hold b_pay a_commit books
permutation a_rc a_order b_31 a_rollback books
permutation a_rr b_rr a_order b_31 a_commit b_commit b_31 books

# The overdraft that counts is the one after the wait. Changing it writes no entry, and is a change all the same.
permutation a_rc a_lower b_101 a_commit books
permutation a_rc a_raise b_151 a_commit books
permutation a_rr b_rr a_lower b_101 a_commit b_commit b_101 books
permutation a_rc a_order b_lower a_commit books

# A real cost is billed whatever came first, stops what comes after, and is billed once.
permutation a_rc a_order b_finish a_commit books
permutation a_rc a_finish b_31 a_commit books
permutation a_rc a_finish b_finish a_commit books

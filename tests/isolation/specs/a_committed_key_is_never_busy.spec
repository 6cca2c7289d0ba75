# A key that has committed is answered at once, however contended its wallet is. A key that has not
# committed is busy, which says nothing about the other attempt.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet('ann', 100, 'fund');
    PERFORM place_order('ann', 10, 'paid', 'h'), place_order('ann', 999, 'declined', 'h');
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_begin { BEGIN; }
step a_order { SELECT status, balance, replayed FROM place_order('ann', 10, 'open', 'h'); }
step a_commit { COMMIT; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_impatient { SET purse.lock_wait = 0; }
step b_paid { SELECT status, balance, replayed FROM place_order('ann', 10, 'paid', 'h'); }
step b_declined { SELECT status, balance, replayed FROM place_order('ann', 999, 'declined', 'h'); }
step b_conflict { SELECT status, balance, replayed FROM place_order('ann', 11, 'paid', 'h'); }
step b_batch
{
  SELECT status, balance, replayed
  FROM place_orders(ARRAY['ann', 'ann'], ARRAY[10, 999],
                    ARRAY['paid', 'declined'], ARRAY['h', 'h']);
}
step b_open { SELECT status, balance, replayed FROM place_order('ann', 10, 'open', 'h'); }
step b_commit { COMMIT; }

session c
setup { SET purse.lock_wait = '10min'; }
step c_begin { BEGIN; }
step c_lock { SELECT balance FROM lock_wallet('ann'); }
step c_commit { COMMIT; }

# None of these waits.
permutation a_begin a_order b_rc b_paid b_declined b_conflict b_batch b_commit a_commit
permutation a_begin a_order b_rr b_paid b_declined b_conflict b_batch b_commit a_commit
permutation a_begin a_order b_ser b_paid b_declined b_conflict b_batch b_commit a_commit

# An open key is busy, and answered once it commits, though the wallet is taken again.
permutation a_begin a_order b_impatient b_open a_commit c_begin c_lock b_open c_commit

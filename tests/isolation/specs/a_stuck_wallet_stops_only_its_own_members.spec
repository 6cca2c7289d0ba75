# In a batch, a wallet held elsewhere beyond purse.lock_wait makes its own members busy and no others.
# Its committed keys still replay. With all_or_nothing, busy is a failure like any other.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet(who, 100, who) FROM unnest(ARRAY['ann', 'bob', 'cy']) AS who;
    PERFORM place_order('bob', 10, 'old', 'h');
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_begin { BEGIN; }
step a_lock { SELECT balance FROM lock_wallet('bob'); }
step a_commit { COMMIT; }

session b
setup { SET purse.lock_wait = '20ms'; }
step b_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_batch
{
  SELECT status, balance, replayed, retry_after_ms > 0 AS retry
  FROM place_orders(ARRAY['ann', 'bob', 'cy', 'bob', 'bob'], ARRAY[10, 10, 10, 10, 10],
                    ARRAY['k1', 'k2', 'k3', 'k4', 'old'], ARRAY['h', 'h', 'h', 'h', 'h']);
}
step b_all_or_nothing
{
  SELECT status
  FROM place_orders(ARRAY['ann', 'bob', 'cy'], ARRAY[10, 10, 10],
                    ARRAY['k1', 'k2', 'k3'], ARRAY['h', 'h', 'h'], all_or_nothing => true);
}
step b_no_wait { SET purse.lock_wait = 0; }
step b_commit { COMMIT; }

session audit
step books
{
  SELECT user_id, balance, held, version, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets ORDER BY user_id;
}

# Sending the same batch again finishes it.
permutation a_begin a_lock b_rc b_batch(*) b_commit a_commit b_batch books
permutation a_begin a_lock b_rr b_batch(*) b_commit a_commit b_batch books
permutation a_begin a_lock b_ser b_batch(*) b_commit a_commit b_batch books

# Without waiting.
permutation a_begin a_lock b_no_wait b_batch a_commit books

# All or nothing.
permutation a_begin a_lock b_rc b_all_or_nothing(*) b_commit books a_commit b_all_or_nothing books

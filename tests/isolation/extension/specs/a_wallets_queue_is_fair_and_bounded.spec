# Calls on one wallet are served first come, first served, and with purse.max_waiters already waiting the
# next single call is busy at once. The balances in the receipts show the order of service.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet('ann', 100, 'fund');
    PERFORM purse.reset_stats();
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_begin { BEGIN; }
step a_order { SELECT status, balance, replayed FROM place_order('ann', 10, 'a', 'h'); }
step a_again { SELECT status, balance, replayed FROM place_order('ann', 1, 'again', 'h'); }
step a_row { SELECT balance FROM purse.wallet WHERE user_id = 'ann' FOR UPDATE; }
step a_commit { COMMIT; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_order { SELECT status, balance, replayed FROM place_order('ann', 30, 'b', 'h'); }

session c
setup { SET purse.lock_wait = '10min'; }
step c_order { SELECT status, balance, replayed FROM place_order('ann', 30, 'c', 'h'); }

session d
setup { SET purse.lock_wait = '10min'; }
step d_order { SELECT status, balance, replayed FROM place_order('ann', 30, 'd', 'h'); }
step d_limit_0 { SET purse.max_waiters = 0; }
step d_limit_2 { SET purse.max_waiters = 2; }
step d_limit_3 { SET purse.max_waiters = 3; }
step d_replay { SELECT status, balance, replayed FROM credit_wallet('ann', 100, 'fund'); }
step d_batch
{
  SELECT status, replayed
  FROM place_orders(ARRAY['ann', 'ann'], ARRAY[1, 1],
                    ARRAY['d1', 'd2'], ARRAY['h', 'h']);
}
step d_large_batch
{
  SELECT status, balance
  FROM (SELECT 'ann'::text || array_agg(n::text) FROM generate_series(1, 20) n) AS batch (users),
       place_orders(users, array_fill(1, ARRAY[21]), users, users)
  WHERE status <> 'unknown_wallet';
}
teardown { RESET ALL; }

session audit
step books
{
  SELECT user_id, balance, held, version, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets ORDER BY user_id;
}
step waiting { SELECT waiting FROM purse.contention; }
step figures { SELECT calls, contended, waiting, busy FROM purse.contention; }

# Whoever comes last finds too little left. The holder itself never queues.
permutation a_begin a_order b_order c_order(b_order) d_order(c_order) waiting a_again a_commit figures
permutation a_begin a_order d_order c_order(d_order) b_order(c_order) a_again a_commit books

# A full queue turns a new call away, but not a replay.
permutation a_begin a_order b_order c_order(b_order) d_limit_2 d_order d_replay d_limit_3 d_order(c_order) a_commit figures

# A batch waits whatever max_waiters says.
permutation a_begin a_order d_limit_0 d_order d_batch a_commit books

# Batches do not pass the queue, even when its head is waiting for the row.
permutation a_begin a_row b_order c_order(b_order) d_large_batch(c_order) waiting a_commit
permutation a_begin a_row b_order d_large_batch(b_order) c_order(d_large_batch) a_commit

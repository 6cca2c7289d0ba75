# A large batch holds a wallet's row without its place in the queue. If its transaction later joined that
# queue, it would wait behind a call that is waiting for the row.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet('ann', 100, 'ann'), credit_wallet('bob', 100, 'bob');
    PERFORM purse.open_wallet(n) FROM generate_series(1, 40) n;
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_begin { BEGIN; }
step a_batch
{
  SELECT status
  FROM (SELECT ARRAY['ann', 'bob'] || array_agg(n::text) FROM generate_series(1, 20) n) AS batch (users),
       place_orders(users, array_fill(10, ARRAY[22]), (SELECT array_agg('a' || u) FROM unnest(users) u), users)
  WHERE status = 'ok';
}
step a_many { SELECT count(*) FROM generate_series(1, 40) n, lock_wallet(n); }
step a_order { SELECT status, balance, replayed FROM place_order('ann', 10, 'a', 'h'); }
step a_again { SELECT status, balance, replayed FROM place_order('ann', 10, 'again', 'h'); }
step a_savepoint { SAVEPOINT s; }
step a_undo { ROLLBACK TO s; }
step a_commit { COMMIT; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_order { SELECT status, balance, replayed FROM place_order('ann', 10, 'b', 'h'); }

session audit
step books
{
  SELECT user_id, balance, held, version, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets WHERE version > 0 ORDER BY user_id;
}

# After a batch.
permutation a_begin a_batch b_order a_order a_commit books

# After more wallets than a transaction queues for.
permutation a_begin a_many a_order b_order a_again a_commit books

# A savepoint that is rolled back lets the wallet go, and the next call reads it afresh.
permutation a_begin a_savepoint a_order b_order a_undo a_again a_commit books

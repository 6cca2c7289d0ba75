# While a transfer, payment or batch waits for Bob, Ann's wallet, which comes first, is free for others. They do not wait at
# all here, so any lock that the call kept would make them busy.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet(who, 100, who) FROM unnest(ARRAY['ann', 'bob', 'cy']) AS who;
    PERFORM purse.open_wallet(n) FROM generate_series(1, 20) n;
  END $$;
}

session gate
step gate_queue { BEGIN; SELECT balance FROM lock_wallet('bob'); }
step gate_row { BEGIN; SELECT balance FROM purse.wallet WHERE user_id = 'bob' FOR UPDATE; }
step gate_open { COMMIT; }

session a
setup { SET purse.lock_wait = '10min'; }
step a_transfer { SELECT status, balance FROM transfer_funds('bob', 'ann', 30, 'a'); }
step a_payment { SELECT status, balance FROM pay_order('cy', ARRAY['ann', 'bob'], ARRAY[20, 10], 'a', 'h'); }
step a_batch
{
  SELECT status, balance
  FROM place_orders(ARRAY['ann', 'bob', 'cy'], ARRAY[5, 5, 5], ARRAY['a1', 'a2', 'a3'], ARRAY['h', 'h', 'h']);
}
step a_large_batch
{
  SELECT status, count(*)
  FROM (SELECT ARRAY['ann', 'bob', 'cy'] || array_agg(n::text) FROM generate_series(1, 20) n) AS batch (users),
       place_orders(users, array_fill(5, ARRAY[23]), (SELECT array_agg('a' || u) FROM unnest(users) u), users)
  GROUP BY status ORDER BY status;
}
step a_begin { BEGIN; SET LOCAL purse.lock_wait = '20ms'; }
step a_done { }
step a_commit { COMMIT; }

session b
setup { SET purse.lock_wait = 0; }
step b_order { SELECT status, balance FROM place_order('ann', 1, 'b', 'h'); }
step b_lock { BEGIN; SELECT balance FROM lock_wallet('ann'); }
step b_bob { SET LOCAL purse.lock_wait = '10min'; SELECT balance FROM lock_wallet('bob'); }
step b_commit { COMMIT; }

session audit
step books
{
  SELECT user_id, balance, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets WHERE version > 0 ORDER BY user_id;
}

permutation gate_queue a_transfer b_order gate_open books
permutation gate_row a_transfer b_order gate_open books
permutation gate_queue a_payment b_order gate_open books
permutation gate_row a_payment b_order gate_open books
permutation gate_queue a_batch b_order gate_open books
permutation gate_row a_batch b_order gate_open books
permutation gate_queue a_large_batch b_order gate_open books
permutation gate_row a_large_batch b_order gate_open books

# A transfer that ends busy leaves its transaction with neither wallet.
permutation gate_queue a_begin a_transfer(*) a_done b_order a_commit gate_open books

# When Bob comes free, Ann is taken. The transfer does not keep Bob from someone who locks in key order.
permutation gate_queue a_transfer b_lock gate_open b_bob(*) b_commit books

# Ann pays Bob while Bob pays Ann. A third transaction holds one wallet until both have started: if
# each took its sender first, they would then deadlock.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet('ann', 100, 'ann'), credit_wallet('bob', 100, 'bob');
  END $$;
}

session gate
setup { SET purse.lock_wait = '10min'; }
step gate_begin { BEGIN; }
step gate_ann { SELECT balance FROM lock_wallet('ann'); }
step gate_bob { SELECT balance FROM lock_wallet('bob'); }
step gate_open { ROLLBACK; }

session a
setup { SET purse.lock_wait = '10min'; }
step a_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step a_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step a_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_transfer { SELECT status, balance, replayed FROM transfer_funds('ann', 'bob', 30, 'a'); }
step a_commit { COMMIT; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_transfer { SELECT status, balance, replayed FROM transfer_funds('bob', 'ann', 50, 'b'); }
step b_batch
{
  SELECT status
  FROM place_orders(ARRAY['bob', 'ann'], ARRAY[10, 10],
                    ARRAY['b1', 'b2'], ARRAY['h', 'h']);
}
step b_commit { COMMIT; }

session audit
step books
{
  SELECT user_id, balance, held, version, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets ORDER BY user_id;
}

# The gate holds Ann.
permutation gate_begin gate_ann a_rc b_rc a_transfer b_transfer gate_open a_commit b_commit books
permutation gate_begin gate_ann a_rr b_rr a_transfer b_transfer gate_open a_commit b_commit books
permutation gate_begin gate_ann a_ser b_ser a_transfer b_transfer gate_open a_commit b_commit books

# The gate holds Bob.
permutation gate_begin gate_bob b_rc b_transfer a_transfer gate_open b_commit books

# Transfers and batches take wallets in the same order.
permutation gate_begin gate_bob b_rc b_batch a_transfer gate_open b_commit books
permutation gate_begin gate_bob a_rc a_transfer b_batch gate_open a_commit books

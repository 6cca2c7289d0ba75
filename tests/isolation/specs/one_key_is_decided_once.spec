# Concurrent calls with one key: one decides, and the other waits, then replays or conflicts, or
# decides if the first rolled back. Above READ COMMITTED a key that commits meanwhile raises 40001.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet('ann', 100, 'ann'), credit_wallet('bob', 100, 'bob');
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step a_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step a_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_order { SELECT status, balance, replayed FROM place_order('ann', 70, 'key', 'h'); }
step a_decline { SELECT status, balance, replayed FROM place_order('nobody', 70, 'key', 'h'); }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_same { SELECT status, balance, replayed FROM place_order('ann', 70, 'key', 'h'); }
step b_other_body { SELECT status, balance, replayed FROM place_order('ann', 70, 'key', 'other'); }
step b_other_wallet { SELECT status, balance, replayed FROM place_order('bob', 70, 'key', 'h'); }
step b_new_wallet { SELECT status, balance, replayed FROM credit_wallet('cy', 70, 'key'); }
step b_decline { SELECT status, balance, replayed FROM place_order('nobody', 70, 'key', 'h'); }
step b_batch
{
  SELECT status, balance, replayed
  FROM place_orders(ARRAY['bob', 'bob', 'bob'], ARRAY[10, 70, 80],
                    ARRAY['before', 'key', 'later'], ARRAY['h', 'h', 'h']);
}
step b_all_or_nothing
{
  SELECT status, balance, replayed
  FROM place_orders(ARRAY['bob', 'bob'], ARRAY[10, 70],
                    ARRAY['before', 'key'], ARRAY['h', 'h'], all_or_nothing => true);
}
step b_commit { COMMIT; }

session audit
step books
{
  SELECT user_id, balance, held, version, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets ORDER BY user_id;
}
step keys { SELECT idem_key, user_id, status FROM purse.requests WHERE verb <> 'credit_wallet' ORDER BY idem_key; }

# The same request; the first commits.
permutation a_rc b_rc a_order b_same a_commit b_commit b_same books
permutation a_rr b_rr a_order b_same a_commit b_commit b_same books
permutation a_ser b_ser a_order b_same a_commit b_commit b_same books

# The same request; the first rolls back.
permutation a_rc b_rc a_order b_same a_rollback b_commit books
permutation a_rr b_rr a_order b_same a_rollback b_commit books
permutation a_ser b_ser a_order b_same a_rollback b_commit books

# Another wallet, so only the key is shared; the first commits.
permutation a_rc b_rc a_order b_other_wallet a_commit b_commit b_other_wallet books
permutation a_rr b_rr a_order b_other_wallet a_commit b_commit b_other_wallet books
permutation a_ser b_ser a_order b_other_wallet a_commit b_commit b_other_wallet books

# Another wallet; the first rolls back.
permutation a_rc b_rc a_order b_other_wallet a_rollback b_commit books
permutation a_rr b_rr a_order b_other_wallet a_rollback b_commit books
permutation a_ser b_ser a_order b_other_wallet a_rollback b_commit books

# Another body on the same wallet.
permutation a_rc a_order b_other_body a_commit books

# A first credit that loses its key opens no wallet.
permutation a_rc a_order b_new_wallet a_commit books

# A decline with no wallet to wait for.
permutation a_rc a_decline b_decline a_commit keys

# A batch that loses one key decides its other members again without it.
permutation a_rc a_order b_batch a_commit books keys
permutation a_rc a_order b_all_or_nothing a_commit books keys

# Above READ COMMITTED, a call never answers from a snapshot that another transaction has overtaken:
# a decline would spend its key on stale figures. At READ COMMITTED the same steps see the change.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet('ann', 100, 'fund');
    PERFORM place_order('ann', 10, 'old', 'h');
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_top_up { SELECT status, balance, replayed FROM credit_wallet('ann', 900, 'top-up'); }
step a_open { SELECT status, balance, replayed FROM credit_wallet('bob', 100, 'open'); }
step a_spend_key { SELECT status, balance, replayed FROM place_order('nobody', 1, 'key', 'h'); }
step a_order { SELECT status, balance, replayed FROM place_order('ann', 10, 'new', 'h'); }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_snapshot { SELECT count(*) FROM purse.wallets; }
step b_dear { SELECT status, balance, replayed FROM place_order('ann', 500, 'key', 'h'); }
step b_on_new_wallet { SELECT status, balance, replayed FROM place_order('bob', 1, 'key', 'h'); }
step b_to_new_wallet { SELECT status, balance, replayed FROM transfer_funds('ann', 'bob', 1, 'key'); }
step b_batch
{
  SELECT status, balance, replayed
  FROM place_orders(ARRAY['ann', 'bob'], ARRAY[1, 1],
                    ARRAY['k1', 'k2'], ARRAY['h', 'h']);
}
step b_lock_new { SELECT balance FROM lock_wallet('bob'); }
step b_refund_new { SELECT status, balance, replayed FROM refund_order('ann', (SELECT last_value FROM purse.entry_id), 'key'); }
step b_stranger { SELECT status, balance, replayed FROM place_order('nobody', 1, 'stranger', 'h'); }
step b_replay { SELECT status, balance, replayed FROM place_order('ann', 10, 'old', 'h'); }
step b_commit { COMMIT; }

session audit
step books
{
  SELECT user_id, balance, held, version, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets ORDER BY user_id;
}

# A top-up that would turn a decline into an order.
permutation b_rc b_snapshot a_top_up b_dear b_commit
permutation b_rr b_snapshot a_top_up b_dear b_commit
permutation b_ser b_snapshot a_top_up b_dear b_commit

# A new wallet.
permutation b_rc b_snapshot a_open b_on_new_wallet b_commit
permutation b_rr b_snapshot a_open b_on_new_wallet b_commit
permutation b_ser b_snapshot a_open b_on_new_wallet b_commit

# A new recipient.
permutation b_rc b_snapshot a_open b_to_new_wallet b_commit
permutation b_rr b_snapshot a_open b_to_new_wallet b_commit
permutation b_ser b_snapshot a_open b_to_new_wallet b_commit

# A new wallet in a batch.
permutation b_rc b_snapshot a_open b_batch b_commit
permutation b_rr b_snapshot a_open b_batch b_commit
permutation b_ser b_snapshot a_open b_batch b_commit

# A new wallet to lock.
permutation b_rc b_snapshot a_open b_lock_new b_commit
permutation b_rr b_snapshot a_open b_lock_new b_commit
permutation b_ser b_snapshot a_open b_lock_new b_commit

# A new key.
permutation b_rc b_snapshot a_spend_key b_dear b_commit
permutation b_rr b_snapshot a_spend_key b_dear b_commit
permutation b_ser b_snapshot a_spend_key b_dear b_commit

# A new order.
permutation b_rc b_snapshot a_order b_refund_new b_commit
permutation b_rr b_snapshot a_order b_refund_new b_commit
permutation b_ser b_snapshot a_order b_refund_new b_commit

# A wallet that really is missing is a decline, and stays missing.
permutation b_rc b_snapshot a_top_up b_stranger b_commit books
permutation b_rr b_snapshot a_top_up b_stranger b_commit books
permutation b_ser b_snapshot a_top_up b_stranger b_commit books

# An old key replays, though its wallet has moved on.
permutation b_rc b_snapshot a_top_up b_replay b_commit
permutation b_rr b_snapshot a_top_up b_replay b_commit
permutation b_ser b_snapshot a_top_up b_replay b_commit

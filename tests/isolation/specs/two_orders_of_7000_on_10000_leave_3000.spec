# Two orders race for one wallet. The second waits for the first. At READ COMMITTED it then sees
# the new balance; above that it raises 40001, and its retry sees the new balance.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet('ann', 10000, 'fund');
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step a_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step a_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_order { SELECT status, balance, replayed FROM place_order('ann', 7000, 'a', 'h'); }
step a_hold { SELECT status, balance, replayed FROM hold_order('ann', 7000, 'a', 'h'); }
step a_freeze { SELECT frozen FROM purse.freeze_wallet('ann'); }
step a_lock { SELECT version FROM lock_wallet('ann'); }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_order { SELECT status, balance, replayed FROM place_order('ann', 7000, 'b', 'h'); }
step b_optimistic { SELECT status, balance, replayed FROM place_order('ann', 1, 'b', 'h', expected_version => 1); }
step b_read { SELECT balance FROM get_wallet('ann'); }
step b_commit { COMMIT; }

session audit
step books
{
  SELECT user_id, balance, held, version, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets ORDER BY user_id;
}

# The first commits.
permutation a_rc b_rc a_order b_order a_commit b_commit b_order books
permutation a_rr b_rr a_order b_order a_commit b_commit b_order books
permutation a_ser b_ser a_order b_order a_commit b_commit b_order books

# The first rolls back, so the second is paid.
permutation a_rc b_rc a_order b_order a_rollback b_commit books
permutation a_rr b_rr a_order b_order a_rollback b_commit books
permutation a_ser b_ser a_order b_order a_rollback b_commit books

# Whatever else the first did counts as well.
permutation a_rc a_hold b_order a_commit books
permutation a_rc a_freeze b_order a_commit books
permutation a_rc a_order b_optimistic a_commit books

# lock_wallet keeps orders out until its transaction ends, but not readers.
permutation a_rc a_lock b_read b_order a_order a_commit books

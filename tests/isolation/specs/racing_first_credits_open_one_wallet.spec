# Two calls race to open one wallet. Both credits count, in one wallet.

setup { CALL fresh_books(); }

session a
setup { SET purse.lock_wait = '10min'; }
step a_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step a_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step a_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_credit { SELECT status, balance, replayed FROM credit_wallet('ann', 100, 'a'); }
step a_open { SELECT version FROM purse.open_wallet('ann'); }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_credit { SELECT status, balance, replayed FROM credit_wallet('ann', 50, 'b'); }
step b_same { SELECT status, balance, replayed FROM credit_wallet('ann', 100, 'a'); }
step b_open { SELECT balance FROM purse.open_wallet('ann'); }
step b_commit { COMMIT; }

session audit
step books
{
  SELECT user_id, balance, held, version, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets ORDER BY user_id;
}

# The first commits.
permutation a_rc b_rc a_credit b_credit a_commit b_commit b_credit books
permutation a_rr b_rr a_credit b_credit a_commit b_commit b_credit books
permutation a_ser b_ser a_credit b_credit a_commit b_commit b_credit books

# The first rolls back.
permutation a_rc b_rc a_credit b_credit a_rollback b_commit books
permutation a_rr b_rr a_credit b_credit a_rollback b_commit books
permutation a_ser b_ser a_credit b_credit a_rollback b_commit books

# The same credit twice counts once.
permutation a_rc a_credit b_same a_commit books

# A credit against open_wallet.
permutation a_rc a_open b_credit a_commit books
permutation a_rc a_credit b_open a_commit books

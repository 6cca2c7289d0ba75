# Calls that race to settle one order: refunds never exceed it, a hold ends once, a ref is paid once.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet('ann', 1000, 'fund');
    PERFORM place_order('ann', 100, 'paid', 'h'), hold_order('ann', 100, 'held', 'h');
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step a_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step a_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_refund { SELECT status, balance, replayed FROM refund_order('ann', (SELECT id FROM purse.requests WHERE idem_key = 'paid'), 'a', 70); }
step a_capture { SELECT status, balance, replayed FROM capture_order('ann', (SELECT id FROM purse.requests WHERE idem_key = 'held'), 'a'); }
step a_void { SELECT status, balance, replayed FROM void_order('ann', (SELECT id FROM purse.requests WHERE idem_key = 'held'), 'a'); }
step a_ref { SELECT status, balance, replayed FROM place_order('ann', 10, 'a', 'h', order_ref => 'R'); }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_refund { SELECT status, balance, replayed FROM refund_order('ann', (SELECT id FROM purse.requests WHERE idem_key = 'paid'), 'b', 70); }
step b_refund_rest { SELECT status, balance, replayed FROM refund_order('ann', (SELECT id FROM purse.requests WHERE idem_key = 'paid'), 'b'); }
step b_capture { SELECT status, balance, replayed FROM capture_order('ann', (SELECT id FROM purse.requests WHERE idem_key = 'held'), 'b'); }
step b_void { SELECT status, balance, replayed FROM void_order('ann', (SELECT id FROM purse.requests WHERE idem_key = 'held'), 'b'); }
step b_ref { SELECT status, balance, replayed FROM place_order('ann', 10, 'b', 'h', order_ref => 'R'); }
step b_commit { COMMIT; }

session audit
step books
{
  SELECT user_id, balance, held, version, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets ORDER BY user_id;
}

# Two refunds of 70 on an order of 100.
permutation a_rc b_rc a_refund b_refund a_commit b_commit b_refund books
permutation a_rr b_rr a_refund b_refund a_commit b_commit b_refund books
permutation a_ser b_ser a_refund b_refund a_commit b_commit b_refund books

# The first rolls back.
permutation a_rc a_refund b_refund a_rollback books

# What is left is counted after the wait.
permutation a_rc a_refund b_refund_rest a_commit books

# A void against a capture.
permutation a_rc b_rc a_capture b_void a_commit b_commit books
permutation a_rr b_rr a_capture b_void a_commit b_commit books
permutation a_ser b_ser a_capture b_void a_commit b_commit books

# A capture against a void, and against a capture.
permutation a_rc a_void b_capture a_commit books
permutation a_rc a_capture b_capture a_commit books

# Two keys for one ref.
permutation a_rc b_rc a_ref b_ref a_commit b_commit books
permutation a_rr b_rr a_ref b_ref a_commit b_commit books
permutation a_ser b_ser a_ref b_ref a_commit b_commit books

# A renewal races its hold's lapse. The points are either still held or free for another order, never both.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM purse.start_sandbox(), credit_wallet('ann', 100, 'fund');
    PERFORM hold_order('ann', 100, 'held', 'h', '1 day');
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_begin { BEGIN; }
step a_lock { SELECT held FROM lock_wallet('ann'); }
step a_renew { SELECT status, available FROM renew_hold('ann', (SELECT id FROM purse.requests WHERE idem_key = 'held'), 100, 'a', '10 days'); }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS snapshot; }
step b_order { SELECT status, available FROM place_order('ann', 100, 'b', 'h'); }
step b_renew { SELECT status, available FROM renew_hold('ann', (SELECT id FROM purse.requests WHERE idem_key = 'held'), 100, 'b', '10 days'); }
step b_commit { COMMIT; }

session audit
step lapse { DO $$ BEGIN PERFORM purse.advance_clock('2 days'); END $$; }
step books
{
  SELECT balance, held, (SELECT state FROM purse.orders WHERE idem_key = 'held'), (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets WHERE user_id = 'ann';
}

# The renewal is made in time, and commits too late or not at all.
permutation a_begin a_renew lapse b_order a_commit books
permutation a_begin a_renew lapse b_order a_rollback books
permutation a_begin a_renew lapse b_rr a_commit b_order b_commit books

# The hold lapses while its renewal waits for the wallet.
permutation a_begin a_lock b_renew lapse a_commit books

# A wait for a wallet ends at purse.lock_wait with busy, a value that spends no key and leaves the
# transaction usable. A shorter lock_timeout or statement_timeout raises instead.
#
# (*) makes a step show as waiting whether or not its time ran out before the tester looked.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet('ann', 100, 'ann'), credit_wallet('bob', 100, 'bob');
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_begin { BEGIN; }
step a_order { SELECT status, balance, replayed FROM place_order('ann', 10, 'a', 'h'); }
step a_row_lock { SELECT balance FROM purse.wallet WHERE user_id = 'ann' FOR UPDATE; }
step a_open { SELECT status, balance, replayed FROM credit_wallet('cy', 10, 'a'); }
step a_commit { COMMIT; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_no_wait { SET purse.lock_wait = 0; }
step b_short_wait { SET purse.lock_wait = '20ms'; }
step b_long_timeouts { SET lock_timeout = '10min'; SET statement_timeout = '10min'; }
step b_lock_timeout { SET lock_timeout = '20ms'; }
step b_timed_order { SET LOCAL statement_timeout = '50ms'; SELECT status FROM place_order('ann', 10, 'b', 'h'); }
step b_order { SELECT status, amount, balance, retry_after_ms > 0 AS retry FROM place_order('ann', 10, 'b', 'h'); }
step b_other { SELECT status, amount, balance, retry_after_ms > 0 AS retry FROM place_order('bob', 10, 'other', 'h'); }
step b_transfer { SELECT status, amount, balance, retry_after_ms > 0 AS retry FROM transfer_funds('bob', 'ann', 10, 'b'); }
step b_credit_new { SELECT status, amount, balance, retry_after_ms > 0 AS retry FROM credit_wallet('cy', 10, 'b'); }
step b_same_key { SELECT status, amount, balance, retry_after_ms > 0 AS retry FROM place_order('bob', 10, 'a', 'h'); }
step b_lock { SELECT balance FROM lock_wallet('ann'); }
step b_timeouts { SELECT current_setting('lock_timeout') AS lock_timeout; }
step b_commit { COMMIT; }
teardown { RESET ALL; }

session audit
step books
{
  SELECT user_id, balance, held, version, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets ORDER BY user_id;
}
step cancel
{
  SELECT pg_cancel_backend(pid) FROM pg_stat_activity
  WHERE datname = current_database() AND wait_event_type = 'Lock';
}

# After busy the transaction goes on, and the key is free.
permutation a_begin a_order b_short_wait b_rc b_order(*) b_other b_commit a_commit b_order books
permutation a_begin a_order b_short_wait b_rr b_order(*) b_other b_commit a_commit b_order books
permutation a_begin a_order b_short_wait b_ser b_order(*) b_other b_commit a_commit b_order books

# With lock_wait = 0 nothing waits.
permutation a_begin a_order b_no_wait b_order b_transfer b_lock a_commit books

# Longer timeouts do not matter, and are left as they were.
permutation a_begin a_order b_short_wait b_long_timeouts b_order(*) b_timeouts a_commit

# The limit covers a row that is locked outside the queue, and a wallet that is being opened.
permutation a_begin a_row_lock b_short_wait b_order(*) b_no_wait b_order a_commit
permutation a_begin a_open b_short_wait b_credit_new(*) b_timeouts a_commit books

# Shorter timeouts raise.
permutation a_begin a_order b_lock_timeout b_order(*) b_timeouts a_commit books
permutation a_begin a_order b_timed_order(*) b_timeouts a_commit books

# So does a cancel.
permutation a_begin a_order b_order(cancel) cancel b_timeouts a_commit

# A key that another wallet's transaction holds is waited for beyond lock_wait, up to lock_timeout.
permutation a_begin a_order b_no_wait b_same_key a_commit
permutation a_begin a_order b_no_wait b_lock_timeout b_same_key(*) b_timeouts a_commit

# purse.contention shows a wait that ended in busy, and nobody is left counted as waiting by that or by a cancel.

setup { CALL fresh_books(); }
setup { DO $$ BEGIN PERFORM credit_wallet('ann', 100, 'ann'); PERFORM purse.reset_stats(); END $$; }

session a
step a_order { BEGIN; SELECT status FROM place_order('ann', 10, 'a', 'h'); }
step a_commit { COMMIT; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_short_wait { SET purse.lock_wait = '20ms'; }
step b_order { SELECT status FROM place_order('ann', 10, 'b', 'h'); }
step b_idle { }

session audit
step figures
{
  SELECT calls, contended, waiting, busy, wait_ms_max >= 19 AS waited
  FROM purse.contention WHERE user_id = 'ann';
}
step nobody_waits { SELECT count(*) FROM purse.contention WHERE waiting > 0; }
step cancel
{
  SELECT pg_cancel_backend(pid) FROM pg_stat_activity
  WHERE datname = current_database() AND wait_event_type = 'Lock';
}

permutation a_order b_short_wait b_order(*) b_idle figures a_commit
permutation a_order b_order(cancel) cancel b_idle a_commit nobody_waits

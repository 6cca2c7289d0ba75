# A call waits for an uncommitted purse.subscribe as it does for a wallet: until purse.lock_wait, and in plain sight.
# A replay does not wait at all.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet(who, 100, who) FROM unnest(ARRAY['ann', 'bob']) AS who;
    PERFORM purse.reset_stats();
  END $$;
}

session consumer
step subscribe { BEGIN; SELECT purse.subscribe('mail'); }
step finish { COMMIT; }
step poll { SELECT user_id, kind FROM purse.poll_events('mail'); }

session a
setup { SET purse.lock_wait = '10min'; }
step short_wait { SET purse.lock_wait = '20ms'; }
step order { SELECT status FROM place_order('ann', 1, 'k1', 'h'); }
step batch { SELECT status FROM place_orders(ARRAY['ann', 'bob'], ARRAY[1, 1], ARRAY['k2', 'k3'], ARRAY['h', 'h']); }
step replay { SELECT status, replayed FROM credit_wallet('ann', 100, 'ann'); }

session audit
step waiting { SELECT user_id, waiting, busy FROM purse.contention WHERE user_id = 'ann'; }
step counts { SELECT verb, calls FROM purse.stats WHERE status = 'busy' AND calls > 0 ORDER BY verb; }

permutation subscribe replay order waiting finish poll
permutation subscribe short_wait order(*) batch(*) replay waiting counts finish poll

# Calls that race for the last of a limit, or against its being set, never pass it together.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet('ann', 1000, 'fund'), purse.open_wallet('bob');
    PERFORM purse.set_limit('ann', 'cap', 100, every => '100 years'), hold_order('ann', 10, 'held', 'h', '1 day');
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_begin { BEGIN; }
step a_order { SELECT status, available FROM place_order('ann', 60, 'a', 'h', details => jsonb_build_object('member', 'cy')); }
step a_limit { SELECT used FROM purse.set_limit('ann', 'cy', 50, every => '100 years', tag => 'member', value => 'cy'); }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS snapshot; }
step b_order { SELECT status, available FROM place_order('ann', 60, 'b', 'h', details => jsonb_build_object('member', 'cy')); }
step b_transfer { SELECT status, available FROM transfer_funds('ann', 'bob', 60, 'b'); }
step b_grow { SELECT status, available FROM renew_hold('ann', (SELECT id FROM purse.requests WHERE idem_key = 'held'), 70, 'b'); }
step b_limit { SELECT used FROM purse.set_limit('ann', 'cy', 50, every => '100 years', tag => 'member', value => 'cy'); }
step b_commit { COMMIT; }

session audit
step limits { SELECT name, amount, used, (SELECT count(*) FROM purse.reconcile()) AS problems FROM purse.limits ORDER BY name; }

# 90 are left, and each wants 60.
permutation a_begin a_order b_order a_commit limits
permutation a_begin a_order b_transfer a_commit limits
permutation a_begin a_order b_grow a_commit limits
permutation a_begin a_order b_order a_rollback limits
permutation b_rr a_order b_order b_commit limits

# A new limit counts the order that it waited for, and stops the one that waited for it.
permutation a_begin a_order b_limit a_commit limits
permutation a_begin a_limit b_order a_commit limits

# An older snapshot does not get round it.
permutation b_rr a_limit b_order b_commit limits

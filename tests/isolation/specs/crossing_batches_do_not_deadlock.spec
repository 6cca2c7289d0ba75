# Two batches name the same wallets, or the same keys, in opposite orders. A third transaction holds
# the middle one until both have started: taken in the callers' order, each would by then hold what
# the other needs.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet(who, 100, who) FROM unnest(ARRAY['ann', 'bob', 'cy', 'dee', 'eve']) AS who;
  END $$;
}

session gate
setup { SET purse.lock_wait = '10min'; }
step gate_begin { BEGIN; }
step gate_wallet { SELECT balance FROM lock_wallet('bob'); }
step gate_key { SELECT status, balance, replayed FROM place_order('eve', 10, 'k2', 'h'); }
step gate_open { ROLLBACK; }

session a
setup { SET purse.lock_wait = '10min'; }
step a_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step a_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step a_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_wallets
{
  SELECT status
  FROM place_orders(ARRAY['ann', 'bob', 'cy'], ARRAY[10, 10, 10],
                    ARRAY['a1', 'a2', 'a3'], ARRAY['h', 'h', 'h']);
}
step a_all_or_nothing
{
  SELECT status
  FROM place_orders(ARRAY['ann', 'bob', 'cy'], ARRAY[10, 10, 10],
                    ARRAY['a1', 'a2', 'a3'], ARRAY['h', 'h', 'h'], all_or_nothing => true);
}
step a_keys
{
  SELECT status
  FROM place_orders(ARRAY['ann', 'ann', 'ann'], ARRAY[10, 10, 10],
                    ARRAY['k1', 'k2', 'k3'], ARRAY['h', 'h', 'h']);
}
step a_commit { COMMIT; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_wallets
{
  SELECT status
  FROM place_orders(ARRAY['cy', 'bob', 'ann'], ARRAY[10, 10, 10],
                    ARRAY['b1', 'b2', 'b3'], ARRAY['h', 'h', 'h']);
}
step b_all_or_nothing
{
  SELECT status
  FROM place_orders(ARRAY['cy', 'bob', 'ann'], ARRAY[10, 10, 10],
                    ARRAY['b1', 'b2', 'b3'], ARRAY['h', 'h', 'h'], all_or_nothing => true);
}
step b_keys
{
  SELECT status
  FROM place_orders(ARRAY['dee', 'dee', 'dee'], ARRAY[10, 10, 10],
                    ARRAY['k3', 'k2', 'k1'], ARRAY['h', 'h', 'h']);
}
step b_commit { COMMIT; }

session audit
step books
{
  SELECT user_id, balance, held, version, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets ORDER BY user_id;
}

# Crossed wallets.
permutation gate_begin gate_wallet a_rc b_rc a_wallets b_wallets gate_open a_commit b_commit books
permutation gate_begin gate_wallet a_rr b_rr a_wallets b_wallets gate_open a_commit b_commit books
permutation gate_begin gate_wallet a_ser b_ser a_wallets b_wallets gate_open a_commit b_commit books

# Crossed wallets, all or nothing.
permutation gate_begin gate_wallet a_rc a_all_or_nothing b_all_or_nothing gate_open a_commit books

# Crossed keys on different wallets.
permutation gate_begin gate_key a_rc a_keys b_keys gate_open a_commit books

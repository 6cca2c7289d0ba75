# Calls that name three wallets in opposite orders. A gate holds Bob, in the middle, until both have started: if each
# took its wallets in the order given and kept them, they would then deadlock.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM credit_wallet(who, 100, who) FROM unnest(ARRAY['ann', 'bob', 'cy']) AS who;
    PERFORM pay_order('cy', ARRAY['bob', 'ann'], ARRAY[10, 10], 'sale', 'h');
  END $$;
}

session gate
step gate_begin { BEGIN; }
step gate_bob { SELECT balance FROM lock_wallet('bob'); }
step gate_open { ROLLBACK; }

session a
setup { SET purse.lock_wait = '10min'; }
step a_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step a_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step a_pay { SELECT status, amount, balance, available FROM pay_order('ann', ARRAY['bob', 'cy'], ARRAY[1, 2], 'a', 'h'); }
step a_commit { COMMIT; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rc { BEGIN ISOLATION LEVEL READ COMMITTED; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_pay { SELECT status, amount, balance, available FROM pay_order('cy', ARRAY['bob', 'ann'], ARRAY[4, 8], 'b', 'h'); }
step b_refund
{
  SELECT status, amount, balance, available
  FROM refund_payment('cy', (SELECT id FROM purse.requests WHERE idem_key = 'sale'),
                      ARRAY['bob', 'ann'], ARRAY[4, 8], 'b');
}
step b_transfer { SELECT status, amount, balance, available FROM transfer_funds('bob', 'ann', 4, 'b'); }
step b_batch
{
  SELECT status FROM place_orders(ARRAY['cy', 'bob', 'ann'], ARRAY[4, 4, 4], ARRAY['b1', 'b2', 'b3'], ARRAY['h', 'h', 'h']);
}
step b_commit { COMMIT; }

session audit
step books
{
  SELECT user_id, balance, held, available, (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets ORDER BY user_id;
}

permutation gate_begin gate_bob a_rc b_rc a_pay b_pay gate_open a_commit b_commit books
permutation gate_begin gate_bob a_rr b_rr a_pay b_pay gate_open a_commit b_commit books
permutation gate_begin gate_bob a_rc a_pay b_refund gate_open a_commit books
permutation gate_begin gate_bob a_rc a_pay b_transfer gate_open a_commit books
permutation gate_begin gate_bob a_rc a_pay b_batch gate_open a_commit books

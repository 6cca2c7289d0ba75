# A redating races a refund to its grant. The refunded points have the new date, whichever comes first.

setup { CALL fresh_books(); }
setup
{
  DO $$ BEGIN
    PERFORM grant_credit('ann', 100, 'promo', category => 'promo', expires_at => '2101-06-01');
    PERFORM place_order('ann', 100, 'paid', 'h');
  END $$;
}

session a
setup { SET purse.lock_wait = '10min'; }
step a_begin { BEGIN; }
step a_later { SELECT status, amount, balance FROM redate_category('ann', 'promo', '2105-06-01', 'a'); }
step a_end { SELECT status, amount, balance FROM redate_category('ann', 'promo', '2001-06-01', 'a'); }
step a_refund { SELECT status, amount, balance FROM refund_order('ann', (SELECT id FROM purse.requests WHERE idem_key = 'paid'), 'a', 60); }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET purse.lock_wait = '10min'; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS snapshot; }
step b_later { SELECT status, amount, balance FROM redate_category('ann', 'promo', '2105-06-01', 'b'); }
step b_end { SELECT status, amount, balance FROM redate_category('ann', 'promo', '2001-06-01', 'b'); }
step b_refund { SELECT status, amount, balance FROM refund_order('ann', (SELECT id FROM purse.requests WHERE idem_key = 'paid'), 'b', 60); }
step b_commit { COMMIT; }

session audit
step books
{
  SELECT balance, (SELECT string_agg(remaining || ' until ' || extract(year FROM expires_at), ', ') FROM purse.credits) AS credits,
         (SELECT count(*) FROM purse.reconcile()) AS problems
  FROM purse.wallets WHERE user_id = 'ann';
}

permutation a_begin a_later b_refund a_commit books
permutation a_begin a_refund b_later a_commit books
permutation a_begin a_later b_refund a_rollback books

# A redating that ends the grant.
permutation a_begin a_end b_refund a_commit books
permutation a_begin a_refund b_end a_commit books

# An older snapshot does not bring the old date back.
permutation b_rr a_later b_refund b_commit books

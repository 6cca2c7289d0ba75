# A transaction waits for another to open a wallet, and so gets it. Its next call must not queue behind one that waits for it.

setup { CALL fresh_books(); }

session a
step a_begin { BEGIN; }
step a_credit { SELECT status, balance FROM credit_wallet('ann', 100, 'a'); }
step a_commit { COMMIT; }

session b
setup { SET purse.lock_wait = '10min'; BEGIN; }
step b_credit { SELECT status, balance FROM credit_wallet('ann', 10, 'b'); }
step b_order { SELECT status, balance FROM place_order('ann', 1, 'b-order', 'h'); }
step b_commit { COMMIT; }

session c
setup { SET purse.lock_wait = '10min'; }
step c_order { SELECT status, balance FROM place_order('ann', 9, 'c', 'h'); }

permutation a_begin a_credit b_credit a_commit c_order b_order b_commit

# A call that waits its way to the head of the queue and then times out on the row must let the queue go, or it would
# block a free wallet until its own transaction ends.

setup { CALL fresh_books(); }
setup { DO $$ BEGIN PERFORM credit_wallet('ann', 100, 'ann'); END $$; }

session holder
step holder_begin { BEGIN; }
step holder_lock { SELECT balance FROM purse.wallet WHERE user_id = 'ann' FOR UPDATE; }
step holder_commit { COMMIT; }

session head
setup { SET purse.lock_wait = '1s'; }
step head_order { SELECT status FROM place_order('ann', 1, 'k2', 'h'); }

session next
setup { SET purse.lock_wait = '2s'; BEGIN; }
step next_order { SELECT status FROM place_order('ann', 1, 'k3', 'h'); }
step next_done { }
step next_commit { COMMIT; }

session later
setup { SET purse.lock_wait = 0; }
step later_order { SELECT status FROM place_order('ann', 1, 'k4', 'h'); }

permutation holder_begin holder_lock head_order(*) next_order(*, head_order) next_done holder_commit later_order next_commit

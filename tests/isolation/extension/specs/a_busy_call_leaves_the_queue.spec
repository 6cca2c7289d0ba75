# A call that waits its way to the head of the queue and then times out on the row must let the queue go, or it would
# block a free wallet until its own transaction ends.

setup { CALL fresh_books(); }
setup { DO $$ BEGIN PERFORM credit_wallet('ann', 100, 'ann'); END $$; }

session batch
step batch_begin { BEGIN; }
step batch_order { SELECT status FROM place_orders(ARRAY['ann'], ARRAY[1], ARRAY['k1'], ARRAY['h']); }
step batch_commit { COMMIT; }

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

permutation batch_begin batch_order head_order(*) next_order(*, head_order) next_done batch_commit later_order next_commit

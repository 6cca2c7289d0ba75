# Above READ COMMITTED, what is newer than the snapshot raises 40001 even while another transaction is changing it.
# Taken for missing, a funded order would be declined for good, and a freeze would do nothing.
# The extension sees such a wallet, and waits for it like any other.
#
# (*) makes a step show as waiting whether or not the tester saw it wait.

setup { CALL fresh_books(); }
setup { DO $$ BEGIN PERFORM credit_wallet('ann', 100, 'fund'); END $$; }

session a
step a_open { SELECT status FROM credit_wallet('bob', 100, 'open', details => '"private"'); }
step a_order { SELECT status FROM place_order('ann', 10, 'order', 'h', details => '"private"'); }
step a_use { BEGIN; SELECT status FROM place_order('bob', 1, 'use', 'h'); }
step a_redact { BEGIN; SELECT purse.redact('ann'); }
step a_commit { COMMIT; }

session b
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM purse.wallets; }
step b_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM purse.wallets; }
step b_order { SELECT status FROM place_order('bob', 1, 'key', 'h'); }
step b_transfer { SELECT status FROM transfer_funds('ann', 'bob', 1, 'key'); }
step b_batch { SELECT status FROM place_orders(ARRAY['ann', 'bob'], ARRAY[1, 1], ARRAY['k1', 'key'], ARRAY['h', 'h']); }
step b_lock { SELECT balance FROM lock_wallet('bob'); }
step b_freeze { SELECT frozen FROM purse.freeze_wallet('bob'); }
step b_overdraft { SELECT available FROM purse.allow_overdraft('bob', 5); }
step b_refund { SELECT status FROM refund_order('ann', (SELECT last_value - 1 FROM purse.entry_id), 'key'); }
step b_commit { COMMIT; }

permutation b_rr a_open a_use b_order(*) b_commit a_commit b_order
permutation b_ser a_open a_use b_order(*) b_commit a_commit b_order
permutation b_rr a_open a_use b_transfer(*) b_commit a_commit b_transfer
permutation b_rr a_open a_use b_batch(*) b_commit a_commit b_batch
permutation b_rr a_open a_use b_lock(*) b_commit a_commit b_lock
permutation b_rr a_open a_use b_freeze(*) b_commit a_commit b_freeze
permutation b_rr a_open a_use b_overdraft(*) b_commit a_commit b_overdraft

# A new order whose entry is being changed. The redaction's row in the log takes the id after the order's.
permutation b_rr a_order a_redact b_refund(*) b_commit a_commit

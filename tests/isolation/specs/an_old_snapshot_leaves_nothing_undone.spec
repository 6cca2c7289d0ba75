# Above READ COMMITTED, a call that cannot see what it is to change raises 40001. It never succeeds and leaves it.

setup { CALL fresh_books(); }
setup { DO $$ BEGIN PERFORM credit_wallet('ann', 100, 'fund'), purse.subscribe('old'); END $$; }

session a
step a_begin { BEGIN; }
step a_open { SELECT status FROM credit_wallet('bob', 100, 'open', 'a new asset', '"private"'); }
step a_order { SELECT status FROM place_order('ann', 10, 'order', 'h', details => '"private"'); }
step a_later { SELECT status FROM credit_wallet('cy', 1, 'later'); }
step a_subscribe { SELECT purse.subscribe('new'); }
step a_unsubscribe { SELECT purse.unsubscribe('old'); }
step a_commit { COMMIT; }

session b
step b_rc { BEGIN ISOLATION LEVEL READ COMMITTED; SELECT count(*) FROM purse.wallets; }
step b_rr { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM purse.wallets; }
step b_ser { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM purse.wallets; }
step b_other { SELECT status FROM credit_wallet('dee', 1, 'other'); }
step b_redact_new { SELECT purse.redact('bob'); }
step b_redact_old { SELECT purse.redact('ann'); }
step b_subscribe { SELECT purse.subscribe('old'); }
step b_unsubscribe { SELECT purse.unsubscribe('new'); }
step b_commit { COMMIT; }
step consumers { SELECT consumer FROM purse.consumers ORDER BY 1; }

# A new wallet, and a new entry of an old one.
permutation b_rc a_open b_redact_new b_commit
permutation b_rr a_open b_redact_new b_commit b_redact_new
permutation b_ser a_open b_redact_new b_commit b_redact_new
permutation b_rr a_order b_redact_old b_commit b_redact_old
# One that was being opened when the snapshot was taken.
permutation a_begin a_open b_other b_rr a_commit b_redact_new b_commit b_redact_new

# Subscriptions that have changed, and that have not.
permutation b_rr a_subscribe b_unsubscribe b_commit b_unsubscribe consumers
permutation b_rr a_unsubscribe b_subscribe b_commit b_subscribe consumers
permutation b_rr a_later b_subscribe b_unsubscribe b_commit consumers

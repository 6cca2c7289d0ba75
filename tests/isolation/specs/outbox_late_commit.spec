# An entry that took its id first but commits last is still offered, after later ones have been acknowledged.

setup    { CALL fresh_books(); }
setup    { SELECT purse.subscribe('mail'); }
teardown { SELECT purse.unsubscribe('mail'); }

session slow
step slow_credit { BEGIN; SELECT status FROM credit_wallet('slow', 1, 'slow'); }
step slow_commit { COMMIT; }

session quick
step quick_credit { SELECT status FROM credit_wallet('quick', 2, 'quick'); }

session consumer
step poll     { SELECT user_id FROM purse.poll_events('mail'); }
step ack_seen { SELECT purse.ack_events('mail', ARRAY(SELECT id FROM purse.journal WHERE user_id = 'quick')); }
step ack_dies { BEGIN; SELECT purse.ack_events('mail', array_agg(id)) FROM purse.poll_events('mail'); ROLLBACK; }

permutation slow_credit quick_credit poll slow_commit ack_seen poll ack_dies poll

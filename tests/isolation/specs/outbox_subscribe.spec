# Every entry that commits after subscribe returns is offered, and none after unsubscribe.
# (*) marks a wait that the tester cannot see in the SQL edition; tests/outbox/subscribing.sh has more of those.

setup    { CALL fresh_books(); }

session slow
step slow_begin  { BEGIN; }
step slow_credit { SELECT status FROM credit_wallet('slow', 1, 'slow'); }
step slow_commit { COMMIT; }

session consumer
step begin_now   { BEGIN; }
step subscribe   { SELECT purse.subscribe('mail'); }
step unsubscribe { SELECT purse.unsubscribe('mail'); }
step finish      { COMMIT; }
step poll        { SELECT user_id FROM purse.poll_events('mail'); }
step leftovers   { SELECT count(*) FROM purse.event; }

session quick
step quick_credit { SELECT status FROM credit_wallet('quick', 2, 'quick'); }

# An order that meets an uncommitted subscription waits, and then writes its event.
permutation begin_now subscribe quick_credit finish poll

# No event outlives its consumer.
permutation subscribe slow_begin slow_credit unsubscribe(*) slow_commit leftovers

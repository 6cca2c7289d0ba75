# The extension's subscribe waits in the lock manager, and a verb sees it whatever its snapshot.

setup    { CALL fresh_books(); }

session slow
step snapshot    { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM purse.wallets; }
step slow_begin  { BEGIN; }
step slow_credit { SELECT status FROM credit_wallet('slow', 1, 'slow'); }
step slow_commit { COMMIT; }

session consumer
step subscribe   { SELECT purse.subscribe('mail'); }
step poll        { SELECT user_id FROM purse.poll_events('mail'); }

session quick
step quick_credit { SELECT status FROM credit_wallet('quick', 2, 'quick'); }

# A transaction that wrote no event must commit before subscribe returns. Others go on meanwhile.
permutation slow_begin slow_credit subscribe quick_credit slow_commit poll

# So does one whose snapshot is older than the subscription.
permutation snapshot subscribe slow_credit slow_commit poll

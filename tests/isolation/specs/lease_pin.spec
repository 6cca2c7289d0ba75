# A pinned lease passes to no one until the pinning transaction ends, whether it expires or is released meanwhile.

setup    { CALL fresh_books(); }
setup    { CREATE TABLE holder AS SELECT purse.acquire_lease(ARRAY['a', 'b'], '1 min', '1 hour') AS token; }
teardown { SELECT count(purse.release_lease(token)) AS released FROM purse.leases; DROP TABLE holder; }

session holder
step begin_now      { BEGIN; }
step begin_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM purse.leases; }
step pin            { SELECT purse.pin_lease(token) FROM holder; }
step finish         { COMMIT; }

session watchdog
step renew   { SELECT purse.renew_lease(token, '2 hours') FROM holder; }
step expire  { SELECT purse.renew_lease(token, '1 microsecond') FROM holder; }
step release { SELECT purse.release_lease(token) FROM holder; }
# Between them, these two stand for a renewal and the time that passes after it.
step backdate { UPDATE purse.lease SET expires_at = now() - interval '1 hour'; }
step postdate { UPDATE purse.lease SET expires_at = now() + interval '1 hour'; }

session rival
step try     { SELECT purse.acquire_lease(ARRAY['b'], '0') IS NOT NULL AS acquired; }
step acquire { SELECT purse.acquire_lease(ARRAY['b'], '5 min', '1 hour') > token AS acquired FROM holder; }

# Renewing does not wait for the pin; the rival does. The tester cannot see that the SQL edition waits, hence (*).
permutation begin_now pin renew expire try acquire(*) finish
permutation begin_now pin release try acquire(*) finish

# A lease that has passed on cannot be pinned, even by a snapshot that still shows it.
permutation begin_snapshot expire acquire pin finish

# A renewal after the snapshot is no serialization failure.
permutation begin_snapshot renew pin finish

# The expiry that a snapshot shows is final only if there has been no renewal since.
permutation backdate begin_snapshot postdate pin try finish
permutation backdate begin_snapshot pin finish

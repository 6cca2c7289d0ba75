-- A call books what is due for as long as it may wait, so a backlog does not shut out a caller that rolls back on busy.
\ir ../lib/begin_calendar.sql

SET LOCAL purse.lock_wait = '1h';

CALL given($$SELECT credit_wallet('ann', 5000, 'fund');
             SELECT count(hold_order('ann', 1, 'hold-' || n, 'h', '1 day')) FROM generate_series(1, 1500) n;
             SELECT set_allowance('bob', 'daily', 10, 'daily', every => '1 day', anchor => '2095-01-10', rollover => 5)$$);
CALL go_to('2098-01-10 12:00');

SELECT is(said(purse.require_ok(place_order('ann', 5000, 'all', 'h', expected_version => 1501))),
          'ok 5000 balance=0 available=0 v3002', 'an order through require_ok books every lapse, and they do not make it stale');
SELECT is(balance('bob'), 15::bigint, 'a daily allowance that was idle for three years has today''s points and the rollover');
SELECT matches(said(purse.require_ok(place_order('bob', 15, 'first', 'h'))), '^ok 15 balance=0 available=0 v',
               'and its first order gets them');
SELECT same_rows($$SELECT count(*) FROM purse.journal WHERE user_id = 'bob' AND kind = 'credit'$$, 'VALUES (1097)',
                 'each of those days has its entry');

\ir ../lib/finish.sql

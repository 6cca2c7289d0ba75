-- A grant with a later start counts from that moment, and is booked afterwards, as an expiry is.
\ir ../lib/begin.sql

CALL given('SELECT purse.start_sandbox()');
CREATE FUNCTION pg_temp.day(n numeric) RETURNS timestamptz LANGUAGE sql RETURN now() + n * interval '24 hours';

CALL given($$SELECT credit_wallet('ann', 10, 'plain')$$);
SELECT is(said(grant_credit('ann', 100, 'reward', category => 'reward', starts_at => pg_temp.day(1),
                            expires_at => '2101-06-01')),
          'ok 100 balance=10 available=10 v2', 'the receipt shows the amount granted, and a balance without it');
SELECT is(history('ann'), 'credit 10, pending 0', 'the entry is pending, and moves nothing');
SELECT same_rows($$SELECT id, remaining, state, starts_at FROM purse.grants WHERE user_id = 'ann'$$,
                 $$VALUES (id_of('reward'), 100, 'pending', pg_temp.day(1))$$, 'the grant is listed as pending');
SELECT is(expiring('ann'), '', 'purse.credits leaves it out');
SELECT is(status(place_order('ann', 11, 'early-order', 'h')), 'insufficient_funds', 'an order cannot spend it');
SELECT is(status(hold_order('ann', 11, 'early-hold', 'h')), 'insufficient_funds', 'a hold cannot set it aside');
SELECT is(status(purse.adjust_wallet('ann', -11, 'early-adjust', 'why', credit_id => id_of('reward'))),
          'insufficient_funds', 'an adjustment cannot take it');

CALL given($$SELECT purse.advance_clock('36 hours')$$);
SELECT is(wallet('ann'), 'balance=110 held=0 available=110 v2', 'from its start it is in purse.wallets, with no new entry');
SELECT is((SELECT available FROM get_wallet('ann')), 110::bigint, 'in get_wallet');
SELECT is((SELECT available FROM lock_wallet('ann')), 110::bigint, 'in lock_wallet');
SELECT is(expiring('ann'), '2101:100', 'in purse.credits');
SELECT same_rows($$SELECT state FROM purse.grants WHERE user_id = 'ann'$$, '{active}'::text[], 'in purse.grants');
SELECT is(ARRAY[purse.balance_at('ann', pg_temp.day(1) - interval '1 microsecond'), purse.balance_at('ann', pg_temp.day(1))],
          '{10,110}', 'in balance_at, to the microsecond');
SELECT is(said(place_order('ann', 111, 'dear', 'h')), 'insufficient_funds 111 balance=110 available=110 v2',
          'and in a decline, which books nothing');
SELECT is(said(grant_credit('ann', 100, 'reward', category => 'reward')), 'ok 100 balance=10 available=10 v2 replayed',
          'a replay has the figures of its time');

SELECT is(said(place_order('ann', 30, 'order', 'h', expected_version => 2)), 'ok 30 balance=80 available=80 v4',
          'an order spends it, and the start alone does not make that order stale');
SELECT same_rows($$SELECT kind, delta, balance, idem_key, created_at FROM purse.journal WHERE user_id = 'ann' AND version = 3$$,
                 $$VALUES ('credit', 100, 110, NULL, pg_temp.day(1))$$, 'the start is booked first, dated at its moment');
SELECT same_rows($$SELECT kind, credit_id, delta FROM purse.allocations WHERE category = 'reward' ORDER BY delta$$,
                 $$VALUES ('order', id_of('reward'), -30), ('credit', id_of('reward'), 100)$$,
                 'the grant keeps the id of its receipt');

SELECT is(said(grant_credit('bob', 5, 'past', starts_at => '2001-06-01')), 'ok 5 balance=5 available=5 v1',
          'a past start means now');
SELECT is(purse.balance_at('bob', pg_temp.day(1)), 0::bigint, 'and does not rewrite the past');
SELECT is(status(grant_credit('bob', 5, 'long-past', starts_at => '-infinity')), 'ok', 'however long ago it is');

CALL given($$SELECT grant_credit('cy', 20, 'second', starts_at => pg_temp.day(4));
             SELECT grant_credit('cy', 10, 'first', starts_at => pg_temp.day(2), expires_at => pg_temp.day(3));
             SELECT grant_credit('cy', 40, 'third', starts_at => pg_temp.day(9));
             SELECT credit_wallet('cy', 7, 'ends-as-second-starts', expires_at => pg_temp.day(4));
             SELECT purse.advance_clock('72 hours')$$);
SELECT is(wallet('cy'), 'balance=20 held=0 available=20 v4', 'a grant can start and expire with no call in between');
CALL given($$SELECT place_order('cy', 1, 'cy-order', 'h')$$);
SELECT is(history('cy'), 'pending 0, pending 0, pending 0, credit 7, credit 10, expiry -10, expiry -7, credit 20, order -1',
          'starts and expiries are booked in order of time, and at one moment the expiry comes first');

CALL given($$SELECT credit_wallet('di', 50, 'di'); SELECT transfer_funds('di', 'cy', 1, 'before-third');
             SELECT purse.advance_clock('120 hours'); SELECT transfer_funds('di', 'cy', 2, 'after-third')$$);
SELECT matches(history('cy'), 'transfer_in 1, credit 40, transfer_in 2$', 'an incoming transfer books a start that is due');

\ir ../lib/finish.sql

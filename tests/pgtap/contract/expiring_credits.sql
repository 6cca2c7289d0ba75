-- The order in which expiring points are spent, and how they keep their dates.
\ir ../lib/begin.sql
CALL given('SELECT purse.start_sandbox()');

CALL given($$SELECT credit_wallet('ann', 100, 'plain'), purse.open_wallet('bob');
             SELECT credit_wallet('ann', 30, 'late', expires_at => '2103-06-01');
             SELECT credit_wallet('ann', 20, 'soon', expires_at => '2101-06-01');
             SELECT credit_wallet('ann', 25, 'middle', expires_at => '2102-06-01')$$);

SELECT same_rows($$SELECT id, user_id, asset, remaining, expires_at FROM purse.credits ORDER BY expires_at LIMIT 1$$,
                 $$VALUES (id_of('soon'), 'ann', 'points', 20::bigint, timestamptz '2101-06-01')$$,
                 'a credit is listed under the entry that brought it');
SELECT is(expiring('ann'), '2101:20 2102:25 2103:30', 'points that never expire are not listed');

CALL given($$SELECT place_order('ann', 30, 'small', 'h')$$);
SELECT is(expiring('ann'), '2102:15 2103:30', 'an order spends the soonest-expiring first');
CALL given($$SELECT place_order('ann', 55, 'big', 'h')$$);
SELECT is(expiring('ann') || wallet('ann'), 'balance=90 held=0 available=90 v6', 'and lasting points last');

CALL given($$SELECT refund_order('ann', id_of('big'), 'r1', 10)$$);
SELECT is(expiring('ann'), '', 'a partial refund returns lasting points first');
CALL given($$SELECT refund_order('ann', id_of('big'), 'r2', 35)$$);
SELECT is(expiring('ann'), '2102:5 2103:30', 'then the longest-lived');
CALL given($$SELECT refund_order('ann', id_of('big'), 'r3'), refund_order('ann', id_of('small'), 'r4')$$);
SELECT is(expiring('ann'), '2101:20 2102:25 2103:30', 'full refunds restore every date');

CALL given($$SELECT hold_order('ann', 50, 'voided', 'h')$$);
SELECT is(expiring('ann'), '2103:25', 'a hold takes the soonest-expiring out of the list');
CALL given($$SELECT void_order('ann', id_of('voided'), 'void')$$);
SELECT is(expiring('ann'), '2101:20 2102:25 2103:30', 'a void puts them back');

CALL given($$SELECT hold_order('ann', 50, 'lapsed', 'h', '1 minute')$$);
CALL given($$SELECT purse.advance_clock('1 minute')$$);
SELECT is(expiring('ann'), '2101:20 2102:25 2103:30', 'so does a hold''s expiry, before it is booked');

CALL given($$SELECT hold_order('ann', 85, 'captured', 'h'); SELECT capture_order('ann', id_of('captured'), 'capture', 30)$$);
SELECT is(expiring('ann'), '2102:15 2103:30', 'a partial capture spends the soonest-expiring and releases the rest');
CALL given($$SELECT refund_order('ann', id_of('captured'), 'r5', 15)$$);
SELECT is(expiring('ann'), '2101:5 2102:25 2103:30', 'a refund of a capture returns only points that it spent');

CALL given($$SELECT transfer_funds('ann', 'bob', 40, 'gift')$$);
SELECT is(expiring('ann'), '2103:20', 'a transfer sends the soonest-expiring first');
SELECT is(expiring('bob'), '2101:5 2102:25 2103:10', 'and they keep their dates with the recipient');
SELECT set_eq($$SELECT id FROM purse.credits WHERE user_id = 'bob'$$,
              $$SELECT id FROM purse.journal WHERE kind = 'transfer_in'$$, 'under the entry that brought them');
CALL given($$SELECT transfer_funds('ann', 'bob', 50, 'gift-2'); SELECT place_order('bob', 35, 'bob-order', 'h')$$);
SELECT is(expiring('bob') || ' ' || wallet('bob'), '2103:25 balance=55 held=0 available=55 v3',
          'the recipient spends them by the same rule');

CALL given($$SELECT credit_wallet('ann', 5, 'miles', 'miles', expires_at => '2101-06-01');
             SELECT place_order('ann', 1, 'points-only', 'h')$$);
SELECT is(expiring('ann'), '2101:5', 'an order leaves the credits of another asset alone');

CALL given($$SELECT credit_wallet('many', 2, 'many-' || n, expires_at => timestamptz '2101-06-01' + (n * 37 % 300) * interval '1 hour')
             FROM generate_series(0, 299) n;
             SELECT place_order('many', 501, 'many', 'h')$$);
SELECT same_rows($$SELECT count(*), sum(remaining)::int, min(expires_at) FROM purse.credits WHERE user_id = 'many'$$,
                 $$VALUES (50::bigint, 99, timestamptz '2101-06-01' + interval '250 hours')$$,
                 'one order spends hundreds of credits in date order');
CALL given($$SELECT refund_order('many', id_of('many'), 'many-back')$$);
SELECT is(expiring('many'), '2101:600', 'and its refund brings them all back');

\ir ../lib/finish.sql

-- The traps that docs/sql-reference.md warns of are real.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 100, 'fund')$$);

CREATE TEMP TABLE expanded AS SELECT (place_order('ann', 1, 'fixed', 'h')).*;
SELECT is((SELECT replayed FROM expanded) || ' ' || wallet('ann'), 'true balance=99 held=0 available=99 v2',
          '(verb).* with a fixed key pays once, and reads as a replay');
CALL given($$SELECT (place_order('ann', 1, gen_random_uuid()::text, 'h')).*$$);
SELECT is(wallet('ann'), 'balance=91 held=0 available=91 v10', '(verb).* with a generated key pays eight times');
CALL given($$SELECT * FROM place_order('ann', 1, gen_random_uuid()::text, 'h')$$);
SELECT is(wallet('ann'), 'balance=90 held=0 available=90 v11', 'a verb in FROM runs once');

CALL given($$WITH paid AS (SELECT place_order('ann', 1, 'unread', 'h')) SELECT 1$$);
SELECT ok(NOT is_spent('unread'), 'a verb in a CTE that nothing reads does not run');
CALL given($$SELECT place_order('ann', 1, 'limited-' || n, 'h') FROM generate_series(1, 3) n LIMIT 2$$);
SELECT is(ARRAY[is_spent('limited-2'), is_spent('limited-3')], '{t,f}', 'a LIMIT stops later calls');

CALL given($$SELECT credit_wallet(43, 100, 'fund-43'), purse.open_wallet(7), purse.open_wallet('007'::text)$$);
CALL given($$SELECT pay_order(43, '{007}', '{1}', 'as-number', 'h')$$);
CALL given($$SELECT pay_order(43::text, '{007}', '{2}', 'as-text', 'h')$$);
SELECT is(ARRAY[history('7'), history('007')], ARRAY['payment 1', 'payment 2'],
          'beside a number an untyped array of payees is read as numbers, and beside text it stays whole');

\set upper 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'
CALL given(format($$SELECT credit_wallet(%L::uuid, 10, 'fund-uuid')$$, :'upper'));
SELECT is(status(place_order(:'upper'::text, 1, 'upper-text', 'h')), 'unknown_wallet',
          'an upper-case UUID sent as text is another user');
SELECT is(status(place_order(:'upper'::text::uuid, 1, 'upper-uuid', 'h')), 'ok', 'cast to uuid it is the same user');

CALL given($$SELECT credit_wallet(8, 5, 'fourth', '2127-12-31')$$);
SELECT is(history('8', '2127-12-31'), 'credit 5', 'a date as the fourth argument names an asset');

SET LOCAL timezone = 'Asia/Tokyo';
CALL given($$SELECT credit_wallet(8, 5, 'date', expires_at => '2127-12-31')$$);
CALL given($$SELECT credit_wallet(9, 5, 'zoned', expires_at => '2128-01-01 00:00 Europe/London')$$);
SELECT expires_at FROM purse.credits WHERE user_id = '8' AND asset = 'points' \gset
SELECT is(:'expires_at'::timestamptz, '2127-12-30 15:00Z', 'a date expires at the start of that day in the session''s zone');
SELECT expires_at FROM purse.credits WHERE user_id = '9' AND asset = 'points' \gset
SELECT is(:'expires_at'::timestamptz, '2128-01-01 00:00Z', 'a time with a zone does not depend on the session');

\ir ../lib/finish.sql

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

\ir ../lib/finish.sql

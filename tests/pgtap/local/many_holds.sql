-- One lapsed hold among many open ones costs no more than it would alone.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 9999, 'ann', expires_at => now() + '2 days');
             SELECT count(hold_order('ann', 1, 'hold-' || i, 'h', '1 day')) FROM generate_series(1, 500) i$$);
ANALYZE purse.order_state, purse.wallet;
CALL given($$SELECT hold_order('ann', 1, 'brief', 'h', '1 microsecond')$$);

CREATE FUNCTION pg_temp.holds_read(statement text) RETURNS bigint LANGUAGE sql RETURN test.rise_in($$
  SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_all_tables
  WHERE relid = 'purse.order_state'::regclass$$, statement);

SELECT is((SELECT held FROM get_wallet('ann')), 500::bigint, 'the lapsed hold no longer counts');
SELECT ok(pg_temp.holds_read(statement) BETWEEN 1 AND 50, what || ' does not read the open holds')
FROM (VALUES ('get_wallet', $$SELECT get_wallet('ann')$$),
             ('lock_wallet', $$SELECT lock_wallet('ann')$$),
             ('an order', $$SELECT place_order('ann', 1, 'next', 'h')$$)) AS calls (what, statement);

\ir ../lib/finish.sql

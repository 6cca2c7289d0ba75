-- A merchant with a long history among many small users pays no more for a call than they do.
\ir ../lib/begin.sql

CALL given($$SELECT count(credit_wallet(i, 1, 'small-' || i)) FROM generate_series(1, 1000) i$$);
ANALYZE purse.entry, purse.order_state;
CALL given($$SELECT purse.subscribe('reader'), credit_wallet('merchant', 9999, 'merchant', expires_at => now() + '1 day');
             SELECT count(void_order('merchant', h.id, 'void-' || i))
             FROM generate_series(1, 1000) i, hold_order('merchant', 1, 'hold-' || i, 'h') h$$);

CREATE FUNCTION pg_temp.index_rows_read(statements text) RETURNS numeric LANGUAGE sql RETURN test.rise_in($$
  SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid)) FROM pg_index
  WHERE indrelid = 'purse.entry'::regclass OR indexrelid = 'purse.order_state_pkey'::regclass$$, statements);

SELECT cmp_ok(pg_temp.index_rows_read(statements), '<', 50::numeric, what || ' reads only its own rows')
FROM (VALUES
  ('a refund', $$SELECT refund_order('merchant', (place_order('merchant', 1, 'paid', 'h')).id, 'refund')$$),
  ('a capture', $$SELECT capture_order('merchant', (hold_order('merchant', 1, 'held', 'h')).id, 'capture')$$),
  ('a lapsed hold', $$SELECT hold_order('merchant', 1, 'brief', 'h', '1 microsecond');
                      SELECT get_wallet('merchant'); SELECT place_order('merchant', 1, 'next', 'h')$$),
  ('a poll', $$SELECT count(*) FROM purse.poll_events('reader', 5)$$)
) AS calls (what, statements);

\ir ../lib/finish.sql

-- A session keeps its plans. Those that it made while the books were small must not read all of them later.
\ir ../lib/begin.sql

CREATE FUNCTION test.pages_read(statement text) RETURNS numeric LANGUAGE sql RETURN test.rise_in($$
  SELECT sum(pg_stat_get_xact_blocks_fetched(oid)) FROM pg_class
  WHERE relnamespace = 'purse'::regnamespace AND relkind IN ('r', 'i')$$, statement);

CREATE TEMP TABLE reader (name text, statement text);
INSERT INTO reader VALUES
  ('balance_at', $$SELECT purse.balance_at('ann', now())$$),
  ('get_wallet', $$SELECT get_wallet('ann')$$),
  ('lock_wallet', $$SELECT lock_wallet('ann')$$),
  ('redact', $$SELECT purse.redact('ann')$$),
  ('poll_events', $$SELECT count(*) FROM purse.poll_events('reader', 2)$$),
  ('ack_events', $$SELECT purse.ack_events('reader', '{-1}')$$),
  ('trace_credit', $$SELECT purse.trace_credit('ann', 'points', 0, 0)$$);

CALL given($$SELECT purse.subscribe('reader'), credit_wallet('ann', 9, 'ann', expires_at => '2101-01-01'),
                    hold_order('ann', 1, 'lapses', 'h', '1 microsecond')$$);
ANALYZE purse.wallet, purse.entry, purse.order_state, purse.credit_record, purse.later_credit, purse.event;
SELECT count(pages_read(statement)) AS planned FROM reader, generate_series(1, 8) \gset
SELECT credit_wallet(n, 9, 'first-' || n, expires_at => '2101-01-01'), credit_wallet(n, 9, 'later-' || n, expires_at => '2102-01-01'),
       hold_order(n, 1, 'hold-' || n, 'h')
FROM generate_series(1, 1000) n \g /dev/null

SELECT cmp_ok(pages_read(statement), '<', 40::numeric, name || ' reads a few pages once the books have grown') FROM reader;
SELECT cmp_ok(pages_read('SELECT purse.reconcile()'), '<', 20000::numeric, 'reconcile reads each table a few times');

\ir ../lib/finish.sql

-- Where a wallet's row was is only a hint. A call must not mind another wallet's row there, or no page at all.
\ir ../lib/begin.sql

CREATE FUNCTION pg_temp.wrong_answers() RETURNS bigint LANGUAGE sql AS $$
  SELECT count(*) FROM generate_series(1, 1000) n LEFT JOIN get_wallet(n) w ON true WHERE w.balance IS DISTINCT FROM n
$$;
SELECT FROM generate_series(1, 1000) n, credit_wallet(n, n, 'fund-' || n) OFFSET 1000;
SELECT is(pg_temp.wrong_answers(), 0::bigint, 'each wallet is found where it is');

CREATE INDEX richest_first ON purse.wallet (balance DESC);
CLUSTER purse.wallet USING richest_first;
SELECT is(pg_temp.wrong_answers(), 0::bigint, 'and after the wallets have changed places');

ALTER TABLE purse.wallet SET (fillfactor = 10);
CLUSTER purse.wallet USING richest_first;
SELECT is(pg_temp.wrong_answers(), 0::bigint, 'and after the table has grown');
ALTER TABLE purse.wallet RESET (fillfactor);
CLUSTER purse.wallet USING richest_first;
SELECT is(pg_temp.wrong_answers(), 0::bigint, 'and after it has shrunk');

\ir ../lib/finish.sql

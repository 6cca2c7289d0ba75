-- Yesterday's settlement costs the same however much history lies before it, with no vacuum or ANALYZE run.
\ir ../lib/begin.sql

CREATE TEMP SEQUENCE key;

-- Gives each of 100 users that many orders, and moves on to the next day.
CREATE PROCEDURE test.day_of(orders int) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM count(*) FROM (
    SELECT array_agg(1 + n % 100) AS users, array_agg(1::bigint) AS amounts, array_agg(nextval('key')::text) AS keys
    FROM generate_series(0, 100 * orders - 1) n GROUP BY n / 5000) b, place_orders(users, amounts, keys, keys);
  PERFORM purse.advance_clock('24 hours');
END $$;

CREATE FUNCTION test.yesterday() RETURNS TABLE (spent numeric) LANGUAGE sql AS $$
  SELECT s.spent FROM CAST(purse.now() AT TIME ZONE 'UTC' AS date) AS today, purse.settlement(today - 1, today - 1) s
$$;

CREATE FUNCTION test.pages_read() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  PERFORM test.yesterday();  -- so that the catalogs are cached
  EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) SELECT * FROM test.yesterday()' INTO plan;
  RETURN (plan #> '{0, Plan, Shared Hit Blocks}')::bigint + (plan #> '{0, Plan, Shared Read Blocks}')::bigint;
END $$;

CALL given($$SELECT purse.start_sandbox(), purse.advance_clock(timestamptz '2101-01-01 12:00Z' - purse.now());
             SELECT count(grant_credit(n, 1000, 'grant-' || n)) FROM generate_series(1, 100) n$$);
CALL day_of(20);
CALL day_of(20);
SELECT pages_read() AS at_first \gset
CALL day_of(160);
CALL day_of(20);
SELECT is(yesterday(), 2000::numeric, 'yesterday had 2,000 orders');
SELECT cmp_ok(pages_read(), '<=', 2 * :at_first::bigint, 'after 20,000 others they take at most twice the pages as after 2,000');

\ir ../lib/finish.sql

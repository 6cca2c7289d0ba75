-- Support's and finance's queries read their own rows, however long the history and with no vacuum run.
\ir ../lib/begin.sql

-- How many rows the steps of a query's plan pass on or throw away. It shows work that fetches nothing.
CREATE FUNCTION test.rows_handled(query text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE 'EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) ' || query INTO plan;
  RETURN (SELECT sum((step -> 'Actual Loops')::numeric
                     * ((step -> 'Actual Rows')::numeric + coalesce((step -> 'Rows Removed by Join Filter')::numeric, 0)))
          FROM jsonb_path_query(plan, 'strict $.** ? (exists (@."Actual Loops"))') AS step);
END $$;

CREATE FUNCTION test.planned_cost(query text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
  RETURN plan #> '{0, Plan, Total Cost}';
END $$;

-- How many rows of the books a query fetches, through indexes or not.
CREATE FUNCTION test.rows_read(query text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
  so_far constant text := $q$
    SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables WHERE schemaname = 'purse'$q$;
  before numeric;
  after numeric;
BEGIN
  EXECUTE so_far INTO before;
  PERFORM test.rows_of(query);
  EXECUTE so_far INTO after;
  RETURN after - before;
END $$;

CALL given('SELECT purse.start_sandbox()');
CREATE TEMP TABLE customer (id text PRIMARY KEY, email text UNIQUE);
INSERT INTO customer SELECT n, n || '@example.com' FROM generate_series(1, 2000) n;
CALL given($$
  SELECT count(credit_wallet(n, 1000, 'bonus-' || n, expires_at => '2101-01-01')) FROM generate_series(1, 2000) n;
  SELECT count(capture_order(n, h.id, 'capture-' || n)) FROM generate_series(1, 2000) n, hold_order(n, 1, 'hold-' || n, 'h') h;
  SELECT count(pay_order(n, ARRAY[n + 1, 2000], '{1, 1}', 'sale-' || n, 'h')) FROM generate_series(1001, 1500) n;
  SELECT count(*) FROM (
    SELECT array_agg(1 + n % 2000) AS users, array_agg(1::bigint) AS amounts, array_agg('order-' || n) AS keys,
           array_agg(CASE WHEN n % 10 = 0 THEN 'ref-' || n END) AS refs
    FROM generate_series(1, 20000) n GROUP BY (n - 1) / 2000) b, place_orders(users, amounts, keys, keys, order_refs => refs)$$);
SELECT created_at AS lately FROM purse.orders ORDER BY id DESC OFFSET 1999 LIMIT 1 \gset
SELECT clock_timestamp() AS recently \gset
CALL given($$SELECT hold_order(7, 5, 'open', 'h'), place_order(7, 5, 'latest', 'h')$$);
-- The SQL edition leaves this to vacuum.
CALL given($$SELECT brin_summarize_new_values('purse.entry_time')
             WHERE NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_purse')$$);
ANALYZE purse.wallet, purse.entry, purse.order_state, purse.credit_record, customer;
SET LOCAL max_parallel_workers_per_gather = 0;

SELECT id_of('order-6') AS order_id \gset
SELECT unnest(ARRAY[is(cardinality(rows_of(query)), answers, what || ' is answered'),
                    cmp_ok(rows_read(query), '<', most::numeric, what || ' reads few of the 26,000 entries')])
FROM (VALUES
  ('a payer''s payments', 2, 20, $$SELECT * FROM purse.payments WHERE user_id = '1007'$$),
  ('a payee''s payments', 1, 40, $$SELECT * FROM purse.payments WHERE to_user_id = '1007'$$),
  ('the payees of one order', 2, 20,
   format($$SELECT * FROM purse.payments WHERE user_id = '1007' AND order_id = %s$$, id_of('sale-1007'))),
  ('a customer''s wallet', 1, 20,
   $$SELECT w.* FROM customer c JOIN purse.wallets w ON w.user_id = c.id WHERE email = '7@example.com'$$),
  ('a customer''s credits', 1, 20,
   $$SELECT w.* FROM customer c JOIN purse.credits w ON w.user_id = c.id WHERE email = '7@example.com'$$),
  ('a customer''s grants', 1, 20,
   $$SELECT w.* FROM customer c JOIN purse.grants w ON w.user_id = c.id WHERE email = '7@example.com'$$),
  ('a customer''s orders', 13, 200,
   $$SELECT w.* FROM customer c JOIN purse.orders w ON w.user_id = c.id WHERE email = '7@example.com'$$),
  ('an order by its ref', 1, 20, $$SELECT * FROM purse.orders WHERE order_ref = 'ref-50'$$),
  ('a customer''s keys', 15, 50,
   $$SELECT w.* FROM customer c JOIN purse.requests w ON w.user_id = c.id WHERE email = '7@example.com'$$),
  ('a customer''s entries', 15, 50,
   $$SELECT w.* FROM customer c JOIN purse.journal w ON w.user_id = c.id WHERE email = '7@example.com'$$),
  ('a customer''s allocations', 13, 2100,
   $$SELECT w.* FROM customer c JOIN purse.allocations w ON w.user_id = c.id WHERE email = '7@example.com'$$),
  ('an order by its id', 1, 20, format('SELECT * FROM purse.orders WHERE id = %s', :order_id)),
  ('an order by its key', 1, 20, $$SELECT * FROM purse.orders WHERE idem_key = 'order-50'$$),
  ('one order''s entries', 1, 50, format($$SELECT * FROM purse.journal WHERE user_id = '7' AND order_id = %s$$, :order_id)),
  ('the last orders', 10, 100, 'SELECT * FROM purse.orders ORDER BY id DESC LIMIT 10'),
  ('one order''s allocations', 1, 50,
   format($$SELECT * FROM purse.allocations WHERE user_id = '7' AND order_id = %s$$, :order_id)),
  ('open holds', 1, 20, $$SELECT * FROM purse.orders WHERE state = 'held'$$),
  ('recent entries', 2, 4000, format('SELECT * FROM purse.journal WHERE created_at > %L', :'recently')),
  ('recent orders', 2, 4000, format('SELECT * FROM purse.orders WHERE created_at > %L', :'recently')),
  ('the last tenth of the orders', 2002, 9000, format('SELECT * FROM purse.orders WHERE created_at >= %L', :'lately')),
  ('recent allocations', 1, 6000, format('SELECT * FROM purse.allocations WHERE created_at > %L', :'recently'))
) AS cases (what, answers, most, query);

SELECT cmp_ok(rows_read('SELECT sum(balance) FROM purse.wallets'), '<', 4100::numeric,
              'a sum over 2,000 wallets reads each twice, and nothing else');
SELECT cmp_ok(planned_cost('SELECT sum(balance) FROM purse.wallets'), '<', 10 * planned_cost('SELECT sum(balance) FROM purse.wallet'),
              'and the planner does not expect much more, which would have it compile the query');
SELECT cmp_ok(rows_read('SELECT * FROM purse.credits'), '<', 2100::numeric, 'their credits come from the wallets'' rows alone');

CALL given($$SELECT credit_wallet('shop', 9999, 'shop', expires_at => '2101-01-01');
             SELECT count(hold_order('shop', 1, 'open-' || n, 'h', '1 day')) FROM generate_series(1, 1000) n;
             SELECT hold_order('shop', 1, 'lapses', 'h', '1 microsecond')$$);
SELECT is((get_wallet('shop')).held, 1000::bigint, 'one of a wallet''s 1,001 holds has lapsed');
SELECT cmp_ok(rows_read($$SELECT * FROM get_wallet('shop')$$), '<', 30::numeric, 'and get_wallet does not read the others');
SELECT cmp_ok(rows_read($$SELECT * FROM purse.orders WHERE user_id = 'shop'$$), '<', 10000::numeric,
              'a user who has grown since the last ANALYZE has each of 1,001 orders read only a few times');

CALL given($$SELECT count(grant_credit('fan', 1, 'fan-' || n, category => 'promo', expires_at => '2101-01-01')) FROM generate_series(1, 500) n;
             SELECT hold_order('fan', 1, 'fan-lapses', 'h', '1 microsecond')$$);
SELECT cmp_ok(rows_handled(format($$SELECT * FROM purse.%s WHERE user_id = 'fan'$$, name)), '<', 25000::numeric,
              format('one who has 500 new grants gets purse.%s without each being compared with the others', name))
FROM unnest('{grants, allocations, credits}'::text[]) AS name;

CALL given($$SELECT count(hold_order('fan', 1, 'fan-hold-' || n, 'h', '1 minute')) FROM generate_series(1, 500) n;
             SELECT purse.advance_clock('1 minute')$$);
SELECT is((SELECT sum(remaining) FROM purse.grants WHERE user_id = 'fan'), 500::numeric, 'each of them is under a lapsed hold');
SELECT cmp_ok(rows_handled(format($$SELECT * FROM purse.%s WHERE user_id = 'fan'$$, name)), '<', 25000::numeric,
              format('and purse.%s does not compare each grant with each hold', name))
FROM unnest('{grants, credits, wallets}'::text[]) AS name;

\ir ../lib/finish.sql

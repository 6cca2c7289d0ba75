-- Property: a seeded random batch does exactly what its orders do one by one.
\ir ../lib/begin.sql

CALL given('SELECT setseed(0.42)');

-- Few users, keys and refs, so that they collide. User 5 is frozen and user 6 has no wallet.
CREATE TEMP TABLE member AS
SELECT n, (n - 1) / 60 AS batch, who, who || ':' || floor(random() * 70) AS key,
       (1 + floor(random() * 2) * 20)::bigint AS amount, CASE WHEN random() < 0.2 THEN 'miles' END AS asset,
       CASE WHEN random() < 0.3 THEN 'ref-' || floor(random() * 4) END AS ref
FROM (SELECT n, floor(random() * 7)::text AS who FROM generate_series(1, 600) n) AS draw;

CREATE TEMP TABLE answer (side text, n int, receipt text);

-- Each side has users and keys of its own, with the same plain, expiring, held and overdue points.
DO $$
DECLARE
  line text;
  who text;
  m record;
BEGIN
  FOR who IN SELECT s || u FROM unnest('{single,batch}'::text[]) s, generate_series(0, 5) u LOOP
    PERFORM credit_wallet(who, 150, who || '/plain'), credit_wallet(who, 60, who || '/miles', 'miles');
    PERFORM credit_wallet(who, 200, who || '/late', expires_at => '2102-06-01');
    PERFORM credit_wallet(who, 100, who || '/soon', expires_at => '2101-06-01');
    PERFORM hold_order(who, 30, who || '/held', 'h', '1 day', order_ref => 'ref-0');
    PERFORM hold_order(who, 30, who || '/overdue', 'h', '1 microsecond', order_ref => 'ref-1');
  END LOOP;
  PERFORM purse.freeze_wallet('single5'), purse.freeze_wallet('batch5');

  FOR m IN SELECT * FROM member ORDER BY n LOOP
    line := said(place_order('single' || m.who, m.amount, 'single' || m.key, 'h', m.asset, order_ref => m.ref));
    INSERT INTO answer VALUES ('single', m.n, line);
  END LOOP;

  FOR m IN SELECT array_agg(n ORDER BY n) AS ns, array_agg('batch' || member.who ORDER BY n) AS users,
                  array_agg(amount ORDER BY n) AS amounts, array_agg('batch' || key ORDER BY n) AS keys,
                  array_agg('h'::text) AS hashes, array_agg(asset ORDER BY n) AS assets,
                  array_agg(ref ORDER BY n) AS refs
           FROM member GROUP BY batch ORDER BY batch LOOP
    INSERT INTO answer
    SELECT 'batch', unnest(m.ns),
           unnest(answers(format('place_orders(%L::text[], %L, %L, %L, %L, order_refs => %L)',
                                 m.users, m.amounts, m.keys, m.hashes, m.assets, m.refs)));
  END LOOP;
END $$;

SELECT set_eq($$SELECT split_part(receipt, ' ', 1) FROM answer$$,
              ARRAY['ok', 'insufficient_funds', 'unknown_wallet', 'wallet_frozen', 'duplicate_order', 'key_conflict'],
              'the draw reaches every status that an uncontended order can have');
SELECT same_rows($$SELECT n, receipt FROM answer WHERE side = 'batch' ORDER BY n$$,
                 $$SELECT n, receipt FROM answer WHERE side = 'single' ORDER BY n$$, 'all 600 receipts match');
SELECT is(concat_ws(' | ', wallet('batch' || u), history('batch' || u), expiring('batch' || u)),
          concat_ws(' | ', wallet('single' || u), history('single' || u), expiring('single' || u)),
          format('user %s ends with the same wallet, journal and credits', u))
FROM generate_series(0, 5) u;

\ir ../lib/finish.sql

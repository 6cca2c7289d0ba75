-- Helpers that turn receipts and wallets into one line of text, so that one assertion pins them whole.
-- Those that read the books are PL/pgSQL: Citus cannot plan a query with a SQL function's parameters.

-- 'ok 7000 balance=3000 available=3000 v2 replayed'. NULL fields are left out. The value of an id
-- varies, so it shows only when it breaks the contract by being present or absent.
CREATE FUNCTION test.said(r purse.receipt) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN concat_ws(' ', r.status, r.amount, 'balance=' || r.balance, 'available=' || r.available,
    'v' || r.version,
    CASE WHEN r.replayed THEN 'replayed' WHEN r.replayed IS NULL THEN '(replayed is NULL)' END,
    CASE WHEN r.status = 'ok' AND r.id IS NULL THEN '(no id)'
         WHEN r.status NOT IN ('ok', 'duplicate_order') AND r.id IS NOT NULL THEN '(stray id)' END,
    CASE WHEN (r.status = 'busy') <> (r.retry_after_ms IS NOT NULL) THEN '(wrong retry_after_ms)' END);
END $$;

CREATE FUNCTION test.status(r purse.receipt) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN r.status || CASE WHEN r.replayed THEN ' replayed' ELSE '' END;
END $$;

-- Runs statements that only set the stage, and keeps their rows out of the TAP stream.
CREATE PROCEDURE test.given(statements text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE statements;
END $$;

-- The receipts of a call that returns a set, in their order.
CREATE FUNCTION test.answers(call text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
  r purse.receipt;
  lines text[] := '{}';
BEGIN
  FOR r IN EXECUTE 'SELECT * FROM ' || call LOOP
    lines := lines || test.said(r);
  END LOOP;
  RETURN lines;
END $$;

CREATE FUNCTION test.rows_of(query text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
  r record;
  lines text[] := '{}';
BEGIN
  FOR r IN EXECUTE query LOOP
    lines := lines || r::text;
  END LOOP;
  RETURN lines;
END $$;

-- As pgTAP's results_eq, but by the rows' text: that one cannot compare columns of two collations.
CREATE FUNCTION test.same_rows(have text, want text, promise text) RETURNS text LANGUAGE sql
RETURN is(test.rows_of(have), test.rows_of(want), promise);

CREATE FUNCTION test.same_rows(have text, want anyarray, promise text) RETURNS text LANGUAGE sql AS $$
  SELECT test.same_rows(have, format('SELECT unnest(%L::text[])', want), promise)
$$;

-- 'balance=100 held=30 available=70 v2', or NULL if there is no such wallet.
CREATE FUNCTION test.wallet(who text, what text DEFAULT 'points') RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT format('balance=%s held=%s available=%s v%s', balance, held, available, version)
          FROM purse.wallets WHERE user_id = who AND asset = what);
END $$;

-- 'credit 100, order -30': a wallet's journal, oldest first.
CREATE FUNCTION test.history(who text, what text DEFAULT 'points') RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT coalesce(string_agg(kind || ' ' || delta, ', ' ORDER BY version), '')
          FROM purse.journal WHERE user_id = who AND asset = what);
END $$;

-- '2101:30 2102:50': a user's expiring points, summed by the year in which they expire.
CREATE FUNCTION test.expiring(who text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT coalesce(string_agg(year || ':' || points, ' ' ORDER BY year), '')
          FROM (SELECT extract(year FROM expires_at) AS year, sum(remaining) AS points
                FROM purse.credits WHERE user_id = who GROUP BY 1) AS by_year);
END $$;

-- 'paid 100, promo 30': what a user's grants have left, by category. '-' stands for no category.
CREATE FUNCTION test.granted(who text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT coalesce(string_agg(label || ' ' || points, ', ' ORDER BY label COLLATE "C"), '')
          FROM (SELECT coalesce(category, '-') AS label, sum(remaining) AS points
                FROM purse.grants WHERE user_id = who AND remaining > 0 GROUP BY 1) AS by_category);
END $$;

-- 'plain -5, promo -30, repayment paid -5, repayment plain 5': the allocations of the entry that spent a key.
CREATE FUNCTION test.parts(key text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  who text;
  entry bigint;
BEGIN
  SELECT user_id, id INTO STRICT who, entry FROM purse.journal WHERE idem_key = key;
  RETURN (SELECT coalesce(string_agg(CASE WHEN repaid THEN 'repayment ' ELSE '' END || label || ' ' || points,
                                     ', ' ORDER BY repaid, label COLLATE "C"), '')
          FROM (SELECT kind::text = 'repayment' AS repaid, sum(delta) AS points,
                       CASE WHEN credit_id IS NULL THEN 'plain' ELSE coalesce(category, '-') END AS label
                FROM purse.allocations WHERE user_id = who AND entry_id = entry GROUP BY 1, 3) AS by_category);
END $$;

-- The id in the receipt of the call that spent a key.
CREATE FUNCTION test.id_of(key text) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT id FROM purse.requests WHERE idem_key = key);
END $$;

CREATE FUNCTION test.is_spent(key text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT EXISTS (SELECT 1 FROM purse.requests WHERE idem_key = key));
END $$;

-- 'paid 70 refunded=20': the order that a key made.
CREATE FUNCTION test.order_state(key text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT format('%s %s refunded=%s', state, amount, refunded) FROM purse.orders WHERE idem_key = key);
END $$;

-- Passes if the call raises an error of class 22 whose message names the argument.
CREATE FUNCTION test.refuses(call text, argument text, promise text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  outcome text := 'no error';
BEGIN
  BEGIN
    EXECUTE 'SELECT * FROM ' || call;
    RAISE SQLSTATE 'TEST0' USING MESSAGE = 'the call was accepted';
  EXCEPTION WHEN OTHERS THEN
    outcome := SQLSTATE || ' ' || SQLERRM;
  END;
  RETURN matches(outcome, '^22... .*\m' || argument, promise);
END $$;

-- By how much the statement raises the result of the query `counter`.
CREATE FUNCTION test.rise_in(counter text, statement text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
  before numeric;
  after numeric;
BEGIN
  EXECUTE counter INTO before;
  EXECUTE statement;
  EXECUTE counter INTO after;
  RETURN after - before;
END $$;

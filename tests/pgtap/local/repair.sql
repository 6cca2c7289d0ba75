-- Each derived column of a wallet is damaged, and each derived row deleted, in turn. After purse.repair_wallet every view
-- reads as before, and goes on as before: through refunds, the end of each hold, and a month. tests/citus/run runs it too.
\ir ../lib/begin_calendar.sql
SET LOCAL citus.enable_ddl_propagation = off;
\set seed 0.25
SET LOCAL seed = :seed;

CREATE FUNCTION test.about(amount integer) RETURNS bigint LANGUAGE sql RETURN amount + floor(random() * 5);

-- ann has free, pending, expired, redated and waiting grants. bob owes, and has a hold on the overdraft.
CALL give('ann', about(20), 'brief', '2095-01-11', 10);
CALL give('ann', about(100), 'promo', '2095-01-30', 20);
CALL give('ann', about(300), 'paid', '2095-06-01');
CALL give('ann', about(40), 'later', '2095-03-01', since => '2095-01-25');
CALL give('bob', about(50), 'pack', '2095-05-01');
CALL given($$
  SELECT credit_wallet('ann', 100, 'plain'), set_allowance('ann', 'plan', 30, 'plan', every => '14 days', rollover => 10,
                                                           anchor => '2094-12-29', ends_at => '2096-01-01', priority => 60);
  SELECT purse.set_limit('ann', 'cap', 5000, every => '100 years'), place_order('ann', about(5), 'first', 'h', order_ref => 'A');
  SELECT hold_order('ann', 3, 'lapsed', 'h', '1 hour'), purse.advance_clock('3 days');
  SELECT place_order('ann', about(70), 'second', 'h', order_ref => 'B'), refund_order('ann', id_of('second'), 'returned', about(5));
  SELECT hold_order('ann', about(20), 'captured', 'h'), hold_order('ann', about(10), 'renewed', 'h', '2 days');
  SELECT renew_hold('ann', id_of('renewed'), about(40), 'grown', '3 days'), capture_order('ann', id_of('captured'), 'capture', 15);
  SELECT revoke_credit('ann', id_of('ann-promo'), 90, 'waits'), redate_credit('ann', id_of('ann-paid'), '2095-07-01', 'redated');
  SELECT pay_order('ann', ARRAY['bob'], ARRAY[about(20)], 'sale', 'h');
  SELECT refund_payment('ann', id_of('sale'), ARRAY['bob'], ARRAY[5], 'unpaid');
  SELECT revoke_credit('ann', id_of('plain'), 10, 'taken back');

  SELECT purse.allow_overdraft('bob', 500), purse.freeze_wallet('bob'), purse.unfreeze_wallet('bob');
  SELECT credit_wallet('bob', 10, 'cash'), bill_usage('bob', about(120), 'bill', 'h');
  SELECT revoke_credit('bob', id_of('bob-pack'), about(10), 'chargeback', claw_back => true);
  SELECT revoke_credit('bob', id_of('cash'), 10, 'bounced', claw_back => true);
  SELECT transfer_funds('ann', 'bob', about(15), 'gift'), hold_order('bob', about(30), 'undrawn', 'h', '2 days')$$);
SET LOCAL citus.enable_ddl_propagation = off;

CREATE FUNCTION test.views(who text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
  lines constant text[] := ARRAY(SELECT (balance, held, available, version, frozen)::text FROM purse.wallets WHERE user_id = who)
      || ARRAY(SELECT (id, category, priority, amount, remaining, state, starts_at, expires_at)::text FROM purse.grants
               WHERE user_id = who ORDER BY 1)
      || ARRAY(SELECT (id, remaining, expires_at)::text FROM purse.credits WHERE user_id = who ORDER BY 1)
      || ARRAY(SELECT (id, amount, refunded, state, expires_at)::text FROM purse.orders WHERE user_id = who ORDER BY 1);
BEGIN
  RETURN lines || rows_of(format('SELECT * FROM purse.allowances WHERE user_id = %L', who))
      || rows_of(format('SELECT * FROM purse.limits WHERE user_id = %L', who))
      || rows_of(format('SELECT * FROM purse.overdrafts WHERE user_id = %L', who));
END $$;

-- All that is stored of a wallet, but for statistics and bounds that may safely be loose.
CREATE FUNCTION test.stored(who text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
  relation text;
  lines text[];
BEGIN
  FOREACH relation IN ARRAY '{wallet, later_credit, credit_record, order_state, order_ref, debt, allowance, spending_limit}'::text[] LOOP
    lines := lines || rows_of(format($q$
      SELECT to_jsonb(r) - '{purse_heat, last_position, purse_grants, next_hold_expiry, purse_next_start}'::text[]
      FROM (SELECT * FROM purse.%I WHERE user_id = %L OFFSET 0) r ORDER BY 1$q$, relation, who));
  END LOOP;
  RETURN lines;
END $$;

CREATE FUNCTION test.future(who text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
  paid bigint;
  lines text[] := views(who);
BEGIN
  FOREACH paid IN ARRAY ARRAY(SELECT id FROM purse.orders WHERE user_id = who AND state = 'paid' ORDER BY id) LOOP
    lines := lines || said(refund_order(who, paid, 'refund ' || paid)) || granted(who);
  END LOOP;
  PERFORM purse.advance_clock('30 days');
  RETURN lines || said(grant_credit(who, 1, 'last')) || granted(who);
END $$;

-- What becomes of a wallet after the damage and a repair. All of it is then undone.
CREATE FUNCTION test.after(who text, damage text, OUT cleared bigint, OUT lines text[]) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE damage;
  SELECT count(*) INTO cleared FROM purse.repair_wallet(who, 'a test');
  lines := stored(who);
  lines := lines || future(who);
  RAISE SQLSTATE 'TEST0';
EXCEPTION WHEN SQLSTATE 'TEST0' THEN
  RETURN;
END $$;

CREATE TEMP TABLE derived (relation, key) AS VALUES
  ('wallet', 'asset'), ('later_credit', 'purse_serial'), ('credit_record', 'id, serial'), ('order_state', 'id'),
  ('order_ref', 'order_ref'), ('debt', 'version'), ('allowance', 'name'), ('spending_limit', 'name');

CREATE FUNCTION test.rows_in(relation text, key text, filled text DEFAULT 'user_id') RETURNS TABLE (who text, that_row text, is_filled boolean)
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY EXECUTE format($q$
    SELECT user_id COLLATE "default", format('user_id = %%L AND (%2$s) = (%4$s)', user_id, %2$s) COLLATE "default", %3$I IS NOT NULL
    FROM purse.%1$I ORDER BY user_id, %2$s$q$, relation, key, filled, regexp_replace(key, '\w+', '%L', 'g'));
END $$;

CREATE TEMP TABLE damage AS
SELECT r.who, format('DELETE FROM purse.%I WHERE %s', d.relation, r.that_row) AS command, d.relation || ' deleted' AS what
FROM derived d, rows_in(d.relation, d.key) r;

-- In a row that the seed picks, if possible one where the column has a value. The change is one that the CHECKs allow.
INSERT INTO damage
SELECT r.who, format('UPDATE purse.%I SET %I = %s WHERE %s', d.relation, c.attname, format(
  CASE WHEN (d.relation, c.attname) IN (('wallet', 'version'), ('wallet', 'purse_grants'), ('wallet', 'purse_last_claw_back')) THEN '%I - 1'
       WHEN (d.relation, c.attname) = ('wallet', 'held') THEN '%I - 1'
       WHEN c.attname IN ('id', 'serial') THEN '%I + 100'
       WHEN (d.relation, c.attname) = ('wallet', 'purse_next_expiry') THEN $$'2099-01-01'$$
       WHEN c.attname = 'clawed' THEN 'CASE clawed WHEN 0 THEN revoked ELSE 0 END'
       WHEN c.attname = 'state' THEN $$CASE state WHEN 'held' THEN 'paid' ELSE 'held' END$$
       WHEN c.attname = 'owner' THEN $$'none'$$
       ELSE CASE c.atttypid::regtype::text
         WHEN 'bigint' THEN 'coalesce(%I, 0) + 1' WHEN 'boolean' THEN 'NOT %I' WHEN 'text' THEN $$coalesce(%I, '') || 'x'$$
         WHEN 'interval' THEN '%I * 2'
         WHEN 'timestamp with time zone' THEN $$timezone('UTC', timezone('UTC', coalesce(%I, '2095-01-01')) + interval '9 days')$$
         WHEN 'bigint[]' THEN 'ARRAY[%I[1] + 1]' ELSE $$ARRAY[timestamptz '2099-01-01']$$ END END, c.attname), r.that_row),
  d.relation || '.' || c.attname
FROM derived d JOIN pg_attribute c ON c.attrelid = ('purse.' || d.relation)::regclass AND c.attnum > 0 AND NOT c.attisdropped
CROSS JOIN LATERAL (
  SELECT * FROM rows_in(d.relation, d.key, CASE WHEN c.attname IN ('clawed', 'revoked') THEN 'purse_waiting' ELSE c.attname END) WITH ORDINALITY
  ORDER BY is_filled DESC, d.relation = 'wallet' AND (who = 'ann') = (c.attname = 'frozen'), md5(concat(:seed, c.attname, ordinality))
  LIMIT 1) r
-- These say whose row it is, or are not derived.
WHERE c.attname NOT IN ('user_id', 'asset', 'last_position', 'purse_heat', 'value') AND (d.relation, c.attname) <> ('order_state', 'id')
ORDER BY d.relation, c.attnum;

SELECT is((SELECT count(DISTINCT what) FROM damage WHERE what LIKE '% deleted'), 8::bigint, 'each derived table has rows');

CREATE TEMP TABLE sound AS SELECT who, (after(who, 'SELECT')).* FROM unnest('{ann, bob}'::text[]) AS who;
SELECT is((SELECT sum(cleared) FROM sound), 0::numeric, 'a sound wallet has nothing to clear');

CREATE FUNCTION test.repairs(who text, damage text, what text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  outcome record;
  detail text;
BEGIN
  outcome := after(who, damage);
  RETURN is(CASE WHEN outcome.cleared > 0 THEN outcome.lines END, (SELECT s.lines FROM sound s WHERE s.who = repairs.who),
            what || ' is noticed, and repaired');
EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
  RETURN fail(format('%s: %s %s', damage, SQLERRM, to_json(detail)));
END $$;
SELECT repairs(who, command, what) FROM damage;

SELECT repairs(who, (SELECT string_agg(format('DELETE FROM purse.%I WHERE user_id = %L', relation, who), '; ') FROM derived),
               'the loss of all but the journal of ' || who)
FROM sound;

\ir ../lib/finish.sql

-- The contract's laws, on seeded histories. Nothing here says what a call should answer: only that two things agree.
\ir ../lib/begin_calendar.sql

CALL given('SELECT setseed(0.31)');
CREATE FUNCTION pg_temp.roll(low bigint, high bigint) RETURNS bigint LANGUAGE sql
RETURN low + floor(random() * (high - low + 1));

-- The clock moves by whole days, and dates are midnights, so the time that the test takes decides nothing.
CREATE FUNCTION pg_temp.some_day() RETURNS timestamptz LANGUAGE sql
RETURN date_trunc('day', purse.now()) + pg_temp.roll(1, 6) * interval '1 day';

-- A random call as SQL, with @ for the user. Kinds 1 to 10 are credits, grants, orders, holds and bills.
CREATE TEMP TABLE made (who text, step int, what text);
CREATE FUNCTION pg_temp.any_call(wallet text, n int, kinds int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  kind constant int := pg_temp.roll(1, kinds);
  start constant timestamptz := pg_temp.some_day();
  recent constant text := $q$SELECT format('id_of(''@-%s'')', step) FROM made WHERE who = $1 AND what LIKE $2
                             ORDER BY step + random() * 12 DESC LIMIT 1$q$;
  named text;
BEGIN
  EXECUTE recent INTO named USING wallet, CASE WHEN kind IN (7, 8, 9) THEN 'held order' WHEN kind = 10 THEN '%order' ELSE 'credit' END;
  INSERT INTO made VALUES (wallet, n, CASE WHEN kind IN (1, 2, 3, 14) THEN 'credit' WHEN kind IN (4, 5) THEN 'held order' WHEN kind = 6 THEN 'order' END);
  RETURN format((ARRAY[
    $q$credit_wallet('@', %2$s / 2 + 1, %1$L)$q$,
    $q$grant_credit('@', %2$s, %1$L, category => %1$L, priority => %7$s, expires_at => %5$L)$q$,
    $q$grant_credit('@', %2$s, %1$L, category => %1$L, priority => %7$s, starts_at => %4$L, expires_at => %5$L)$q$,
    $q$hold_order('@', %2$s, %1$L, 'h', '%6$s days')$q$,
    $q$hold_order('@', %2$s, %1$L, 'h', '%6$s days')$q$,
    CASE WHEN random() < 0.5 THEN $q$place_order('@', %2$s, %1$L, 'h')$q$ ELSE $q$bill_usage('@', %2$s, %1$L, 'h')$q$ END,
    $q$finish_order('@', %3$s, %2$s, %1$L)$q$,
    $q$renew_hold('@', %3$s, %2$s, %1$L, '%6$s days')$q$,
    $q$void_order('@', %3$s, %1$L)$q$,
    $q$refund_order('@', %3$s, %1$L, %2$s / 3 + 1)$q$,
    $q$revoke_credit('@', %3$s, %2$s, %1$L)$q$,
    $q$revoke_credit('@', %3$s, %2$s, %1$L, true)$q$,
    $q$redate_credit('@', %3$s, %4$L, %1$L)$q$,
    $q$set_allowance('@', 'plan', %2$s / 4, %1$L, every => '%6$s days', anchor => %4$L::timestamptz - interval '3 days', rollover => %7$s)$q$])[kind],
    '@-' || n, pg_temp.roll(1, 100), format('coalesce(%s, 0)', coalesce(named, '0')), start,
    start + pg_temp.roll(1, 9) * interval '1 day', pg_temp.roll(1, 4), pg_temp.roll(0, 2) * 10);
END $$;

CREATE FUNCTION pg_temp.play(who text, call text) RETURNS text LANGUAGE sql
RETURN regexp_replace((answers(replace(call, '@', who)))[1], ' v\d+', '');

-- Booking changes nothing. Two wallets get the same calls, and one of them an order of 0 on most days as well.
CREATE FUNCTION pg_temp.shown(who text) RETURNS text LANGUAGE sql
RETURN concat_ws('; ', regexp_replace(wallet(who), ' v\d+', ''), replace(granted(who), who, '@'), dated(who),
                 rows_of(format('SELECT used FROM purse.limits WHERE user_id = %L', who)),
                 purse.balance_at(who, date_trunc('day', purse.now())));

CREATE TEMP TABLE seen (step int, call text, idle text, booked text);
DO $$
DECLARE
  call text;
BEGIN
  PERFORM purse.open_wallet(who), purse.allow_overdraft(who, 120), purse.set_limit(who, 'cap', 250, every => '1 week')
  FROM unnest('{idle,booked}'::text[]) who;
  FOR n IN 1..120 LOOP
    call := pg_temp.any_call('twins', n, 14);
    INSERT INTO seen VALUES (n, call, pg_temp.play('idle', call), pg_temp.play('booked', call));
    CONTINUE WHEN random() < 0.7;
    FOR day IN 1..pg_temp.roll(1, 4) LOOP
      PERFORM purse.advance_clock('1 day');
      PERFORM place_order('booked', 0, format('books-%s-%s', n, day), 'h') WHERE random() < 0.8;
    END LOOP;
    INSERT INTO seen VALUES (n, 'the views', pg_temp.shown('idle'), pg_temp.shown('booked'));
  END LOOP;
  PERFORM place_order(who, 0, who || '-last', 'h') FROM unnest('{idle,booked}'::text[]) who;
END $$;
SELECT is_empty('SELECT * FROM seen WHERE idle IS DISTINCT FROM booked ORDER BY step LIMIT 1',
                'booking changes no later receipt, balance, grant or limit');
SELECT same_rows(format(query, 'idle'), format(query, 'booked'), 'nor what any day did to any grant')
FROM (VALUES ($$SELECT created_at::date, kind, split_part(category, '-', 2), sum(delta) FROM purse.allocations
                WHERE user_id = %L GROUP BY 1, 2, 3 ORDER BY 1, 2, 3$$)) AS days (query);
SELECT isnt_empty($$SELECT 1 FROM purse.allocations a JOIN purse.journal j ON j.user_id = a.user_id AND j.id = a.entry_id
                    WHERE a.user_id = 'idle' AND a.kind = 'repayment' AND j.idem_key IS NULL$$,
                  'and in that history time repaid debt');

-- Refunding everything restores every source.
CREATE FUNCTION pg_temp.refund_everything(whose text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  call text;
  granted bigint;
  credited bigint;
BEGIN
  PERFORM purse.open_wallet(whose), purse.allow_overdraft(whose, 150);
  FOR n IN 1..40 LOOP
    PERFORM pg_temp.play(whose, pg_temp.any_call(whose, n, 10));
    PERFORM purse.advance_clock('1 day') WHERE random() < 0.15;
  END LOOP;
  -- One call of each pair is declined, as the order is held or is paid.
  FOR call IN SELECT format($q$%1$s('@', coalesce(id_of('@-%2$s'), 0), '@-%1$s-%2$s')$q$, verb, step)
              FROM made, unnest('{void_order,refund_order}'::text[]) verb WHERE who = whose AND what LIKE '%order' ORDER BY random()
  LOOP
    PERFORM pg_temp.play(whose, call);
  END LOOP;

  RETURN NEXT is_empty(format($q$SELECT * FROM purse.grants WHERE user_id = %L AND state <> 'expired' AND remaining <> amount$q$, whose),
                       format('with every order refunded, each of %s''s grants is whole', whose));
  granted := (SELECT coalesce(sum(amount), 0) FROM purse.grants WHERE user_id = whose AND state = 'active');
  credited := (SELECT coalesce(sum(amount), 0) FROM purse.requests WHERE user_id = whose AND verb = 'credit_wallet');
  RETURN NEXT is(balance(whose) - granted, credited, 'and the plain points are what was credited');
END $$;
SELECT pg_temp.refund_everything(who) FROM unnest('{ann,bob,cy,di}'::text[]) who;
SELECT isnt_empty($$SELECT 1 FROM purse.allocations WHERE user_id IN ('ann', 'bob', 'cy', 'di') AND kind = 'repayment'$$,
                  'though grants had covered debt');

-- While the terms stay and no points come back, rollover is a plain cap on what is left.
CREATE TEMP TABLE capped AS
SELECT 'cap-' || rollover AS who, rollover, 100::bigint AS has, 0::bigint AS spends FROM unnest('{0,1,30,99,100,101,250}'::bigint[]) rollover;
CREATE TEMP TABLE periods (who text, have bigint, want bigint);
DO $$
DECLARE
  renewal timestamptz;
BEGIN
  PERFORM set_allowance(who, 'plan', 100, who, rollover => rollover) FROM capped;
  FOR n IN 1..14 LOOP
    UPDATE capped SET spends = CASE WHEN random() < 0.4 THEN 0 ELSE pg_temp.roll(0, pg_temp.roll(0, has)) END;
    PERFORM purse.require_ok(place_order(who, spends, who || '-' || n, 'h')) FROM capped WHERE spends > 0;
    UPDATE capped SET has = least(has - spends, rollover) + 100;
    renewal := (SELECT max(renews_at) FROM purse.allowances WHERE user_id LIKE 'cap-%');
    CALL go_to(renewal);
    INSERT INTO periods SELECT who, balance(who), has FROM capped;
  END LOOP;
END $$;
SELECT is(array_agg(have), array_agg(want), format('a rollover of %s caps what passes on', rollover))
FROM periods JOIN capped USING (who) GROUP BY rollover ORDER BY rollover;

\ir ../lib/finish.sql

-- purse.settlement and purse.balance_at over a past that the verbs write and the test then backdates.
\ir ../lib/begin.sql
ALTER TABLE purse.entry DISABLE TRIGGER append_only;

-- Runs the calls as if at that time.
CREATE PROCEDURE test.at(moment timestamptz, calls text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE calls;
  UPDATE purse.entry SET created_at = moment WHERE created_at >= now();
  UPDATE purse.order_state SET purse_paid_at = moment WHERE purse_paid_at >= now();
END $$;

-- 'opening +credited -spent +refunded -expired adjusted =closing' for each day.
CREATE FUNCTION test.days(first date, last date, zone text DEFAULT NULL, what text DEFAULT 'points') RETURNS text[]
LANGUAGE sql AS $$
  SELECT array_agg(format('%s +%s -%s +%s -%s %s =%s', opening, credited, spent, refunded, expired, adjusted, closing)
                   ORDER BY day)
  FROM purse.settlement(first, last, zone) WHERE asset = what
$$;

CALL at('2020-03-01 12:00Z', $$SELECT credit_wallet('a', 1000, 'c1'), credit_wallet('a', 7, 'c2', 'stamps')$$);
CALL at('2020-03-02 00:00Z', $$SELECT place_order('a', 100, 'o1', 'h'), place_order('a', 9999, 'declined', 'h')$$);
CALL at('2020-03-02 14:59:59.999999Z', $$SELECT hold_order('a', 50, 'held', 'h'), purse.open_wallet('b')$$);
CALL at('2020-03-02 15:00Z', $$SELECT capture_order('a', id_of('held'), 'cap', 40), transfer_funds('a', 'b', 300, 't')$$);
CALL at('2020-03-04 23:59:59.999999Z',
  $$SELECT refund_order('a', id_of('o1'), 'r', 30), purse.adjust_wallet('b', -5, 'adj', 'typo')$$);

SELECT is(days('2020-02-29', '2020-03-05'), ARRAY[
  '0 +0 -0 +0 -0 0 =0', '0 +1000 -0 +0 -0 0 =1000', '1000 +0 -140 +0 -0 0 =860', '860 +0 -0 +0 -0 0 =860',
  '860 +0 -0 +30 -0 -5 =885', '885 +0 -0 +0 -0 0 =885'],
  'every day has a row; a hold counts when captured, and transfers and declines not at all');
SELECT is(days('2020-03-02', '2020-03-03', 'Asia/Seoul'), ARRAY['1000 +0 -100 +0 -0 0 =900', '900 +0 -40 +0 -0 0 =860'],
  'days begin at the zone''s midnight, and the first opens with all that came before');
SELECT is(days('2020-03-02', '2020-03-02', what => 'stamps'), ARRAY['7 +0 -0 +0 -0 0 =7'], 'assets are kept apart');
SET LOCAL timezone = 'Pacific/Kiritimati';
SELECT is(days('2020-03-04', '2020-03-04'), ARRAY['860 +0 -0 +30 -0 -5 =885'], 'the default is UTC, not the session''s zone');

-- One point every half hour, through New York's short day and Havana's long one, which has two midnights.
DO $$
DECLARE
  moment timestamptz;
BEGIN
  FOR moment IN SELECT generate_series(timestamptz '2020-03-08 00:00Z', '2020-03-09 06:00Z', '30 min')
      UNION ALL SELECT generate_series(timestamptz '2020-11-01 00:00Z', '2020-11-02 06:00Z', '30 min') LOOP
    CALL at(moment, format($q$SELECT credit_wallet('clock', 1, %L, 'ticks')$q$, moment));
  END LOOP;
END $$;
SELECT is((SELECT credited FROM purse.settlement(day, day, zone) s WHERE asset = 'ticks'), ticks, promise) FROM (VALUES
  (date '2020-03-08', 'America/New_York', 46.0, 'the day that daylight saving begins has 23 hours'),
  ('2020-11-01', 'America/New_York', 50, 'the day that it ends has 25'),
  ('2020-11-01', 'america/havana', 50, 'a day with two midnights begins at the first')) AS cases (day, zone, ticks, promise);
SELECT is_empty($$
  SELECT e.version FROM purse.journal e WHERE e.user_id = 'clock'
  AND (purse.balance_at('clock', e.created_at, 'ticks'), purse.balance_at('clock', e.created_at - interval '1 us', 'ticks'))
      IS DISTINCT FROM (e.balance, e.balance - 1)$$, 'balance_at steps at the moment of each of 122 entries');

-- One credit is free, and one is under a hold that outlives it by a day.
CALL at('2021-01-01 12:00Z', $$
  SELECT credit_wallet('e', 60, 'e1', 'miles', expires_at => '2101-01-01'), hold_order('e', 20, 'e2', 'h', asset => 'miles')$$);
UPDATE purse.wallet SET credit_expires_at = '2021-01-02 12:00Z', next_hold_expiry = '2021-01-03 12:00Z' WHERE user_id = 'e';
UPDATE purse.order_state SET expires_at = '2021-01-03 12:00Z' WHERE user_id = 'e';
UPDATE purse.credit_record SET expires_at = '2021-01-02 12:00Z' WHERE user_id = 'e';
UPDATE purse.entry SET purse_rows = NULL, purse_expires_at = CASE kind WHEN 'hold' THEN timestamptz '2021-01-03 12:00Z' END WHERE user_id = 'e';
SELECT is(days('2021-01-02', '2021-01-04', what => 'miles'),
  ARRAY['60 +0 -0 +0 -40 0 =20', '20 +0 -0 +0 -20 0 =0', '0 +0 -0 +0 -0 0 =0'], 'an expiry counts on its day before it is booked');
SELECT is(purse.balance_at('e', '2021-01-03Z', 'miles'), 20::bigint, 'in balance_at too');
SELECT ok(purse.book_expiries('e', 'miles') AND history('e', 'miles') LIKE '%expiry -20', 'the expiries are booked');
SELECT is(days('2021-01-02', '2021-01-04', what => 'miles'),
  ARRAY['60 +0 -0 +0 -40 0 =20', '20 +0 -0 +0 -20 0 =0', '0 +0 -0 +0 -0 0 =0'], 'and booking changes no figure');

CALL at('2021-02-01Z', $$SELECT credit_wallet(n, 9223372036854775807, 'big' || n, 'wei') FROM generate_series(1, 2) n$$);
SELECT is(days('2021-02-01', '2021-02-01', what => 'wei'), ARRAY['0 +18446744073709551614 -0 +0 -0 0 =18446744073709551614'],
  'totals may exceed a bigint');

SELECT is_empty(format($$
  SELECT * FROM (SELECT *, lag(closing, 1, 0.0) OVER (PARTITION BY asset ORDER BY day) AS yesterday
                 FROM purse.settlement('2020-01-01', '2021-12-31', %L)) s
  WHERE closing <> opening + credited - spent + refunded - expired + adjusted OR opening <> yesterday
     OR least(opening, credited, spent, refunded, expired, closing) < 0$$, zone),
  'the equation holds on every day in ' || zone)
FROM unnest(ARRAY['UTC', 'Australia/Lord_Howe', 'America/Havana', 'Pacific/Kiritimati']) AS zone;
SELECT bag_eq($$SELECT asset COLLATE "C", closing FROM purse.settlement('2022-01-01', '2022-01-01')$$,
  'SELECT asset, sum(balance) FROM purse.wallets GROUP BY asset', 'the last closing is what the wallets hold');
SELECT is(cardinality(days('2020-01-01', date '2020-01-01' + 3659)), 3660, '3,660 days are allowed');

SELECT refuses('purse.settlement(' || arguments || ')', argument, arguments || ' is refused by name') FROM (VALUES
  ($$NULL, '2020-01-01'$$, 'from_day'),
  ($$'-infinity', '2020-01-01'$$, 'from_day'),
  ($$'2020-01-01', NULL$$, 'to_day'),
  ($$'2020-01-01', 'infinity'$$, 'to_day'),
  ($$'2020-01-02', '2020-01-01'$$, 'to_day'),
  ($$'2020-01-01', date '2020-01-01' + 3660$$, 'to_day'),
  ($$'2020-01-01', '2020-01-01', '+09:00'$$, 'time_zone'),
  ($$'2020-01-01', '2020-01-01', 'UTC+9'$$, 'time_zone'),
  ($$'2020-01-01', '2020-01-01', 'CET'$$, 'time_zone'),
  ($$'2020-01-01', '2020-01-01', 'Mars/Olympus'$$, 'time_zone'),
  ($$'2020-01-01', '2020-01-01', ''$$, 'time_zone')) AS bad (arguments, argument);

\ir ../lib/finish.sql

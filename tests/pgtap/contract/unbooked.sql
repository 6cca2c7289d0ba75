-- Every view and report counts what time has done before any entry says so, and again the same once one does.
\ir ../lib/begin.sql

CALL given('SELECT purse.start_sandbox()');
CALL given($$SELECT purse.advance_clock(timestamptz '2101-01-01 12:00Z' - purse.now())$$);

CREATE FUNCTION test.shown(who text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  wallet constant text := (SELECT format('%s held=%s available=%s', balance, held, available)
                           FROM purse.wallets WHERE user_id = who);
  grants constant text := (SELECT string_agg(format('%s %s %s', category, state, remaining), ', ' ORDER BY category)
                           FROM purse.grants WHERE user_id = who);
  dated constant bigint := (SELECT coalesce(sum(remaining), 0) FROM purse.credits WHERE user_id = who);
BEGIN
  RETURN format('%s | %s | dated=%s', wallet, grants, dated);
END $$;

-- Ann's points start and expire out of their spending order. Bob's grant is under two holds when 40 are clawed back.
CALL given($$
  SELECT grant_credit('ann', 1, 'a1', category => 'a', priority => 0);
  SELECT grant_credit('ann', 20, 'a2', category => 'b', expires_at => '2101-01-02 06:00Z');
  SELECT grant_credit('ann', 300, 'a3', category => 'c', starts_at => '2101-01-03 06:00Z', expires_at => '2101-01-05 06:00Z');
  SELECT purse.allow_overdraft('ann', 5000);
  SELECT credit_wallet('bob', 1000, 'b1'), grant_credit('bob', 100, 'b2', category => 'a', expires_at => '2101-01-04 06:00Z');
  SELECT hold_order('bob', 30, 'b3', 'h', '18 hours'), hold_order('bob', 50, 'b4', 'h', '42 hours'),
         hold_order('bob', 20, 'b5', 'h', '90 hours');
  SELECT revoke_credit('bob', id_of('b2'), 40, 'b6', claw_back => true)$$);

CREATE FUNCTION test.next_day() RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
  PERFORM purse.advance_clock('24 hours');
  RETURN ARRAY[test.shown('ann'), test.shown('bob')];
END $$;

SELECT is(ARRAY[shown('ann'), shown('bob')], ARRAY[
  '21 held=0 available=5021 | a active 1, b active 20, c pending 300 | dated=20',
  '1060 held=100 available=960 | a active 0 | dated=0'], 'pending and undated points are not in purse.credits');
SELECT is(next_day(), ARRAY[
  '1 held=0 available=5001 | a active 1, b expired 0, c pending 300 | dated=0',
  '1060 held=70 available=990 | a active 0 | dated=0'],
  'a grant expires behind one that is spent first; a lapsed hold undoes part of a claw-back');
SELECT is(next_day(), ARRAY[
  '301 held=0 available=5301 | a active 1, b expired 0, c active 300 | dated=300',
  '1060 held=20 available=1040 | a active 40 | dated=40'],
  'a grant starts; a second hold undoes the rest, and frees what is over');
SELECT is((next_day())[2], '1020 held=20 available=1000 | a expired 0 | dated=0',
          'what came back expires; what turned plain or is still held does not');
SELECT is(next_day(), ARRAY[
  '1 held=0 available=5001 | a active 1, b expired 0, c expired 0 | dated=0',
  '1000 held=0 available=1000 | a expired 0 | dated=0'],
  'a grant expires without its start ever being booked, and held points expire on arrival');
SELECT is((SELECT format('%s/%s', balance, available) FROM get_wallet('ann')), '1/5001', 'get_wallet agrees');

CREATE FUNCTION test.reports() RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
  RETURN ARRAY(
    SELECT format('%s +%s -%s %s =%s ann=%s bob=%s', opening, credited, expired, adjusted, closing,
                  purse.balance_at('ann', (day + time '23:00') AT TIME ZONE 'UTC'),
                  purse.balance_at('bob', (day + time '23:00') AT TIME ZONE 'UTC'))
    FROM purse.settlement('2101-01-01', '2101-01-05') ORDER BY day);
END $$;

SELECT reports() AS unbooked \gset
SELECT is(:'unbooked'::text[], ARRAY[
  '0 +1121 -0 -40 =1081 ann=21 bob=1060', '1081 +0 -20 0 =1061 ann=1 bob=1060', '1061 +300 -0 0 =1361 ann=301 bob=1060',
  '1361 +0 -40 0 =1321 ann=301 bob=1020', '1321 +0 -320 0 =1001 ann=1 bob=1000'],
  'settlement and balance_at put each on its day');
CALL given($$SELECT place_order('ann', 0, 'books-ann', 'h'), place_order('bob', 0, 'books-bob', 'h')$$);
SELECT is(history('ann'), 'credit 1, credit 20, pending 0, expiry -20, credit 300, expiry -300, order 0', 'a call books them');
SELECT is(reports(), :'unbooked'::text[], 'which changes no figure');
SELECT is((SELECT opening FROM purse.settlement('2101-01-04', '2101-01-04')), 1361::numeric,
          'nor does a later first day, though entries written today are dated before it');

\ir ../lib/finish.sql

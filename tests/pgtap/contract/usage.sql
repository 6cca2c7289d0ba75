-- renew_hold keeps a long job's hold alive at a new size, and bill_usage charges for work that is already done.
\ir ../lib/begin_calendar.sql

CREATE FUNCTION pg_temp.lapses_in(key text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
  lapse constant timestamptz := (SELECT expires_at FROM purse.orders WHERE idem_key = key);
BEGIN
  RETURN round(extract(epoch FROM lapse - purse.now()) / 60);
END $$;

CALL give('ann', 30, 'promo');
CALL given($$SELECT credit_wallet('ann', 70, 'ann'); SELECT hold_order('ann', 40, 'job', 'h', '1 day', order_ref => 'A');
             SELECT purse.subscribe('mail')$$);
CALL give('ann', 20, 'new');
SELECT is(said(renew_hold('ann', id_of('job'), 70, 'grows', details => '"why"')), 'ok 70 balance=120 available=50 v5',
          'a renewal makes the hold its amount');
SELECT is(id_of('grows') || ' ' || order_state('job'), id_of('job') || ' held 70 refunded=0', 'the receipt has the order''s id');
SELECT same_rows($$SELECT kind, delta, order_id, details #>> '{}' FROM purse.poll_events('mail') WHERE idem_key = 'grows'$$,
                 $$VALUES ('hold_renewal', 0, id_of('job'), 'why')$$, 'the entry is a hold_renewal of 0');
SELECT is(granted('ann'), '', 'growth is drawn in spending order');
SELECT is(pg_temp.lapses_in('job'), 15::numeric, 'the hold lapses 15 minutes from now, though that is sooner');
SELECT is(said(renew_hold('ann', id_of('job'), 121, 'too-much', '1 day')), 'insufficient_funds 121 balance=120 available=50 v5',
          'growth can be declined');
SELECT is(order_state('job') || ' ' || pg_temp.lapses_in('job'), 'held 70 refunded=0 15', 'which leaves the hold as it was');
SELECT is(said(renew_hold('ann', id_of('job'), 45, 'shrinks', '2 days')) || '; ' || granted('ann'),
          'ok 45 balance=120 available=75 v6; new 15', 'a smaller amount releases what was taken last');
SELECT is(said(renew_hold('ann', id_of('job'), 70, 'grows', '1 minute')), 'ok 70 balance=120 available=50 v5 replayed', 'a retry may differ in ttl');
SELECT is(status(renew_hold('ann', id_of('job'), 71, 'grows')), 'key_conflict', 'but not in amount');
SELECT is(said(hold_order('ann', 40, 'job', 'h', order_ref => 'A')), 'ok 40 balance=100 available=60 v3 replayed',
          'the hold still replays as it was asked');

CALL go_to('2095-01-12');
SELECT is(wallet('ann'), 'balance=120 held=45 available=75 v6', 'the hold outlives its first ttl');
SELECT is(status(place_order('ann', 1, 'same-ref', 'h', order_ref => 'A')), 'duplicate_order', 'and keeps its ref');
CALL given($$SELECT purse.freeze_wallet('ann')$$);
SELECT is(status(renew_hold('ann', id_of('job'), amount, 'frozen-' || amount)), 'wallet_frozen', format('a freeze stops a renewal to %s', amount))
FROM unnest('{1,45,999}'::bigint[]) amount;
CALL given($$SELECT purse.unfreeze_wallet('ann'); SELECT renew_hold('ann', id_of('job'), 45, 'longest', '90 days')$$);
SELECT is((SELECT expires_at - created_at FROM purse.orders WHERE idem_key = 'job'), '90 days', 'no hold lasts beyond 90 days from hold_order');
SELECT is(ARRAY[status(capture_order('ann', id_of('job'), 'capture-46', 46)), said(capture_order('ann', id_of('job'), 'capture'))],
          ARRAY['exceeds_order', 'ok 45 balance=75 available=75 v8'], 'a capture goes by the new amount');

CALL given($$SELECT hold_order('ann', 1, 'voided', 'h'), hold_order('ann', 1, 'lapsed', 'h'), place_order('ann', 1, 'placed', 'h');
             SELECT void_order('ann', id_of('voided'), 'void'); SELECT purse.advance_clock('1 hour'); SELECT purse.freeze_wallet('ann')$$);
SELECT is(status(renew_hold('ann', id_of(key), 1, 'renew-' || key)), 'wrong_order_state', format('only an open hold is renewed, not one that is %s', state))
FROM (VALUES ('job', 'captured'), ('voided', 'voided'), ('lapsed', 'lapsed'), ('placed', 'an order')) AS ended (key, state);
SELECT is(said(renew_hold('bob', id_of('job'), 1, 'not-his')), 'unknown_order 1', 'another user''s hold is unknown');

CALL give('bob', 30, 'brief', '2095-01-13');
CALL given($$SELECT purse.allow_overdraft('bob', 50); SELECT hold_order('bob', 10, 'bob-job', 'h')$$);
SELECT is(said(renew_hold('bob', id_of('bob-job'), 80, 'on-overdraft', '5 days')), 'ok 80 balance=30 available=0 v3', 'growth may rest on the overdraft');
CALL given($$SELECT purse.allow_overdraft('bob', 0)$$);
CALL go_to('2095-01-14');
SELECT is(said(renew_hold('bob', id_of('bob-job'), 30, 'off-overdraft')), 'ok 30 balance=30 available=0 v4',
          'that part is given up first, and shrinking needs no funds');
SELECT is(said(renew_hold('bob', id_of('bob-job'), 20, 'past-date')), 'ok 20 balance=20 available=0 v6',
          'what a renewal releases after its date expires');

CALL give('cy', 30, 'promo');
CALL given($$SELECT purse.freeze_wallet('cy'), purse.set_limit('cy', 'cap', 0)$$);
SELECT is(said(bill_usage('cy', 100, 'bill', 'h', details => '"why"', order_ref => 'B')), 'ok 100 balance=-70 available=-70 v2',
          'funds, limits and a freeze do not decline a bill');
SELECT is(history('cy') || '; ' || parts('bill'), 'credit 30, order -100; plain -70, promo -30', 'its entry is an order, and what is missing is debt');
SELECT same_rows($$SELECT id, amount, state, order_ref, body_hash, details #>> '{}' FROM purse.orders WHERE idem_key = 'bill'$$,
                 $$VALUES (id_of('bill'), 100, 'paid', 'B', 'h', 'why')$$, 'purse.orders lists it');
SELECT is((SELECT verb FROM purse.requests WHERE idem_key = 'bill'), 'bill_usage', 'and purse.requests has its verb');
SELECT is(said(bill_usage('cy', 0, 'free', 'h')), 'ok 0 balance=-70 available=-70 v3', 'it may be for 0');
SELECT is(said(bill_usage('cy', 100, 'bill', 'h', order_ref => 'B')), 'ok 100 balance=-70 available=-70 v2 replayed', 'it replays');
SELECT is(ARRAY[status(place_order('cy', 100, 'bill', 'h', order_ref => 'B')), status(bill_usage('cy', 100, 'bill', 'other', order_ref => 'B'))],
          '{key_conflict,key_conflict}', 'but not as place_order, nor with another hash');
SELECT same_rows($$SELECT status, id FROM bill_usage('cy', 1, 'twice', 'h', order_ref => 'B')$$,
                 $$VALUES ('duplicate_order', id_of('bill'))$$, 'its ref guards');
SELECT is(said(bill_usage('nobody', 1, 'nobody', 'h')), 'unknown_wallet 1', 'it opens no wallet');
SELECT is(said(refund_order('cy', id_of('bill'), 'bill-refund', 80)) || '; ' || granted('cy'), 'ok 80 balance=10 available=10 v4; promo 10',
          'it is refunded like an order');
SELECT same_rows($$SELECT spent, refunded FROM purse.settlement('2095-01-14', '2095-01-14')$$, 'VALUES (100, 80)', 'and settled like one');
CALL given($$SELECT bill_usage('cy', 9223372036854775807, 'deep', 'h')$$);
SELECT refuses($$bill_usage('cy', 100, 'deeper', 'h')$$, 'amount', 'its debt cannot wrap round');

\ir ../lib/finish.sql

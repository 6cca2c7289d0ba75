-- A limit caps what a wallet spends in each window of time.
\ir ../lib/begin_calendar.sql

CREATE FUNCTION pg_temp.used(who text, what text DEFAULT 'cap') RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT used FROM purse.limits WHERE user_id = who AND name = what);
END $$;

SELECT is_empty($$SELECT * FROM purse.set_limit('nobody', 'cap', 5)$$, 'there is no row without a wallet');
SELECT is(wallet('nobody') IS NULL AND NOT purse.remove_limit('nobody', 'cap'), true, 'none is opened, and nothing removed');
CALL given($$SELECT credit_wallet('ann', 1000, 'ann'), credit_wallet('ann', 1000, 'miles', 'miles'), purse.open_wallet('shop')$$);
SELECT same_rows($$SELECT * FROM purse.set_limit('ann', 'cap', 100)$$,
                 $$VALUES ('ann', 'points', 'cap', 100, 0, interval '1 month', timestamptz '2001-01-01', 'UTC', NULL, NULL,
                           timestamptz '2095-02-01')$$, 'set_limit returns the limit''s row: by default, for the calendar month');
SELECT is(said(place_order('ann', 101, 'over', 'h')), 'over_limit 101 balance=1000 available=1000 v1',
          'a decline has the wallet''s figures');
SELECT throws_ok($$SELECT purse.require_ok(place_order('ann', 101, 'over', 'h'))$$, 'PU015', NULL, 'it is PU015');
SELECT is(status(place_order('ann', 101, 'in-miles', 'h', 'miles')), 'ok', 'a limit is for one wallet');
SELECT is(ARRAY[purse.remove_limit('ann', 'cap'), purse.remove_limit('ann', 'cap')], '{t,f}', 'remove_limit says whether there was one');
SELECT is(ARRAY[status(place_order('ann', 101, 'over', 'h')), status(place_order('ann', 101, 'free-again', 'h'))],
          ARRAY['over_limit replayed', 'ok'], 'the decline spent its key');

-- Each verb that a limit stops, on a wallet of its own that has 60 left of 100.
CREATE TEMP TABLE spender (who text, call text);
INSERT INTO spender VALUES
  ('order', $$place_order('order', %s, %L, 'h')$$), ('batch', $$place_orders(ARRAY['batch'], '{%s}', '{%s}', '{h}')$$),
  ('hold', $$hold_order('hold', %s, %L, 'h')$$), ('payment', $$pay_order('payment', ARRAY['shop'], '{%s}', %L, 'h')$$),
  ('transfer', $$transfer_funds('transfer', 'shop', %s, %L)$$), ('growth', $$renew_hold('growth', id_of('growth-40'), 40 + %s, %L)$$);
CALL given($$SELECT credit_wallet(who, 1000, who) FROM spender; SELECT purse.set_limit(who, 'cap', 100) FROM spender;
             SELECT hold_order(who, 40, who || '-40', 'h') FROM spender$$);
SELECT matches((answers(format(call, 61, who || '-61')))[1] || ', ' || (answers(format(call, 60, who || '-60')))[1]
               || ', ' || pg_temp.used(who), '^over_limit .*, ok .*, 100$', format('the %s can use the last of a limit, and no more', who))
FROM spender;

SELECT is(status(place_order('order', 0, 'free', 'h')), 'ok', 'an order of 0 passes');
SELECT is(status(place_order('order', 9223372036854775807, 'huge', 'h')), 'over_limit', 'over_limit ranks before insufficient_funds');
SELECT is(ARRAY[status(finish_order('hold', id_of('hold-40'), 90, 'finish')), status(bill_usage('hold', 7, 'bill', 'h')),
                status(capture_order('hold', id_of('hold-60'), 'capture')), status(purse.adjust_wallet('hold', -1, 'adjust', 'why')),
                pg_temp.used('hold')::text],
          '{ok,ok,ok,ok,157}', 'a finish, bill or capture counts and is never over_limit; an adjustment is neither');
CALL given($$SELECT purse.set_limit('growth', 'cap', 0)$$);
SELECT is(ARRAY[status(renew_hold('growth', id_of('growth-40'), 100, 'same')), status(renew_hold('growth', id_of('growth-40'), 70, 'less')),
                pg_temp.used('growth')::text], '{ok,ok,70}', 'a hold that does not grow can be renewed above the limit');
CALL given($$SELECT purse.freeze_wallet('order')$$);
SELECT is(status(place_order('order', 1, 'frozen', 'h')), 'wallet_frozen', 'wallet_frozen ranks before over_limit');
SELECT is(status(transfer_funds('transfer', 'no one', 1, 'lost')), 'unknown_recipient', 'and so does unknown_recipient');

CALL given($$SELECT credit_wallet('bob', 1000, 'bob'); SELECT purse.set_limit('bob', 'cap', 100)$$);
SELECT is(answers($$place_orders('{bob,bob}'::text[], '{60,60}', '{n1,n2}', '{h,h}', all_or_nothing => true)$$)
          || pg_temp.used('bob')::text,
          ARRAY['batch_aborted 60', 'over_limit 60 balance=1000 available=1000 v1', '0'], 'a batch that fails uses nothing');
SELECT is(answers($$place_orders('{bob,bob,bob}'::text[], '{60,60,40}', '{b1,b2,b3}', '{h,h,h}')$$),
          ARRAY['ok 60 balance=940 available=940 v2', 'over_limit 60 balance=940 available=940 v2', 'ok 40 balance=900 available=900 v3'],
          'a batch counts its orders in turn');

-- The same calls on two wallets. One has its limit from the start, and the other gets it afterwards.
CREATE TEMP TABLE twin AS SELECT unnest('{before,after}'::text[]) AS who;
CALL given($$SELECT credit_wallet(who, 10000, who) FROM twin; SELECT purse.set_limit('before', 'cap', 5000);
             SELECT place_order(who, 1000, who || '-old', 'h'), transfer_funds(who, 'shop', 1000, who || '-old-gift'),
                    hold_order(who, 1, who || '-open', 'h', '60 days'), hold_order(who, 500, who || '-captured', 'h', '60 days'),
                    hold_order(who, 500, who || '-lapses', 'h', '23 days') FROM twin$$);
CALL go_to('2095-02-01');
SELECT is(pg_temp.used('before'), 1001::bigint, 'a new window keeps only the open holds');
SELECT is(status(place_order('bob', 100, 'february', 'h')), 'ok', 'and can be spent');
CALL given($$SELECT capture_order(who, id_of(who || '-captured'), who || '-capture', 2), place_order(who, 104, who || '-order', 'h'),
                    bill_usage(who, 8, who || '-bill', 'h'), pay_order(who, ARRAY['shop'], '{116}', who || '-pay', 'h'),
                    transfer_funds(who, 'shop', 32, who || '-gift'), transfer_funds('shop', who, 500, who || '-present'),
                    hold_order(who, 500, who || '-voided', 'h'), place_order(who, 99999, who || '-declined', 'h') FROM twin;
             SELECT pay_order('shop', ARRAY[who], '{500}', who || '-wages', 'h') FROM twin;
             SELECT refund_order(who, id_of(who || '-order'), who || '-refund', 100), refund_order(who, id_of(who || '-old'), who || '-old-refund'),
                    refund_payment(who, id_of(who || '-pay'), ARRAY['shop'], '{100}', who || '-return'),
                    refund_payment('shop', id_of(who || '-wages'), ARRAY[who], '{100}', who || '-overpaid'),
                    void_order(who, id_of(who || '-voided'), who || '-void') FROM twin$$);
CALL go_to('2095-02-05');
SELECT is(pg_temp.used('before'), 63::bigint, 'used is the open holds, and what this window spent less its refunds');
SELECT is((SELECT used FROM purse.set_limit('after', 'cap', 5000)), 63::bigint, 'a limit set in mid-window counts the same');
SELECT is(ARRAY[status(place_order(who, 4938, who || '-4938', 'h')), status(place_order(who, 4937, who || '-4937', 'h'))],
          '{over_limit,ok}', format('and so does an order, with the limit set %s', who)) FROM twin;
SELECT is((SELECT used FROM purse.set_limit('after', 'cap', 5000, every => '1 year')), 6000::bigint,
          'a changed window counts what was spent in it');

CALL given($$SELECT credit_wallet('team', 1000, 'team'); SELECT purse.set_limit('team', 'all', 100);
             SELECT purse.set_limit('team', 'ann', 30, tag => 'member', value => 'ann');
             SELECT purse.set_limit('team', 'key', 20, tag => 'key', value => '7')$$);
SELECT is(status(place_order('team', amount, what, 'h', details => details::jsonb)), expected, what)
FROM (VALUES (31, '{"member": "ann"}', 'over_limit', 'a tagged limit stops the calls that match it'),
             (31, '{"member": "Ann"}', 'ok', 'and no others'),
             (21, '{"member": "ann", "key": 7}', 'over_limit', 'every matching limit applies, and a number matches as its text'),
             (20, '{"member": "ann", "key": "7"}', 'ok', 'a call may match several'),
             (11, '{"team": {"member": "ann"}}', 'ok', 'only the top level of details is matched'),
             (11, '["member", "ann"]', 'ok', 'and details that are no object match no tag'),
             (28, '{"member": "bob"}', 'over_limit', 'the limit without a tag counts them all')) AS call (amount, details, expected, what);
SELECT is(ARRAY[pg_temp.used('team', 'all'), pg_temp.used('team', 'ann'), pg_temp.used('team', 'key')], '{73,20,20}', 'each has its own count');
CALL given($$SELECT hold_order('team', 4, 'job', 'h', details => '{"member": "ann"}')$$);
SELECT is(status(renew_hold('team', id_of('job'), 11, 'job-grows', details => '{"member": "bob"}')), 'over_limit',
          'a hold is matched by the details of hold_order when it grows');
CALL given($$SELECT finish_order('team', id_of('job'), 9, 'job-done', '{"key": 7}');
             SELECT refund_order('team', id_of('job'), 'job-refund', 2, '{"key": 7}')$$);
SELECT is(ARRAY[pg_temp.used('team', 'ann'), pg_temp.used('team', 'key')], '{27,20}', 'and when it is finished or refunded');
SELECT same_rows($$SELECT used, tag, value FROM purse.set_limit('team', 'ann', 99, tag => 'member', value => 'Ann')$$,
                 $$VALUES (31, 'member', 'Ann')$$, 'setting a name again replaces its terms');
SELECT same_rows($$SELECT count(*) FROM purse.limits WHERE user_id = 'team'$$, 'SELECT 3', 'and leaves one limit of that name');

-- It is just after midnight UTC on Sunday 11 March 2096. New York's clocks go forward in seven hours.
CALL go_to('2096-03-11 00:00');
SELECT is((SELECT resets_at FROM purse.set_limit('ann', 'window', 1, NULL, every::interval, anchor::timestamptz, zone)),
          resets_at::timestamptz, what)
FROM (VALUES ('1 week', NULL, NULL, '2096-03-12', 'a week begins on Monday'),
             ('1 year', NULL, NULL, '2097-01-01', 'a year on 1 January'),
             ('1 day', NULL, 'Asia/Tokyo', '2096-03-11 15:00', 'a day at the zone''s midnight'),
             ('1 month', NULL, 'America/New_York', '2096-04-01 04:00', 'also in summer time'),
             ('1 month', '2099-01-31', NULL, '2096-03-31', 'windows lie on both sides of the anchor'),
             ('90 minutes', '2096-03-10 23:00', NULL, '2096-03-11 00:30', 'they may be whole minutes'),
             ('24 hours', '2096-03-10 17:00', 'America/New_York', '2096-03-11 17:00', 'hours are elapsed time'),
             ('1 day', '2096-03-10 17:00', 'America/New_York', '2096-03-11 16:00', 'and days are not'))
     AS limits (every, anchor, zone, resets_at, what);
CALL given($$SELECT refund_order('bob', id_of('february'), 'much-later')$$);
SELECT is_empty('SELECT * FROM purse.reconcile()', 'a refund after its window has ended is no damage');
SELECT is(wallet('ann'), 'balance=899 held=0 available=899 v2', 'no limit writes an entry');
SELECT same_rows($$SELECT used, resets_at FROM purse.limits WHERE user_id = 'bob'$$, $$VALUES (0, timestamptz '2096-04-01')$$,
                 'the limit of an idle wallet is shown as of now');

\ir ../lib/finish.sql

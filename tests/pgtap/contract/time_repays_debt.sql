-- What time brings happens at its moment and in order, and each moment ends with a repayment, whoever calls.
\ir ../lib/begin_calendar.sql

CALL bill('idle', 20);
CALL bill('calls', 20);
CALL give('idle', 100, 'day', '2095-01-12', since => '2095-01-11');
CALL give('calls', 100, 'day', '2095-01-12', since => '2095-01-11');
CALL bill('tops-up', 100);
CALL give('tops-up', 100, 'day', '2095-01-12', since => '2095-01-11');
SELECT is(balance('idle') || '; ' || granted('idle'), '-20; day 100', 'pending points repay nothing');

CALL go_to('2095-01-11 12:00');
SELECT is(balance('idle') || '; ' || granted('idle'), '80; day 80', 'who owes 20 and gets 100 for a day has 80 that day');
CALL given($$SELECT place_order('calls', 0, 'nothing', 'h'), credit_wallet('tops-up', 100, 'top-up')$$);
SELECT is(parts('nothing'), '', 'the next call finds the debt repaid');
CALL go_to('2095-01-12 12:00');
SELECT is(ARRAY[balance('idle'), balance('calls')], '{0,0}', 'and has 0 the next, whether or not anyone calls');
SELECT is(balance('tops-up'), 100::bigint, 'a top-up does not pay a debt that a start has repaid');
SELECT is(ARRAY[purse.balance_at('idle', '2095-01-10 23:59'), purse.balance_at('idle', '2095-01-11'),
                purse.balance_at('idle', '2095-01-12')], '{-20,80,0}', 'balance_at says so before anything is booked');
SELECT same_rows($$SELECT credited, expired, closing FROM purse.settlement('2095-01-11', '2095-01-12') ORDER BY day$$,
                 'VALUES (400, 0, 260), (0, 160, 100)', 'and so does the settlement');
CALL given($$SELECT place_order('idle', 0, 'books-it', 'h')$$);
SELECT is(history('idle'), 'order -20, pending 0, credit 100, expiry -80, order 0', 'only the 80 expire');
SELECT same_rows($$SELECT created_at, category, delta FROM purse.allocations WHERE user_id = 'idle' AND kind = 'repayment'
                   ORDER BY delta$$,
                 $$VALUES (timestamptz '2095-01-11', 'day', -20), ('2095-01-11', NULL, 20)$$, 'the repayment is dated at the start');

-- The same through a lapse, and through a period.
CALL give('lapse', 100, 'promo', '2095-01-14');
CALL given($$SELECT hold_order('lapse', 100, 'lapse-hold', 'h', '1 day')$$);
CALL bill('lapse', 20);
CALL bill('period', 20);
CALL given($$SELECT set_allowance('period', 'plan', 100, 'period-plan', every => '1 day', anchor => '2095-01-13',
                                  ends_at => '2095-01-14')$$);

-- One moment, with a debt of 50: what repays it is chosen among all that the moment brings.
CALL give('tie', 50, 'held', rank => 1);
CALL given($$SELECT hold_order('tie', 50, 'tie-hold', 'h', '1 day')$$);
SELECT expires_at AS moment FROM purse.orders WHERE idem_key = 'tie-hold' \gset
CALL bill('tie', 50);
CALL give('tie', 50, 'starts', rank => 3, since => :'moment');
CALL given(format($$SELECT set_allowance('tie', 'plan', 50, 'tie-plan', anchor => %L, priority => 2)$$, :'moment'));

CALL given($$SELECT credit_wallet('order', 5, 'order-plain'); SELECT hold_order('order', 5, 'order-hold', 'h', '1 day')$$);
SELECT expires_at AS moment FROM purse.orders WHERE idem_key = 'order-hold' \gset
CALL given(format($$SELECT set_allowance('order', 'plan', 30, 'order-plan', anchor => %L)$$, :'moment'));
CALL give('order', 20, 'starts', since => :'moment');
CALL give('order', 10, 'ends', :'moment');

-- This hold keeps its points until the very moment of their date.
CALL give('late', 40, 'promo');
CALL given($$SELECT hold_order('late', 40, 'late-hold', 'h', '1 day');
             SELECT redate_category('late', 'promo', (SELECT expires_at FROM purse.orders WHERE idem_key = 'late-hold'), 'late-date')$$);
CALL bill('late', 15);

CALL go_to('2095-01-15');
SELECT is(balance('lapse'), 0::bigint, 'points that a lapse releases repay before their date comes');
SELECT is(balance('period'), 0::bigint, 'and so do a period''s');
SELECT is(granted('tie'), 'plan 50, starts 50', 'one repayment ends a moment, in spending order');
SELECT is(balance('late'), -15::bigint, 'points that come back at their date expire, and repay nothing');
CALL given($$SELECT place_order(who, 0, who || '-books', 'h') FROM unnest('{order,tie,late}'::text[]) who$$);
SELECT matches(history('order'), 'credit 10, expiry -10, credit 20, credit 30, hold_expiry 0, order 0$',
               'within a moment expiries come first, then starts and periods, then lapses');
SELECT is(granted('tie') || '; ' || balance('late'), 'plan 50, starts 50; -15', 'booking it changes neither');

-- Of 100 that come back, 10 undo a claw-back and 20 are awaited. The other 70 expire, or repay.
CREATE TEMP TABLE comeback AS SELECT unnest('{early,overdue}'::text[]) AS who;
CALL give('early', 100, 'promo', '2095-02-01');
CALL give('overdue', 100, 'promo', '2095-01-16');
CALL given($$SELECT hold_order(who, 100, who || '-hold', 'h', '3 days') FROM comeback;
             SELECT revoke_credit(who, id_of(who || '-promo'), 20, who || '-waits') FROM comeback;
             SELECT revoke_credit(who, id_of(who || '-promo'), 10, who || '-claws', true) FROM comeback;
             SELECT bill_usage(who, 30, who || '-bill', 'h') FROM comeback; SELECT purse.advance_clock('2 days');
             SELECT void_order(who, id_of(who || '-hold'), who || '-void') FROM comeback$$);
SELECT matches(history('overdue') || '; ' || balance('overdue'), 'void 0, revocation -20, expiry -70; -30$',
               'points that come back undo a claw-back, then meet a waiting revocation, then expire');
SELECT matches(history('early') || '; ' || granted('early'), 'void 0, revocation -20; promo 40$', 'and only then repay');

\ir ../lib/finish.sql

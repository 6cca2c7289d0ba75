-- An allowance grants its amount each period, with no job running. Its dates are in allowance_periods.sql.
\ir ../lib/begin_calendar.sql

SELECT is(said(set_allowance('ann', 'pro', 1000, 'ann', rollover => 300, details => '"why"')),
          'ok 1000 balance=1000 available=1000 v1', 'the call opens the wallet and grants the first period');
SELECT same_rows($$SELECT id, kind, delta, details #>> '{}' FROM purse.journal WHERE user_id = 'ann'$$,
                 $$VALUES (id_of('ann'), 'credit', 1000, 'why')$$, 'in one credit entry');
SELECT same_rows($$SELECT id, category, priority, amount, expires_at::date FROM purse.grants WHERE user_id = 'ann' ORDER BY expires_at$$,
                 $$VALUES (id_of('ann'), 'pro', 50, 700, date '2095-02-10'), (id_of('ann'), 'pro', 50, 300, '2095-03-10')$$,
                 'as ordinary grants, with its id and its name for a category');
SELECT same_rows($$SELECT asset, name, credit_id, amount, every, anchor::date, time_zone, rollover, category, priority, ends_at,
                          renews_at = anchor + every FROM purse.allowances WHERE user_id = 'ann'$$,
                 $$VALUES ('points', 'pro', id_of('ann'), 1000, interval '1 month', date '2095-01-10', 'UTC', 300, 'pro', 50, NULL, true)$$,
                 'purse.allowances shows the defaults');
CALL given($$SELECT place_order('ann', 800, 'ann-uses', 'h')$$);

CALL given($$SELECT set_allowance('bob', 'plan', 1000, 'bob'); SELECT place_order('bob', 900, 'bob-uses', 'h')$$);
SELECT is(said(set_allowance('bob', 'plan', 5000, 'upgrade')), 'ok 4000 balance=4100 available=4100 v3', 'an upgrade counts at once');
SELECT is(said(set_allowance('bob', 'plan', 1000, 'downgrade')), 'ok 0 balance=4100 available=4100 v4', 'a downgrade takes nothing back');
SELECT is(history('bob'), 'credit 1000, order -900, credit 4000, allowance 0', 'and its entry is of the kind allowance');
SELECT is((set_allowance('bob', 'plan', 5000, 'up-again')).amount + (set_allowance('bob', 'plan', 1000, 'down-again')).amount,
          0::bigint, 'going up again grants nothing twice');

CALL given($$SELECT set_allowance('cy', 'daily', 10, 'cy', every => '1 day'); SELECT bill_usage('cy', 25, 'cy-bill', 'h');
             SELECT purse.advance_clock('1 day')$$);
SELECT is(balance('cy'), -5::bigint, '10 a day, billed 25, is -5 after a day');
CALL given($$SELECT purse.advance_clock('1 day')$$);
SELECT is(balance('cy') || '; ' || granted('cy'), '5; daily 5', 'and 5 after another');

CALL given($$SELECT set_allowance('di', 'plan', 100, 'di', anchor => '2095-01-01', rollover => 20)$$);
SELECT is(said(set_allowance('di', 'plan', 0, 'di-ends')), 'ok 0 balance=100 available=100 v2', '0 ends an allowance, and its points stay');
SELECT is_empty($$SELECT FROM purse.allowances WHERE user_id = 'di'$$, 'it is no longer listed');
SELECT is((set_allowance('di', 'plan', 100, 'di-again')).amount, 0::bigint, 'setting it again grants nothing twice');
SELECT same_rows($$SELECT credit_id, anchor, renews_at, rollover FROM purse.allowances WHERE user_id = 'di'$$,
                 $$VALUES (id_of('di-again'), timestamptz '2095-01-01', timestamptz '2095-02-01', 0)$$,
                 'it keeps its anchor while the period runs, and no other term');
SELECT is(dated('di'), '80 until 2095-02-01, 20 until 2095-03-01', 'grants already made keep theirs');
CALL given($$SELECT revoke_credit('di', id_of('di'), 100, 'di-revoke')$$);
SELECT is((set_allowance('di', 'plan', 100, 'di-revoked')).amount, 0::bigint, 'what was revoked was granted all the same');
SELECT is((set_allowance('di', 'plan', 100, 'di-anew', anchor => purse.now())).amount, 100::bigint,
          'a new anchor can begin a new period, with its full amount');
SELECT is((set_allowance('di', 'other', 7, 'di-other')).amount + (set_allowance('di', 'plan', 9, 'di-miles', 'miles')).amount,
          16::bigint, 'another name, or another asset, is another allowance');

CALL given($$SELECT set_allowance('eve', 'plan', 100, 'eve', anchor => '2095-01-01', rollover => 30);
             SELECT set_allowance('eve', 'plan', 110, 'eve-10', rollover => 30, category => 'small', priority => 7);
             SELECT set_allowance('eve', 'plan', 150, 'eve-40', rollover => 30, category => 'large')$$);
SELECT same_rows($$SELECT category, priority, amount, expires_at::date FROM purse.grants WHERE user_id = 'eve' AND category <> 'plan'
                   ORDER BY starts_at, expires_at$$,
                 $$VALUES ('small', 7, 10, date '2095-03-01'), ('large', 50, 10, '2095-02-01'), ('large', 50, 30, '2095-03-01')$$,
                 'a top-up is the last points of the amount, so up to the rollover of it last longer');

SELECT is(said(set_allowance('flo', 'plan', 100, 'flo', anchor => '2095-02-01', ends_at => '2095-04-01')),
          'ok 0 balance=0 available=0 v1', 'an anchor in the future grants nothing yet');
SELECT same_rows($$SELECT renews_at FROM purse.allowances WHERE user_id = 'flo'$$, $$SELECT timestamptz '2095-02-01'$$,
                 'its first period is the next');
SELECT is((set_allowance('gus', 'plan', 100, 'gus', anchor => '2090-01-01', rollover => 1000)).amount, 100::bigint,
          'periods that ended before the call grant nothing');
SELECT is((set_allowance('hal', 'plan', 100, 'hal', anchor => '2095-01-01', ends_at => '2095-01-05')).amount, 0::bigint,
          'a call after ends_at tops up nothing');
CALL given($$SELECT set_allowance('ida', 'plan', 100, 'ida', anchor => '2095-01-01', ends_at => '2095-01-20');
             SELECT purse.freeze_wallet('gus'), purse.subscribe('mail')$$);
SELECT is(dated('ida'), '100 until 2095-02-01', 'one before it grants the whole period');
SELECT is_empty($$SELECT FROM purse.allowances WHERE user_id IN ('hal', 'ida')$$, 'neither has a period still to come');

CALL go_to('2095-02-11');
SELECT is(ARRAY[balance('ann'), balance('bob')], '{1200,1000}', 'a month on, what was left has rolled over and the downgrade counts');
SELECT is(wallet('flo') || '; ' || dated('flo'), 'balance=100 held=0 available=100 v1; 100 until 2095-03-01', 'with no entry written');
SELECT is(ARRAY[purse.balance_at('flo', '2095-01-31 23:59:59.999999'), purse.balance_at('flo', '2095-02-01')], '{0,100}',
          'a period starts on time');
SELECT same_rows($$SELECT renews_at FROM purse.allowances WHERE user_id = 'flo'$$, $$SELECT timestamptz '2095-03-01'$$,
                 'renews_at has moved on');
SELECT is(balance('gus'), 200::bigint, 'a frozen wallet gets its points');
SELECT is_empty($$SELECT FROM purse.poll_events('mail')$$, 'a period that is not booked makes no event');
SELECT is(said(place_order('flo', 100, 'flo-uses', 'h', expected_version => 1)), 'ok 100 balance=0 available=0 v3',
          'and no version stale');
SELECT same_rows($$SELECT kind, delta, created_at = '2095-02-01' FROM purse.poll_events('mail')$$,
                 $$VALUES ('credit', 100, true), ('order', -100, false)$$, 'it is booked as one credit entry, dated at its start');
SELECT same_rows($$SELECT credit_id, category, delta FROM purse.allocations WHERE user_id = 'flo' ORDER BY created_at$$,
                 $$VALUES (id_of('flo'), 'plan', 100), (id_of('flo'), 'plan', -100)$$, 'its points have the id of the call');
CALL given($$SELECT set_allowance('ida', 'plan', 100, 'ida-returns')$$);
SELECT is(dated('ida'), '100 until 2095-03-11', 'once no period of its name is running, the anchor is now');

CALL go_to('2095-03-11');
SELECT is(balance('ann'), 1300::bigint, 'no more than the rollover passes on');
CALL go_to('2095-04-01');
SELECT is(balance('flo'), 0::bigint, 'no period starts at ends_at');
SELECT is_empty($$SELECT FROM purse.allowances WHERE user_id = 'flo'$$, 'and an allowance that has run out is not listed');

CALL given($$SELECT set_allowance('jo', 'plan', 100, 'jo', 'coins', anchor => '2095-04-01', rollover => 250)$$);
SELECT is(dated('jo'), '50 until 2095-07-01, 50 until 2095-08-01', 'a rollover of 2 amounts and 50 makes points last 3 and 4 periods');
CALL go_to('2095-08-15');
SELECT same_rows($$SELECT credited, expired, closing FROM purse.settlement('2095-07-01', '2095-08-01')
                   WHERE asset = 'coins' AND credited > 0 ORDER BY day$$,
                 'VALUES (100, 50, 350), (100, 100, 350)', 'the settlement counts periods that are not booked');
CALL given($$SELECT set_allowance('kit', 'plan', 10, 'kit', every => '1 year', anchor => '2095-01-01', rollover => 993);
             SELECT set_allowance('lee', 'plan', 1, 'lee', every => '1 day', rollover => 9223372036854775807)$$);
SELECT is(dated('kit') || '; ' || dated('lee'), '7 until 2195-01-01, 3 for good; 1 for good',
          'points that would last over 100 years never expire');

CALL given($$SELECT credit_wallet('max', 9223372036854775807 - 130, 'max-plain');
             SELECT set_allowance('max', 'plan', 100, 'max', every => '1 day', rollover => 1000); SELECT purse.advance_clock('3 days')$$);
SELECT is(balance('max'), 9223372036854775807, 'a period grants no more than fits in the wallet');
CALL given($$SELECT place_order('max', 1, 'max-order', 'h')$$);
SELECT matches(history('max'), 'credit 100, credit 30, order -1$', 'and the wallet goes on working');

CALL given($$SELECT set_allowance('many', 'plan-' || n, 1, 'many-' || n) FROM generate_series(1, 100) n$$);
SELECT throws_ok($$SELECT set_allowance('many', 'one more', 1, 'k')$$, '54000', NULL, 'a wallet has 100 allowances at most');
SELECT is(status(set_allowance('many', 'plan-1', 2, 'many-changed')), 'ok', 'each of them can still be changed');
CALL given($$SELECT set_allowance('many', 'plan-2', 0, 'many-ended')$$);
SELECT is(status(set_allowance('many', 'one more', 1, 'k')), 'ok', 'and one that has ended does not count');

SELECT is(said(set_allowance('bob', 'plan', 5000, 'upgrade', 'points', '1 month', '2095-06-01', 'UTC', 0, 'plan', 50, '2099-01-01', '1')),
          'ok 4000 balance=4100 available=4100 v3 replayed', 'a retry may spell the defaults out, and differ in anchor, ends_at and details');
SELECT same_rows($$SELECT amount FROM purse.allowances WHERE user_id = 'bob'$$, 'SELECT 1000', 'a webhook that repeats changes no terms');
SELECT is(answers(format($$set_allowance('bob', idem_key => 'upgrade', %s)$$, arguments)), ARRAY['key_conflict ' || amount],
          'a retry conflicts with ' || arguments)
FROM (SELECT $$name => 'other', amount => 5000$$, 5000 UNION ALL SELECT $$name => 'plan', amount => 4000$$, 4000
      UNION ALL
      SELECT $$name => 'plan', amount => 5000, $$ || term, 5000
      FROM unnest(ARRAY[$$asset => 'miles'$$, $$every => '30 days'$$, $$time_zone => 'Asia/Tokyo'$$, 'rollover => 1',
                        $$category => 'other'$$, 'priority => 49']) term) AS retry (arguments, amount);
SELECT same_rows($$SELECT verb, amount, status FROM purse.requests WHERE idem_key = 'upgrade'$$,
                 $$VALUES ('set_allowance', 4000, 'ok')$$, 'purse.requests has the receipt''s amount');

\ir ../lib/finish.sql

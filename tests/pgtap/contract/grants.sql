-- A grant's terms, the order in which grants are spent, and how points keep their terms.
\ir ../lib/begin.sql

CALL given('SELECT purse.start_sandbox()');

SELECT is(said(grant_credit('eve', 40, 'terms', 'miles', '{"why": "launch"}', 'promo', 7, NULL, '2101-06-01')),
          'ok 40 balance=40 available=40 v1', 'a grant opens its wallet');
SELECT same_rows($$SELECT id, asset, category, priority, amount, remaining, state, expires_at
                   FROM purse.grants WHERE user_id = 'eve'$$,
                 $$VALUES (id_of('terms'), 'miles', 'promo', 7, 40, 40, 'active', timestamptz '2101-06-01')$$,
                 'the receipt''s id names it, with its terms');
SELECT same_rows($$SELECT id, kind, delta, details ->> 'why' FROM purse.journal WHERE user_id = 'eve'$$,
                 $$VALUES (id_of('terms'), 'credit', 40, 'launch')$$, 'its entry is a credit');

CALL given($$SELECT grant_credit('dee', 1, 'defaults'); SELECT credit_wallet('dee', 2, 'dated', expires_at => '2101-06-01');
             SELECT credit_wallet('dee', 3, 'undated')$$);
SELECT same_rows($$SELECT amount, category, priority, state, starts_at <= purse.now(), expires_at
                   FROM purse.grants WHERE user_id = 'dee' ORDER BY amount$$,
                 $$VALUES (1, NULL, 50, 'active', true, NULL), (2, NULL, 50, 'active', true, timestamptz '2101-06-01')$$,
                 'a dated credit_wallet makes a grant with the default terms, and an undated one makes none');
SELECT is(expiring('dee'), '2101:2', 'purse.credits lists only dated points');

CALL given($$SELECT credit_wallet('ann', 10, 'plain');
             SELECT grant_credit('ann', 10, 'last', category => 'last', priority => 100, expires_at => '2101-06-01');
             SELECT grant_credit('ann', 10, 'never', category => 'never');
             SELECT grant_credit('ann', 10, 'late', category => 'late', expires_at => '2103-06-01');
             SELECT grant_credit('ann', 10, 'old', category => 'old', expires_at => '2102-06-01');
             SELECT credit_wallet('ann', 10, 'middle', expires_at => '2102-06-01');
             SELECT grant_credit('ann', 10, 'new', category => 'new', expires_at => '2102-06-01');
             SELECT grant_credit('ann', 10, 'first', category => 'first', priority => 0)$$);
CREATE TEMP VIEW spending_order AS
SELECT ARRAY['first -10', 'old -10', '- -10', 'new -10', 'late -10', 'never -10', 'last -10', 'plain -10'] AS parts;

CALL given($$SELECT place_order('ann', 10, 'single-' || n, 'h') FROM generate_series(1, 8) n$$);
SELECT is(ARRAY(SELECT parts('single-' || n) FROM generate_series(1, 8) n), (TABLE spending_order),
          'orders go by priority, then expiry with undated last, then age, and take plain points last');
SELECT same_rows($$SELECT count(*) FROM purse.grants WHERE user_id = 'ann' AND remaining = 0$$, 'VALUES (7)',
                 'grants that are used up stay listed');

CALL given($$SELECT refund_order('ann', id_of('single-' || n), 'back-' || n) FROM unnest('{4,7,2,8,1,6,3,5}'::int[]) n;
             SELECT place_orders(array_agg('ann'::text), array_agg(10::bigint), array_agg('batch-' || n), array_agg('h'::text))
             FROM generate_series(1, 8) n$$);
SELECT is(ARRAY(SELECT parts('batch-' || n) FROM generate_series(1, 8) n), (TABLE spending_order),
          'refunded points take their old places, and a batch spends them in the same order');

CALL given($$SELECT credit_wallet('bob', 100, 'bob-plain');
             SELECT grant_credit('bob', 30, 'bob-paid', category => 'paid', priority => 60, expires_at => '2101-06-01');
             SELECT grant_credit('bob', 20, 'bob-promo', category => 'promo', priority => 10);
             SELECT place_order('bob', 60, 'across', 'h')$$);
SELECT is(parts('across'), 'paid -30, plain -10, promo -20', 'one order draws on several grants');
CALL given($$SELECT refund_order('bob', id_of('across'), 'r1', 15); SELECT refund_order('bob', id_of('across'), 'r2', 30);
             SELECT refund_order('bob', id_of('across'), 'r3')$$);
SELECT is(ARRAY[parts('r1'), parts('r2'), parts('r3')], ARRAY['paid 5, plain 10', 'paid 25, promo 5', 'promo 15'],
          'refunds give back what was drawn last first, whatever its date');

CALL given($$SELECT hold_order('bob', 35, 'voided', 'h')$$);
SELECT is(granted('bob'), 'paid 15', 'a hold sets grants aside in spending order');
CALL given($$SELECT void_order('bob', id_of('voided'), 'void')$$);
SELECT is(granted('bob'), 'paid 30, promo 20', 'a void puts them back');
CALL given($$SELECT hold_order('bob', 35, 'lapsed', 'h'); SELECT purse.advance_clock('1 hour')$$);
SELECT is(granted('bob'), 'paid 30, promo 20', 'so does a lapse, before it is booked');
CALL given($$SELECT hold_order('bob', 60, 'captured', 'h');
             SELECT grant_credit('bob', 5, 'bob-later', category => 'later', priority => 0);
             SELECT capture_order('bob', id_of('captured'), 'capture', 25)$$);
SELECT is(parts('capture') || '; ' || granted('bob'), 'later -5, promo -20; paid 30',
          'a partial capture spends held and free points in spending order, and releases the rest');

CALL given($$SELECT credit_wallet('cy', 100, 'cy-plain'), purse.open_wallet('di');
             SELECT grant_credit('cy', 10, 'twin-' || n, category => 'promo', priority => 10) FROM generate_series(1, 2) n;
             SELECT grant_credit('cy', 5, 'cy-gift', category => 'gift', priority => 10);
             SELECT grant_credit('cy', 30, 'cy-paid', category => 'paid', priority => 60, expires_at => '2101-06-01');
             SELECT transfer_funds('cy', 'di', 70, 'transfer')$$);
SELECT is(parts('transfer'), 'gift -5, paid -30, plain -15, promo -20', 'a transfer draws as an order does');
SELECT same_rows($$SELECT category, priority, amount, expires_at FROM purse.grants WHERE user_id = 'di' ORDER BY 1$$,
                 $$VALUES ('gift', 10, 5, NULL), ('paid', 60, 30, timestamptz '2101-06-01'), ('promo', 10, 20, NULL)$$,
                 'and brings one grant for each set of terms');
SELECT set_eq($$SELECT id FROM purse.grants WHERE user_id = 'di'$$, $$SELECT id FROM purse.journal WHERE user_id = 'di'$$,
              'all with its entry''s id');
CALL given($$SELECT place_order('di', 27, 'di-order', 'h')$$);
SELECT is(parts('di-order'), 'gift -5, paid -2, promo -20', 'the recipient spends them by those terms');
CALL given($$SELECT refund_order('di', id_of('di-order'), 'di-refund')$$);
SELECT is(granted('di'), 'gift 5, paid 30, promo 20', 'and a refund tells apart grants that share an id and a date');

CALL given($$SELECT credit_wallet('flo', 10, 'flo-plain');
             SELECT grant_credit('flo', 10, 'flo-' || category, category => category, priority => priority)
             FROM (VALUES ('b', 2), ('c', 3), ('a', 1)) AS terms (category, priority);
             SELECT purse.adjust_wallet('flo', -25, 'adjust', 'why', credit_id => id_of('flo-c'))$$);
SELECT is(parts('adjust'), 'a -5, c -10, plain -10',
          'an adjustment takes from its credit, then plain points, then in spending order');

CALL given($$SELECT grant_credit('gus', 10, 'gus-first', category => 'first', priority => 0);
             SELECT grant_credit('gus', 20, 'gus-brief', category => 'brief', priority => 99,
                                 expires_at => purse.now() + '1 day');
             SELECT purse.advance_clock('2 days')$$);
SELECT is(wallet('gus'), 'balance=10 held=0 available=10 v2', 'a grant that is not next in line still expires on time');
SELECT is(status(place_order('gus', 11, 'gus-over', 'h')), 'insufficient_funds', 'and cannot be spent');
CALL given($$SELECT place_order('gus', 4, 'gus-order', 'h')$$);
SELECT is(history('gus'), 'credit 10, credit 20, expiry -20, order -4', 'the next call books its expiry');

\ir ../lib/finish.sql

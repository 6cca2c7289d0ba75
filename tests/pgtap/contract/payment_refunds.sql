-- refund_payment takes parts of a payment back from its payees.
\ir ../lib/begin.sql

CALL given($$SELECT purse.start_sandbox();
             SELECT credit_wallet('ann', 100, 'ann'), purse.open_wallet('seller'), purse.open_wallet('fees'),
                    credit_wallet('bob', 100, 'bob');
             SELECT grant_credit('ann', 60, 'promo', category => 'promo', expires_at => purse.now() + '1 day');
             SELECT pay_order('ann', ARRAY['seller', 'fees'], '{90,10}', 'sale', 'h', order_ref => 'A')$$);

SELECT is(said(refund_payment('ann', id_of('sale'), ARRAY['fees', 'seller'], '{5,45}', 'half', '"chipped"')),
          'ok 50 balance=110 available=110 v4', 'the payer gets the sum, with the payees named in any order');
SELECT is(parts('half'), 'plain 40, promo 10', 'what was drawn last comes back first, with its terms');
SELECT same_rows($$SELECT user_id, delta, balance, order_id, details #>> '{}' FROM purse.journal
                   WHERE kind::text = 'payment_refund' ORDER BY 1$$,
                 $$VALUES ('ann', 50, 110, id_of('sale'), 'chipped'), ('fees', -5, 5, id_of('sale'), NULL),
                          ('seller', -45, 45, id_of('sale'), NULL)$$, 'each wallet gets one entry, with the order''s id');
SELECT is(id_of('half'), (SELECT id FROM purse.journal WHERE idem_key = 'half'), 'the receipt has the payer''s entry');
SELECT is(order_state('sale'), 'paid 100 refunded=50', 'the order counts it');
SELECT is((SELECT sum(refunded) FROM purse.settlement(current_date - 1, current_date + 1)), 0::numeric,
          'settlement does not');
SELECT is(status(place_order('ann', 1, 'ref-kept', 'h', order_ref => 'A')), 'duplicate_order', 'a partial refund keeps the ref');

CALL given($$SELECT credit_wallet('fees', 1000, 'fees'), place_order('ann', 1, 'order', 'h'), hold_order('ann', 1, 'hold', 'h')$$);
SELECT is(said(refund_payment('ann', id_of('sale'), ARRAY['seller', 'fees'], '{1,6}', 'too-much')),
          'exceeds_order 7 balance=109 available=108 v6', 'no payee returns more than it has left of its part');
SELECT is(status(refund_payment('ann', id_of('sale'), ARRAY[who], ARRAY[amount], 'unpaid-' || who || amount)),
          'exceeds_order', format('%s was not paid, and cannot return %s', who, amount))
FROM (VALUES ('bob', 1), ('bob', 0), ('nobody', 1)) AS unpaid (who, amount);
SELECT is(status(refund_payment('ann', id_of(key), ARRAY['seller'], '{1}', 'refund-' || key)), 'wrong_order_state',
          format('the %s is no payment', key))
FROM unnest('{order,hold}'::text[]) AS key;
SELECT is(said(refund_payment('bob', id_of('sale'), ARRAY['seller'], '{1}', 'not-his')), 'unknown_order 1',
          'only the payer has the order');

CALL given($$SELECT place_order('seller', 35, 'spent', 'h'); SELECT hold_order('seller', 4, 'seller-hold', 'h', '30 days')$$);
SELECT is(said(refund_payment('ann', id_of('sale'), ARRAY['fees', 'seller'], '{1,7}', 'short')),
          'insufficient_funds 8 balance=109 available=108 v6', 'a payee must have its part available');
SELECT is(history('fees'), 'payment 10, payment_refund -5, credit 1000', 'a declined refund takes from nobody');

CALL given($$SELECT grant_credit('seller', 10, 'second', category => 'second', priority => 2);
             SELECT grant_credit('seller', 10, 'first', category => 'first', priority => 1);
             SELECT refund_payment('ann', id_of('sale'), ARRAY['seller'], '{11}', 'from-grants')$$);
SELECT is(granted('seller'), 'first 5, second 10', 'a payee returns free plain points first, then grants in spending order');
SELECT is(parts('from-grants'), 'promo 11', 'the payer gets its own points back, whatever the payee gave');

CALL given($$SELECT purse.allow_overdraft('seller', 19); SELECT purse.advance_clock('2 days')$$);
SELECT is(status(refund_payment('ann', id_of('sale'), ARRAY['seller', 'fees'], '{34,5}', 'rest')), 'ok',
          'and then its overdraft');
SELECT is(wallet('seller'), 'balance=-15 held=4 available=0 v8', 'to the last point');
SELECT matches(history('ann'), 'payment_refund 39, expiry -39$', 'points that come back after their date expire on arrival');
SELECT is(order_state('sale'), 'paid 100 refunded=100', 'the order is refunded in full');
SELECT is(status(refund_payment('ann', id_of('sale'), ARRAY['fees'], '{0}', 'nothing-left')), 'exceeds_order',
          'nothing remains of it');
SELECT is(status(pay_order('ann', ARRAY['fees', 'seller'], '{3,0}', 'again', 'h', order_ref => 'A')), 'ok', 'its ref is free');

CALL given($$SELECT purse.allow_overdraft('seller', 0)$$);
SELECT is(status(refund_payment('ann', id_of('again'), ARRAY['fees', 'seller'], '{3,0}', 'zero-part')), 'ok',
          'a part of 0 needs nothing, even of a payee in debt');

\ir ../lib/finish.sql

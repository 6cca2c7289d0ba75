-- pay_order is one order whose parts go to several payees.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 100, 'ann'), purse.open_wallet('seller'), purse.open_wallet('fees');
             SELECT grant_credit('ann', 30, 'promo', category => 'promo', expires_at => '2101-06-01')$$);

SELECT is(said(pay_order('ann', ARRAY['seller', 'fees'], '{45,5}', 'sale', 'h', details => '"mug"', order_ref => 'A')),
          'ok 50 balance=80 available=80 v3', 'the payer pays the sum');
SELECT is(parts('sale'), 'plain -20, promo -30', 'in spending order');
SELECT same_rows(format($$SELECT user_id, kind, delta, details #>> '{}' FROM purse.journal WHERE order_id = %s ORDER BY 1$$,
                        id_of('sale')),
                 $$VALUES ('ann', 'payment', -50, 'mug'), ('fees', 'payment', 5, NULL), ('seller', 'payment', 45, NULL)$$,
                 'each wallet gets one entry with the order''s id, and only the payer''s has the details');
SELECT is(granted('seller') || expiring('seller') || wallet('seller'), 'balance=45 held=0 available=45 v1',
          'payees get plain points');
SELECT same_rows('SELECT id, user_id, amount, refunded, state, order_ref, idem_key, body_hash FROM purse.orders',
                 $$VALUES (id_of('sale'), 'ann', 50, 0, 'paid', 'A', 'sale', 'h')$$, 'it is one order, under the payer');
SELECT is((SELECT sum(spent) FROM purse.settlement(current_date - 1, current_date + 1)), 0::numeric,
          'settlement does not count it as spent');

SELECT same_rows($$SELECT status, id FROM pay_order('ann', ARRAY['fees'], '{1}', 'twice', 'h', order_ref => 'A')$$,
                 $$VALUES ('duplicate_order', id_of('sale'))$$, 'its ref guards against another payment');
SELECT is(status(place_order('ann', 1, 'as-order', 'h', order_ref => 'A')), 'duplicate_order', 'and against an order');
SELECT is(status(place_order('seller', 0, 'own-ref', 'h', order_ref => 'A')), 'ok', 'in the payer''s wallet only');

SELECT is(said(pay_order('ann', ARRAY['seller', 'fees'], '{80,1}', 'dear', 'h')),
          'insufficient_funds 81 balance=80 available=80 v3', 'the sum must be available');
SELECT is(said(pay_order('ann', ARRAY['seller', 'nobody'], '{1,0}', 'no-payee', 'h')),
          'unknown_recipient 1 balance=80 available=80 v3', 'every payee needs a wallet, even for a part of 0');
CALL given($$SELECT credit_wallet('ann', 10, 'miles', 'miles')$$);
SELECT is(status(pay_order('ann', ARRAY['seller'], '{1}', 'no-miles', 'h', 'miles')), 'unknown_recipient', 'of that asset');
SELECT is(said(pay_order('nobody', ARRAY['seller'], '{1}', 'no-payer', 'h')), 'unknown_wallet 1', 'and so does the payer');
SELECT is(history('seller'), 'payment 45, order 0', 'a declined payment pays nobody');

SELECT is(said(pay_order('ann', ARRAY['seller', 'fees'], '{10,0}', 'no-fee', 'h')), 'ok 10 balance=70 available=70 v4',
          'a part may be 0');
SELECT is(said(pay_order('ann', ARRAY['fees'], '{0}', 'free', 'h')), 'ok 0 balance=70 available=70 v5', 'and so may all');
SELECT is(history('fees'), 'payment 5, payment 0, payment 0', 'such a payee still gets an entry');

SELECT is(status(refund_order('ann', id_of('sale'), 'refund')), 'wrong_order_state', 'refund_order cannot undo a payment');
SELECT is(ARRAY[status(capture_order('ann', id_of('sale'), 'capture')), status(void_order('ann', id_of('sale'), 'void')),
                status(finish_order('ann', id_of('sale'), 1, 'finish'))],
          array_fill('wrong_order_state'::text, '{3}'), 'it is no hold');
CREATE TEMP TABLE sellers_entry AS SELECT id FROM purse.journal WHERE user_id = 'seller' AND version = 1;
SELECT is(status(refund_order('seller', id, 'seller-' || id)), 'unknown_order', 'it is no order of the payee, by ' || what)
FROM (VALUES (id_of('sale'), 'the order''s id'), ((TABLE sellers_entry), 'the entry''s')) AS named (id, what);

CALL given($$SELECT credit_wallet(0, 5050, 'zero'); SELECT purse.open_wallet(n) FROM generate_series(1, 101) n$$);
SELECT is(said(pay_order(0, array_agg(n ORDER BY n DESC), array_agg(n::bigint ORDER BY n DESC), 'hundred', 'h')),
          'ok 5050 balance=0 available=0 v2', 'there can be 100 payees, with ids of any accepted type')
FROM generate_series(1, 100) n;
SELECT is((SELECT count(*) FROM purse.wallets WHERE user_id = balance::text AND balance > 0), 100::bigint,
          'each gets its own part');

SELECT refuses(format(call, arguments), argument, format('%s refuses %s', split_part(call, '(', 1), fault))
FROM (VALUES ($$pay_order('ann', %s, 'k', 'h')$$), ($$refund_payment('ann', id_of('sale'), %s, 'k')$$)) AS verb (call),
     (VALUES ($$'{}'::text[], '{}'$$, 'to_user_ids', 'no payee'),
             ($$ARRAY(SELECT generate_series(1, 101)::text), array_fill(0, '{101}')$$, 'to_user_ids', '101 payees'),
             ($$ARRAY['seller', 'fees', 'seller'], '{1,1,1}'$$, 'to_user_ids', 'a payee twice'),
             ($$ARRAY['seller', 'ann'], '{1,1}'$$, 'to_user_ids', 'the payer as a payee'),
             ($$ARRAY['seller', NULL], '{1,1}'$$, 'to_user_ids', 'a NULL payee'),
             ($$ARRAY[''], '{1}'$$, 'to_user_ids', 'an empty payee'),
             ($$ARRAY[repeat('x', 256)], '{1}'$$, 'to_user_ids', 'a payee of 256 bytes'),
             ($$ARRAY[['seller'], ['fees']], '{1,1}'$$, 'to_user_ids', 'payees in two dimensions'),
             ($$ARRAY['seller', 'fees'], '{1}'$$, 'amounts', 'too few amounts'),
             ($$ARRAY['seller'], '{1,1}'$$, 'amounts', 'too many amounts'),
             ($$ARRAY['seller', 'fees'], '{1,NULL}'$$, 'amounts', 'a NULL amount'),
             ($$ARRAY['seller', 'fees'], '{2,-1}'$$, 'amounts', 'a negative amount'),
             ($$ARRAY['seller', 'fees'], '{9223372036854775807,1}'$$, 'amounts', 'a sum past bigint')
     ) AS bad (arguments, argument, fault);
SELECT refuses($$pay_order(1.0, ARRAY[2.0], '{1}', 'k', 'h')$$, 'user_id', 'numeric users are refused');
SELECT ok(NOT is_spent('k'), 'refused payments spend no key');

\ir ../lib/finish.sql

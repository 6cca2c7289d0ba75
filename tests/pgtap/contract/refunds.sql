-- refund_order gives back a paid order, whole or in parts, and never more.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 1000, 'ann'), credit_wallet('bob', 1000, 'bob'),
                    credit_wallet('ann', 50, 'miles', 'miles');
             SELECT place_order('ann', 300, 'order', 'h'), place_order('ann', 20, 'flight', 'h', 'miles')$$);

SELECT is(said(refund_order('ann', id_of('order'), 'over', 301)), 'exceeds_order 301 balance=700 available=700 v2',
          'a refund cannot exceed its order');
SELECT is(said(refund_order('ann', id_of('order'), 'part', 100, '{"why": "cold"}')),
          'ok 100 balance=800 available=800 v3', 'a partial refund returns its amount');
SELECT is(order_state('order'), 'paid 300 refunded=100', 'the order counts it');
SELECT same_rows($$SELECT id, kind::text, order_id, details FROM purse.journal WHERE idem_key = 'part'$$,
                 $$VALUES (id_of('part'), 'refund', id_of('order'), '{"why": "cold"}'::jsonb)$$,
                 'the receipt''s id is the refund''s entry, which names the order');
SELECT is(status(refund_order('ann', id_of('order'), 'over-rest', 201)), 'exceeds_order',
          'a second refund cannot exceed what is left');
SELECT is(said(refund_order('ann', id_of('order'), 'rest')), 'ok 200 balance=1000 available=1000 v4',
          'the default is all that is left');
SELECT is(order_state('order'), 'paid 300 refunded=300', 'a refunded order stays paid');
SELECT is(status(refund_order('ann', id_of('order'), 'nothing')), 'exceeds_order', 'nothing left is exceeds_order');
SELECT is(status(refund_order('ann', id_of('order'), 'one-more', 1)), 'exceeds_order', 'down to the last point');

SELECT is(said(refund_order('bob', id_of('flight'), 'theft', 5)), 'unknown_order 5', 'another user''s order is unknown');
SELECT is(said(refund_order('ann', id_of('flight'), 'landed')), 'ok 20 balance=50 available=50 v3',
          'a refund goes to the wallet that paid');
SELECT is(said(refund_order('ann', 987654321, 'made-up')), 'unknown_order', 'a made-up id is unknown');
SELECT is(status(refund_order('ann', id_of('ann'), 'a-credit')), 'unknown_order', 'a credit is not an order');
SELECT is(status(refund_order('ann', id_of('part'), 'a-refund')), 'unknown_order', 'a refund is not an order');

CALL given($$SELECT hold_order('ann', 100, 'held', 'h'), hold_order('ann', 100, 'voided', 'h'),
                    hold_order('ann', 100, 'expired', 'h', '1 microsecond');
             SELECT void_order('ann', id_of('voided'), 'void')$$);
SELECT is(status(refund_order('ann', id_of(state), 'refund-' || state)), 'wrong_order_state',
          format('an order that is %s cannot be refunded', state))
FROM unnest('{held,voided,expired}'::text[]) AS state;

CALL given($$SELECT capture_order('ann', id_of('held'), 'capture', 60)$$);
SELECT is(status(refund_order('ann', id_of('held'), 'uncaptured', 61)), 'exceeds_order',
          'only what was captured can be refunded');
SELECT is((refund_order('ann', id_of('held'), 'captured')).amount, 60::bigint, 'and all of that can');
SELECT is(status(refund_order('ann', (SELECT id FROM purse.journal WHERE idem_key = 'capture'), 'an-entry')),
          'unknown_order', 'a capture''s entry is not a second order');

\ir ../lib/finish.sql

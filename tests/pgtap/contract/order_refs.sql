-- A wallet pays for an order_ref once, until that order no longer stands.
\ir ../lib/begin.sql
CALL given('SELECT purse.start_sandbox()');

CALL given($$SELECT credit_wallet('ann', 1000, 'ann'), credit_wallet('bob', 1000, 'bob'),
                    credit_wallet('ann', 1000, 'miles', 'miles');
             SELECT place_order('ann', 100, 'first', 'h', order_ref => 'A')$$);

SELECT is(said(r), 'duplicate_order 50 balance=900 available=900 v2', 'a new key does not pay for a ref again')
       || E'\n' || is(r.id, id_of('first'), 'the decline points at the earlier order')
FROM place_order('ann', 50, 'second', 'h', order_ref => 'A') r;
SELECT is((place_order('ann', 50, 'second', 'h', order_ref => 'A')).id, id_of('first'), 'and so does its replay');
SELECT is(status(hold_order('ann', 50, 'third', 'h', order_ref => 'A')), 'duplicate_order', 'a paid ref cannot be held');
SELECT is(status(place_order('ann', 1, 'case', 'h', order_ref => 'a')), 'ok', 'refs are compared byte for byte');
SELECT is(status(place_order('bob', 1, 'other-user', 'h', order_ref => 'A')), 'ok', 'another user may use the ref');
SELECT is(status(place_order('ann', 1, 'other-asset', 'h', 'miles', order_ref => 'A')), 'ok',
          'another wallet of the user may use the ref');

CALL given($$SELECT refund_order('ann', id_of('first'), 'most', 99)$$);
SELECT is(status(place_order('ann', 1, 'after-most', 'h', order_ref => 'A')), 'duplicate_order',
          'a partial refund keeps the ref');
CALL given($$SELECT refund_order('ann', id_of('first'), 'rest')$$);
SELECT is(status(place_order('ann', 1, 'after-all', 'h', order_ref => 'A')), 'ok', 'a full refund frees the ref');
SELECT is((place_order('ann', 1, 'once-more', 'h', order_ref => 'A')).id, id_of('after-all'),
          'the ref then belongs to the new order');
SELECT count(*) AS with_ref FROM purse.orders WHERE user_id = 'ann' AND asset = 'points' AND order_ref = 'A' \gset
SELECT is(:with_ref, 2, 'both orders still show the ref');

CALL given($$SELECT hold_order('ann', 10, 'hold-b', 'h', order_ref => 'B')$$);
SELECT is((place_order('ann', 10, 'pay-b', 'h', order_ref => 'B')).id, id_of('hold-b'), 'a hold claims its ref');
CALL given($$SELECT void_order('ann', id_of('hold-b'), 'void-b')$$);
SELECT is(status(hold_order('ann', 10, 'hold-b2', 'h', order_ref => 'B')), 'ok', 'a void frees the ref');
CALL given($$SELECT capture_order('ann', id_of('hold-b2'), 'capture-b', 4)$$);
SELECT is(status(place_order('ann', 10, 'pay-b2', 'h', order_ref => 'B')), 'duplicate_order', 'a capture keeps the ref');
CALL given($$SELECT refund_order('ann', id_of('hold-b2'), 'refund-b', 4)$$);
SELECT is(status(place_order('ann', 10, 'pay-b3', 'h', order_ref => 'B')), 'ok',
          'refunding all that was captured frees the ref');

CALL given($$SELECT hold_order('ann', 10, 'hold-c', 'h', '1 minute', order_ref => 'C')$$);
CALL given($$SELECT purse.advance_clock('1 minute')$$);
SELECT is(status(place_order('ann', 10, 'pay-c', 'h', order_ref => 'C')), 'ok',
          'an expiry frees the ref before it is booked');

SELECT is(status(place_order('ann', 99999, 'dear', 'h', order_ref => 'D')), 'insufficient_funds', 'an order is declined');
SELECT is(status(place_order('ann', 1, 'cheap', 'h', order_ref => 'D')), 'ok', 'a declined order claims no ref');

\ir ../lib/finish.sql

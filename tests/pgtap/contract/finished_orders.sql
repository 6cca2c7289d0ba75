-- finish_order ends a hold at its real cost, whatever that is.
\ir ../lib/begin.sql

CALL given($$SELECT purse.start_sandbox();
             SELECT credit_wallet('ann', 100, 'ann'), grant_credit('ann', 30, 'ann-promo', category => 'promo');
             SELECT hold_order('ann', 50, 'below', 'h', details => '"estimate"', order_ref => 'A')$$);

SELECT is(said(finish_order('ann', id_of('below'), 20, 'finish-below', '{"tokens": 7}')),
          'ok 20 balance=110 available=110 v4', 'a cost below the hold releases the rest');
SELECT is(parts('finish-below') || '; ' || granted('ann'), 'promo -20; promo 10', 'what was drawn last is released first');
SELECT is(id_of('finish-below'), id_of('below'), 'the receipt has the order''s id');
SELECT is(order_state('below'), 'paid 20 refunded=0', 'the order is paid, for the real cost');
SELECT same_rows($$SELECT kind, delta, order_id, details FROM purse.journal WHERE idem_key = 'finish-below'$$,
                 $$VALUES ('capture', -20, id_of('below'), '{"tokens": 7}')$$, 'the entry is a capture, with these details');
SELECT is(status(place_order('ann', 1, 'ref-kept', 'h', order_ref => 'A')), 'duplicate_order', 'the order keeps its ref');

CALL given($$SELECT hold_order('ann', 50, 'zero', 'h')$$);
SELECT is(said(finish_order('ann', id_of('zero'), 0, 'finish-zero')), 'ok 0 balance=110 available=110 v6', 'it may cost 0');
SELECT is(order_state('zero') || '; ' || granted('ann'), 'paid 0 refunded=0; promo 10', 'and is then paid all the same');

CALL given($$SELECT hold_order('ann', 30, 'above', 'h'); SELECT grant_credit('ann', 20, 'ann-new', category => 'new')$$);
SELECT is(said(finish_order('ann', id_of('above'), 60, 'finish-above')), 'ok 60 balance=70 available=70 v9',
          'a cost above the hold draws the excess');
SELECT is(parts('finish-above'), 'new -20, plain -30, promo -10', 'as an order would');
CALL given($$SELECT refund_order('ann', id_of('above'), 'r1', 15); SELECT refund_order('ann', id_of('above'), 'r2', 25);
             SELECT refund_order('ann', id_of('above'), 'r3')$$);
SELECT is(ARRAY[parts('r1'), parts('r2'), parts('r3')], ARRAY['plain 15', 'new 10, plain 15', 'new 10, promo 10'],
          'refunds give it all back against the spending order');
SELECT is(order_state('above'), 'paid 60 refunded=60', 'up to the real cost');

CALL given($$SELECT credit_wallet('bob', 100, 'bob'); SELECT hold_order('bob', 30, 'dear', 'h'), hold_order('bob', 70, 'other', 'h')$$);
SELECT is(said(finish_order('bob', id_of('dear'), 150, 'finish-dear')), 'ok 150 balance=-50 available=-120 v4',
          'what the wallet lacks becomes debt, with no overdraft');
SELECT is(said(capture_order('bob', id_of('other'), 'capture-other')), 'ok 70 balance=-120 available=-120 v5',
          'another hold can still be captured');
SELECT is(status(hold_order('bob', 1, 'next', 'h')), 'insufficient_funds', 'but no new one is made');

CALL given($$SELECT hold_order('ann', 5, 'voided', 'h'), place_order('ann', 5, 'placed', 'h');
             SELECT void_order('ann', id_of('voided'), 'void')$$);
SELECT is(status(finish_order('ann', id_of(key), 1, 'finish-' || key || '-again')), 'wrong_order_state', what)
FROM (VALUES ('below', 'an order is finished once'), ('zero', 'also at 0'), ('voided', 'a voided hold cannot be finished'),
             ('placed', 'nor an order that was never held')) AS ended (key, what);
SELECT is(status(capture_order('ann', id_of('below'), 'capture-finished')), 'wrong_order_state',
          'a finished order cannot be captured');
SELECT is(said(finish_order('ann', id_of('dear'), 1, 'not-hers')), 'unknown_order 1', 'another user''s order is unknown');
SELECT is(said(finish_order('ann', id_of('ann'), 1, 'no-order')), 'unknown_order 1', 'and so is a credit');

-- The same lapsed hold twice: only one wallet has booked the lapse.
CREATE TEMP TABLE late AS SELECT unnest('{booked,unbooked}'::text[]) AS who;
CALL given($$SELECT grant_credit(who, 30, who || '-brief', category => 'brief', expires_at => purse.now() + '1 minute'),
                    credit_wallet(who, 25, who || '-plain') FROM late;
             SELECT hold_order(who, 40, who, 'h', order_ref => 'A') FROM late;
             SELECT grant_credit(who, 10, who || '-new', category => 'new') FROM late;
             SELECT purse.advance_clock('1 hour'); SELECT place_order('booked', 0, 'books-it', 'h')$$);
SELECT matches(said(finish_order(who, id_of(who), 40, who || '-finish')), '^ok 40 balance=-5 available=-5 v',
               format('a lapsed hold can be finished, %s', who)) FROM late;
SELECT is(parts(who || '-finish'), 'new -10, plain -30', format('all of it is drawn afresh, %s', who)) FROM late;
SELECT is(order_state(who), 'paid 40 refunded=0', format('the order is paid, %s', who)) FROM late;
SELECT is(status(place_order(who, 0, who || '-ref', 'h', order_ref => 'A')), 'duplicate_order',
          format('it has its ref back, %s', who)) FROM late;
SELECT matches(history('unbooked'), 'hold_expiry 0, expiry -30, capture -40$', 'the lapse comes first');
CALL given($$SELECT refund_order('unbooked', id_of('unbooked'), 'unbooked-refund')$$);
SELECT is(parts('unbooked-refund'), 'new 10, plain 30', 'a refund returns the fresh draw');

CALL given($$SELECT credit_wallet('cy', 100, 'cy'); SELECT hold_order('cy', 40, 'slow', 'h', order_ref => 'B');
             SELECT purse.advance_clock('1 hour'); SELECT hold_order('cy', 10, 'rival', 'h', order_ref => 'B')$$);
SELECT same_rows($$SELECT status, id, balance FROM finish_order('cy', id_of('slow'), 40, 'ref-taken')$$,
                 $$VALUES ('duplicate_order', id_of('rival'), 100)$$, 'a lapsed hold whose ref is taken is a duplicate');
SELECT is(order_state('slow'), 'expired 40 refunded=0', 'and stays lapsed');
CALL given($$SELECT purse.advance_clock('1 hour')$$);
SELECT is(said(finish_order('cy', id_of('slow'), 40, 'ref-free')), 'ok 40 balance=60 available=60 v6',
          'until the other has lapsed too');
SELECT same_rows($$SELECT status, id FROM finish_order('cy', id_of('rival'), 10, 'rival-too')$$,
                 $$VALUES ('duplicate_order', id_of('slow'))$$, 'which makes that one the duplicate');

\ir ../lib/finish.sql

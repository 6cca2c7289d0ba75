-- hold_order sets points aside; capture_order, void_order or time ends the hold.
\ir ../lib/begin.sql
CALL given('SELECT purse.start_sandbox()');

CALL given($$SELECT credit_wallet('ann', 1000, 'ann'), credit_wallet('bob', 1000, 'bob')$$);

SELECT is(said(hold_order('nobody', 1, 'no-wallet', 'h')), 'unknown_wallet 1', 'a hold needs a wallet');
SELECT is(said(hold_order('ann', 600, 'hold', 'h')), 'ok 600 balance=1000 available=400 v2',
          'a hold lowers what is available and not the balance');
SELECT is(order_state('hold'), 'held 600 refunded=0', 'the order is held');
SELECT is((SELECT expires_at - created_at FROM purse.orders WHERE idem_key = 'hold'), '15 minutes',
          'for 15 minutes by default');
SELECT is(said(place_order('ann', 401, 'order', 'h')), 'insufficient_funds 401 balance=1000 available=400 v2',
          'an order cannot spend held points');
SELECT is(status(hold_order('ann', 401, 'hold-more', 'h')), 'insufficient_funds', 'nor can another hold');
SELECT is(status(transfer_funds('ann', 'bob', 401, 'transfer')), 'insufficient_funds', 'nor a transfer');

SELECT is(said(capture_order('ann', id_of('hold'), 'over', 601)), 'exceeds_order 601 balance=1000 available=400 v2',
          'a capture cannot exceed its hold');
SELECT is(said(capture_order('bob', id_of('hold'), 'theft', 1)), 'unknown_order 1', 'another user cannot capture it');
SELECT is(said(void_order('bob', id_of('hold'), 'spite')), 'unknown_order', 'or void it');
SELECT is(said(capture_order('ann', id_of('hold'), 'capture', 250)), 'ok 250 balance=750 available=750 v3',
          'a partial capture releases the rest, in one entry');
SELECT is(id_of('capture'), id_of('hold'), 'a capture answers with the order''s id');
SELECT is(order_state('hold'), 'paid 250 refunded=0', 'the order''s amount becomes what was captured');
SELECT is(status(capture_order('ann', id_of('hold'), 'capture-2')), 'wrong_order_state', 'a hold is captured once');
SELECT is(status(void_order('ann', id_of('hold'), 'void-late')), 'wrong_order_state', 'a captured hold cannot be voided');
SELECT is(said(hold_order('ann', 600, 'hold', 'h')), 'ok 600 balance=1000 available=400 v2 replayed',
          'the hold still replays as it was asked');

CALL given($$SELECT hold_order('ann', 750, 'all', 'h', '2 hours')$$);
SELECT is((SELECT expires_at - created_at FROM purse.orders WHERE idem_key = 'all'), '2 hours', 'ttl sets the expiry');
SELECT is(said(void_order('ann', id_of('all'), 'void')), 'ok 750 balance=750 available=750 v5',
          'a void reports what it released');
SELECT is(id_of('void'), id_of('all'), 'a void answers with the order''s id');
SELECT is(order_state('all'), 'voided 750 refunded=0', 'the order is voided');
SELECT is(status(void_order('ann', id_of('all'), 'void-2')), 'wrong_order_state', 'a hold is voided once');
SELECT is(status(capture_order('ann', id_of('all'), 'capture-late')), 'wrong_order_state',
          'a voided hold cannot be captured');

CALL given($$SELECT hold_order('ann', 750, 'last', 'h')$$);
SELECT is(said(capture_order('ann', id_of('last'), 'whole')), 'ok 750 balance=0 available=0 v7',
          'a capture takes the whole hold by default, though nothing is available');
SELECT is(history('ann'), 'credit 1000, hold 0, capture -250, hold 0, void 0, hold 0, capture -750',
          'holds and voids are entries of 0');

CALL given($$SELECT place_order('bob', 100, 'paid', 'h')$$);
SELECT is(status(void_order('bob', id_of('paid'), 'void-paid')), 'wrong_order_state', 'a plain order cannot be voided');

CALL given($$SELECT hold_order('bob', 200, 'long', 'h', '1 day'); SELECT hold_order('bob', 300, 'brief', 'h', '1 minute')$$);
CALL given($$SELECT purse.advance_clock('1 minute')$$);
SELECT is(wallet('bob'), 'balance=900 held=200 available=700 v4', 'an expired hold frees its points at once');
SELECT same_rows($$SELECT held, version FROM get_wallet('bob')$$, 'VALUES (200::bigint, 4::bigint)',
                 'in get_wallet too');
SELECT is(order_state('brief'), 'expired 300 refunded=0', 'and shows as expired');
SELECT is(said(capture_order('bob', id_of('brief'), 'too-late', 300)),
          'wrong_order_state 300 balance=900 available=700 v4', 'it cannot be captured');
SELECT is(status(void_order('bob', id_of('brief'), 'void-expired')), 'wrong_order_state', 'or voided');
SELECT is(history('bob'), 'credit 1000, order -100, hold 0, hold 0', 'reads and declines do not book the expiry');
SELECT is(said(place_order('bob', 700, 'after', 'h', expected_version => 4)), 'ok 700 balance=200 available=0 v6',
          'the next ok call books it, having compared the version first');
SELECT same_rows($$SELECT version, delta, order_id, created_at FROM purse.journal WHERE kind = 'hold_expiry'$$,
                 $$SELECT 5::bigint, 0::bigint, id, expires_at FROM purse.orders WHERE idem_key = 'brief'$$,
                 'as an entry of 0 dated at the moment of expiry');
SELECT is(order_state('long'), 'held 200 refunded=0', 'the longer hold stands');

\ir ../lib/finish.sql

-- What happens when points reach their date: it counts at once, and is booked later.
\ir ../lib/begin.sql
CALL given('SELECT purse.start_sandbox()');

SELECT purse.now() + interval '10 minutes' AS moment \gset
CALL given(format($$
  SELECT credit_wallet(who, 100, who || '-plain'), credit_wallet(who, 50, who || '-brief', expires_at => %1$L)
  FROM unnest('{part,spent,capture,void,refund,giver,lapse,twice}'::text[]) AS who;
  SELECT place_order('part', 20, 'part', 'h'), place_order('spent', 50, 'spent', 'h'),
         hold_order('capture', 40, 'capture', 'h'), hold_order('void', 40, 'void', 'h'),
         place_order('refund', 70, 'refund', 'h'), purse.open_wallet('taker');
  SELECT transfer_funds('giver', 'taker', 60, 'gift');
  SELECT hold_order('lapse', 40, 'lapse', 'h', '12 minutes');
  SELECT credit_wallet('twice', 7, 'earlier', expires_at => %1$L::timestamptz - interval '1 ms')
$$, :'moment'));
CALL given($$SELECT purse.advance_clock('10 minutes')$$);

SELECT is(wallet('part'), 'balance=100 held=0 available=100 v3', 'only the unspent part expires, from its moment');
SELECT same_rows($$SELECT balance, version FROM lock_wallet('part')$$, 'VALUES (100::bigint, 3::bigint)',
                 'lock_wallet agrees');
SELECT is(expiring('part'), '', 'expired points are no longer listed');
SELECT is(said(place_order('part', 101, 'too-much', 'h')), 'insufficient_funds 101 balance=100 available=100 v3',
          'they cannot be spent');
SELECT is(said(credit_wallet('part', 50, 'part-brief', expires_at => :'moment')),
          'ok 50 balance=150 available=150 v2 replayed', 'their credit still replays');
SELECT is(history('part'), 'credit 100, credit 50, order -20', 'reads, declines and replays book nothing');
SELECT is(said(place_order('part', 10, 'next', 'h', expected_version => 3)), 'ok 10 balance=90 available=90 v5',
          'the next ok call books the expiry, having compared the version first');
SELECT same_rows($$SELECT version, delta, balance, idem_key, created_at FROM purse.journal
                   WHERE user_id = 'part' AND kind = 'expiry'$$,
                 format('VALUES (4::bigint, -30::bigint, 100::bigint, NULL::text, %L::timestamptz)', :'moment'),
                 'the entry is dated at the moment of expiry');

SELECT is(said(credit_wallet('spent', 1, 'spent-next')), 'ok 1 balance=101 available=101 v4',
          'a credit spent in full leaves no expiry entry');

CALL given($$SELECT credit_wallet('twice', 1, 'twice-next')$$);
SELECT is(history('twice'), 'credit 100, credit 50, credit 7, expiry -7, expiry -50, credit 1',
          'expiries are booked in the order of their dates');

SELECT is(wallet('capture'), 'balance=140 held=40 available=100 v3', 'points do not expire while on hold');
SELECT same_rows($$SELECT status::text, balance, available FROM capture_order('capture', id_of('capture'), 'capture-25', 25)$$,
                 $$VALUES ('ok', 100::bigint, 100::bigint)$$, 'they can be captured, and the released rest expires');

SELECT purse.now() AS before_void \gset
SELECT same_rows($$SELECT amount, balance, available FROM void_order('void', id_of('void'), 'void-it')$$,
                 'VALUES (40::bigint, 100::bigint, 100::bigint)', 'points voided after their date expire then');
CALL given($$SELECT credit_wallet('void', 1, 'void-next')$$);
SELECT is(history('void'), 'credit 100, credit 50, hold 0, expiry -10, void 0, expiry -40, credit 1',
          'as an expiry that follows the void');
SELECT created_at AS expired_at FROM purse.journal WHERE user_id = 'void' AND delta = -40 \gset
SELECT cmp_ok(:'expired_at'::timestamptz, '>=', :'before_void'::timestamptz, 'dated when they came back');

SELECT is((refund_order('refund', id_of('refund'), 'refund-20', 20)).balance, 100::bigint,
          'a partial refund returns the lasting points');
SELECT same_rows($$SELECT amount, balance FROM refund_order('refund', id_of('refund'), 'refund-rest')$$,
                 'VALUES (50::bigint, 100::bigint)', 'points refunded after their date expire then');

SELECT is(wallet('taker'), 'balance=10 held=0 available=10 v1', 'a transfer does not make points last longer');
CALL given($$SELECT transfer_funds('giver', 'taker', 1, 'gift-2')$$);
SELECT is(history('taker'), 'transfer_in 60, expiry -50, transfer_in 1', 'a transfer books the recipient''s expiry');

CALL given($$SELECT purse.advance_clock('2 minutes')$$);
SELECT is(wallet('lapse'), 'balance=100 held=0 available=100 v3',
          'points whose hold outlives them expire with the hold, before anything is booked');
CALL given($$SELECT credit_wallet('lapse', 1, 'lapse-next')$$);
SELECT is(history('lapse'), 'credit 100, credit 50, hold 0, expiry -10, hold_expiry 0, expiry -40, credit 1',
          'and are booked in that order');
SELECT is((SELECT created_at FROM purse.journal WHERE user_id = 'lapse' AND delta = -40),
          (SELECT expires_at FROM purse.orders WHERE idem_key = 'lapse'), 'dated at the end of the hold');

SELECT is_empty($$SELECT * FROM (SELECT *, lag(created_at) OVER (PARTITION BY user_id, asset ORDER BY version) AS before
                                 FROM purse.journal) AS entry WHERE created_at < before$$,
                'no wallet''s journal runs backwards in time');

\ir ../lib/finish.sql

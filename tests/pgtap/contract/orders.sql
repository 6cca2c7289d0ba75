-- credit_wallet, place_order and the calls that read or open a wallet.
\ir ../lib/begin.sql

SELECT is_empty($$SELECT * FROM get_wallet('ann')$$, 'get_wallet gives no row for a missing wallet');
SELECT is_empty($$SELECT * FROM lock_wallet('ann')$$, 'lock_wallet gives no row for a missing wallet');
SELECT is(said(place_order('ann', 5, 'early', 'h')), 'unknown_wallet 5', 'an order needs a wallet');
SELECT is(wallet('ann'), NULL, 'a declined order opens no wallet');

SELECT is(said(credit_wallet('ann', 10000, 'topup')), 'ok 10000 balance=10000 available=10000 v1',
          'the first credit opens the wallet');
SELECT is(said(place_order('ann', 7000, 'first', 'h')), 'ok 7000 balance=3000 available=3000 v2',
          'an order of 7000 on 10000 leaves 3000');
SELECT is(said(place_order('ann', 3001, 'second', 'h')), 'insufficient_funds 3001 balance=3000 available=3000 v2',
          'one point too many is declined, with the wallet''s figures');
SELECT is(said(place_order('ann', 3000, 'third', 'h')), 'ok 3000 balance=0 available=0 v3',
          'an order may take the last point');
SELECT is(history('ann'), 'credit 10000, order -7000, order -3000', 'only movements reach the journal');

SELECT is(said(place_order('ann', 1, 'no-miles', 'h', 'miles')), 'unknown_wallet 1', 'each asset is its own wallet');
SELECT is(said(credit_wallet('ann', 50, 'miles', 'miles')), 'ok 50 balance=50 available=50 v1',
          'each wallet counts its own version');
SELECT same_rows($$SELECT * FROM get_wallet('ann', 'miles')$$,
                 $$VALUES ('ann', 'miles', 50::bigint, 0::bigint, 50::bigint, 1::bigint, false, false)$$,
                 'get_wallet gives the wallet''s row');
SELECT same_rows($$SELECT * FROM lock_wallet('ann', 'miles')$$, $$SELECT * FROM get_wallet('ann', 'miles')$$,
                 'lock_wallet gives the same row, and leaves the version alone');

SELECT is((SELECT version FROM purse.open_wallet('bob')), 0::bigint, 'open_wallet makes an empty wallet');
SELECT is(said(place_order('bob', 1, 'broke', 'h')), 'insufficient_funds 1 balance=0 available=0 v0',
          'an empty wallet is known');
CALL given($$SELECT credit_wallet('bob', 100, 'bob')$$);
SELECT is((SELECT balance FROM purse.open_wallet('bob')), 100::bigint, 'open_wallet leaves an open wallet as it is');

SELECT is(said(place_order('bob', 10, 'versioned', 'h', expected_version => 0)),
          'stale_version 10 balance=100 available=100 v1', 'an old version is stale, and learns the new one');
SELECT is(status(place_order('bob', 10, 'versioned', 'h', expected_version => 2)), 'stale_version',
          'a version from the future is stale');
SELECT is(said(place_order('bob', 10, 'versioned', 'h', expected_version => 1)), 'ok 10 balance=90 available=90 v2',
          'the same key goes through with the right version');

SELECT same_rows($$SELECT r.balance FROM generate_series(1, 4) n, place_order('bob', 30, 'loop-' || n, 'h') r$$,
                 '{60, 30, 0, 0}'::bigint[], 'each call in one statement sees the one before');

CALL given($$SELECT credit_wallet('bob', 100, 'again')$$);
SELECT throws_ok($$SELECT place_order('bob', 60, 'undone', 'h'); SELECT 1 / 0$$, '22012', NULL,
                 'the caller''s subtransaction fails after an order');
SELECT is(said(place_order('bob', 70, 'undone', 'other')), 'ok 70 balance=30 available=30 v7',
          'a rolled-back order gives back its points and its key');
SELECT throws_ok($$SELECT credit_wallet('eve', 60, 'ghost'); SELECT 1 / 0$$, '22012', NULL,
                 'the caller''s subtransaction fails after a first credit');
SELECT is(status(place_order('eve', 1, 'eve', 'h')), 'unknown_wallet', 'a rolled-back wallet is gone');

\ir ../lib/finish.sql

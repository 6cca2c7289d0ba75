-- A spent key gives its first receipt again, or key_conflict, and never moves points.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 1000, 'ann'), credit_wallet('ann', 1000, 'miles', 'miles'),
                    credit_wallet('bob', 1000, 'bob'), credit_wallet('cy', 1000, 'cy'),
                    credit_wallet('ice', 1000, 'ice');
             SELECT place_order('ann', 100, 'paid', 'h', order_ref => 'A'), purse.freeze_wallet('ice'),
                    hold_order('ann', 100, 'held-1', 'h'), hold_order('ann', 100, 'held-2', 'h')$$);

-- One call of every verb, and one for every decline that spends its key.
CREATE TEMP TABLE first_call (n serial, status text, call text, receipt purse.receipt, again purse.receipt);
INSERT INTO first_call (status, call) VALUES
  ('ok', $$place_order('ann', 10, 'order', 'h', order_ref => 'B')$$),
  ('ok', $$credit_wallet('ann', 10, 'credit')$$),
  ('ok', $$refund_order('ann', id_of('paid'), 'refund-part', 10)$$),
  ('duplicate_order', $$place_order('ann', 10, 'duplicate', 'h', order_ref => 'A')$$),
  ('ok', $$refund_order('ann', id_of('paid'), 'refund-rest')$$),
  ('ok', $$hold_order('ann', 10, 'hold', 'h')$$),
  ('ok', $$capture_order('ann', id_of('held-1'), 'capture')$$),
  ('ok', $$void_order('ann', id_of('held-2'), 'void')$$),
  ('ok', $$transfer_funds('ann', 'bob', 10, 'transfer')$$),
  ('ok', $$purse.adjust_wallet('ann', -10, 'adjust', 'why')$$),
  ('insufficient_funds', $$place_order('ann', 5000, 'dear', 'h')$$),
  ('insufficient_funds', $$purse.adjust_wallet('ann', -5000, 'overdraw', 'why')$$),
  ('unknown_wallet', $$place_order('new', 10, 'no-wallet', 'h')$$),
  ('wallet_frozen', $$place_order('ice', 10, 'frozen', 'h')$$),
  ('unknown_order', $$void_order('ann', 987654321, 'no-order')$$),
  ('exceeds_order', $$refund_order('ann', id_of('paid'), 'nothing-left')$$),
  ('wrong_order_state', $$refund_order('ann', id_of('hold'), 'not-paid')$$),
  ('unknown_recipient', $$transfer_funds('ann', 'new', 10, 'no-recipient')$$);

DO $$
DECLARE
  c record;
  r purse.receipt;
BEGIN
  FOR c IN SELECT * FROM first_call ORDER BY n LOOP
    EXECUTE 'SELECT * FROM ' || c.call INTO r;
    UPDATE first_call SET receipt = r WHERE n = c.n;
  END LOOP;

  -- Remove the reason for each decline that has one, so that only the key can repeat it.
  PERFORM credit_wallet('ann', 100000, 'rich'), credit_wallet('new', 100, 'new'), purse.unfreeze_wallet('ice');
  PERFORM capture_order('ann', id_of('hold'), 'now-paid');
  CREATE TEMP TABLE before_replays AS SELECT user_id, asset, balance, held, version FROM purse.wallets;

  FOR c IN SELECT * FROM first_call ORDER BY n LOOP
    EXECUTE 'SELECT * FROM ' || c.call INTO r;
    UPDATE first_call SET again = r WHERE n = c.n;
  END LOOP;
END $$;

SELECT is(status(receipt), status, format('%s first gives %s', call, status)) FROM first_call ORDER BY n;
SELECT is(to_jsonb(again), to_jsonb(receipt) || '{"replayed": true}', call || ' replays its first receipt')
FROM first_call ORDER BY n;

SELECT is(answers(call), ARRAY['key_conflict' || coalesce(' ' || asked, '')],
          difference || ' is a conflict that reveals nothing')
FROM (VALUES
  ('another amount', $$place_order('ann', 11, 'order', 'h', order_ref => 'B')$$, 11),
  ('another body_hash', $$place_order('ann', 10, 'order', 'H', order_ref => 'B')$$, 10),
  ('another asset', $$place_order('ann', 10, 'order', 'h', 'miles', order_ref => 'B')$$, 10),
  ('an asset without a wallet', $$place_order('ann', 10, 'order', 'h', 'gold', order_ref => 'B')$$, 10),
  ('another order_ref', $$place_order('ann', 10, 'order', 'h', order_ref => 'C')$$, 10),
  ('a dropped order_ref', $$place_order('ann', 10, 'order', 'h')$$, 10),
  ('an added order_ref', $$hold_order('ann', 10, 'hold', 'h', order_ref => 'C')$$, 10),
  ('a hold on an order''s key', $$hold_order('ann', 10, 'order', 'h', order_ref => 'B')$$, 10),
  ('an order on a hold''s key', $$place_order('ann', 10, 'hold', 'h')$$, 10),
  ('an order on a credit''s key', $$place_order('ann', 10, 'credit', 'h')$$, 10),
  ('a credit to a new wallet', $$credit_wallet('ann', 10, 'credit', 'gold')$$, 10),
  ('an adjustment on a credit''s key', $$purse.adjust_wallet('ann', 10, 'credit', 'why')$$, 10),
  ('an adjustment''s sign', $$purse.adjust_wallet('ann', 10, 'adjust', 'why')$$, 10),
  ('another recipient', $$transfer_funds('ann', 'cy', 10, 'transfer')$$, 10),
  ('another order', $$refund_order('ann', id_of('order'), 'refund-part', 10)$$, 10),
  ('another unknown order', $$void_order('ann', 987654322, 'no-order')$$, NULL),
  ('a default refund spelled out', $$refund_order('ann', id_of('paid'), 'refund-rest', 90)$$, 90),
  ('a refund''s amount left out', $$refund_order('ann', id_of('paid'), 'refund-part')$$, NULL),
  ('a default capture spelled out', $$capture_order('ann', id_of('held-1'), 'capture', 100)$$, 100),
  ('a void on a capture''s key', $$void_order('ann', id_of('held-1'), 'capture')$$, NULL),
  ('another amount on a declined key', $$place_order('ann', 1, 'dear', 'h')$$, 1)
) AS conflict (difference, call, asked);

SELECT is(status(place_order('ann', 10, 'order', 'h', 'points', '{"new": 1}', 'B', 0)), 'ok replayed',
          'details, expected_version and a spelled-out default asset are not differences');
SELECT is((SELECT details FROM purse.orders WHERE idem_key = 'order'), NULL, 'a replay does not store its details');
SELECT is(status(hold_order('ann', 10, 'hold', 'h', '1 day')), 'ok replayed', 'ttl is not compared');
SELECT is(status(credit_wallet('ann', 10, 'credit', expires_at => '2101-06-01')), 'ok replayed',
          'expires_at is not compared');
SELECT is(status(credit_wallet('ann', 10, 'credit', expires_at => '2001-06-01')), 'ok replayed',
          'a past expires_at does not raise on a replay');

SELECT set_eq('SELECT user_id, asset, balance, held, version FROM purse.wallets', 'TABLE before_replays',
              'no replay or conflict moved a point or opened a wallet');

SELECT is(status(place_order('ann', 10, key, 'h')), 'ok', format('%L is another key than ''order''', key))
FROM unnest(ARRAY['Order', 'order ', 'orde']) AS key;
SELECT is(status(place_order('ann', 1, U&'\00E9', 'h')) || ' ' || status(place_order('ann', 1, U&'e\0301', 'h')),
          'ok ok', 'keys are not normalised');

\ir ../lib/finish.sql

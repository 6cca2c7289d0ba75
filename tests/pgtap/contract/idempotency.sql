-- A spent key gives its first receipt again, or key_conflict, and never moves points.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 1000, 'ann'), credit_wallet('ann', 1000, 'miles', 'miles'),
                    credit_wallet('bob', 1000, 'bob'), credit_wallet('cy', 1000, 'cy'),
                    credit_wallet('ice', 1000, 'ice');
             SELECT place_order('ann', 100, 'paid', 'h', order_ref => 'A'), purse.freeze_wallet('ice'),
                    hold_order('ann', 100, 'held-1', 'h'), hold_order('ann', 100, 'held-2', 'h'),
                    hold_order('ann', 100, 'held-3', 'h')$$);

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
  ('ok', $$grant_credit('ann', 10, 'grant')$$),
  ('ok', $$grant_credit('ann', 10, 'terms', category => 'promo', priority => 7, starts_at => '2101-06-01')$$),
  ('ok', $$revoke_credit('ann', id_of('grant'), 99, 'revoke')$$),
  ('ok', $$revoke_credit('ann', id_of('terms'), 4, 'claw', claw_back => true)$$),
  ('ok', $$purse.adjust_wallet('ann', -1, 'adjust-credit', 'why', credit_id => id_of('credit'))$$),
  ('ok', $$finish_order('ann', id_of('held-3'), 120, 'finish')$$),
  ('ok', $$pay_order('ann', ARRAY['bob', 'cy'], '{7,3}', 'pay', 'h', order_ref => 'P')$$),
  ('ok', $$refund_payment('ann', id_of('pay'), ARRAY['bob', 'cy'], '{2,1}', 'pay-back')$$),
  ('unknown_credit', $$revoke_credit('ann', 987654321, 10, 'no-credit')$$),
  ('unknown_credit', $$purse.adjust_wallet('ann', -10, 'adjust-no-credit', 'why', credit_id => 987654321)$$),
  ('wrong_order_state', $$finish_order('ann', id_of('paid'), 10, 'not-held')$$),
  ('unknown_recipient', $$pay_order('ann', ARRAY['bob', 'new'], '{7,3}', 'no-payee', 'h')$$),
  ('exceeds_order', $$refund_payment('ann', id_of('pay'), ARRAY['cy'], '{3}', 'over-part')$$),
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
  ('a grant on a credit''s key', $$grant_credit('ann', 10, 'credit')$$, 10),
  ('a credit on a grant''s key', $$credit_wallet('ann', 10, 'grant')$$, 10),
  ('a grant''s amount', $$grant_credit('ann', 11, 'grant')$$, 11),
  ('a grant''s asset', $$grant_credit('ann', 10, 'grant', 'gold')$$, 10),
  ('an added category', $$grant_credit('ann', 10, 'grant', category => 'promo')$$, 10),
  ('another category', $$grant_credit('ann', 10, 'terms', category => 'Promo', priority => 7)$$, 10),
  ('a dropped priority', $$grant_credit('ann', 10, 'terms', category => 'promo')$$, 10),
  ('another credit', $$revoke_credit('ann', id_of('terms'), 99, 'revoke')$$, 99),
  ('another unknown credit', $$revoke_credit('ann', 987654322, 10, 'no-credit')$$, 10),
  ('what a revocation took, for what it asked', $$revoke_credit('ann', id_of('grant'), 10, 'revoke')$$, 10),
  ('an added claw_back', $$revoke_credit('ann', id_of('grant'), 99, 'revoke', true)$$, 99),
  ('a dropped claw_back', $$revoke_credit('ann', id_of('terms'), 4, 'claw')$$, 4),
  ('an added credit_id', $$purse.adjust_wallet('ann', -10, 'adjust', 'why', credit_id => id_of('credit'))$$, -10),
  ('a dropped credit_id', $$purse.adjust_wallet('ann', -1, 'adjust-credit', 'why')$$, -1),
  ('another credit_id', $$purse.adjust_wallet('ann', -1, 'adjust-credit', 'why', credit_id => id_of('ann'))$$, -1),
  ('a mended credit_id', $$purse.adjust_wallet('ann', -10, 'adjust-no-credit', 'why', credit_id => id_of('ann'))$$, -10),
  ('another cost', $$finish_order('ann', id_of('held-3'), 121, 'finish')$$, 121),
  ('another order to finish', $$finish_order('ann', id_of('held-1'), 120, 'finish')$$, 120),
  ('a capture on a finish''s key', $$capture_order('ann', id_of('held-3'), 'finish', 120)$$, 120),
  ('an order on a payment''s key', $$place_order('ann', 10, 'pay', 'h', order_ref => 'P')$$, 10),
  ('another split of one sum', $$pay_order('ann', ARRAY['bob', 'cy'], '{6,4}', 'pay', 'h', order_ref => 'P')$$, 10),
  ('another payee', $$pay_order('ann', ARRAY['bob', 'ice'], '{7,3}', 'pay', 'h', order_ref => 'P')$$, 10),
  ('payees in another order', $$pay_order('ann', ARRAY['cy', 'bob'], '{3,7}', 'pay', 'h', order_ref => 'P')$$, 10),
  ('an added part of 0', $$pay_order('ann', ARRAY['bob', 'cy', 'ice'], '{7,3,0}', 'pay', 'h', order_ref => 'P')$$, 10),
  ('a payment''s body_hash', $$pay_order('ann', ARRAY['bob', 'cy'], '{7,3}', 'pay', 'H', order_ref => 'P')$$, 10),
  ('a payment''s order_ref', $$pay_order('ann', ARRAY['bob', 'cy'], '{7,3}', 'pay', 'h')$$, 10),
  ('a mended payee', $$pay_order('ann', ARRAY['bob', 'cy'], '{7,3}', 'no-payee', 'h')$$, 10),
  ('another split of a refund', $$refund_payment('ann', id_of('pay'), ARRAY['bob', 'cy'], '{1,2}', 'pay-back')$$, 3),
  ('another payment', $$refund_payment('ann', id_of('paid'), ARRAY['bob', 'cy'], '{2,1}', 'pay-back')$$, 3),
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
SELECT is(status(grant_credit('ann', 10, 'grant', 'points', '1', NULL, 50, '2102-06-01', '2001-06-01')), 'ok replayed',
          'a grant''s details and dates are not compared or checked, and its default priority may be spelled out');
SELECT is(ARRAY[status(revoke_credit('ann', id_of('grant'), 99, 'revoke', false, '1')),
                status(finish_order('ann', id_of('held-3'), 120, 'finish', '1')),
                status(pay_order('ann', ARRAY['bob', 'cy'], '{7,3}', 'pay', 'h', 'points', '1', 'P')),
                status(refund_payment('ann', id_of('pay'), ARRAY['bob', 'cy'], '{2,1}', 'pay-back', '1'))],
          array_fill('ok replayed'::text, '{4}'), 'no other verb compares details or a spelled-out default');
SELECT same_rows($$SELECT verb, amount, status FROM purse.requests
                   WHERE idem_key IN ('grant', 'no-credit', 'finish', 'pay', 'pay-back') ORDER BY verb::text$$,
                 $$VALUES ('finish_order', 120, 'ok'), ('grant_credit', 10, 'ok'), ('pay_order', 10, 'ok'),
                          ('refund_payment', 3, 'ok'), ('revoke_credit', 10, 'unknown_credit')$$,
                 'purse.requests shows each key with its verb');

SELECT set_eq('SELECT user_id, asset, balance, held, version FROM purse.wallets', 'TABLE before_replays',
              'no replay or conflict moved a point or opened a wallet');

SELECT is(status(place_order('ann', 10, key, 'h')), 'ok', format('%L is another key than ''order''', key))
FROM unnest(ARRAY['Order', 'order ', 'orde']) AS key;
SELECT is(status(place_order('ann', 1, U&'\00E9', 'h')) || ' ' || status(place_order('ann', 1, U&'e\0301', 'h')),
          'ok ok', 'keys are not normalised');

\ir ../lib/finish.sql

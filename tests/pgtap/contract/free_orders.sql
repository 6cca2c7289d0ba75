-- An order of 0 is an order like any other, and needs no funds.
\ir ../lib/begin.sql

CALL given($$SELECT grant_credit('ann', 10, 'fund', category => 'promo'), purse.open_wallet('empty')$$);

SELECT is(said(place_order('ann', 0, 'free', 'h', order_ref => 'A')), 'ok 0 balance=10 available=10 v2',
          'an order may cost nothing');
SELECT is(order_state('free') || '; ' || history('ann'), 'paid 0 refunded=0; credit 10, order 0',
          'it is paid, and has an entry');
SELECT is(parts('free') || granted('ann'), 'promo 10', 'it draws on nothing');
SELECT is(said(place_order('ann', 0, 'free', 'h', order_ref => 'A')), 'ok 0 balance=10 available=10 v2 replayed',
          'its key replays');
SELECT is(status(place_order('ann', 1, 'free', 'h', order_ref => 'A')), 'key_conflict', 'for that amount only');
SELECT is(status(place_order('ann', 0, 'twice', 'h', order_ref => 'A')), 'duplicate_order', 'its ref guards');
SELECT is(status(refund_order('ann', id_of('free'), 'refund')), 'exceeds_order', 'there is nothing to refund');
SELECT is(status(place_order('ann', 5, 'thrice', 'h', order_ref => 'A')), 'duplicate_order', 'so the ref is never freed');

SELECT is(said(place_order('empty', 0, 'on-empty', 'h')), 'ok 0 balance=0 available=0 v1', 'an empty wallet can place one');
CALL given($$SELECT credit_wallet('owing', 1, 'owing'); SELECT hold_order('owing', 1, 'estimate', 'h');
             SELECT finish_order('owing', id_of('estimate'), 31, 'cost')$$);
SELECT is(said(place_order('owing', 0, 'in-debt', 'h')), 'ok 0 balance=-30 available=-30 v4', 'and so can one in debt');

SELECT is(said(place_order('nobody', 0, 'no-wallet', 'h')), 'unknown_wallet 0', 'it needs a wallet');
SELECT is(status(place_order('ann', 0, 'stale', 'h', expected_version => 1)), 'stale_version', 'it can be stale');
CALL given($$SELECT purse.freeze_wallet('empty')$$);
SELECT is(status(place_order('empty', 0, 'frozen', 'h')), 'wallet_frozen', 'a freeze stops it');

SELECT is(answers($$place_orders(ARRAY['ann', 'owing', 'ann', 'ann'], '{10,0,0,1}', '{b1,b2,b3,b4}', '{h,h,h,h}')$$),
          ARRAY['ok 10 balance=0 available=0 v3', 'ok 0 balance=-30 available=-30 v5', 'ok 0 balance=0 available=0 v4',
                'insufficient_funds 1 balance=0 available=0 v4'],
          'a batch takes free orders among the others');
SELECT is(answers($$place_orders(ARRAY['ann', 'owing'], '{0,0}', '{c1,c2}', '{h,h}', all_or_nothing => true)$$),
          ARRAY['ok 0 balance=0 available=0 v5', 'ok 0 balance=-30 available=-30 v6'],
          'and they do not sink an all-or-nothing batch');

\ir ../lib/finish.sql

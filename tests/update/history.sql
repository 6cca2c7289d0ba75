-- What each release writes: every verb of 0.1.0, and every decline that spends a key. Played again, each call is a replay.
SET ROLE shop;
SELECT FROM purse.subscribe('mailer');

-- ann has plain points and three dated credits, of which the first is used up.
SELECT * FROM credit_wallet('ann', 1000, 'ann-plain', details => '{"card": "4242"}');
SELECT * FROM credit_wallet('ann', 300, 'ann-last', expires_at => '2102-01-01 00:00+00');
SELECT * FROM credit_wallet('ann', 100, 'ann-first', expires_at => '2100-01-01 00:00+00');
SELECT * FROM credit_wallet('ann', 200, 'ann-second', expires_at => '2101-01-01 00:00+00');
SELECT * FROM credit_wallet('ann', 7, 'ann-stars', 'stars');
SELECT * FROM place_order('ann', 150, 'ann-order', 'h', details => '{"to": "Elm Street"}', order_ref => 'A-1');
SELECT * FROM hold_order('ann', 60, 'ann-hold', 'h', '30 days', order_ref => 'A-2');
SELECT * FROM hold_order('ann', 20, 'ann-hold-to-void', 'h', '30 days');

-- bob's orders have ended in every way. A transfer brings him two dates under one id.
SELECT * FROM credit_wallet('bob', 500, 'bob-plain');
SELECT * FROM place_order('bob', 100, 'bob-order', 'h', order_ref => 'B-1');
SELECT id AS bob_order FROM purse.requests WHERE idem_key = 'bob-order' \gset
SELECT * FROM refund_order('bob', :bob_order, 'bob-refund', 30);
SELECT * FROM hold_order('bob', 50, 'bob-captured', 'h', '30 days');
SELECT id AS bob_captured FROM purse.requests WHERE idem_key = 'bob-captured' \gset
SELECT * FROM capture_order('bob', :bob_captured, 'bob-capture', 40);
SELECT * FROM hold_order('bob', 25, 'bob-voided', 'h', '30 days');
SELECT id AS bob_voided FROM purse.requests WHERE idem_key = 'bob-voided' \gset
SELECT * FROM void_order('bob', :bob_voided, 'bob-void');
SELECT * FROM transfer_funds('ann', 'bob', 120, 'ann-gift');
SELECT * FROM place_orders('{ann,bob,nobody}'::text[], '{5,6,7}', '{batch-1,batch-2,batch-3}', '{h,h,h}');

SELECT * FROM place_order('bob', 99999, 'too-much', 'h');
SELECT * FROM place_order('ann', 1, 'paid-twice', 'h', order_ref => 'A-1');
SELECT * FROM refund_order('bob', 999999, 'no-such-order');
SELECT * FROM refund_order('bob', :bob_order, 'refund-too-much', 71);
SELECT * FROM capture_order('bob', :bob_voided, 'capture-too-late');
SELECT * FROM transfer_funds('bob', 'nobody', 1, 'to-nobody');

-- hal, ida and kit are kept for 0.1.0/new_verbs.sql.
SELECT * FROM credit_wallet('hal', 100, 'hal-plain');
SELECT * FROM credit_wallet('hal', 50, 'hal-used', expires_at => '2100-01-01 00:00+00');
SELECT * FROM credit_wallet('hal', 200, 'hal-live', expires_at => '2101-01-01 00:00+00');
SELECT * FROM credit_wallet('hal', 70, 'hal-last', expires_at => '2102-01-01 00:00+00');
SELECT * FROM place_order('hal', 80, 'hal-order', 'h');
SELECT * FROM hold_order('hal', 40, 'hal-hold', 'h', '30 days');
SELECT * FROM credit_wallet('kit', 5, 'kit-plain');
SELECT * FROM credit_wallet('ida', 10, 'ida-plain');
SELECT * FROM credit_wallet('ida', 10, 'ida-first', expires_at => '2100-01-01 00:00+00');
SELECT * FROM credit_wallet('ida', 80, 'ida-last', expires_at => '2101-01-01 00:00+00');
SELECT * FROM transfer_funds('ida', 'kit', 30, 'ida-gift');

-- cy's credit expires and is booked. dee's expires and her hold lapses, and neither is booked.
SELECT * FROM credit_wallet('cy', 100, 'cy-plain');
SELECT * FROM credit_wallet('dee', 100, 'dee-plain');
SELECT * FROM credit_wallet('dee', 30, 'dee-dated', expires_at => '2100-01-01 00:00+00');
SELECT * FROM credit_wallet('eve', 100, 'eve-plain');
BEGIN;
SELECT * FROM hold_order('ida', 30, 'ida-lapsed', 'h', '1 s', order_ref => 'I-1');
SELECT * FROM credit_wallet('hal', 25, 'hal-expired', expires_at => clock_timestamp() + '1 s');
SELECT * FROM credit_wallet('cy', 40, 'cy-expired', expires_at => clock_timestamp() + '1 s');
SELECT * FROM hold_order('dee', 50, 'dee-lapsed', 'h', '1 s', order_ref => 'D-1');
SELECT * FROM credit_wallet('dee', 15, 'dee-expired', expires_at => clock_timestamp() + '1 s');
COMMIT;
SELECT coalesce(max(expires_at), now()) AS moment FROM purse.credits WHERE expires_at < now() + '1 min' \gset
SELECT FROM pg_sleep_until(:'moment');
SELECT * FROM place_order('cy', 10, 'cy-order', 'h');

-- 0.1.0 took any credit_id, and stored none.
SET ROLE boss;
SELECT id AS ann_last FROM purse.requests WHERE idem_key = 'ann-last' \gset
SELECT * FROM purse.adjust_wallet('ann', -10, 'adjust-credit', 'a mistake', credit_id => :ann_last);
SELECT * FROM purse.adjust_wallet('bob', -3, 'adjust-no-credit', 'a mistake', credit_id => 999999);
SELECT * FROM purse.adjust_wallet('bob', 9, 'adjust-up', 'goodwill');
SELECT FROM purse.freeze_wallet('eve');
SELECT * FROM place_order('eve', 1, 'frozen', 'h');
SELECT FROM purse.open_wallet('fay');
SELECT FROM purse.acquire_lease('{nightly}', '0', '1 hour');
RESET ROLE;
